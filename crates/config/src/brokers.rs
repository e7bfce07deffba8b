//! The Kafka client's settings.

use std::time::Duration;

use ksift_kafka::Settings;
use ksift_kafka::batch::Codec;

use crate::properties::Reader;
use crate::properties::names::BROKER_TLS;
use crate::{Error, login, tls};

const BOOTSTRAP: &str = "bootstrap.servers";
const DELIVERY_TIMEOUT: &str = "delivery.timeout.ms";
const PROTOCOL: &str = "security.protocol";
const REWRITE: &str = "ksift.rewrite";
/// A request carries it behind a 16-bit length.
const MAX_NAME_BYTES: usize = 1024;

pub(crate) fn settings(reader: &Reader, warnings: &mut Vec<String>) -> Result<Settings, Error> {
    let bootstrap = reader.text(BOOTSTRAP)?.ok_or(Error::NoBootstrap)?;
    // Such as an Event Hubs connection string, which must not be repeated in an error.
    if bootstrap.contains(['=', ';', '@', '"', '\'']) {
        return Err(reader.error(BOOTSTRAP, "expected HOST:PORT[,HOST:PORT…] and nothing else"));
    }
    let mut settings = Settings::new(&bootstrap).map_err(|error| reader.error(BOOTSTRAP, error))?;

    let (encrypted, logs_in) = protocol(reader, &bootstrap)?;
    if encrypted {
        settings.tls = Some(tls::config(reader, BROKER_TLS, warnings)?);
    }
    if logs_in {
        let mechanism = login::mechanism(reader, warnings)?;
        if !encrypted && matches!(mechanism.name(), "PLAIN" | "OAUTHBEARER") {
            warnings.push("SASL_PLAINTEXT sends the password or token unencrypted".to_owned());
        }
        settings.sasl = Some(mechanism);
    }
    for rewrite in reader.list(REWRITE)? {
        settings.rewrites.push(rewrite.parse().map_err(|error| reader.error(REWRITE, error))?);
    }

    let short = |name| match reader.text(name)? {
        Some(text) if text.len() > MAX_NAME_BYTES => {
            Err(reader.error(name, format!("it is longer than {MAX_NAME_BYTES} bytes")))
        }
        text => Ok(text),
    };
    settings.client_id = short("client.id")?.unwrap_or(settings.client_id);
    settings.rack = short("client.rack")?;
    if let Some(limit) = reader.millis("socket.connection.setup.timeout.ms")? {
        settings.connect_timeout = limit;
    }
    if let Some(limit) = reader.millis("request.timeout.ms")? {
        settings.request_timeout = limit;
    }
    if let Some(limit) = reader.millis("default.api.timeout.ms")? {
        (settings.start_patience, settings.read_patience) = (limit, limit);
    }
    settings.write_patience = match reader.text(DELIVERY_TIMEOUT)?.as_deref().map(str::trim) {
        // To librdkafka that is no limit.
        Some("0") => Duration::MAX,
        _ => reader.millis(DELIVERY_TIMEOUT)?.unwrap_or(settings.write_patience),
    };
    let codecs = Codec::ALL.map(|codec| (codec.name(), codec));
    settings.codec = reader.choice("compression.type", &codecs)?.unwrap_or(settings.codec);
    Ok(settings)
}

/// Whether to use TLS, and whether to log in.
fn protocol(reader: &Reader, bootstrap: &str) -> Result<(bool, bool), Error> {
    let choices = [
        ("PLAINTEXT", (false, false)),
        ("SSL", (true, false)),
        ("SASL_PLAINTEXT", (false, true)),
        ("SASL_SSL", (true, true)),
    ];
    if let Some(chosen) = reader.choice(PROTOCOL, &choices)? {
        return Ok(chosen);
    }
    // Kafka's own clients would go on in plain text, which is never what was meant.
    let listener = bootstrap.to_ascii_uppercase();
    let named = ["SASL_SSL://", "SASL_PLAINTEXT://", "SSL://"]
        .into_iter()
        .find(|name| listener.contains(name));
    match reader.first_under("sasl.").or(reader.first_under("ssl.")).or(named) {
        None => Ok((false, false)),
        Some(sign) => Err(reader.error(
            PROTOCOL,
            format!(
                "it is missing, though {sign} is given: set it to SSL, SASL_SSL or SASL_PLAINTEXT"
            ),
        )),
    }
}
