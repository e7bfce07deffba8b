//! Builds the UI in `web/`, and writes the table of its files that `src/assets.rs` includes.
//!
//! npm runs on a copy under `OUT_DIR`, so the source tree may be read-only and stays clean.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

const SKIP: &str = "KSIFT_SKIP_UI";
const READY_MADE: &str = "KSIFT_UI_DIR";
/// What in `web/` has no part in the bundle.
const NOT_SOURCE: [&str; 5] = ["node_modules", "dist", "e2e", "test-results", "playwright-report"];
/// What Vite needs.
const OLDEST_NODE: (u32, u32) = (20, 19);
const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

fn main() {
    if let Err(error) = embed() {
        format!("{error:#}").lines().for_each(|line| println!("cargo::error={line}"));
    }
}

fn embed() -> Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").context("cargo sets OUT_DIR")?);
    let web = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../web");
    let table = if setting(SKIP).is_some() {
        String::new()
    } else if let Some(folder) = setting(READY_MADE) {
        watch(&folder);
        pack(&folder, &out).with_context(|| format!("{READY_MADE}={}", folder.display()))?
    } else {
        pack(&build(&web, &out.join("web"))?, &out)?
    };
    Ok(fs::write(out.join("assets.rs"), format!("&[{table}]"))?)
}

fn setting(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty() && value != "0").map(PathBuf::from)
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

/// Gives the folder of the bundle.
fn build(web: &Path, copy: &Path) -> Result<PathBuf> {
    check_node()?;
    copy_source(web, copy)?;
    // Inside node_modules, so that an installation that failed half-way has none.
    let installed = copy.join("node_modules/.ksift-lock");
    let lock = fs::read(copy.join("package-lock.json"))?;
    if fs::read(&installed).ok().as_ref() != Some(&lock) {
        npm(copy, &["ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"])?;
        fs::write(installed, lock)?;
    }
    npm(copy, &["run", "build"])?;
    Ok(copy.join("dist"))
}

fn check_node() -> Result<()> {
    let found = match Command::new("node").arg("--version").output() {
        Err(_) => "none is on the PATH".to_owned(),
        Ok(output) => {
            let version = String::from_utf8_lossy(&output.stdout);
            let mut numbers = version.trim_start_matches('v').split('.').flat_map(str::parse);
            if numbers.next().zip(numbers.next()) >= Some(OLDEST_NODE) {
                return Ok(());
            }
            format!("the one on the PATH is {}", version.trim())
        }
    };
    let (major, minor) = OLDEST_NODE;
    bail!(
        "building ksift's web UI needs Node.js {major}.{minor} or later, and {found}.\n\
         Install it from https://nodejs.org, or set {SKIP}=1 to build ksift without the UI."
    )
}

/// Makes `copy` hold what `web` does, and keeps only its installed packages.
fn copy_source(web: &Path, copy: &Path) -> Result<()> {
    fs::create_dir_all(copy)?;
    for old in fs::read_dir(copy)? {
        let old = old?.path();
        if old.is_file() {
            fs::remove_file(old)?;
        } else if !old.ends_with("node_modules") {
            fs::remove_dir_all(old)?;
        }
    }
    let entries = WalkDir::new(web).min_depth(1).into_iter().filter_entry(|entry| {
        entry.depth() > 1 || !NOT_SOURCE.iter().any(|name| entry.file_name() == *name)
    });
    for entry in entries {
        let entry = entry?;
        if entry.depth() == 1 {
            watch(entry.path());
        }
        let target = copy.join(entry.path().strip_prefix(web)?);
        if entry.file_type().is_dir() {
            fs::create_dir(target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

fn npm(folder: &Path, arguments: &[&str]) -> Result<()> {
    let advice = format!("{SKIP}=1 builds ksift without the web UI");
    let output = Command::new(NPM).args(arguments).current_dir(folder).output();
    let output = output.with_context(|| format!("cannot run npm ({advice})"))?;
    ensure!(
        output.status.success(),
        "`npm {}` failed ({advice}):\n{}{}",
        arguments.join(" "),
        String::from_utf8_lossy(&output.stdout),
        String::from_utf8_lossy(&output.stderr),
    );
    Ok(())
}

/// Compresses the files of `bundle` that gain by it, and gives the source of their `Asset`s.
fn pack(bundle: &Path, out: &Path) -> Result<String> {
    ensure!(bundle.join("index.html").is_file(), "there is no index.html in the UI's bundle");
    let mut table = String::new();
    for (number, entry) in WalkDir::new(bundle).sort_by_file_name().into_iter().enumerate() {
        let file = entry?.into_path();
        if file.is_dir() {
            continue;
        }
        let plain = fs::read(&file)?;
        let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&plain)?;
        let packed = encoder.finish()?;
        let gzipped = packed.len() < plain.len() * 9 / 10;
        let stored = out.join(format!("asset-{number}"));
        fs::write(&stored, if gzipped { packed } else { plain })?;

        let path = file.strip_prefix(bundle)?.to_string_lossy().replace('\\', "/");
        let media_type = mime_guess::from_path(&file).first_or_octet_stream().to_string();
        writeln!(
            table,
            "Asset {{ path: {path:?}, media_type: {media_type:?}, gzipped: {gzipped}, \
             bytes: include_bytes!({stored:?}) }},"
        )?;
    }
    Ok(table)
}
