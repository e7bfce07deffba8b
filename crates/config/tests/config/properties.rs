use std::time::Duration;

use ksift_config::Properties;

use crate::support::{first_message, profile, refused, setup};

const SASL: &str = "security.protocol=SASL_SSL\nsasl.mechanism=PLAIN\n";
const MODULE: &str =
    "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required";

#[test]
fn a_file_of_the_kind_that_confluent_cloud_hands_out_is_read() {
    let setup = setup(&format!(
        "# Kafka\nbootstrap.servers=pkc-1.example.test:9092\n{SASL}\
         {MODULE} username='KEY' password='a+b/s3cret';\n\
         client.dns.lookup=use_all_dns_ips\nsession.timeout.ms=45000\nacks=all\n\
         schema.registry.url=https://psrc-1.example.test\n\
         basic.auth.credentials.source=USER_INFO\nbasic.auth.user.info=SR:s3cret\n"
    ));
    assert_eq!(first_message(&setup), "|KEY|a+b/s3cret");
    assert_eq!(setup.kafka.bootstrap[0].to_string(), "pkc-1.example.test:9092");
    assert!(setup.kafka.tls.is_some());
    assert_eq!(setup.sources.registry().unwrap().url(), "https://psrc-1.example.test");
    assert_eq!(setup.ignored, ["acks", "client.dns.lookup", "session.timeout.ms"]);
    assert!(!format!("{setup:?}").contains("s3cret"));
}

#[test]
fn an_event_hubs_connection_string_survives_as_the_password() {
    let secret = "Endpoint=sb://ns.example.test/;SharedAccessKeyName=Root;SharedAccessKey=s3cret=";
    let java = format!("{SASL}{MODULE} username=\"$ConnectionString\" password=\"{secret}\";");
    let kcat = format!("{SASL}sasl.username=$ConnectionString\nsasl.password={secret}");
    for text in [java, kcat] {
        assert_eq!(first_message(&setup(&text)), format!("|$ConnectionString|{secret}"));
    }
    refused(&format!("bootstrap.servers={secret}"), "expected HOST:PORT");
}

#[test]
fn java_files_have_escapes_and_continued_lines() {
    let text = format!(
        "! note\r\n  security.protocol : sasl_ssl  \r\n\
         {MODULE} \\\r\n    username=\"J\\u00fcrgen\" \\\r\n    password=\"a\\\\\"b\\\\\\\\c\\=\";\r\nclient.id mine"
    );
    let setup = setup(&text);
    assert_eq!(first_message(&setup), "|Jürgen|a\"b\\c=");
    assert_eq!(setup.kafka.client_id, "mine");
}

#[test]
fn in_librdkafka_files_a_backslash_is_itself() {
    let text = "security.protocol=sasl_ssl\nsasl.password=a\\tb\\\nsasl.mechanisms=PLAIN\nsasl.username=CORP\\user";
    assert_eq!(first_message(&setup(text)), "|CORP\\user|a\\tb\\");
}

#[test]
fn a_comment_or_quotes_are_not_taken_for_part_of_a_value_except_a_secret() {
    refused("bootstrap.servers=a:1 # staging", "line 1: a comment needs a line of its own");
    refused("\nclient.rack=\"eu-1a\"", "line 2: a value takes no quotes");
    let setup = setup(&format!("{SASL}sasl.username=u\nsasl.password='a #b'"));
    assert_eq!(first_message(&setup), "|u|'a #b'");
}

#[test]
fn a_file_reads_the_same_however_an_editor_saved_it() {
    let text = "# é\nclient.id=café\nclient.rack=a\n";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let saved: [Vec<u8>; 4] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16,
    ];
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in saved {
        std::fs::write(&file, bytes).unwrap();
        let properties = Properties::read(file.path()).unwrap();
        assert_eq!(Vec::from_iter(properties.shown().into_values()), ["café", "a"]);
    }
    std::fs::write(&file, b"# \xe9\nsasl.password=caf\xe9").unwrap();
    let error = Properties::read(file.path()).unwrap_err().to_string();
    assert!(error.ends_with("line 2: the value is not UTF-8: save the file as UTF-8"), "{error}");
    std::fs::write(&file, vec![b'#'; 5 << 20]).unwrap();
    assert!(Properties::read(file.path()).unwrap_err().to_string().contains("larger than 4 MB"));
}

#[test]
fn a_later_setting_wins_in_any_spelling_and_over_a_jaas_line() {
    let jaas = format!("{MODULE} username=\"jaas\" password=\"jaas\";");
    let mut profile = profile(&format!("{SASL}{jaas}")).unwrap();
    profile.properties.set_pair("sasl.password=a=b").unwrap();
    profile.properties.set_pair("metadata.broker.list=later:1").unwrap();
    let setup = profile.set_up().unwrap();
    assert_eq!(first_message(&setup), "|jaas|a=b");
    assert_eq!(setup.kafka.bootstrap[0].host, "later");

    profile.properties.set_pair(&jaas).unwrap();
    assert_eq!(first_message(&profile.set_up().unwrap()), "|jaas|jaas");
}

