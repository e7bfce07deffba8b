//! The cache folder, and the jars, Java classes and Python environment that are kept in it.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// The root of the source tree.
pub fn workspace() -> &'static Path {
    let this_crate = Path::new(env!("CARGO_MANIFEST_DIR"));
    this_crate.ancestors().nth(2).unwrap_or(this_crate)
}

/// A folder of the cache, which is `$KSIFT_TOOLS_DIR` or else `target/tools`.
pub fn folder(name: &str) -> Result<PathBuf> {
    let cache = std::env::var_os("KSIFT_TOOLS_DIR").unwrap_or_else(|| "target/tools".into());
    let path = workspace().join(cache).join(name);
    fs::create_dir_all(&path).with_context(|| format!("cannot create {}", path.display()))?;
    Ok(path)
}

/// Runs a command to its end and gives its standard output. A failure carries all that it printed.
pub fn run(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .stdin(Stdio::null())
        .output()
        .with_context(|| format!("cannot run {program}: is it installed?"))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(
        output.status.success(),
        "{command:?} ended with {}\n{stdout}{}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(stdout)
}

/// The folder that `build` fills, once for each value of `inputs`, however many processes ask.
pub fn cached(
    name: &str,
    inputs: impl Hash,
    build: impl FnOnce(&Path) -> Result<()>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    let kind = folder(name)?;
    let path = kind.join(format!("{:016x}", hasher.finish()));
    let done = path.join(".done");
    if done.exists() {
        return Ok(path);
    }
    let lock = File::create(kind.join("lock"))?;
    lock.lock()?;
    if !done.exists() {
        if path.exists() {
            fs::remove_dir_all(&path)?;
        }
        fs::create_dir(&path)?;
        build(&path).with_context(|| format!("cannot set up {}", path.display()))?;
        File::create(done)?;
    }
    Ok(path)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    fs::read(path).with_context(|| format!("cannot read {}", path.display()))
}

/// A Java class path, which can be extended by compiling sources against it.
#[derive(Clone, Debug)]
pub struct ClassPath(Vec<PathBuf>);

impl ClassPath {
    /// The broker, tools and clients of one Apache Kafka release.
    pub fn kafka(version: &str) -> Result<Self> {
        Self::resolve(&workspace().join("crates/testkit/java/pom.xml"), version)
    }

    /// The dependencies of a Maven project, in which `${kafka.version}` stands for `kafka_version`.
    pub fn resolve(pom: &Path, kafka_version: &str) -> Result<Self> {
        let jars = cached("jars", (read(pom)?, kafka_version), |jars| {
            run(Command::new("mvn")
                .args(["--batch-mode", "--quiet", "--file"])
                .arg(pom)
                .arg(format!("-Dkafka.version={kafka_version}"))
                .arg(format!("-Dmaven.repo.local={}", folder("maven")?.display()))
                .arg(format!("-DoutputDirectory={}", jars.display()))
                .arg("org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"))
            .map(drop)
        })?;
        Ok(Self(vec![jars.join("*")]))
    }

    /// Adds the classes compiled from `sources`.
    pub fn compile(mut self, sources: &[PathBuf]) -> Result<Self> {
        let texts: Vec<_> = sources.iter().map(|s| read(s)).collect::<Result<_>>()?;
        let classes = cached("classes", (&self.0, texts), |classes| {
            run(Command::new("javac")
                .args(["-encoding", "UTF-8", "-proc:none", "-cp"])
                .arg(std::env::join_paths(&self.0)?)
                .arg("-d")
                .arg(classes)
                .args(sources))
            .map(drop)
        })?;
        self.0.push(classes);
        Ok(self)
    }

    /// A `java` command that logs only warnings. Add any JVM options, then the main class.
    pub fn java(&self) -> Result<Command> {
        let mut java = Command::new("java");
        java.arg("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn")
            .arg("-cp")
            .arg(std::env::join_paths(&self.0)?);
        Ok(java)
    }
}

/// JVM options that trade peak speed for a quick start, which suits tests.
pub const QUICK_JVM: [&str; 3] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx768m"];

/// A Python that has the packages of `crates/testkit/python/requirements.txt`.
pub fn python() -> Result<Command> {
    let requirements = workspace().join("crates/testkit/python/requirements.txt");
    let venv = cached("python", read(&requirements)?, |venv| {
        run(Command::new("python3").args(["-m", "venv"]).arg(venv))?;
        run(Command::new(venv.join("bin/python"))
            .args(["-m", "pip", "install", "--no-cache-dir", "--requirement"])
            .arg(&requirements))
        .map(drop)
    })?;
    Ok(Command::new(venv.join("bin/python")))
}

/// The Go tool `program`, keeping its modules and build products in the cache.
pub fn go(program: &str) -> Result<Command> {
    let mut go = Command::new(program);
    go.env("GOMODCACHE", folder("go/modules")?)
        .env("GOCACHE", folder("go/build")?)
        // Go makes modules read-only by default, which would defeat `cargo clean`.
        .env("GOFLAGS", "-modcacherw -buildvcs=false");
    Ok(go)
}
