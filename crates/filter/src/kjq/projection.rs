//! Projections: the columns to show of each match.

use ksift_formats::{Arena, DecodeError, Decoder, Part, Record, Value};

use super::analyse::Reads;
use super::ast::Expr;
use super::eval::{Evaluator, Item, Stop};
use super::parse;
use crate::{Language, Limit, Now, SyntaxError};

/// A list of expressions such as `.key, total: .value.price * .value.qty`. One for each query.
#[derive(Clone)]
pub struct Projection {
    columns: Vec<(String, Expr)>,
    reads: Reads,
}

/// One thread's use of a [`Projection`].
pub struct Projector {
    projection: Projection,
    arena: Arena,
}

/// Why some columns of a record are null in place of their values.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Gap {
    #[error("{error}")]
    Undecodable { part: Part, error: DecodeError },
    #[error(transparent)]
    Limit(Limit),
}

impl Projection {
    pub fn new(source: &str, now: Now) -> Result<Self, SyntaxError> {
        let columns =
            parse::columns(source, now).map_err(|m| m.within(Language::Projection, source))?;
        Ok(Self { reads: Reads::of(columns.iter().map(|(_, expr)| expr)), columns })
    }

    /// Each column's label, or else its expression without the leading dot. No two are the same.
    pub fn labels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|(label, _)| label.as_str())
    }

    /// Scratch space for one thread. It is cheap to make.
    pub fn projector(&self) -> Projector {
        Projector { projection: self.clone(), arena: Arena::new() }
    }
}

impl Projector {
    /// A cell for each column: `None` for null, text as it is, and anything else as JSON.
    pub fn cells(
        &mut self,
        record: &Record<'_>,
        decoder: &mut Decoder,
    ) -> (Vec<Option<String>>, Option<Gap>) {
        let (row, gap) = self.row(record, decoder);
        let cell = |(_, value): &(&str, Value<'_>)| match value {
            Value::Null => None,
            Value::Text(text) => Some((*text).to_owned()),
            Value::Bytes(_) => Some(value.to_string().trim_matches('"').to_owned()),
            _ => Some(value.to_string()),
        };
        (row.iter().map(cell).collect(), gap)
    }

    /// Each column's label and value. All are there even when there is a gap.
    pub fn row<'a>(
        &'a mut self,
        record: &'a Record<'_>,
        decoder: &mut Decoder,
    ) -> (&'a [(&'a str, Value<'a>)], Option<Gap>) {
        self.arena.reset();
        let Self { projection, arena } = &*self;
        let mut evaluator = Evaluator::new(&projection.reads, record, decoder, arena);
        let mut gap = None;
        let row = arena.alloc_slice_fill_iter(projection.columns.iter().map(|(label, expr)| {
            let value = evaluator.column(expr, &Item::RECORD);
            if let Err(Stop::Limit(limit)) = value {
                gap = Some(Gap::Limit(limit));
            }
            (label.as_str(), value.unwrap_or(Value::Null))
        }));
        let damage =
            evaluator.damage().cloned().map(|(part, error)| Gap::Undecodable { part, error });
        (row, damage.or(gap))
    }
}
