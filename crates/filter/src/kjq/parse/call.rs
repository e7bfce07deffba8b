//! Function calls.

use super::pipe::Pipe;
use super::{Parsed, Parser, as_test, nearest};
use crate::error::Mistake;
use crate::escapes;
use crate::kjq::ast::{Binary, Constant, Expr, Stage, Unary};
use crate::regex::Pattern;

#[derive(Clone, Copy)]
enum Function {
    Unary(Unary),
    Binary(Binary),
    Index(i64),
    Test,
    Select,
    Map,
    /// `any` or `all`
    Quantifier(fn(Expr) -> Stage),
}

const FUNCTIONS: [(&str, Function); 44] = [
    ("abs", Function::Unary(Unary::Abs)),
    ("add", Function::Unary(Unary::Add)),
    ("all", Function::Quantifier(Stage::All)),
    ("any", Function::Quantifier(Stage::Any)),
    ("ascii_downcase", Function::Unary(Unary::AsciiLowerCase)),
    ("ascii_upcase", Function::Unary(Unary::AsciiUpperCase)),
    ("ceil", Function::Unary(Unary::Ceil)),
    ("contains", Function::Binary(Binary::Contains)),
    ("endswith", Function::Binary(Binary::EndsWith)),
    ("first", Function::Index(0)),
    ("flatten", Function::Unary(Unary::Flatten)),
    ("floor", Function::Unary(Unary::Floor)),
    ("from-date", Function::Unary(Unary::FromDate)),
    ("fromjson", Function::Unary(Unary::ParseJson)),
    ("has", Function::Binary(Binary::Has)),
    ("inside", Function::Binary(Binary::Inside)),
    ("is-empty", Function::Unary(Unary::IsEmpty)),
    ("join", Function::Binary(Binary::Join)),
    ("keys", Function::Unary(Unary::Keys)),
    ("last", Function::Index(-1)),
    ("length", Function::Unary(Unary::Length)),
    ("lower-case", Function::Unary(Unary::LowerCase)),
    ("map", Function::Map),
    ("max", Function::Unary(Unary::Max)),
    ("min", Function::Unary(Unary::Min)),
    ("parse-json", Function::Unary(Unary::ParseJson)),
    ("reverse", Function::Unary(Unary::Reverse)),
    ("select", Function::Select),
    ("sort", Function::Unary(Unary::Sort)),
    ("split", Function::Binary(Binary::Split)),
    ("startswith", Function::Binary(Binary::StartsWith)),
    ("test", Function::Test),
    ("to-double", Function::Unary(Unary::ToDouble)),
    ("to-long", Function::Unary(Unary::ToLong)),
    ("to-string", Function::Unary(Unary::ToString)),
    ("to-uuid", Function::Unary(Unary::ToUuid)),
    ("tonumber", Function::Unary(Unary::ToDouble)),
    ("tostring", Function::Unary(Unary::ToString)),
    ("trim", Function::Unary(Unary::Trim)),
    ("type", Function::Unary(Unary::Type)),
    ("unique", Function::Unary(Unary::Unique)),
    ("upper-case", Function::Unary(Unary::UpperCase)),
    ("values", Function::Unary(Unary::Values)),
    ("within", Function::Binary(Binary::Within)),
];

pub fn function_names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.into_iter().map(|(name, _)| name)
}

