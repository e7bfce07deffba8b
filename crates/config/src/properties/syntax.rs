//! The lines of a properties file.
//!
//! In Java's files a backslash starts an escape or continues a line. In librdkafka's it is itself,
//! as in `C:\certs\ca.pem` or a password. The names in a file tell which kind it is.

use super::names::{self, Kind};

const LIBRDKAFKA_ONLY: [&str; 8] = [
    "metadata.broker.list",
    "sasl.mechanisms",
    "sasl.password",
    "sasl.oauthbearer.client.secret",
    "sasl.kerberos.keytab",
    "ssl.ca.location",
    "ssl.certificate.location",
    "ssl.key.location",
];
const JAVA_ONLY: [&str; 3] = ["sasl.jaas.config", "ssl.truststore.", "ssl.keystore.key"];

/// A line's number, and what is wrong with it. The line itself may hold a secret.
pub(super) type Fault = (usize, &'static str);

pub(super) fn settings(text: &str) -> Result<Vec<(String, String)>, Fault> {
    let text = text.replace("\r\n", "\n");
    let lines = || text.split(['\n', '\r']).map(str::trim);
    let has = |names: &[&str]| lines().any(|line| names.iter().any(|name| line.starts_with(name)));
    let java = has(&JAVA_ONLY) || !has(&LIBRDKAFKA_ONLY);

    let mut settings = Vec::new();
    let mut lines = (1..).zip(lines());
    while let Some((number, line)) = lines.next() {
        if line.is_empty() || line.starts_with(['#', '!']) {
            continue;
        }
        let (mut whole, mut last) = (line.to_owned(), line);
        while java && (last.len() - last.trim_end_matches('\\').len()) % 2 == 1 {
            whole.pop();
            last = lines.next().map_or("", |(_, line)| line);
            whole.push_str(last);
        }
        settings.push(setting(&whole, java).map_err(|reason| (number, reason))?);
    }
    Ok(settings)
}

fn setting(line: &str, java: bool) -> Result<(String, String), &'static str> {
    const NOT_A_SETTING: &str =
        "expected NAME=VALUE. A value that goes on over several lines needs \\ at the end of each";
    let end =
        line.find(|c: char| c == '=' || c == ':' || c.is_whitespace()).ok_or(NOT_A_SETTING)?;
    let (name, rest) = (&line[..end], line[end..].trim_start());
    let value = match rest.strip_prefix(['=', ':']) {
        Some(value) => value.trim(),
        // Java lets a space separate the two. `export NAME=VALUE` is not that.
        None if name.contains('.') => rest,
        None => return Err(NOT_A_SETTING),
    };
    // The last line of a key in PEM looks like a name with no value.
    let is_stray = !name.contains('.') && value.trim_matches('=').is_empty();
    if !super::is_name(name) || is_stray {
        return Err(NOT_A_SETTING);
    }
    if value.contains(char::REPLACEMENT_CHARACTER) {
        return Err("the value is not UTF-8: save the file as UTF-8");
    }
    // Neither kind of file has these, so both would become part of the value. A secret may hold them.
    if names::known(name).is_some_and(|(_, kind)| kind != Kind::Secret) {
        if value.contains(" #") || value.contains("\t#") {
            return Err("a comment needs a line of its own");
        }
        if value.starts_with(['"', '\'']) {
            return Err("a value takes no quotes");
        }
    }
    let value = if java { unescape(value) } else { Some(value.to_owned()) };
    Ok((name.to_owned(), value.ok_or("\\u starts an escape: write a backslash as \\\\")?))
}

fn unescape(value: &str) -> Option<String> {
    let mut units = Vec::new();
    let mut rest = value.chars();
    while let Some(c) = rest.next() {
        let c = match (c == '\\').then(|| rest.next()).flatten() {
            None => c,
            Some('u') => {
                let digits: String = rest.by_ref().take(4).collect();
                units.push(u16::from_be_bytes(hex::decode(digits).ok()?.try_into().ok()?));
                continue;
            }
            Some(escaped) => super::escaped(escaped),
        };
        units.extend_from_slice(c.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16(&units).ok()
}
