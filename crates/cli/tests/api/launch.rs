//! Starting the server, and the UI that it embeds.

use std::net::TcpListener;

use crate::server::{Reply, Server, assert_says, ksift};

fn complaint(command: &mut std::process::Command) -> String {
    let output = command.output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_port_that_is_taken_is_named() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = taken.local_addr().unwrap().port().to_string();
    for command in ["ui", "demo"] {
        let said = complaint(&mut ksift(&[command, "--no-open", "--port", &port]));
        assert!(said.contains(&format!("cannot listen on 127.0.0.1:{port}")), "{said}");
    }
}

#[test]
fn a_script_may_choose_the_token_but_not_a_weak_one() {
    let token = "a-token-that-a-script-has-chosen-1";
    assert_eq!(
        Server::start(ksift(&["ui", "--no-open"]).env("KSIFT_UI_TOKEN", token)).token,
        token
    );
    let said = complaint(ksift(&["ui", "--no-open"]).env("KSIFT_UI_TOKEN", "short"));
    assert!(said.contains("KSIFT_UI_TOKEN: a token is at least 32"), "{said}");
}

#[test]
fn the_page_and_its_script_are_served_compressed_or_not() {
    let server = Server::with(&[]);
    let get = |path: &str, encoding| {
        Reply::from(server.send("GET", path, &[("accept-encoding", encoding)], b""))
    };
    let page = get("/?topics=orders", "identity");
    if !ksift_server::has_ui() {
        return assert_says(&page.is(404), "KSIFT_SKIP_UI");
    }
    assert_eq!(page.headers["content-type"], "text/html");
    assert_eq!(page.headers["cache-control"], "no-cache");
    let html = String::from_utf8(page.body).unwrap();
    let script =
        html.split('"').find(|word| word.ends_with(".js")).unwrap().trim_start_matches('.');

    let (plain, packed) = (get(script, "identity"), get(script, "gzip, br"));
    assert_eq!(plain.headers["content-type"], "text/javascript");
    assert!(plain.headers["cache-control"].to_str().unwrap().contains("immutable"));
    assert!(!plain.headers.contains_key("content-encoding"));
    assert_eq!(packed.headers["content-encoding"], "gzip");
    assert!(packed.body.len() < plain.body.len() && String::from_utf8(plain.body).is_ok());
}

#[cfg(target_os = "linux")]
#[test]
fn the_browser_gets_a_private_page_and_never_the_token() {
    use std::fs;
    use std::os::unix::fs::PermissionsExt;
    use std::time::{Duration, Instant};

    let folder = tempfile::tempdir().unwrap();
    let (opener, log) = (folder.path().join("xdg-open"), folder.path().join("arguments"));
    fs::write(&opener, format!("#!/bin/sh\necho \"$@\" > '{}'\n", log.display())).unwrap();
    fs::set_permissions(&opener, fs::Permissions::from_mode(0o700)).unwrap();
    let server =
        Server::start(ksift(&["ui"]).env("PATH", folder.path()).env("TMPDIR", folder.path()));
    if !ksift_server::has_ui() {
        return assert!(!log.exists(), "there is nothing to open");
    }

    let start = Instant::now();
    while !fs::read_to_string(&log).is_ok_and(|text| text.ends_with('\n')) {
        assert!(start.elapsed() < crate::server::HANG, "no browser was opened");
        std::thread::sleep(Duration::from_millis(10));
    }
    let arguments = fs::read_to_string(&log).unwrap();
    assert!(!arguments.contains(&server.token));
    assert_eq!(fs::metadata(arguments.trim()).unwrap().permissions().mode() & 0o077, 0);
    let address = format!("http://{}/#token={}", server.host, server.token);
    assert!(fs::read_to_string(arguments.trim()).unwrap().contains(&address));
}
