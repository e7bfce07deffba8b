//! The names of settings, in Java's and librdkafka's spellings.

/// Under each of these, the TLS settings apply to another peer.
pub(crate) const BROKER_TLS: &str = "";
pub(crate) const REGISTRY_TLS: &str = "schema.registry.";
pub(crate) const TOKEN_TLS: &str = "sasl.oauthbearer.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Plain,
    Path,
    Secret,
}

use Kind::{Path, Plain, Secret};

/// Each setting's spellings. The code uses the first.
type Table = &'static [(Kind, &'static [&'static str])];

const TLS: Table = &[
    (Path, &["ssl.truststore.location", "ssl.ca.location"]),
    (Secret, &["ssl.truststore.password"]),
    (Plain, &["ssl.truststore.certificates", "ssl.ca.pem"]),
    (Path, &["ssl.keystore.location"]),
    (Secret, &["ssl.keystore.password"]),
    (Secret, &["ssl.key.password"]),
    (Secret, &["ssl.keystore.key", "ssl.key.pem"]),
    (Plain, &["ssl.keystore.certificate.chain", "ssl.certificate.pem"]),
    (Path, &["ssl.key.location"]),
    (Path, &["ssl.certificate.location"]),
    (Plain, &["ssl.endpoint.identification.algorithm"]),
    (Plain, &["enable.ssl.certificate.verification"]),
    (Plain, &["ssl.protocol"]),
    (Plain, &["ssl.enabled.protocols"]),
    (Plain, &["ssl.cipher.suites"]),
];

#[rustfmt::skip]
const OTHERS: Table = &[
    (Plain, &["bootstrap.servers", "metadata.broker.list"]),
    (Plain, &["client.id"]),
    (Plain, &["client.rack"]),
    (Plain, &["request.timeout.ms", "socket.timeout.ms"]),
    (Plain, &["socket.connection.setup.timeout.ms"]),
    (Plain, &["default.api.timeout.ms"]),
    (Plain, &["delivery.timeout.ms", "message.timeout.ms"]),
    (Plain, &["compression.type", "compression.codec"]),
    (Plain, &["ksift.rewrite"]),
    (Plain, &["security.protocol"]),

    (Plain, &["sasl.mechanism", "sasl.mechanisms"]),
    (Secret, &["sasl.jaas.config"]),
    (Plain, &["sasl.username"]),
    (Secret, &["sasl.password"]),
    (Plain, &["sasl.scram.tokenauth"]),
    (Plain, &["sasl.login.callback.handler.class"]),
    (Plain, &["sasl.client.callback.handler.class"]),

    (Secret, &["sasl.oauthbearer.token"]),
    (Plain, &["sasl.oauthbearer.token.endpoint.url"]),
    (Plain, &["sasl.oauthbearer.client.id", "sasl.oauthbearer.client.credentials.client.id"]),
    (Secret, &["sasl.oauthbearer.client.secret", "sasl.oauthbearer.client.credentials.client.secret"]),
    (Plain, &["sasl.oauthbearer.scope"]),
    (Plain, &["sasl.oauthbearer.audience"]),
    (Plain, &["sasl.oauthbearer.extensions"]),
    (Plain, &["sasl.oauthbearer.header.urlencode"]),
    (Plain, &["sasl.oauthbearer.jwt.retriever.class"]),
    (Plain, &["sasl.oauthbearer.grant.type"]),
    (Path, &["sasl.oauthbearer.ssl.truststore.location", "https.ca.location"]),
    (Plain, &["sasl.oauthbearer.ssl.truststore.certificates", "https.ca.pem"]),

    (Plain, &["sasl.kerberos.service.name"]),
    (Plain, &["sasl.kerberos.principal"]),
    (Path, &["sasl.kerberos.keytab"]),
    (Plain, &["sasl.kerberos.ticket.cache"]),

    (Plain, &["sasl.aws.region"]),
    (Plain, &["sasl.aws.profile"]),
    (Plain, &["sasl.aws.role.arn"]),
    (Plain, &["sasl.aws.role.session.name"]),
    (Secret, &["sasl.aws.role.external.id"]),
    (Plain, &["sasl.aws.sts.region"]),

    (Plain, &["schema.registry.url"]),
    (Plain, &["basic.auth.credentials.source"]),
    (Secret, &["basic.auth.user.info"]),
    (Plain, &["bearer.auth.credentials.source"]),
    (Secret, &["bearer.auth.token"]),
    (Plain, &["bearer.auth.issuer.endpoint.url"]),
    (Plain, &["bearer.auth.client.id"]),
    (Secret, &["bearer.auth.client.secret"]),
    (Plain, &["bearer.auth.scope"]),
    (Plain, &["bearer.auth.logical.cluster"]),
    (Plain, &["bearer.auth.identity.pool.id"]),
];

/// How the names start of settings that sound like security, but change neither whom ksift trusts
/// nor as whom it logs in. A store's type is told from its content.
const HARMLESS: &[&str] = &[
    "ssl.keystore.type",
    "ssl.truststore.type",
    "ssl.keymanager.algorithm",
    "ssl.trustmanager.algorithm",
    "ssl.secure.random.implementation",
    "ssl.client.auth",
    "security.inter.broker.protocol",
    "sasl.enabled.mechanisms",
    "sasl.mechanism.inter.broker.protocol",
    "sasl.login.connect.timeout.ms",
    "sasl.login.read.timeout.ms",
    "sasl.login.refresh.",
    "sasl.login.retry.",
    "sasl.kerberos.kinit.cmd",
    "sasl.kerberos.min.time.before.relogin",
    "sasl.kerberos.ticket.renew.",
    "sasl.oauthbearer.method",
    "sasl.oauthbearer.scope.claim.name",
    "sasl.oauthbearer.sub.claim.name",
    "bearer.auth.cache.expiry.buffer.seconds",
    "bearer.auth.scope.claim.name",
    "bearer.auth.sub.claim.name",
];

/// An unknown setting with one of these in its name cannot be passed over. Java's
/// `config.providers` would leave `${file:…}` where a secret should be.
const SECURITY_WORDS: &[&str] = &[
    "auth",
    "bearer",
    "credentials",
    "https",
    "jaas",
    "kerberos",
    "keystore",
    "ksift",
    "oauth",
    "password",
    "providers",
    "sasl",
    "secret",
    "security",
    "ssl",
    "tls",
    "truststore",
    "username",
];

/// The spelling of `name` that the code uses, and its kind, if ksift reads it.
pub(crate) fn known(name: &str) -> Option<(String, Kind)> {
    let find = |table: Table, name: &str| {
        table.iter().find(|(_, names)| names.contains(&name)).map(|(kind, names)| (names[0], *kind))
    };
    let tls = |prefix: &str| {
        let (name, kind) = find(TLS, name.strip_prefix(prefix)?)?;
        Some((format!("{prefix}{name}"), kind))
    };
    // Confluent's clients take these with or without the registry's prefix.
    let bare = name.strip_prefix(REGISTRY_TLS).filter(|rest| rest.contains(".auth."));
    let other = find(OTHERS, bare.unwrap_or(name)).map(|(name, kind)| (name.to_owned(), kind));
    other.or_else(|| [BROKER_TLS, REGISTRY_TLS, TOKEN_TLS].into_iter().find_map(tls))
}

/// Why a setting that ksift does not read cannot be ignored, unless it can.
pub(crate) fn objection(name: &str) -> Option<String> {
    let bare = [REGISTRY_TLS, TOKEN_TLS].iter().find_map(|prefix| name.strip_prefix(prefix));
    let is_harmless = |name: &str| HARMLESS.iter().any(|start| name.starts_with(start));
    if is_harmless(name) || bare.is_some_and(is_harmless) {
        return None;
    }
    let name = name.to_ascii_lowercase().replace(['_', '-'], ".");
    let spellings = || TLS.iter().chain(OTHERS).flat_map(|(_, names)| *names);
    let near = spellings().min_by_key(|known| strsim::damerau_levenshtein(known, &name));
    let near = near.filter(|near| strsim::damerau_levenshtein(near, &name) <= 2);
    // librdkafka's list of revoked certificates is no slip of the pen for `ssl.ca.location`.
    if let Some(near) = near.filter(|_| name != "ssl.crl.location") {
        return Some(format!("there is no such setting: did you mean {near}?"));
    }
    if !name.split('.').any(|word| SECURITY_WORDS.contains(&word)) {
        return None;
    }
    Some(match spellings().find(|known| name.ends_with(&format!(".{known}"))) {
        Some(bare) => format!("ksift reads this only without its prefix, as {bare}"),
        None => "ksift does not support this security setting, and will not connect as if it \
                 were not there: remove it if the cluster does not need it"
            .to_owned(),
    })
}
