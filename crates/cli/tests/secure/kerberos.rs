use ksift_testkit::{ClusterBuilder, Realm, Sasl, tools};

use crate::broker::{BROKER, Client, address};

pub fn add_listener(builder: ClusterBuilder) -> (ClusterBuilder, Realm) {
    let realm = Realm::start().unwrap();
    let principal = &format!("kafka/localhost@{}", Realm::NAME);
    let builder = builder
        .jvm_option(&format!("-Djava.security.krb5.conf={}", realm.config_file()))
        .setting("sasl.kerberos.service.name", "kafka")
        .listener("KERBEROS", "SASL_PLAINTEXT")
        .logins("KERBEROS", &[Sasl::Kerberos { principal, keytab: &realm.add(principal).unwrap() }])
        .advertise("KERBEROS", "localhost");
    (builder, realm)
}

fn client(options: &str) -> Client {
    let settings = format!(
        "bootstrap.servers={}\nsecurity.protocol=SASL_PLAINTEXT\nsasl.kerberos.service.name=kafka\n\
         sasl.jaas.config=com.sun.security.auth.module.Krb5LoginModule required {options};",
        address("KERBEROS").replace("127.0.0.1", "localhost"),
    );
    let mut client = Client::new("KERBEROS", &settings);
    client.variables.push(("KRB5_CONFIG", BROKER.realm.config_file()));
    client
}

#[test]
fn kerberos_logs_in_with_a_keytab_or_a_ticket_and_says_what_is_missing() {
    let realm = &BROKER.realm;
    let keytab = realm.add("alice").unwrap();
    let with_keytab = |user| {
        client(&format!("useKeyTab=true keyTab=\"{keytab}\" principal=\"{user}@{}\"", Realm::NAME))
    };
    with_keytab("alice").finds_the_orders();
    with_keytab("nobody").fails_at("login", "no ticket for nobody");
    with_keytab("alice")
        .run(&["topics", "-X", "sasl.kerberos.service.name=other"])
        .exits(2)
        .says("not found in Kerberos database");

    let mut with_ticket = client("useTicketCache=true");
    with_ticket.fails_at("login", "Run kinit");
    let cache = format!("{keytab}.tickets");
    tools::run(realm.command("kinit").args(["-k", "-t", &keytab, "-c", &cache, "alice"])).unwrap();
    client(&format!("useTicketCache=true ticketCache=\"{cache}\"")).finds_the_orders();
    with_ticket.variables.push(("KRB5CCNAME", cache));
    with_ticket.finds_the_orders();
}
