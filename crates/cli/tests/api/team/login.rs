//! Passwords, cookies, tokens and a proxy's headers. The browser's tests cover OpenID Connect.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use ksift_config::serve::{hash_password, new_token};
use ksift_testkit::Certificates;
use serde_json::{Value, json};

use super::{PASSWORD, Site, Team, eventually};
use crate::server::{Reply, Server, ksift};
use crate::support::{Kafka, Record};

fn try_password(team: &Team, name: &str, password: &str) -> Reply {
    team.anonymous().post("/api/login", json!({"name": name, "password": password}))
}

/// As a browser would send it back.
fn log_in(team: &Team) -> String {
    let reply = try_password(team, "maria", PASSWORD);
    reply.headers["set-cookie"].to_str().unwrap().split(';').next().unwrap().to_owned()
}

fn status(team: &Team, headers: &[(&str, &str)]) -> u16 {
    team.anonymous().send("GET", "/api/clusters", headers, b"").status().as_u16()
}

/// As a page of the server's own.
fn post(team: &Team, cookie: &str, path: &str, body: Value) -> ureq::http::Response<ureq::Body> {
    let headers = [("cookie", cookie), ("origin", &format!("http://{}", team.host))];
    team.anonymous().send("POST", path, &headers, body.to_string().as_bytes())
}

fn tail(team: &Team, cookie: &str, topic: &str) -> impl Iterator<Item = Value> + use<> {
    let response =
        post(team, cookie, "{c}/search", json!({"query": {"topics": [topic]}, "tail": true}));
    assert_eq!(response.status(), 200);
    let lines = BufReader::new(response.into_body().into_reader()).lines();
    lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap())
}

#[test]
fn a_cookie_holds_on_any_replica_until_it_is_changed_or_its_password_is() {
    let site = Site::without_broker();
    let team = site.start(&[]);
    let cookie = log_in(&team);
    assert_eq!(status(&site.start(&[]), &[("cookie", &format!("other=1; {cookie}"))]), 200);

    let (signed, signature) = cookie.rsplit_once('.').unwrap();
    let forged =
        [format!("{signed}."), format!("{signed}A.{signature}"), "ksift-session=maria".into()];
    for forged in forged {
        assert_eq!(status(&team, &[("cookie", &forged)]), 401);
    }
    let stranger = site.start(&[("KSIFT_SECRET", &"x".repeat(32))]);
    assert_eq!(status(&stranger, &[("cookie", &cookie)]), 401);
    let changed =
        format!("[users.maria]\npassword = {:?}\nroles = ['reader']", hash_password("another"));
    site.write("users.toml", &changed);
    assert_eq!(status(&site.start(&[]), &[("cookie", &cookie)]), 401);
}

#[test]
fn another_site_cannot_act_with_a_cookie() {
    let site = Site::without_broker();
    let team = site.start(&[]);
    let (cookie, body) = (log_in(&team), json!({"query": {}}));
    assert_eq!(post(&team, &cookie, "/api/query-check", body.clone()).status(), 200);
    for foreign in [("origin", "http://127.0.0.1:1"), ("origin", "null"), ("accept", "*/*")] {
        let (headers, body) = ([("cookie", &*cookie), foreign], body.to_string());
        Reply::from(team.anonymous().send("POST", "/api/query-check", &headers, body.as_bytes()))
            .is(403);
    }
    let socket = [("cookie", &*cookie), ("origin", "http://127.0.0.1:1")];
    Reply::from(team.anonymous().send("GET", "/api/streams", &socket, b"")).is(403);
}

#[test]
fn wrong_passwords_are_throttled_and_never_logged() {
    let site = Site::without_broker();
    let team = site.start(&[]);
    let unknown = try_password(&team, "a-slip-into-the-name", PASSWORD).is(401);
    for _ in 0..5 {
        assert_eq!(try_password(&team, "maria", "a-wrong-guess").is(401), unknown);
    }
    let held_back = try_password(&team, "maria", PASSWORD);
    assert!(held_back.headers.contains_key("retry-after"));
    held_back.is(429);
    try_password(&team, "maria", &"x".repeat(10_000)).is(413);
    team.audited(json!({"action": "login", "user": "maria", "outcome": "rejected"}));
    let written = team.text("audit") + &team.text("log");
    assert!(
        !["a-slip", "a-wrong", PASSWORD].iter().any(|secret| written.contains(secret)),
        "{written}"
    );
}

