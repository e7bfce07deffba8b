use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use ksift_config::{Error, Profile, Store};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{file, first_message, profile};

const VERSION_1: &str = include_str!("clusters-v1.toml");
const LOGIN: &str =
    "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\nsasl.username=alice\nsasl.password=s3cret";

fn store(text: &str) -> (TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::in_folder(&folder);
    fs::write(store.path(), text).unwrap();
    (folder, store)
}

fn through_api(profile: &Profile, edit: impl FnOnce(&mut serde_json::Value)) -> Profile {
    let mut sent = serde_json::to_value(profile).unwrap();
    edit(&mut sent);
    serde_json::from_value(sent).unwrap()
}

#[test]
fn a_file_of_format_version_1_is_read_whole() {
    let (_folder, store) = store(VERSION_1);
    assert_eq!(Vec::from_iter(store.list().unwrap().into_keys()), ["dev", "prod"]);

    let prod = store.get("prod").unwrap().set_up().unwrap();
    assert_eq!(first_message(&prod), "|alice|command-s3cret");
    let routes = prod.kafka.bootstrap.iter().map(|address| prod.kafka.route(address).to_string());
    assert_eq!(Vec::from_iter(routes), ["localhost:19093", "kafka-2.example.test:9093"]);
    assert_eq!(prod.sources.registry().unwrap().url(), "https://registry.example.test");
    assert!(prod.sources.formats().contains(&"plugin:thrift".parse().unwrap()));
    assert_eq!(prod.max_bytes_per_second.unwrap().get(), 50_000_000);
    assert!(prod.kafka.tls.is_some() && prod.into_cluster().is_read_only());

    let dev = store.get("dev").unwrap().set_up().unwrap();
    assert_eq!(first_message(&dev), "n,,|auth=Bearer token-s3cret||");
    assert_eq!(
        (&*dev.kafka.client_id, dev.kafka.request_timeout),
        ("ksift-config", Duration::from_secs(5))
    );
    assert_eq!(
        dev.warnings,
        ["enable.ssl.certificate.verification=false lets anybody pose as the server"]
    );
    assert!(!dev.read_only);
}

#[test]
fn what_is_listed_holds_no_secret_or_command() {
    let (_folder, store) = store(VERSION_1);
    let listed = store.list().unwrap();
    let json = serde_json::to_string(&listed).unwrap();
    assert!(!format!("{json} {listed:?}").contains("s3cret") && !json.contains("thrift"), "{json}");
    assert!(
        json.contains(r#""schema.registry.url":"https://********@registry.example.test""#),
        "{json}"
    );
}

#[test]
fn a_request_cannot_set_a_command_a_variable_or_a_plug_in() {
    for request in [
        json!({"properties": {"sasl.password": {"command": ["id"]}}}),
        json!({"properties": {"sasl.password": {"env": "HOME"}}}),
        json!({"plugins": {"mine": {"command": ["id"]}}}),
    ] {
        serde_json::from_value::<Profile>(request).unwrap_err();
    }
    // Nor can text pass for one once it is in the file.
    let (_folder, store) = store("");
    let text = "x\"\n\"sasl.password\" = { command = [\"id\"] }";
    let request = through_api(&profile(LOGIN).unwrap(), |sent| {
        sent["properties"]["sasl.password"] = text.into();
        sent["properties"]["client.id.command"] = "id".into();
    });
    store.add("a", &request).unwrap();
    assert_eq!(first_message(&store.get("a").unwrap().set_up().unwrap()), format!("|alice|{text}"));
}

#[test]
fn masked_secrets_are_kept_only_while_the_properties_stay_the_same() {
    let (_folder, store) = store(VERSION_1);
    let saved = store.get("prod").unwrap();
    store.replace("prod", &through_api(&saved, |sent| sent["read_only"] = false.into())).unwrap();
    let setup = store.get("prod").unwrap().set_up().unwrap();
    assert_eq!((first_message(&setup).as_str(), setup.read_only), ("|alice|command-s3cret", false));

    let moved =
        through_api(&saved, |sent| sent["properties"]["bootstrap.servers"] = "elsewhere:1".into());
    assert!(
        store.replace("prod", &moved).unwrap_err().to_string().contains("give the secret itself")
    );
}

#[test]
fn edits_leave_comments_plug_ins_and_other_clusters_alone() {
    let (_folder, store) = store(VERSION_1);
    store.add("new.one", &profile("group.id=unused").unwrap()).unwrap();
    let text = fs::read_to_string(store.path()).unwrap();
    assert!(text.starts_with(VERSION_1) && !text.contains("unused"), "{text}");
    store.remove("new.one").unwrap();
    assert_eq!(fs::read_to_string(store.path()).unwrap(), VERSION_1);

    store.replace("prod", &profile("").unwrap()).unwrap();
    let prod = store.get("prod").unwrap().set_up().unwrap();
    assert!(prod.kafka.sasl.is_none() && prod.max_bytes_per_second.is_none());
    assert!(prod.sources.formats().contains(&"plugin:thrift".parse().unwrap()));
}

#[test]
fn the_file_is_private_and_writers_side_by_side_lose_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let store = &Store::in_folder(folder.path().join("new/ksift"));
    std::thread::scope(|scope| {
        (0..8).for_each(|n| {
            _ = scope.spawn(move || store.add(&format!("c{n}"), &profile(LOGIN).unwrap()).unwrap())
        });
    });
    assert_eq!(store.list().unwrap().len(), 8);
    let mode = |path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!([store.path(), store.path().parent().unwrap()].map(mode), [0o600, 0o700]);

    fs::set_permissions(store.path(), PermissionsExt::from_mode(0o666)).unwrap();
    assert!(store.list().unwrap_err().to_string().contains("chmod 600"));
}

