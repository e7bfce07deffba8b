//! GSSAPI (RFC 4752), on the system's Kerberos library.

use cross_krb5::{ClientCtx, Cred, InitiateFlags, K5Cred, K5Ctx, PendingClientCtx, Step};
use ksift_kafka::sasl::{Failure, Mechanism, Turn};

use crate::Error;
use crate::properties::Reader;

/// The bit for "no security layer", which is all that Kafka uses, and a largest message of 0 bytes.
const NO_LAYER: [u8; 4] = [1, 0, 0, 0];
const KEYTAB: &str = "sasl.kerberos.keytab";

#[derive(Debug)]
pub(super) struct Kerberos {
    service: String,
    principal: Option<String>,
    keytab: Option<String>,
    ticket_cache: Option<String>,
}

impl Kerberos {
    pub fn new(reader: &Reader) -> Result<Self, Error> {
        let keytab = reader.text(KEYTAB)?;
        if let Some(path) = &keytab {
            std::fs::File::open(path)
                .map_err(|error| reader.error(KEYTAB, format!("{path}: {error}")))?;
        }
        Ok(Self {
            service: reader
                .text("sasl.kerberos.service.name")?
                .unwrap_or_else(|| "kafka".to_owned()),
            principal: reader.text("sasl.kerberos.principal")?,
            keytab,
            ticket_cache: reader.text("sasl.kerberos.ticket.cache")?,
        })
    }

    fn credentials(&self) -> Result<Cred, String> {
        let principal = self.principal.as_deref();
        match (&self.keytab, &self.ticket_cache) {
            (None, None) => Cred::client_acquire(InitiateFlags::empty(), principal)
                .map_err(|error| format!("{error}. Run kinit, or set {KEYTAB}")),
            (None, Some(cache)) => store::acquire(principal, &[("ccache", cache)])
                .map_err(|error| format!("no ticket in {cache}: {error}")),
            // Tickets stay in this process, and the user's own are left alone.
            (Some(keytab), _) => {
                let cache = format!("MEMORY:ksift-{}-{keytab}", principal.unwrap_or_default());
                store::acquire(principal, &[("client_keytab", keytab), ("ccache", &cache)]).map_err(
                    |error| {
                        let whose = principal.unwrap_or("its first principal");
                        format!("the keytab {keytab} gives no ticket for {whose}: {error}")
                    },
                )
            }
        }
    }
}

impl Mechanism for Kerberos {
    fn name(&self) -> &'static str {
        "GSSAPI"
    }

    fn start(&self, host: &str) -> Result<Turn, Failure> {
        let credentials = self.credentials().map_err(failure)?;
        // With the realm left empty, the library finds it from the host's name.
        let realm = if cfg!(windows) { "" } else { "@" };
        let target = format!("{}/{}{realm}", self.service, host.to_ascii_lowercase());
        let (pending, token) =
            ClientCtx::new_with_cred(InitiateFlags::empty(), credentials, &target, None)
                .map_err(failure)?;
        Ok(establish(pending, &token))
    }
}

fn establish(pending: PendingClientCtx, token: &[u8]) -> Turn {
    Turn::then(token, |reply| {
        Ok(Some(match pending.step(reply).map_err(failure)? {
            Step::Continue((pending, token)) => establish(pending, &token),
            Step::Finished((context, token)) => {
                choose_layer(context, token.as_deref().unwrap_or_default())
            }
        }))
    })
}

fn choose_layer(mut context: ClientCtx, token: &[u8]) -> Turn {
    Turn::then(token, move |reply| {
        let offered = context.unwrap(reply).map_err(failure)?;
        if offered.first().is_none_or(|layers| layers & NO_LAYER[0] == 0) {
            return Err(failure("the broker insists on a SASL security layer"));
        }
        Ok(Some(Turn::last(&*context.wrap(false, &NO_LAYER).map_err(failure)?)))
    })
}

fn failure(error: impl ToString) -> Failure {
    match error.to_string() {
        reason if reason.contains("Cannot contact any KDC") => Failure::Passing(reason),
        reason => Failure::Final(reason),
    }
}

/// Credentials from a named keytab or ticket cache. No safe wrapper offers MIT's call for that, and
/// the only other way is to change the process's environment.
#[cfg(target_os = "linux")]
#[expect(unsafe_code)]
mod store {
    use std::ffi::CString;
    use std::ptr::null_mut;

    use libgssapi::credential::Cred;
    use libgssapi::error::{Error, MajorFlags};
    use libgssapi_sys as gss;

    pub fn acquire(
        principal: Option<&str>,
        store: &[(&str, &str)],
    ) -> Result<cross_krb5::Cred, String> {
        let texts = store.iter().flat_map(|(key, value)| [*key, *value]).map(CString::new);
        let texts: Vec<_> = texts.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        let element = |pair: &[CString]| gss::gss_key_value_element_desc {
            key: pair[0].as_ptr(),
            value: pair[1].as_ptr(),
        };
        let mut elements: Vec<_> = texts.chunks(2).map(element).collect();
        let store = gss::gss_key_value_set_desc {
            count: elements.len() as u32,
            elements: elements.as_mut_ptr(),
        };
        let (mut name, mut credentials, mut minor, mut ignored) = (null_mut(), null_mut(), 0, 0);
        // SAFETY: every pointer is to a local that outlives the calls, which only read the text and
        // the store, or is null where the API allows. The name is released once, after its last use,
        // and the credentials are owned by `Cred` only if they were made.
        unsafe {
            let mut major = 0;
            if let Some(principal) = principal {
                let mut text = gss::gss_buffer_desc {
                    length: principal.len(),
                    value: principal.as_ptr().cast_mut().cast(),
                };
                major =
                    gss::gss_import_name(&mut minor, &mut text, gss::GSS_C_NT_USER_NAME, &mut name);
            }
            if major == 0 {
                let (lifetime, usage) = (gss::_GSS_C_INDEFINITE, gss::GSS_C_INITIATE.cast_signed());
                major = gss::gss_acquire_cred_from(
                    &mut minor,
                    name,
                    lifetime,
                    null_mut(),
                    usage,
                    &store,
                    &mut credentials,
                    null_mut(),
                    null_mut(),
                );
            }
            gss::gss_release_name(&mut ignored, &mut name);
            match major {
                0 => Ok(Cred::from_c(credentials).into()),
                _ => Err(Error { major: MajorFlags::from_bits_retain(major), minor }.to_string()),
            }
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod store {
    pub fn acquire(_: Option<&str>, _: &[(&str, &str)]) -> Result<cross_krb5::Cred, String> {
        Err("a keytab or ticket cache can be named only on Linux: remove it, and run kinit"
            .to_owned())
    }
}
