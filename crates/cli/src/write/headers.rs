//! `-H` and `--null-header`, which make one list in the order in which they are given.

use clap::{Arg, ArgAction, ArgMatches, Args, Command, Error, FromArgMatches};
use ksift_engine::write::TemplateHeader;

const FLAGS: [&str; 2] = ["header", "null-header"];

pub struct HeaderArgs(pub Vec<TemplateHeader>);

fn with_value(text: &str) -> Result<TemplateHeader, &'static str> {
    let expected =
        "expected NAME=VALUE, or NAME= for an empty value; --null-header gives a null one";
    let (name, value) = text.split_once('=').ok_or(expected)?;
    Ok(TemplateHeader { name: name.to_owned(), value: Some(value.into()) })
}

fn with_null(name: &str) -> Result<TemplateHeader, &'static str> {
    let header = || TemplateHeader { name: name.to_owned(), value: None };
    (!name.is_empty()).then(header).ok_or("expected a name")
}

impl Args for HeaderArgs {
    fn augment_args(command: Command) -> Command {
        let [header, null_header] = FLAGS
            .map(|flag| Arg::new(flag).long(flag).action(ArgAction::Append).help_heading("Record"));
        let header = header.short('H').value_name("NAME=VALUE").value_parser(with_value);
        let null_header = null_header.value_name("NAME").value_parser(with_null);
        command
            .arg(header.help("A header; repeatable, and names may repeat"))
            .arg(null_header.help("A header whose value is null; repeatable"))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for HeaderArgs {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, Error> {
        let given = FLAGS.iter().flat_map(|flag| {
            let headers = matches.get_many::<TemplateHeader>(flag).into_iter().flatten();
            matches.indices_of(flag).into_iter().flatten().zip(headers)
        });
        let mut given = Vec::from_iter(given);
        given.sort_by_key(|(position, _)| *position);
        Ok(Self(given.into_iter().map(|(_, header)| header.clone()).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
