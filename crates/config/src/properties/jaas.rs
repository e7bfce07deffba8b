//! `sasl.jaas.config`, turned into the settings that its options stand for.
//!
//! ```text
//! MODULE (required | requisite | sufficient | optional) { NAME = VALUE } ;
//! ```

use super::names::TOKEN_TLS;

const OPTIONS: [(&str, &str); 21] = [
    ("username", "sasl.username"),
    ("password", "sasl.password"),
    ("tokenauth", "sasl.scram.tokenauth"),
    ("clientId", "sasl.oauthbearer.client.id"),
    ("clientSecret", "sasl.oauthbearer.client.secret"),
    ("scope", "sasl.oauthbearer.scope"),
    // Strimzi's.
    ("oauth.client.id", "sasl.oauthbearer.client.id"),
    ("oauth.client.secret", "sasl.oauthbearer.client.secret"),
    ("oauth.scope", "sasl.oauthbearer.scope"),
    ("oauth.audience", "sasl.oauthbearer.audience"),
    ("oauth.token.endpoint.uri", "sasl.oauthbearer.token.endpoint.url"),
    ("oauth.access.token", "sasl.oauthbearer.token"),
    ("principal", "sasl.kerberos.principal"),
    ("keyTab", "sasl.kerberos.keytab"),
    ("ticketCache", "sasl.kerberos.ticket.cache"),
    ("serviceName", "sasl.kerberos.service.name"),
    ("awsProfileName", "sasl.aws.profile"),
    ("awsRoleArn", "sasl.aws.role.arn"),
    ("awsRoleSessionName", "sasl.aws.role.session.name"),
    ("awsRoleExternalId", "sasl.aws.role.external.id"),
    ("awsStsRegion", "sasl.aws.sts.region"),
];

const HARMLESS: [&str; 13] = [
    "awsDebugCreds",
    "awsMaxBackOffTimeMs",
    "awsMaxRetries",
    "client",
    "debug",
    "doNotPrompt",
    "isInitiator",
    "refreshKrb5Config",
    "renewTGT",
    "renewTicket",
    "storeKey",
    "useKeyTab",
    "useTicketCache",
];

/// The error never quotes a value.
pub(super) fn settings(config: &str) -> Result<Vec<(String, String)>, String> {
    let (module, options) = parse(config).ok_or(
        "expected one login module, as in \
         PlainLoginModule required username=\"NAME\" password=\"SECRET\";",
    )?;
    let mechanism = match module.rsplit('.').next().unwrap_or_default() {
        "PlainLoginModule" => Some("PLAIN"),
        "ScramLoginModule" => None,
        "OAuthBearerLoginModule" => Some("OAUTHBEARER"),
        "Krb5LoginModule" => Some("GSSAPI"),
        "IAMLoginModule" => Some("AWS_MSK_IAM"),
        _ => return Err(format!("ksift cannot run the login module {module}")),
    };
    let mut settings = Vec::from_iter(mechanism.map(|name| ("sasl.mechanism".into(), name.into())));
    let mut extensions = Vec::new();
    let uses_keytab = options
        .iter()
        .any(|(name, value)| *name == "useKeyTab" && value.eq_ignore_ascii_case("true"));
    for (option, value) in options {
        let tls = option.trim_start_matches("oauth.");
        if HARMLESS.contains(&option)
            || option.starts_with("user_")
            || (option == "keyTab" && !uses_keytab)
        {
            continue;
        } else if let Some((_, name)) = OPTIONS.iter().find(|(known, _)| *known == option) {
            settings.push(((*name).to_owned(), value));
        } else if let Some(name) = option.strip_prefix("extension_") {
            extensions.push(format!("{name}={value}"));
        } else if tls.starts_with("ssl.") {
            settings.push((format!("{TOKEN_TLS}{tls}"), value));
        } else {
            return Err(format!("ksift does not support the option {option}"));
        }
    }
    if !extensions.is_empty() {
        settings.push(("sasl.oauthbearer.extensions".to_owned(), extensions.join(",")));
    }
    Ok(settings)
}

fn parse(config: &str) -> Option<(&str, Vec<(&str, String)>)> {
    let (module, rest) = word(config)?;
    let (flag, mut rest) = word(rest)?;
    let flags = ["required", "requisite", "sufficient", "optional"];
    flags.iter().find(|known| known.eq_ignore_ascii_case(flag))?;
    let mut options = Vec::new();
    while !matches!(rest.trim(), "" | ";") {
        let (name, after) = word(rest)?;
        let (value, after) = value(after.trim_start().strip_prefix('=')?.trim_start())?;
        options.push((name, value));
        rest = after;
    }
    Some((module, options))
}

fn word(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    let end = text.find(|c: char| !c.is_alphanumeric() && !"._-$".contains(c));
    Some(text.split_at(end.unwrap_or(text.len()))).filter(|(word, _)| !word.is_empty())
}

fn value(text: &str) -> Option<(String, &str)> {
    let mut rest = text.chars();
    let Some(quote @ ('"' | '\'')) = rest.next() else {
        return word(text).map(|(word, rest)| (word.to_owned(), rest));
    };
    let mut value = String::new();
    loop {
        match rest.next()? {
            '\\' => value.push(super::escaped(rest.next()?)),
            c if c == quote => return Some((value, rest.as_str())),
            c => value.push(c),
        }
    }
}
