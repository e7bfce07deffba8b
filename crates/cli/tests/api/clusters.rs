//! Adding, checking and removing clusters.

use std::net::TcpListener;

use ksift_testkit::shared_bootstrap;
use serde_json::{Value, json};

use crate::server::{Server, assert_says, ksift};

fn add(server: &Server, name: &str, settings: Value) -> crate::server::Reply {
    server.post("/api/clusters", json!({"name": name, "settings": settings}))
}

#[test]
fn a_pasted_cluster_is_checked_saved_used_and_removed() {
    let (server, bootstrap) = (Server::with(&[]), shared_bootstrap());
    assert_eq!(server.get("/api/clusters").ok(), json!({"clusters": []}));
    let pasted = format!("\u{feff}bootstrap.servers = {bootstrap}\r\n# ours\r\ngroup.id=x\r\n");
    let settings = json!({"properties_text": pasted, "read_only": true});
    assert_eq!(server.post("/api/cluster-check", settings.clone()).ok()["passed"], true);
    assert_eq!(server.get("/api/clusters").ok(), json!({"clusters": []}));

    let saved = add(&server, "dev", settings.clone()).is(201);
    assert_eq!((&saved["bootstrap"], &saved["read_only"]), (&json!(bootstrap), &json!(true)));
    assert_eq!(server.get("/api/clusters").ok(), json!({"clusters": [saved]}));
    assert_eq!(add(&server, "dev", settings).is(409)["field"], "name");
    assert_eq!(server.post("/api/clusters/dev/check", json!({})).ok()["passed"], true);
    server.get("/api/clusters/dev/topics").ok();

    server.delete("/api/clusters/dev").is(204);
    server.get("/api/clusters/dev/topics").is(404);
    server.delete("/api/clusters/dev").is(404);
}

#[test]
fn a_lost_broker_is_said_plainly_and_a_change_on_the_command_line_holds_at_once() {
    let server = Server::with(&[]);
    // It hangs up on whoever connects.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let dead = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    let properties = json!({"bootstrap.servers": dead, "default.api.timeout.ms": "200"});
    add(&server, "dev", json!({"properties": properties})).is(201);

    let error = server.get("/api/clusters/dev/topics").is(502);
    assert_eq!(error["code"], "unavailable");
    assert_says(&error["message"], &dead);
    let report = server.post("/api/clusters/dev/check", json!({})).ok();
    assert_eq!(report["passed"], false);
    assert_says(&report["steps"], r#""outcome":"failed""#);

    let mut replace = ksift(&["cluster", "add", "dev", "--replace", "-b", &shared_bootstrap()]);
    assert!(
        replace.env("KSIFT_CONFIG_DIR", server.config.path()).output().unwrap().status.success()
    );
    server.get("/api/clusters/dev/topics").ok();
}

#[test]
fn no_reply_holds_a_secret() {
    let bootstrap = shared_bootstrap();
    let login = [
        "security.protocol=SASL_PLAINTEXT",
        "sasl.mechanism=PLAIN",
        "sasl.username=u",
        "sasl.password=hunter2",
    ];
    let flags: Vec<_> =
        login.iter().flat_map(|setting| ["-X", setting]).chain(["-b", &bootstrap]).collect();
    let server = Server::with(&flags);
    let pasted = format!("bootstrap.servers={bootstrap}\n{}", login.join("\n"));
    let registry = json!({"schema.registry.url": format!("http://u:hunter2@{}", server.host)});
    let replies = [
        add(&server, "dev", json!({"properties_text": pasted, "properties": registry})).is(201),
        add(&server, "odd", json!({"properties": "sasl.password=hunter2"})).is(400),
        server.get("/api/clusters").ok(),
        server.post("/api/cluster-check", json!({"properties_text": pasted})).ok(),
        server.post("{c}/command", json!({"query": {"topics": ["t"]}})).ok(),
    ];
    for reply in &replies {
        assert!(!reply.to_string().contains("hunter2"), "{reply}");
    }
    assert_eq!(replies[0]["properties"]["sasl.username"], "u");
    assert_says(&replies[4], "sasl.username=u");
}

#[test]
fn a_request_can_set_no_command_variable_or_plug_in() {
    let server = Server::with(&[]);
    let with = |password| json!({"properties": {"bootstrap.servers": shared_bootstrap(), "sasl.password": password}});
    let plugin = json!({"plugins": {"p": {"command": ["true"]}}});
    for settings in [with(json!({"command": ["true"]})), with(json!({"env": "HOME"})), plugin] {
        server.post("/api/cluster-check", settings.clone()).is(400);
        add(&server, "dev", settings).is(400);
    }
    assert_eq!(server.get("/api/clusters").ok(), json!({"clusters": []}));
}

#[test]
fn mistakes_in_settings_name_their_field() {
    let server = Server::with(&[]);
    let protocol = json!({"bootstrap.servers": shared_bootstrap(), "security.protocol": "TLS"});
    let error = add(&server, "dev", json!({"properties": protocol})).is(400);
    assert_eq!(
        (&error["field"], &error["setting"]),
        (&json!("properties"), &json!("security.protocol"))
    );
    assert_eq!(add(&server, "dev", json!({})).is(400)["setting"], "bootstrap.servers");
    let sound = json!({"properties": {"bootstrap.servers": shared_bootstrap()}});
    assert_eq!(add(&server, "../dev", sound).is(400)["field"], "name");
}

#[test]
fn the_flags_cluster_comes_first_and_outlasts_a_broken_file() {
    let bootstrap = shared_bootstrap();
    let server = Server::with(&["-b", &bootstrap]);
    add(&server, "a", json!({"properties": {"bootstrap.servers": bootstrap}})).is(201);
    let clusters = server.get("/api/clusters").ok()["clusters"].take();
    assert_eq!((&clusters[0]["saved"], &clusters[1]["name"]), (&json!(false), &json!("a")));
    server.delete("{c}").is(409);

    std::fs::write(server.config.path().join("clusters.toml"), "[[").unwrap();
    let list = server.get("/api/clusters").ok();
    assert_says(&list["error"], "clusters.toml");
    assert_eq!(list["clusters"], json!([clusters[0]]));
    server.get("{c}/topics").ok();
}
