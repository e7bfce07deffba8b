//! `ksift serve`.

mod login;
mod masking;
mod operations;
mod rights;
mod settings;

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use ksift_config::serve::{hash_password, new_token};
use serde_json::Value;
use tempfile::TempDir;

use crate::server::{HANG, Server, ksift};

const PASSWORD: &str = "correct horse battery";
const SECRET: &str = "0123456789abcdef0123456789abcdef";
const CLUSTER: &str = "main";

/// Each has a token and the role of its name. `maria` has a password, and the role `reader`.
const ROLES: [&str; 5] = ["admin", "reader", "writer", "idle", "stranger"];
const RBAC: &str = r#"
authorized_roles: [admin, reader, writer, idle]
admin_roles: [admin]
policies:
  - {resource: [cluster, "*"], effect: Allow, actions: [TOPIC_INSPECT, TOPIC_PRODUCE], role: admin}
  - {resource: [cluster, main, topic, "*-open"], effect: Allow, actions: [TOPIC_DATA_QUERY], role: reader}
  - {resource: [cluster, main, topic, "*-open"], effect: Allow, actions: [TOPIC_INSPECT, TOPIC_PRODUCE], role: writer}
"#;

/// A folder of settings, from which any number of replicas can be started.
struct Site {
    folder: TempDir,
    tokens: BTreeMap<&'static str, String>,
}

struct Team<'a> {
    site: &'a Site,
    child: Child,
    host: String,
    output: TempDir,
}

impl Site {
    fn new(bootstrap: &str) -> Self {
        let mut site = Self { folder: TempDir::new().unwrap(), tokens: BTreeMap::new() };
        let mut users = format!(
            "[users.maria]\npassword = {:?}\nroles = ['reader']\n",
            hash_password(PASSWORD)
        );
        for role in ROLES {
            let (token, hash) = new_token();
            users += &format!("[tokens.{role}]\nsha256 = '{hash}'\nroles = ['{role}']\n");
            site.tokens.insert(role, token);
        }
        site.write("users.toml", &users);
        site.write("rbac.yaml", RBAC);
        site.write(
            "ksift.toml",
            &format!(
                "port = 0\nsecret = '{SECRET}'\nrbac_file = 'rbac.yaml'\nlogin.users_file = 'users.toml'\n\
                 [clusters.{CLUSTER}.properties]\nbootstrap.servers = '{bootstrap}'\n"
            ),
        );
        site
    }

    /// For tests that ask no broker. Its id is given, so not even the start does.
    fn without_broker() -> Self {
        let site = Self::new("127.0.0.1:1");
        site.append("ksift.toml", &format!("[clusters.{CLUSTER}]\nid = 'none'\n"));
        site
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).display().to_string()
    }

    fn write(&self, name: &str, text: &str) -> String {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn append(&self, name: &str, text: &str) {
        self.write(name, &(fs::read_to_string(self.path(name)).unwrap() + text));
    }

    fn command(&self, variables: &[(&str, &str)]) -> Command {
        let mut command = ksift(&["serve", "--config", &self.path("ksift.toml")]);
        command.envs(variables.iter().copied());
        command
    }

    fn start(&self, variables: &[(&str, &str)]) -> Team<'_> {
        self.start_with(&mut self.command(variables))
    }

    fn start_with(&self, command: &mut Command) -> Team<'_> {
        let output = TempDir::new().unwrap();
        let [audit, log] =
            ["audit", "log"].map(|name| File::create(output.path().join(name)).unwrap());
        let child = command.stdout(audit).stderr(log).spawn().unwrap();
        let mut team = Team { site: self, child, host: String::new(), output };
        team.host = eventually(|| {
            assert!(team.child.try_wait().unwrap().is_none(), "{}", team.text("log"));
            Some(team.lines("log").iter().find_map(|line| line["address"].as_str())?.to_owned())
        });
        team
    }
}

impl Team<'_> {
    fn user(&self, role: &str) -> Server {
        Server::as_client(&self.host, &self.site.tokens[role], CLUSTER)
    }

    fn anonymous(&self) -> Server {
        Server::as_client(&self.host, "", CLUSTER)
    }

    fn text(&self, output: &str) -> String {
        fs::read_to_string(self.output.path().join(output)).unwrap()
    }

    fn lines(&self, output: &str) -> Vec<Value> {
        self.text(output).lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }

    /// Waits for an audit line that has all of these fields.
    fn audited(&self, wanted: Value) -> Value {
        let has_all =
            |line: &Value| wanted.as_object().unwrap().iter().all(|(name, it)| line[name] == *it);
        eventually(|| self.lines("audit").into_iter().find(has_all))
    }
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        _ = self.child.kill().and_then(|()| self.child.wait());
        if std::thread::panicking() {
            eprintln!("{}{}", self.text("log"), self.text("audit"));
        }
    }
}

#[track_caller]
fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(found) = attempt() {
            return found;
        }
        assert!(start.elapsed() < HANG, "it did not happen");
        std::thread::sleep(Duration::from_millis(20));
    }
}
