//! A SASL mechanism and its credentials from `sasl.*` settings.

#[cfg(feature = "kerberos")]
mod kerberos;
#[cfg(feature = "msk-iam")]
mod msk;
pub(crate) mod token;

use std::collections::BTreeMap;
use std::sync::Arc;

use ksift_kafka::sasl::{Mechanism, OAuthBearer, Plain, Scram, ScramHash};

use crate::Error;
use crate::properties::Reader;

const MECHANISM: &str = "sasl.mechanism";
const EXTENSIONS: &str = "sasl.oauthbearer.extensions";

#[derive(Clone, Copy)]
enum Kind {
    Plain,
    Scram(ScramHash),
    OAuthBearer,
    Kerberos,
    MskIam,
}

const KINDS: [(&str, Kind); 6] = [
    ("PLAIN", Kind::Plain),
    ("SCRAM-SHA-256", Kind::Scram(ScramHash::Sha256)),
    ("SCRAM-SHA-512", Kind::Scram(ScramHash::Sha512)),
    ("OAUTHBEARER", Kind::OAuthBearer),
    ("GSSAPI", Kind::Kerberos),
    ("AWS_MSK_IAM", Kind::MskIam),
];

/// Java classes whose work ksift does itself, by the end of their names.
const KNOWN_CLASSES: [&str; 5] = [
    ".OAuthBearerLoginCallbackHandler",
    ".JaasClientOauthLoginCallbackHandler",
    ".DefaultJwtRetriever",
    ".ClientCredentialsJwtRetriever",
    ".IAMClientCallbackHandler",
];
const MSK_TOKEN_CLASS: &str = ".IAMOAuthBearerLoginCallbackHandler";

pub(crate) fn mechanism(
    reader: &Reader,
    warnings: &mut Vec<String>,
) -> Result<Arc<dyn Mechanism>, Error> {
    let wants_msk_token = check_classes(reader)?;
    // GSSAPI is the default of Kafka's own clients, but more often the line was forgotten.
    let default = reader.first_under("sasl.kerberos.").map(|_| Kind::Kerberos);
    let kind = reader.choice(MECHANISM, &KINDS)?.or(default).ok_or_else(|| {
        reader.error(
            MECHANISM,
            format!("it is missing: set it to one of {}", KINDS.map(|(name, _)| name).join(", ")),
        )
    })?;
    let user = || reader.required("sasl.username", "this mechanism");
    let password = || reader.required("sasl.password", "this mechanism").map(Into::into);
    Ok(match kind {
        Kind::Plain => Arc::new(Plain { user: user()?, password: password()? }),
        Kind::Scram(hash) => {
            let delegation_token = reader.flag("sasl.scram.tokenauth")?.unwrap_or(false);
            Arc::new(Scram::new(hash, user()?, password()?, delegation_token))
        }
        Kind::OAuthBearer if !wants_msk_token => Arc::new(OAuthBearer {
            tokens: token::for_brokers(reader, warnings)?,
            extensions: extensions(reader)?,
        }),
        #[cfg(feature = "msk-iam")]
        Kind::OAuthBearer => Arc::new(OAuthBearer {
            tokens: Arc::new(msk::MskIam::new(reader)?),
            extensions: BTreeMap::new(),
        }),
        #[cfg(feature = "msk-iam")]
        Kind::MskIam => Arc::new(msk::MskIam::new(reader)?),
        #[cfg(not(feature = "msk-iam"))]
        Kind::OAuthBearer | Kind::MskIam => {
            return Err(reader.error(MECHANISM, not_built("MSK IAM", "msk-iam")));
        }
        #[cfg(feature = "kerberos")]
        Kind::Kerberos => Arc::new(kerberos::Kerberos::new(reader)?),
        #[cfg(not(feature = "kerberos"))]
        Kind::Kerberos => return Err(reader.error(MECHANISM, not_built("Kerberos", "kerberos"))),
    })
}

#[cfg(not(all(feature = "kerberos", feature = "msk-iam")))]
fn not_built(what: &str, feature: &str) -> String {
    format!("this ksift was built without {what}: build it with --features {feature}")
}

/// Refuses a class that ksift cannot stand in for, and tells whether one asks for MSK's tokens.
fn check_classes(reader: &Reader) -> Result<bool, Error> {
    let mut wants_msk_token = false;
    for name in [
        "sasl.login.callback.handler.class",
        "sasl.client.callback.handler.class",
        "sasl.oauthbearer.jwt.retriever.class",
    ] {
        let Some(class) = reader.text(name)? else { continue };
        if class.ends_with(MSK_TOKEN_CLASS) {
            wants_msk_token = true;
        } else if !KNOWN_CLASSES.iter().any(|known| class.ends_with(known)) {
            let reason = format!(
                "ksift cannot run the Java class {class}. In its place, a saved cluster can take \
                 sasl.oauthbearer.token or sasl.password from a command"
            );
            return Err(reader.error(name, reason));
        }
    }
    Ok(wants_msk_token)
}

pub(crate) fn extensions(reader: &Reader) -> Result<BTreeMap<String, String>, Error> {
    let extension = |pair: &String| {
        let (name, value) = pair.split_once('=')?;
        let is_name =
            !name.is_empty() && name != "auth" && name.bytes().all(|c| c.is_ascii_alphabetic());
        (is_name && !value.contains(char::is_control)).then(|| (name.to_owned(), value.to_owned()))
    };
    let extensions: Option<_> = reader.list(EXTENSIONS)?.iter().map(extension).collect();
    extensions
        .ok_or_else(|| reader.unexpected(EXTENSIONS, "NAME=VALUE pairs whose names are letters"))
}