impl Parser<'_> {
    pub fn call(&mut self, pipe: &mut Pipe) -> Parsed<()> {
        let start = self.cursor.at;
        let name = self.cursor.take_name().unwrap_or_default();
        let Some(&(_, function)) = FUNCTIONS.iter().find(|(known, _)| *known == name) else {
            let mistake =
                self.cursor.mistake(start, format!("expected a function, and `{name}` is not one"));
            return Err(mistake.suggest(self.advice_for_unknown(name, pipe)));
        };
        if !self.cursor.eat("(") {
            pipe.push(match function {
                Function::Unary(function) => Stage::Unary(function),
                Function::Index(index) => Stage::Index(index),
                Function::Quantifier(stage) => stage(Expr::Input),
                _ => {
                    return Err(self.cursor.expected(&format!("`(` and the argument of `{name}`")));
                }
            });
            return Ok(());
        }
        match function {
            Function::Unary(_) | Function::Index(_) => {
                let mistake = self.cursor.mistake(start, format!("`{name}` takes no argument"));
                return Err(mistake.suggest(format!("pipe a value into it: .value.x | {name}")));
            }
            Function::Binary(function) => pipe.push(binary(function, self.filter()?)),
            Function::Test => pipe.push(self.regex()?),
            Function::Select => {
                pipe.stages.push(Stage::Select(as_test(self.filter_from(pipe.at_record)?)))
            }
            Function::Map => pipe.push(Stage::Map(self.filter_from(false)?)),
            Function::Quantifier(stage) => {
                // Only in jq's `any(.value.items[]; .qty > 1)` does it make sense to be at the record.
                let mut test = self.filter_from(pipe.at_record)?;
                if std::mem::take(&mut pipe.at_record) || self.cursor.sees(";") {
                    let hint = format!("write .value.items | {name}(.qty > 1)");
                    self.cursor.expect(";").map_err(|mistake| mistake.suggest(hint))?;
                    pipe.push(Stage::Collect(test));
                    test = self.filter_from(false)?;
                }
                pipe.push(stage(test));
            }
        }
        self.cursor.expect(")")
    }

    fn advice_for_unknown(&self, name: &str, pipe: &Pipe) -> String {
        let starts_term =
            !self.cursor.source[..self.cursor.at - name.len()].trim_end().ends_with('|');
        match nearest(name, function_names()) {
            _ if ["def", "if", "reduce", "foreach", "try", "recurse", "while", "until"]
                .contains(&name) =>
            {
                "kJQ has no definitions, branches or loops".to_owned()
            }
            _ if self.cursor.rest().starts_with('.') => {
                format!("a path starts with a dot: .{name}")
            }
            Some(known) if !starts_term || self.cursor.rest().starts_with('(') => {
                format!("did you mean {known}?")
            }
            _ if !starts_term => format!("write .{name} for a field"),
            _ => {
                let parent =
                    if pipe.at_record && !["key", "value"].contains(&name) { ".value" } else { "" };
                format!(r#"write "{name}" for text, or {parent}.{name} for a field"#)
            }
        }
    }

    /// Reads the `"regex"` or the `"regex"; "i"` of `test`.
    fn regex(&mut self) -> Parsed<Stage> {
        if !self.cursor.sees("\"") {
            return Err(self.cursor.expected("a regex in double quotes"));
        }
        let start = self.cursor.at + 1;
        let source = self.string()?;
        let written = &self.cursor.source[start..self.cursor.at];
        let ignore_case = self.cursor.eat(";");
        if ignore_case && !self.cursor.eat(r#""i""#) {
            return Err(self
                .cursor
                .expected(r#"the flag "i""#)
                .suggest("put other flags in the regex, as in (?s)"));
        }
        let (pattern, required) = Pattern::new(&source, ignore_case).map_err(|mistake| {
            let mut unresolve = escapes::unresolver(written);
            Mistake {
                span: start + unresolve(mistake.span.start)..start + unresolve(mistake.span.end),
                message: format!("in the regex, {}", mistake.message),
                suggestion: mistake.suggestion.map(|hint| hint.replace('\\', r"\\")),
            }
        })?;
        Ok(Stage::Test(Box::new(pattern), required))
    }
}

fn binary(function: Binary, argument: Expr) -> Stage {
    let constant = |item: &Expr| match item {
        Expr::Constant(constant) => Some(Constant::clone(constant)),
        _ => None,
    };
    if let (Binary::Within, Expr::Array(items)) = (function, &argument)
        && let Some(constants) = items.iter().map(constant).collect()
    {
        return Stage::Among(constants);
    }
    Stage::Binary(function, argument)
}
