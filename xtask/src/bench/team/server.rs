//! A running `ksift serve`, and its users' requests.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use ksift_testkit::tools;
use serde_json::Value;
use tempfile::TempDir;
use ureq::Agent;

use super::Setup;

pub struct Server {
    child: Child,
    url: String,
    tokens: Vec<String>,
    agent: Agent,
    _folder: TempDir,
}

impl Server {
    /// Each of its `users` has an API token, and every right.
    pub fn start(
        setup: &Setup,
        users: usize,
        policies: Option<&str>,
        timeout_ms: u32,
    ) -> Result<Self> {
        let (folder, ksift) = (TempDir::new()?, setup.lab.binary());
        let (mut tokens, mut accounts) = (Vec::new(), String::new());
        for user in 0..users {
            let printed = tools::run(Command::new(&ksift).args(["serve", "new-token"]))?;
            let (token, hash) = printed.split_once('\n').context("expected two lines")?;
            accounts += &format!("[tokens.user-{user}]\n{hash}\n");
            tokens.push(token.to_owned());
        }
        let file = |name, text: &str| {
            let path = folder.path().join(name);
            fs::write(&path, text).map(|()| path)
        };
        let mut command = Command::new(&ksift);
        command.arg("serve").env_clear().env("KSIFT_USERS_FILE", file("users.toml", &accounts)?);
        command.env("BOOTSTRAP", setup.bootstrap).env("SAMPLER_TIMEOUT_MS", timeout_ms.to_string());
        command.envs([
            ("PORT", "0"),
            ("ALLOW_TOPIC_INSPECT", "true"),
            ("ALLOW_TOPIC_PRODUCE", "true"),
        ]);
        if let Some(policies) = policies {
            command.env("DATA_POLICY_CONFIGURATION_FILE", file("policies.yaml", policies)?);
        }
        let audit = File::create(folder.path().join("audit.jsonl"))?;
        let mut child = command.stdout(audit).stderr(Stdio::piped()).spawn()?;

        let mut log = BufReader::new(child.stderr.take().context("no pipe")?).lines();
        let url = loop {
            let line = log.next().context("ksift serve ended")??;
            let entry: Value = serde_json::from_str(&line).with_context(|| line.clone())?;
            if let Some(url) = entry["url"].as_str() {
                break url.to_owned();
            }
        };
        std::thread::spawn(move || log.count());
        let agent = Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Ok(Self { child, url, tokens, agent, _folder: folder })
    }

    /// `None` if the server rejected the request, as it may.
    pub fn events(
        &self,
        user: usize,
        route: &str,
        request: &Value,
    ) -> Result<Option<impl Iterator<Item = Result<Value>> + use<>>> {
        let post = self.agent.post(format!("{}api/clusters/cluster-1/{route}", self.url));
        let post = post.header("authorization", format!("Bearer {}", self.tokens[user]));
        let (head, mut body) = post.send(request.to_string())?.into_parts();
        if head.status == 429 {
            return Ok(None);
        }
        ensure!(head.status == 200, "{}: {}", head.status, body.read_to_string()?);
        let event = |line: std::io::Result<String>| {
            let event: Value = serde_json::from_str(&line?)?;
            ensure!(event["type"] != "error" && event["type"] != "problem", "{event}");
            Ok(event)
        };
        Ok(Some(BufReader::new(body.into_reader()).lines().map(event)))
    }

    /// The summary, or `None` for a rejection.
    pub fn search(&self, user: usize, request: &Value) -> Result<Option<Value>> {
        let Some(events) = self.events(user, "search", request)? else { return Ok(None) };
        match events.last().transpose()? {
            Some(mut last) if last["summary"]["incomplete"] == false => {
                Ok(Some(last["summary"].take()))
            }
            last => bail!("a search ended with {last:?}"),
        }
    }

    /// `VmRSS` is the resident memory now, and `VmHWM` its peak.
    pub fn megabytes(&self, figure: &str) -> Result<f64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id()))?;
        let line =
            status.lines().find(|line| line.starts_with(figure)).context("no such figure")?;
        Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
