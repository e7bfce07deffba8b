//! Who may ask, and how much.

use serde_json::json;

use crate::server::{Reply, Server, assert_says};
use crate::socket::Socket;

#[test]
fn every_route_of_the_document_needs_the_token() {
    let server = Server::with(&[]);
    let document = server.get("/api/openapi.json").ok();
    let paths = document["paths"].as_object().unwrap();
    assert!(paths.len() > 20);
    let almost = format!("Bearer {}", &server.token[1..]);
    let cookie = format!("token={}", server.token);
    for (path, operations) in paths {
        let path = path.replace(['{', '}'], "");
        for method in operations.as_object().unwrap().keys() {
            for shown in [("accept", "*/*"), ("authorization", &almost), ("cookie", &cookie)] {
                let reply = Reply::from(server.send(&method.to_uppercase(), &path, &[shown], b""));
                assert_eq!(reply.is(401)["code"], "unauthorized", "{method} {path}");
            }
        }
    }
}

#[test]
fn each_launch_has_a_token_of_its_own() {
    let (one, other) = (Server::with(&[]), Server::with(&[]));
    assert!(one.host.starts_with("127.0.0.1:") && one.token.len() >= 32);
    let shown = format!("Bearer {}", one.token);
    Reply::from(other.send("GET", "/api/clusters", &[("authorization", &shown)], b"")).is(401);
}

#[test]
fn other_hosts_and_origins_are_refused_even_with_the_token() {
    let server = Server::with(&[]);
    let shown = format!("Bearer {}", server.token);
    let status = |path, headers: &[(&str, &str)]| {
        server.send("GET", path, &[headers, &[("authorization", &shown)]].concat(), b"").status()
    };
    for path in ["/", "/api/clusters"] {
        for host in ["site.example", "localhost.site.example", "127.0.0.1.site.example:80"] {
            assert_eq!(status(path, &[("host", host)]), 403, "{host}");
        }
        for origin in ["http://site.example", "null", "http://127.0.0.1:1"] {
            assert_eq!(status(path, &[("origin", origin)]), 403, "{origin}");
        }
    }
    let through_a_tunnel = [("host", "localhost:5173"), ("origin", "http://localhost:5173")];
    assert_eq!(status("/api/clusters", &through_a_tunnel), 200);
}

#[test]
fn the_socket_needs_the_token_and_the_pages_own_origin() {
    let server = Server::with(&[]);
    let own = format!("http://{}", server.host);
    assert_eq!(Socket::try_open(&server, "wrong", &own).err(), Some(401));
    assert_eq!(Socket::try_open(&server, &server.token, "http://site.example").err(), Some(403));
    server.get("/api/streams").is(400);
}

#[test]
fn every_answer_carries_a_strict_policy_and_no_cookie() {
    let server = Server::with(&[]);
    for path in ["/", "/api/clusters", "/api/nothing"] {
        let headers = server.get(path).headers;
        let policy = headers["content-security-policy"].to_str().unwrap();
        assert!(policy.contains("default-src 'none'") && policy.contains("frame-ancestors 'none'"));
        assert!(!policy.contains("unsafe"));
        assert_eq!(headers["x-content-type-options"], "nosniff");
        assert!(
            !headers.contains_key("set-cookie")
                && !headers.contains_key("access-control-allow-origin")
        );
    }
    assert_eq!(server.get("/api/clusters").headers["cache-control"], "no-store");
}

#[test]
fn a_large_body_is_refused_before_it_is_sent() {
    let server = Server::with(&[]);
    let status = server.status_on_declaring("/api/query-check", 9_000_000);
    assert!(status.contains(" 413 "), "{status}");
}

#[test]
fn malformed_requests_get_an_error_in_json() {
    let server = Server::with(&[]);
    let deep = "[".repeat(100_000);
    for body in ["{", "[1]", r#"{"query":{}} x"#, "\u{0}", &deep] {
        let reply = Reply::from(server.call("POST", "/api/query-check", body.as_bytes()));
        assert_eq!(reply.is(400)["code"], "bad_request");
    }
    assert_says(&server.post("/api/query-check", json!({"query": {"txet": "a"}})).is(400), "txet");
    assert_eq!(
        server.post("/api/query-check", json!({"query": {"order": "up"}})).is(400)["field"],
        "order"
    );
    assert_eq!(server.delete("/api/language").is(405)["code"], "bad_request");
    assert_eq!(server.get("/api/clusters/none/topics").is(404)["code"], "not_found");
    assert_eq!(server.get("/assets/../../Cargo.toml").is(404)["code"], "not_found");
}
