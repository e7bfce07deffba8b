//! The flags that say how records are printed, and where.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::ensure;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ColorChoice};
use ksift_engine::export::Form;

use super::Destination;

const TABLE: &str = "table";

#[derive(Args)]
pub struct OutputArgs {
    /// [default: by the extension of --output-file; table on a terminal; else jsonl]
    #[arg(short, long, value_name = "FORM", value_parser = forms(), help_heading = "Output")]
    output: Option<Output>,

    /// Write to this file. It appears, or is replaced, only once the export is complete
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    output_file: Option<PathBuf>,

    /// The zone of times typed and shown, such as UTC, Asia/Tokyo or +09:00 [default: local]
    #[arg(long, value_name = "ZONE", allow_hyphen_values = true, help_heading = "Output")]
    pub tz: Option<String>,

    /// When to colour a table
    #[arg(long, value_name = "WHEN", default_value_t, help_heading = "Output")]
    color: ColorChoice,
}

/// `None` is a table.
#[derive(Clone, Copy)]
struct Output(Option<Form>);

fn forms() -> impl TypedValueParser<Value = Output> {
    let names = [TABLE].into_iter().chain(Form::ALL.map(Form::name));
    PossibleValuesParser::new(names).map(|name| Output(name.parse().ok()))
}

impl OutputArgs {
    /// `None` for a table.
    pub fn form(&self) -> Option<Form> {
        let of_file = || {
            let extension = self.output_file.as_ref()?.extension()?;
            Form::ALL.into_iter().find(|form| extension.eq_ignore_ascii_case(form.extension()))
        };
        match self.output {
            Some(Output(form)) => form,
            None if self.is_on_screen() => None,
            None => of_file().or(Some(Form::Jsonl)),
        }
    }

    fn is_on_screen(&self) -> bool {
        self.output_file.is_none() && io::stdout().is_terminal()
    }

    pub fn has_colour(&self) -> bool {
        match self.color {
            ColorChoice::Auto if self.output_file.is_none() => {
                anstream::AutoStream::choice(&io::stdout()) != anstream::ColorChoice::Never
            }
            choice => choice == ColorChoice::Always,
        }
    }

    pub fn destination(&self) -> anyhow::Result<Destination> {
        ensure!(
            self.form() != Some(Form::Archive) || !self.is_on_screen(),
            "an archive is not text: add --output-file FILE"
        );
        Destination::open(self.output_file.as_deref())
    }
}
