//! A running `ksift ui`, and requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;
use ureq::http::{HeaderMap, Request, Response};

use crate::support::Kafka;

/// Turns a hang into a failure. No test depends on how long anything takes.
pub const HANG: Duration = Duration::from_secs(180);

pub struct Server {
    /// `None` for one user's view of a team's server.
    child: Option<Child>,
    /// `127.0.0.1:PORT`
    pub host: String,
    pub token: String,
    /// The one that `{c}` in a path stands for.
    pub cluster: String,
    pub config: TempDir,
}

/// With an empty environment, so that the developer's own settings play no part.
pub fn ksift(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_ksift"));
    command.args(arguments).env_clear().env("TZ", "UTC");
    command
}

impl Server {
    pub fn on(kafka: &Kafka) -> Self {
        Self::with(&["-b", &kafka.bootstrap])
    }

    pub fn with(flags: &[&str]) -> Self {
        Self::start(ksift(&["ui", "--no-open"]).args(flags))
    }

    pub fn demo() -> Self {
        Self::start(&mut ksift(&["demo", "--no-open"]))
    }

    pub fn start(command: &mut Command) -> Self {
        let config = TempDir::new().unwrap();
        command.args(["--port", "0"]).env("KSIFT_CONFIG_DIR", config.path());
        let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
        let line = lines.find(|line| line.contains("#token=")).expect("it prints its address");
        let (host, token) = line.split_once("http://").unwrap().1.split_once("/#token=").unwrap();
        let (host, token) = (host.to_owned(), token.to_owned());
        let mut server = Self { child: Some(child), host, token, cluster: String::new(), config };
        let clusters = server.get("/api/clusters").ok();
        server.cluster = clusters["clusters"][0]["name"].as_str().unwrap_or_default().to_owned();
        server
    }

    pub fn as_client(host: &str, token: &str, cluster: &str) -> Self {
        let [host, token, cluster] = [host, token, cluster].map(str::to_owned);
        Self { child: None, host, token, cluster, config: TempDir::new().unwrap() }
    }

    /// Sends only the given headers, so not even the token.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Response<ureq::Body> {
        let path = path.replace("{c}", &format!("/api/clusters/{}", self.cluster));
        let request = Request::builder().method(method).uri(format!("http://{}{path}", self.host));
        let request =
            headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let config = ureq::Agent::config_builder().http_status_as_error(false).proxy(None);
        let agent = config.max_redirects(0).timeout_global(Some(HANG)).build().new_agent();
        match body {
            [] => agent.run(request.body(()).unwrap()),
            _ => agent.run(request.body(body).unwrap()),
        }
        .unwrap()
    }

    pub fn call(&self, method: &str, path: &str, body: &[u8]) -> Response<ureq::Body> {
        self.send(method, path, &[("authorization", &format!("Bearer {}", self.token))], body)
    }

    /// The status line for a POST that declares a body of `size` bytes, and sends none.
    pub fn status_on_declaring(&self, path: &str, size: u64) -> String {
        let Self { host, token, .. } = self;
        let mut stream = TcpStream::connect(host).unwrap();
        stream.set_read_timeout(Some(HANG)).unwrap();
        let head =
            format!("Host: {host}\r\nAuthorization: Bearer {token}\r\nContent-Length: {size}");
        write!(stream, "POST {path} HTTP/1.1\r\n{head}\r\n\r\n").unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap()
    }

    pub fn get(&self, path: &str) -> Reply {
        self.call("GET", path, b"").into()
    }

    pub fn delete(&self, path: &str) -> Reply {
        self.call("DELETE", path, b"").into()
    }

    pub fn post(&self, path: &str, body: Value) -> Reply {
        self.call("POST", path, body.to_string().as_bytes()).into()
    }

    #[track_caller]
    pub fn events(&self, request: Value) -> impl Iterator<Item = Value> + use<> {
        self.stream("{c}/search", request)
    }

    /// The events of a stream, read only as they are asked for.
    #[track_caller]
    pub fn stream(&self, path: &str, request: Value) -> impl Iterator<Item = Value> + use<> {
        let response = self.call("POST", path, request.to_string().as_bytes());
        if response.status() != 200 {
            panic!("{request}: {}", Reply::from(response).json());
        }
        let lines = BufReader::new(response.into_body().into_reader()).lines();
        lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }

    #[track_caller]
    pub fn page(&self, request: Value) -> Page {
        self.events(request).collect()
    }

    #[track_caller]
    pub fn rows(&self, query: Value) -> Vec<Value> {
        self.page(json!({"query": query})).rows
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Both fail only if the process has already ended.
        let _ = self.child.as_mut().map(|child| child.kill().and_then(|()| child.wait()));
    }
}

pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl From<Response<ureq::Body>> for Reply {
    fn from(response: Response<ureq::Body>) -> Self {
        let (head, reader) = response.into_parts();
        let mut body = Vec::new();
        reader.into_reader().read_to_end(&mut body).unwrap();
        Self { status: head.status.as_u16(), headers: head.headers, body }
    }
}

impl Reply {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body)
            .unwrap_or_else(|_| json!(String::from_utf8_lossy(&self.body)))
    }

    #[track_caller]
    pub fn is(self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.json());
        self.json()
    }

    #[track_caller]
    pub fn ok(self) -> Value {
        self.is(200)
    }
}

/// What a stream's events add up to.
#[derive(Default)]
pub struct Page {
    pub started: Value,
    pub rows: Vec<Value>,
    pub skipped: u64,
    pub summary: Value,
}

impl FromIterator<Value> for Page {
    fn from_iter<I: IntoIterator<Item = Value>>(events: I) -> Self {
        let mut page = Self::default();
        for mut event in events {
            match event["type"].as_str().unwrap() {
                "started" => page.started = event,
                "rows" => {
                    page.skipped += event["skipped"].as_u64().unwrap_or(0);
                    page.rows.append(event["rows"].as_array_mut().unwrap());
                }
                "done" => {
                    page.summary = event["summary"].take();
                    break;
                }
                "error" => panic!("{event}"),
                _ => {}
            }
        }
        page
    }
}

/// The text of each row's value.
pub fn texts(rows: &[Value]) -> Vec<&str> {
    rows.iter().map(|row| row["value"]["text"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn assert_says(text: &Value, words: &str) {
    assert!(text.to_string().contains(words), "{text} does not say {words:?}");
}
