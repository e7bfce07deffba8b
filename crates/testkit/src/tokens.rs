//! An OAuth token endpoint on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};

/// Gives one client unsigned JWTs with the scope that it asks for, as long as this process lives.
pub struct TokenEndpoint {
    pub url: String,
    state: Arc<Mutex<State>>,
}

struct State {
    lifetime: Duration,
    down: bool,
    forms: Vec<String>,
}

impl TokenEndpoint {
    pub const CLIENT: &str = "alice";
    pub const SECRET: &str = "client-s3cret";

    pub fn start(lifetime: Duration) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let url = format!("http://{}/token", listener.local_addr()?);
        let state = Arc::new(Mutex::new(State { lifetime, down: false, forms: Vec::new() }));
        let shared = state.clone();
        std::thread::spawn(move || {
            listener.incoming().flatten().for_each(|client| _ = serve(&client, &shared))
        });
        Ok(Self { url, state })
    }

    /// The body of each request that was granted a token.
    pub fn grants(&self) -> Vec<String> {
        self.state.lock().expect("not poisoned").forms.clone()
    }

    /// While it is down, it answers 503.
    pub fn set_down(&self, down: bool) {
        self.state.lock().expect("not poisoned").down = down;
    }

    /// A token such as the endpoint gives.
    pub fn token(scope: &str, lifetime: Duration) -> String {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default();
        let (issued, ends) = (now.as_secs(), (now + lifetime).as_secs_f64());
        let claims = format!(
            r#"{{"sub":"{}","scope":"{scope}","iat":{issued},"exp":{ends:.3}}}"#,
            Self::CLIENT
        );
        [r#"{"alg":"none"}"#, &claims, ""].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part)).join(".")
    }
}

fn serve(mut client: &TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut reader = BufReader::new(client);
    let head: Vec<_> =
        (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| {
        let mut headers = head.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    };
    let form = io::read_to_string(reader.take(header("content-length").parse().unwrap_or(0)))?;
    let login = BASE64_STANDARD
        .decode(header("authorization").trim_start_matches("Basic "))
        .unwrap_or_default();
    let login = String::from_utf8_lossy(&login);

    let mut state = state.lock().expect("not poisoned");
    let (status, body) = if state.down {
        (503, String::new())
    } else if login != format!("{}:{}", TokenEndpoint::CLIENT, TokenEndpoint::SECRET) {
        // Careless servers repeat what they were sent.
        (401, format!(r#"{{"error":"invalid_client","error_description":"unknown {login}"}}"#))
    } else {
        let scope = form.split('&').find_map(|field| field.strip_prefix("scope="));
        let token = TokenEndpoint::token(scope.unwrap_or("none"), state.lifetime);
        state.forms.push(form);
        (200, format!(r#"{{"access_token":"{token}","token_type":"Bearer"}}"#))
    };
    write!(
        client,
        "HTTP/1.1 {status} \r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    )
}