#[test]
fn the_client_is_ksift_unless_told_otherwise() {
    assert_eq!(setup("").kafka.client_id, "ksift");
    let text = "client.rack=eu-1a\nrequest.timeout.ms=7000\nsocket.connection.setup.timeout.ms=8000\n\
                default.api.timeout.ms=9000";
    let kafka = setup(text).kafka;
    assert_eq!(kafka.rack.as_deref(), Some("eu-1a"));
    let limits = [kafka.request_timeout, kafka.connect_timeout, kafka.start_patience];
    assert_eq!(limits, [7, 8, 9].map(Duration::from_secs));
    refused("request.timeout.ms=30s", "expected a number of milliseconds, not `30s`");
    refused(&format!("client.id={}", "x".repeat(40_000)), "longer than");
}

#[test]
fn nothing_falls_back_to_plain_text_or_to_less_checking() {
    for (text, words) in [
        ("securty.protocol=SSL", "did you mean security.protocol?"),
        ("SECURITY_PROTOCOL=SSL", "did you mean security.protocol?"),
        ("consumer.security.protocol=SSL", "without its prefix, as security.protocol"),
        (
            "security.protocol=TLS",
            "expected one of PLAINTEXT, SSL, SASL_PLAINTEXT, SASL_SSL, not `TLS`",
        ),
        ("security.protocol=", "expected one of"),
        ("security.protocol=SSL sasl.password=s3cret", "not `SSL …`"),
        ("sasl.password=s3cret", "security.protocol: it is missing, though sasl.password is given"),
        ("ssl.ca.location=ca.pem", "security.protocol: it is missing"),
        ("bootstrap.servers=SASL_SSL://broker:9093", "security.protocol: it is missing"),
        (
            "security.protocol=SSL\nssl.crl.location=revoked.pem",
            "does not support this security setting",
        ),
        (
            "security.protocol=SSL\nssl.endpoint.identification.algorithm=off",
            "expected one of https, none",
        ),
        (
            "security.protocol=SSL\nenable.ssl.certificate.verification=no",
            "expected one of true, false",
        ),
        ("config.providers=file", "does not support"),
        ("schema.registry.ssl.engine.factory.class=Mine", "does not support"),
    ] {
        refused(text, words);
    }
}

#[test]
fn a_login_that_cannot_work_is_refused_without_repeating_its_secret() {
    for (text, words) in [
        ("sasl.username=u".to_owned(), "sasl.password: it is missing"),
        (
            "sasl.mechanisms=SCRAM-SHA-1".to_owned(),
            "sasl.mechanisms: expected one of PLAIN, SCRAM-SHA-256",
        ),
        (format!("{MODULE} username=\"u\" password=\"s3cret;"), "expected one login module"),
        (format!("{MODULE} username=u password=my s3cret;"), "expected one login module"),
        (
            format!("{MODULE} username=\"u\" passwort=\"s3cret\";"),
            "does not support the option passwort",
        ),
        (
            format!("{MODULE} username='{{{{ KEY }}}}' password='x';"),
            "still holds a {{ PLACEHOLDER }}",
        ),
        (format!("{MODULE}\n  password=\"s3cret\";"), "password"),
        (
            "sasl.jaas.config=com.example.Vault required key=s3cret;".to_owned(),
            "cannot run the login module",
        ),
        (
            "sasl.login.callback.handler.class=com.example.Mine".to_owned(),
            "cannot run the Java class",
        ),
        (
            "ssl.keystore.key=-----BEGIN PRIVATE KEY-----\nMIIs3cret==".to_owned(),
            "line 4: expected NAME=VALUE",
        ),
    ] {
        refused(&format!("{SASL}{text}"), words);
    }
    let error = Properties::default().set_pair("sasl.password s3cret=").unwrap_err();
    assert!(!error.to_string().contains("s3cret"));
}

#[test]
fn scram_says_when_its_credentials_are_a_delegation_token() {
    let text = "security.protocol=SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n\
                sasl.jaas.config=a.ScramLoginModule required username=id password=hmac tokenauth=true;";
    let message = first_message(&setup(text));
    assert!(message.starts_with("n,,n=id,r=") && message.ends_with(",tokenauth=true"), "{message}");
}

#[test]
fn msk_and_kerberos_lines_choose_their_mechanism_or_name_the_missing_feature() {
    let msk = "sasl.jaas.config=software.amazon.msk.auth.iam.IAMLoginModule required awsProfileName=\"dev\";\n\
               sasl.client.callback.handler.class=software.amazon.msk.auth.iam.IAMClientCallbackHandler";
    let kerberos = "sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required useTicketCache=true;";
    for (text, built, mechanism, feature) in [
        (msk, cfg!(feature = "msk-iam"), "AWS_MSK_IAM", "--features msk-iam"),
        (kerberos, cfg!(feature = "kerberos"), "GSSAPI", "--features kerberos"),
    ] {
        let text = format!("security.protocol=SASL_SSL\n{text}");
        match built {
            true => assert_eq!(setup(&text).kafka.sasl.unwrap().name(), mechanism),
            false => refused(&text, feature),
        }
    }
}

#[test]
fn a_secret_given_in_place_of_its_variable_is_not_repeated() {
    let mut profile = ksift_config::Profile::default();
    for wrong in ["hunter2+/x", "$PASSWORD", ""] {
        let error = profile.properties.set_variable(&format!("client.id={wrong}")).unwrap_err();
        assert!(error.to_string().ends_with("an environment variable, with no $ before it"));
    }
    profile.properties.set("bootstrap.servers", "localhost:9092");
    profile.properties.set_variable("client.id=hunter2").unwrap();
    let error = profile.set_up().unwrap_err().to_string();
    assert_eq!(error, "setting client.id: its environment variable is not set");
}
