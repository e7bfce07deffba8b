//! Which fields an expression reads, so that no others are built.

use std::collections::BTreeSet;

use ksift_formats::Fields;

use super::follow;
use crate::Parts;
use crate::kjq::ast::{Binary, Constant, Expr, Field, Operation, Stage};
use crate::path::{Path, Root};

#[derive(Clone)]
pub(in crate::kjq) struct Reads {
    /// Everything at and below each of these is read.
    pub paths: BTreeSet<Path>,
    pub key: Fields,
    pub value: Fields,
    /// `None` when any header may be read.
    header_names: Option<Vec<String>>,
    parts: Parts,
    /// Whether it asks for a size or a schema id, which come from the bytes.
    pub measures: bool,
}

impl Reads {
    pub fn of<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Self {
        let mut walk = Walk::default();
        exprs.into_iter().for_each(|expr| walk.read(expr, None));
        Self { measures: walk.measures, ..Self::from_paths(walk.paths.into_iter().collect()) }
    }

    pub fn everything() -> Self {
        Self::from_paths(Root::ALL.map(Path::new).into())
    }

    fn from_paths(paths: BTreeSet<Path>) -> Self {
        let under = |root| paths.iter().filter(move |path| path.root == root);
        let [key, value] = [Root::Key, Root::Value].map(|root| {
            let mut fields = Fields::default();
            under(root).for_each(|path| fields.add(&path.as_steps()));
            fields
        });
        let header_names = under(Root::Headers).map(|path| path.steps.first()?.clone()).collect();
        let parts = Root::ALL.map(|root| under(root).next().is_some());
        let parts = Parts { key: parts[0], value: parts[1], headers: parts[2] };
        Self { paths, key, value, header_names, parts, measures: false }
    }

    #[inline]
    pub fn parts(&self) -> Parts {
        self.parts
    }

    pub fn wants_header(&self, name: &[u8]) -> bool {
        self.header_names.as_ref().is_none_or(|names| {
            let name = String::from_utf8_lossy(name);
            names.iter().any(|wanted| *wanted == name)
        })
    }
}

#[derive(Default)]
struct Walk {
    paths: Vec<Path>,
    measures: bool,
}

impl Walk {
    /// Notes that all of each result of `expr` is read. `input` is where its input lies.
    fn read(&mut self, expr: &Expr, input: Option<&Path>) {
        let place = self.locate(expr, input);
        self.paths.extend(place);
    }

    /// Notes what `expr` reads on its way, and returns where its results lie.
    fn locate(&mut self, expr: &Expr, input: Option<&Path>) -> Option<Path> {
        match expr {
            Expr::Input => return input.cloned(),
            Expr::Pipe(head, stages) => {
                let start = self.locate(head, input);
                return stages.iter().fold(start, |at, stage| self.pass(at, stage, input));
            }
            Expr::Constant(_) | Expr::Clock => {}
            Expr::Array(exprs) | Expr::FirstOf(exprs) | Expr::And(exprs) | Expr::Or(exprs) => {
                exprs.iter().for_each(|expr| self.read(expr, input));
            }
            Expr::Object(members) => members.iter().for_each(|(_, expr)| self.read(expr, input)),
            Expr::Arithmetic(first, operations) => {
                self.read(first, input);
                for operation in operations {
                    if let Operation::Apply(_, operand) = operation {
                        self.read(operand, input);
                    }
                }
            }
            Expr::Compare(left, _, right) => {
                [left, right].into_iter().for_each(|side| self.read(side, input))
            }
            Expr::Not(test) => self.read(test, input),
        }
        None
    }

    fn pass(&mut self, at: Option<Path>, stage: &Stage, input: Option<&Path>) -> Option<Path> {
        let next = follow(at.clone(), stage);
        // Whatever a stage does not pass on, it reads, in whole unless it is known to need less.
        let mut consumed = if next.is_none() { at.clone() } else { None };
        match stage {
            Stage::Field(Field::Whole) => self.paths.extend(Root::ALL.map(Path::new)),
            Stage::Field(
                Field::Size
                | Field::KeySize
                | Field::ValueSize
                | Field::KeySchemaId
                | Field::ValueSchemaId,
            ) => self.measures = true,
            Stage::Binary(Binary::Has, Expr::Constant(Constant::Text(name))) => {
                consumed = at.map(|path| path.member(name));
            }
            Stage::Binary(_, argument) => self.read(argument, input),
            Stage::Select(test) => self.read(test, at.as_ref()),
            Stage::Collect(expr) | Stage::Any(expr) | Stage::All(expr) | Stage::Map(expr) => {
                let inner =
                    if matches!(stage, Stage::Collect(_)) { at } else { at.map(Path::each) };
                let before = self.paths.len();
                self.read(expr, inner.as_ref());
                // Reading something of each element keeps them all in place.
                consumed.take_if(|_| self.paths.len() > before);
            }
            _ => {}
        }
        self.paths.extend(consumed);
        next
    }
}
