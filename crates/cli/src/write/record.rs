//! The flags that describe a record, for sending it and for saving it.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use clap::Args;
use ksift_config::Store;
use ksift_engine::write::{Encoding, Template, Templates, Typed};
use ksift_formats::Format;

use super::headers::HeaderArgs;

/// Brokers take 1 MB unless they are told otherwise, and no request over 100.
const MAX_VALUE_BYTES: u64 = 100 << 20;

#[derive(Args)]
#[command(next_help_heading = "Record")]
pub struct RecordArgs {
    /// The key [default: null]
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "keys")]
    key: Option<String>,

    /// A null key, whatever the template has
    #[arg(long, group = "keys")]
    null_key: bool,

    /// The value, exactly as typed; JSON for a format with a schema
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, group = "values")]
    value: Option<String>,

    /// The value, from a file; - is standard input
    #[arg(long, value_name = "FILE", group = "values")]
    value_file: Option<PathBuf>,

    /// A null value: on a compacted topic this deletes the key
    #[arg(long, group = "values")]
    null_value: bool,

    #[command(flatten)]
    pub headers: HeaderArgs,

    /// Start from this saved record; the other flags override it, and add headers
    #[arg(long, value_name = "NAME")]
    template: Option<String>,

    /// How to write the key [default: the topic's own subject if there is one, else string]
    #[arg(long, value_name = "FORMAT", help_heading = "Formats")]
    key_format: Option<Format>,

    #[arg(long, value_name = "FORMAT", help = format_help(), help_heading = "Formats")]
    value_format: Option<Format>,

    /// The registry's subject for the key [default: TOPIC-key]
    #[arg(long, value_name = "SUBJECT", help_heading = "Formats")]
    key_subject: Option<String>,

    /// The registry's subject for the value [default: TOPIC-value]
    #[arg(long, value_name = "SUBJECT", help_heading = "Formats")]
    value_subject: Option<String>,

    /// The version of the key's subject [default: the latest]
    #[arg(long, value_name = "N", help_heading = "Formats")]
    key_version: Option<u32>,

    /// The version of the value's subject [default: the latest]
    #[arg(long, value_name = "N", help_heading = "Formats")]
    value_version: Option<u32>,
}

#[derive(Args)]
pub struct FolderArgs {
    /// Where templates are kept [default: `templates` beside the saved clusters]
    #[arg(long, global = true, env = "KSIFT_TEMPLATE_DIR", value_name = "DIR")]
    template_dir: Option<PathBuf>,
}

impl FolderArgs {
    pub fn templates(&self) -> anyhow::Result<Templates> {
        Ok(match &self.template_dir {
            Some(folder) => Templates::in_folder(folder),
            None => Store::of_user()?.templates(),
        })
    }
}

fn format_help() -> String {
    let writable = Format::BUILT_IN.iter().filter(|format| format.can_write());
    format!("The same for the value: {}", Vec::from_iter(writable.map(Format::name)).join(", "))
}

impl RecordArgs {
    /// Of the key and of the value, as are the `message_types`.
    pub fn encodings(
        &self,
        [key_type, value_type]: [Option<String>; 2],
    ) -> anyhow::Result<[Encoding; 2]> {
        let [key, value] = [
            (&self.key_format, &self.key_subject, self.key_version, key_type),
            (&self.value_format, &self.value_subject, self.value_version, value_type),
        ]
        .map(|(format, subject, version, message_type)| {
            let (format, subject) = (format.clone().unwrap_or_default(), subject.clone());
            ensure!(
                format == Format::Auto
                    || format.schema_kind().is_some()
                    || subject.is_none() && version.is_none(),
                "{format} is written with no subject: leave the format out to use the subject's"
            );
            Ok(Encoding { format, subject, version, schema_id: None, message_type })
        });
        Ok([key?, value?])
    }

    /// `resolve` gives the format that a value's encoding comes to.
    pub fn record(
        &self,
        folder: &FolderArgs,
        [key_encoding, value_encoding]: &[Encoding; 2],
        resolve: impl FnOnce(&Encoding) -> anyhow::Result<Format>,
    ) -> anyhow::Result<Template> {
        let has_value = self.value.is_some() || self.value_file.is_some() || self.null_value;
        let mut record = match &self.template {
            Some(name) => folder.templates()?.load(name)?,
            None if has_value => Template::default(),
            None => {
                bail!("no value: give --value or --value-file, or --null-value for a tombstone")
            }
        };
        let file = self.value_file.as_deref().map(read).transpose()?.map(String::from_utf8);
        let value = file.as_ref().map(|text| text.as_deref().unwrap_or_default());
        retype(&mut record.key, self.key.as_deref(), self.null_key, key_encoding);
        retype(&mut record.value, value.or(self.value.as_deref()), self.null_value, value_encoding);
        if let (Some(Err(binary)), Some(value)) = (file, &mut record.value) {
            ensure!(
                resolve(&value.encoding)? == Format::String,
                "the value's file is not UTF-8: save it as UTF-8, or send its bytes as they are \
                 with --value-format string"
            );
            let text = BASE64_STANDARD.encode(binary.as_bytes());
            *value = Typed { text, encoding: Format::Base64.into() };
        }
        record.headers.extend_from_slice(&self.headers.0);
        Ok(record)
    }
}

fn retype(part: &mut Option<Typed>, text: Option<&str>, is_null: bool, chosen: &Encoding) {
    if let Some(text) = text {
        text.clone_into(&mut part.get_or_insert_default().text);
    }
    part.take_if(|_| is_null);
    part.iter_mut().for_each(|typed| typed.encoding.override_with(chosen));
}

fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut read = |source: &mut dyn Read| source.take(MAX_VALUE_BYTES + 1).read_to_end(&mut bytes);
    let length = match path.to_str() {
        Some("-") => read(&mut io::stdin()),
        _ => File::open(path).and_then(|mut file| read(&mut file)),
    };
    let length = length.with_context(|| format!("cannot read {}", path.display()))?;
    let limit = MAX_VALUE_BYTES >> 20;
    ensure!(length as u64 <= MAX_VALUE_BYTES, "{} is over {limit} MiB", path.display());
    Ok(bytes)
}