#[test]
fn a_relative_path_in_the_file_starts_at_its_folder() {
    let (folder, store) = store(
        "version = 1\nclusters.a.properties = { bootstrap.servers = 'a', security.protocol = 'SSL', ssl.ca.location = 'ca.pem' }",
    );
    fs::copy(file("ca.pem"), folder.path().join("ca.pem")).unwrap();
    store.get("a").unwrap().set_up().unwrap();
    store.replace("a", &profile("").unwrap()).unwrap();
    assert!(store.get("a").unwrap().set_up().unwrap().kafka.tls.is_none());
}

#[test]
fn what_cannot_be_saved_or_found_is_refused() {
    let (_folder, store) = store(VERSION_1);
    let plain = profile("").unwrap();
    assert!(matches!(store.add("prod", &plain), Err(Error::ClusterExists(_))));
    assert!(matches!(store.add("a b", &plain), Err(Error::BadClusterName(_))));
    assert!(matches!(store.add("a", &Profile::default()), Err(Error::NoBootstrap)));
    assert!(matches!(
        store.add("a", &profile("security.protocol=TLS").unwrap()),
        Err(Error::Setting { .. })
    ));
    assert_eq!(
        store.remove("prd").unwrap_err().to_string(),
        "no cluster is saved as `prd`. Saved: prod, dev"
    );
    assert_eq!(fs::read_to_string(store.path()).unwrap(), VERSION_1);
}

#[test]
fn a_fault_in_the_file_is_named_without_its_secret() {
    let login = "version = 1\n[clusters.a.properties]\nbootstrap.servers = 'a'\nsecurity.protocol = 'SASL_SSL'\n\
                 sasl.mechanism = 'PLAIN'\nsasl.username = 'u'\nsasl.password =";
    for (text, words) in [
        ("version = 2".to_owned(), "version 2, which needs a newer ksift"),
        ("[clusters.a]".to_owned(), "expected version = 1"),
        ("version = 1\n[cluster.a]".to_owned(), "not `cluster`"),
        ("version = 1\n[clusters.a]\nreadonly = true".to_owned(), "not `readonly`"),
        ("version = 1\n[clusters.a]\nread_only = 'yes'".to_owned(), "true or false"),
        (
            "version = 1\n[clusters.a.plugins.p]\ncommand = 'run s3cret'".to_owned(),
            "plugins: invalid type",
        ),
        (format!("{login} \"s3cret"), "line 7"),
        (format!("{login} s3cret"), "line 7"),
        (format!("{login} {{ command = 'echo s3cret' }}"), "sasl.password is text, {"),
        (
            format!("{login} {{ command = ['sh', '-c', 'echo s3cret; exit 3'] }}"),
            "the command sh failed (exit status: 3)",
        ),
        (format!("{login} {{ command = ['true'] }}"), "printed nothing"),
        (format!("{login} {{ command = ['yes', 's3cret'] }}"), "larger than 4 MB"),
        (format!("{login} {{ env = 'KSIFT_NEVER_SET' }}"), "KSIFT_NEVER_SET is not set"),
    ] {
        let (_folder, store) = store(&text);
        let error = store.get("a").and_then(|profile| profile.set_up()).unwrap_err().to_string();
        assert!(error.contains(words) && !error.contains("s3cret"), "{text}\n{error}");
    }
}
