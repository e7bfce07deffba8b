//! One broker's process.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, Signal, kill_process};

/// Generous, because a loaded machine recovering a thousand partitions is slow but not broken.
const START_LIMIT: Duration = Duration::from_secs(600);

pub(crate) struct Broker {
    pub(crate) folder: PathBuf,
    command: Command,
    process: Option<Child>,
}

impl Broker {
    /// `command` runs the `Broker` class, and `folder` takes its output.
    pub(crate) fn new(folder: PathBuf, command: Command) -> Self {
        Self { folder, command, process: None }
    }

    /// Starts a process that halts when its standard input closes, as it does when we die.
    pub(crate) fn spawn_tethered(&mut self) -> Result<()> {
        self.command.stdin(Stdio::piped());
        self.spawn().map(drop)
    }

    /// Starts a process that can outlive us. It inherits a lock on the file that holds its id, so
    /// [`stop_detached`] can tell that the id is still this broker's.
    pub(crate) fn spawn_detached(&mut self) -> Result<()> {
        let path = self.folder.join("pid");
        let lock = File::create(&path)?;
        lock.try_lock()?;
        self.command.stdin(lock).process_group(0);
        let id = self.spawn()?;
        Ok(fs::write(path, id.to_string())?)
    }

    fn spawn(&mut self) -> Result<u32> {
        ensure!(self.process.is_none(), "the broker is already running");
        let log = File::create(self.log_file())?;
        self.command.stdout(log.try_clone()?).stderr(log);
        let child = self.command.spawn();
        let child = child.context("cannot run java: is a JDK (17 or later) installed?")?;
        Ok(self.process.insert(child).id())
    }

    pub(crate) fn wait_until_serving(&mut self) -> Result<()> {
        let start = Instant::now();
        loop {
            let exit = self.process.as_mut().context("the broker is not running")?.try_wait()?;
            let log = self.log()?;
            match exit {
                Some(status) => bail!("Kafka ended with {status}:\n{log}"),
                None if log.contains("Kafka Server started") => return Ok(()),
                None if start.elapsed() > START_LIMIT => bail!("Kafka did not start:\n{log}"),
                None => std::thread::sleep(Duration::from_millis(100)),
            }
        }
    }

    pub(crate) fn signal(&self, signal: Signal) -> Result<()> {
        let process = self.process.as_ref().context("the broker is not running")?;
        Ok(kill_process(Pid::from_child(process), signal)?)
    }

    /// Signals the process, if there is one, and waits for its end.
    pub(crate) fn end(&mut self, signal: Signal) -> Result<()> {
        let Some(mut process) = self.process.take() else {
            return Ok(());
        };
        // `wait` closes standard input first, which would cut an orderly shutdown short.
        let _tether = process.stdin.take();
        if process.try_wait()?.is_none() {
            kill_process(Pid::from_child(&process), signal)?;
            process.wait()?;
        }
        Ok(())
    }

    /// Lets a detached process run on.
    pub(crate) fn release(&mut self) {
        self.process = None;
    }

    /// What the broker has logged since it was last started.
    pub(crate) fn log(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&fs::read(self.log_file())?).into_owned())
    }

    fn log_file(&self) -> PathBuf {
        self.folder.join("server.log")
    }
}

impl Drop for Broker {
    fn drop(&mut self) {
        if let Err(error) = self.end(Signal::KILL) {
            eprintln!("cannot end the broker in {}: {error}", self.folder.display());
        }
    }
}

/// Whether the detached broker that was started in `folder` still runs.
pub(crate) fn is_running(folder: &Path) -> bool {
    File::open(folder.join("pid")).is_ok_and(|file| file.try_lock().is_err())
}

/// Signals the detached broker in `folder`, if it still runs, and waits for its end.
pub(crate) fn stop_detached(folder: &Path, signal: Signal) -> Result<()> {
    if is_running(folder) {
        let path = folder.join("pid");
        let id = Pid::from_raw(fs::read_to_string(&path)?.parse()?);
        kill_process(id.context("the pid file holds no process id")?, signal)?;
        File::open(path)?.lock()?;
    }
    Ok(())
}