#[test]
fn a_tail_ends_when_its_user_logs_out_or_the_login_expires() {
    let mut kafka = Kafka::shared();
    let topic = kafka.topic("open", 1);
    kafka.produce([Record::new(&topic, "v")]);
    let site = Site::new(&kafka.bootstrap);
    let team = site.start(&[]);
    let (cookie, elsewhere) = (log_in(&team), log_in(&team));
    let mut events = tail(&team, &cookie, &topic);
    events.find(|event| event["type"] == "live").unwrap();
    assert_eq!(post(&team, &cookie, "/api/logout", json!({})).status(), 204);
    assert_eq!(events.last().unwrap()["error"]["code"], "unauthorized");
    assert_eq!([&cookie, &elsewhere].map(|it| status(&team, &[("cookie", it)])), [401, 200]);
    team.audited(json!({"user": "maria", "action": "tail", "outcome": "login_ended"}));

    let team = site.start(&[("KSIFT_LOGIN_LIFETIME", "3s")]);
    // On a slow machine a login may expire before its tail has begun.
    let (cookie, events) = eventually(|| {
        let cookie = log_in(&team);
        let response =
            post(&team, &cookie, "{c}/search", json!({"query": {"topics": [topic]}, "tail": true}));
        (response.status() == 200).then(|| (cookie, Reply::from(response).body))
    });
    let last = String::from_utf8(events).unwrap().lines().last().unwrap().to_owned();
    assert!(last.contains("unauthorized"), "{last}");
    eventually(|| (status(&team, &[("cookie", &cookie)]) == 401).then_some(()));
}

#[test]
fn a_proxy_is_believed_only_from_its_own_address() {
    let site = Site::without_broker();
    let start = |proxies| {
        let headers =
            [("KSIFT_PROXY_USER_HEADER", "x-user"), ("KSIFT_PROXY_ROLES_HEADER", "x-roles")];
        site.start(&[headers[0], headers[1], ("KSIFT_PROXIES", proxies)])
    };
    let (user, roles) = (("x-user", "lena"), ("x-roles", "other, reader"));
    assert_eq!(status(&start("127.0.0.2"), &[user, roles]), 401);
    let team = start("127.0.0.0/31");
    assert_eq!(status(&team, &[user, roles]), 200);
    assert_eq!(status(&team, &[("x-user", "admin"), user, roles]), 401);
    assert_eq!(status(&team, &[user, ("x-forwarded-for", "127.0.0.7, 127.0.0.9")]), 403);
    team.audited(
        json!({"user": "lena", "login": "proxy", "outcome": "denied", "address": "127.0.0.9"}),
    );
}

#[test]
fn the_printed_hashes_let_their_holders_in_until_a_token_expires() {
    let site = Site::without_broker();
    let printed =
        String::from_utf8(ksift(&["serve", "new-token"]).output().unwrap().stdout).unwrap();
    let ((token, hash), (old, old_hash)) = (printed.split_once('\n').unwrap(), new_token());
    let mut hasher = ksift(&["serve", "hash-password"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    hasher.stdin.take().unwrap().write_all("pässword 1\r\n".as_bytes()).unwrap();
    let password = String::from_utf8(hasher.wait_with_output().unwrap().stdout).unwrap();
    site.append(
        "users.toml",
        &format!(
            "[users.lena]\n{password}[tokens.new]\n{hash}roles = ['reader']\nexpires = '9000-01-01'\n\
             [tokens.old]\nsha256 = '{old_hash}'\nroles = ['reader']\nexpires = '2020-01-01T00:00:00Z'\n"
        ),
    );
    let team = site.start(&[]);
    try_password(&team, "lena", "pässword 1").is(204);
    for (token, status) in [(token, 200), (&old, 401), (&new_token().0, 401)] {
        Server::as_client(&team.host, token, "").get("/api/clusters").is(status);
    }
}

#[test]
fn over_tls_and_under_a_prefix_the_cookie_is_secure_and_stays_there() {
    let (site, certificates) = (Site::without_broker(), Certificates::get().unwrap());
    let team = site.start(&[
        ("KSIFT_URL", "https://broker.test/tools/ksift/"),
        ("KSIFT_TLS_CERTIFICATE", &certificates.path("broker.pem")),
        ("KSIFT_TLS_KEY", &certificates.path("broker.key")),
    ]);
    let curl = |path: &str, arguments: &[&str]| {
        let mut curl = Command::new("curl");
        curl.args([
            "--silent",
            "--include",
            "--noproxy",
            "*",
            "--cacert",
            &certificates.path("ca.pem"),
        ]);
        let output = curl.arg(format!("https://{}{path}", team.host)).args(arguments).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    };
    let credentials = json!({"name": "maria", "password": PASSWORD}).to_string();
    let reply =
        curl("/tools/ksift/api/login", &["-d", &credentials, "-H", "origin: https://broker.test"]);
    assert!(reply.contains("set-cookie: __Secure-ksift-session="), "{reply}");
    assert!(reply.contains("; Path=/tools/ksift/; HttpOnly; SameSite=Lax; Secure"), "{reply}");
    assert!(curl("/tools/ksift?topics=a", &[]).contains("location: /tools/ksift/?topics=a"));
    assert!(
        curl("/api/session", &[]).starts_with("HTTP/1.1 200"),
        "a proxy may take the prefix off"
    );
}
