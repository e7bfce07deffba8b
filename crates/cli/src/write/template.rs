//! `ksift template`

use std::io::{self, Write};

use anyhow::bail;
use clap::{Args, Subcommand};
use ksift_engine::write::{self, Encoding, ErrorKind, VARIABLE_EXAMPLES};

use super::confirm;
use super::record::{FolderArgs, RecordArgs};
use crate::connection::ConnectionArgs;
use crate::exit::Exit;
use crate::show;

/// Save records to send again, and try out variables
#[derive(Args)]
#[command(after_help = "\
Examples:
  ksift template save order --key 'ORD-${index}' --value-file order.json -H source=test
  ksift produce orders --template order --repeat 1000
  ksift template variables '${current.datetime:dd MMM yyyy}'")]
pub struct TemplateArgs {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    folder: FolderArgs,
}

#[derive(Subcommand)]
enum Action {
    /// Save a record under a name, for `ksift produce --template`
    Save {
        name: String,
        /// Overwrite a template of this name without asking
        #[arg(long)]
        replace: bool,
        #[command(flatten)]
        record: Box<RecordArgs>,
    },
    /// List the names
    List,
    /// Print a template as JSON
    Show { name: String },
    /// Delete a template
    #[command(alias = "remove")]
    Delete { name: String },
    /// Print a text with its variables filled in [default: an example of each]
    Variables { text: Option<String> },
}

pub fn run(args: TemplateArgs, mut connection: ConnectionArgs) -> anyhow::Result<Exit> {
    let (folder, mut out) = (&args.folder, io::stdout().lock());
    match args.action {
        Action::Save { name, replace, record } => {
            let encodings = record.encodings(connection.take_message_types())?;
            let record =
                record.record(folder, &encodings, |it: &Encoding| Ok(it.format.clone()))?;
            let templates = folder.templates()?;
            match templates.save(&name, &record, replace) {
                Err(exists) if exists.kind() == ErrorKind::Exists => {
                    if confirm(&format!("{exists}; overwrite it?")) != Some(true) {
                        bail!("{exists}, and is unchanged: --replace overwrites it");
                    }
                    templates.save(&name, &record, true)?;
                }
                saved => saved?,
            }
            show::note(&format!("saved in {}", templates.folder().display()));
        }
        Action::List => {
            folder.templates()?.list()?.iter().try_for_each(|name| writeln!(out, "{name}"))?;
        }
        Action::Show { name } => {
            writeln!(out, "{}", serde_json::to_string_pretty(&folder.templates()?.load(&name)?)?)?;
        }
        Action::Delete { name } => folder.templates()?.delete(&name)?,
        Action::Variables { text: Some(text) } => {
            writeln!(out, "{}", write::try_variables(&text, None)?)?
        }
        Action::Variables { text: None } => {
            let filled = write::try_variables(VARIABLE_EXAMPLES, None)?;
            for (typed, filled) in VARIABLE_EXAMPLES.lines().zip(filled.lines()) {
                let (_, filled) = filled.split_once(": ").unwrap_or_default();
                writeln!(out, "{typed}\n    {filled}")?;
            }
        }
    }
    Ok(Exit::Success)
}
