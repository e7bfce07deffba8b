//! A parsed filter or column. Chains of operators are lists, so only brackets make it deeper.

use std::cmp::Ordering;

use jiff::{Span, Timestamp};

use crate::path::Root;
use crate::prefilter::Clause;
use crate::regex::Pattern;

/// Gives any number of results. Its input is the record, or within `select`, `any`, `all` and
/// `map` the value at hand.
#[derive(Clone)]
pub(super) enum Expr {
    /// `.`, and what a path or a function starts from.
    Input,
    Constant(Constant),
    /// `now` in a live tail; otherwise it is a constant.
    Clock,
    /// `[1, .a]`
    Array(Vec<Expr>),
    /// `{"a": 1}`
    Object(Vec<(String, Expr)>),
    /// `.a[0] | length`
    Pipe(Box<Expr>, Vec<Stage>),
    /// `1 + .a - 2`, from left to right.
    Arithmetic(Box<Expr>, Vec<Operation>),
    /// `.a // .b // 0`
    FirstOf(Vec<Expr>),
    /// `.a < 1`
    Compare(Box<Expr>, Comparison, Box<Expr>),
    Not(Box<Expr>),
    And(Vec<Expr>),
    Or(Vec<Expr>),
}

#[derive(Clone)]
pub(super) enum Constant {
    Null,
    Bool(bool),
    /// `units / 10^scale`
    Small {
        units: i64,
        scale: u8,
    },
    /// A number too long for that.
    Digits(String),
    Text(String),
    /// In lower case, with hyphens.
    Uuid(String),
    Instant(Timestamp),
}

/// One step of a pipe, applied to each result of the step before.
#[derive(Clone)]
pub(super) enum Stage {
    /// `.value`; only where the input is the record.
    Field(Field),
    /// `.a`
    Member(String),
    /// `[-1]`
    Index(i64),
    /// `[2:5]`
    Slice(Option<i64>, Option<i64>),
    /// `[]`
    Each,
    /// `length`
    Unary(Unary),
    /// `startswith("a")`, whose argument starts from the input of the whole pipe.
    Binary(Binary, Expr),
    /// `within([1, 2])` with a list that need not be built for each record.
    Among(Vec<Constant>),
    /// `test("a+")`, and the literals that the regex requires.
    Test(Box<Pattern>, Vec<Clause>),
    Select(Expr),
    Any(Expr),
    All(Expr),
    Map(Expr),
    /// The array of an expression's results: the first argument of `any(.a[]; . > 1)`.
    Collect(Expr),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Field {
    Part(Root),
    Topic,
    Partition,
    Offset,
    Timestamp,
    Size,
    KeySize,
    ValueSize,
    KeySchemaId,
    ValueSchemaId,
    /// The record as an object.
    Whole,
}

/// Functions with no argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unary {
    Length,
    Type,
    IsEmpty,
    ToLong,
    ToDouble,
    ToString,
    ToUuid,
    FromDate,
    ParseJson,
    UpperCase,
    LowerCase,
    AsciiUpperCase,
    AsciiLowerCase,
    Trim,
    Floor,
    Ceil,
    Abs,
    Min,
    Max,
    Keys,
    Values,
    Sort,
    Unique,
    Reverse,
    Flatten,
    Add,
}

/// Functions with one argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Binary {
    StartsWith,
    EndsWith,
    Contains,
    Inside,
    Has,
    Within,
    Split,
    Join,
}

#[derive(Clone)]
pub(super) enum Operation {
    Apply(Operator, Expr),
    /// `+ pt5m`, or with a negative span `- pt5m`.
    Shift(Span),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Comparison {
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

impl Comparison {
    #[inline]
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::AtLeast => order.is_ge(),
        }
    }

    /// The same comparison, with its sides changed over.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::NotEqual => self,
        }
    }
}

impl Expr {
    /// `self | stages`
    pub fn piped(self, stages: impl IntoIterator<Item = Stage>) -> Self {
        let (head, mut all) = match self {
            Self::Pipe(head, stages) => (head, stages),
            head => (Box::new(head), Vec::new()),
        };
        all.extend(stages);
        if all.is_empty() { *head } else { Self::Pipe(head, all) }
    }

    /// The stages, if this is a pipe that starts from the input.
    pub fn stages(&self) -> Option<&[Stage]> {
        match self {
            Self::Input => Some(&[]),
            Self::Pipe(head, stages) if matches!(**head, Self::Input) => Some(stages),
            _ => None,
        }
    }

    /// Whether a `[]` lets it give more than one result.
    pub fn is_plural(&self) -> bool {
        match self {
            Self::Pipe(head, stages) => {
                let spreads = |stage: &Stage| match stage {
                    Stage::Binary(_, argument) => argument.is_plural(),
                    other => matches!(other, Stage::Each),
                };
                head.is_plural() || stages.iter().any(spreads)
            }
            Self::Arithmetic(first, operations) => {
                let spreads = |operation: &Operation| matches!(operation, Operation::Apply(_, e) if e.is_plural());
                first.is_plural() || operations.iter().any(spreads)
            }
            Self::FirstOf(choices) => choices.iter().any(Self::is_plural),
            _ => false,
        }
    }
}
