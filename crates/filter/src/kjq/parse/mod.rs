//! The grammar:
//!
//! ```text
//! columns = (label ":")? filter ("," (label ":")? filter)*
//! filter  = all ("or" all)*
//! all     = test ("and" test)*
//! test    = "not"* operand (("==" | "!=" | "<" | "<=" | ">" | ">=") operand)? ("|" "not")*
//! operand = sum ("//" sum)*
//! sum     = product (("+" | "-") (product | duration))*
//! product = piped (("*" | "/" | "%") piped)*
//! piped   = (path | call | literal | "(" filter ")") step* ("|" (path | call) step*)*
//! ```

mod call;
mod cursor;
mod literal;
mod pipe;

pub(super) use self::call::function_names;
use self::cursor::Cursor;
pub(super) use self::pipe::FIELDS;
use super::ast::{Comparison, Constant, Expr, Field, Operation, Operator, Stage, Unary};
use super::eval::shift;
use crate::Now;
use crate::error::{MAX_DEPTH, Mistake};

type Parsed<T> = Result<T, Mistake>;

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::NotEqual),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];

struct Parser<'s> {
    cursor: Cursor<'s>,
    now: Now,
    /// Whether paths start from the record here, so that their first names are its fields.
    at_record: bool,
    depth: usize,
}

pub(super) fn filter(source: &str, now: Now) -> Parsed<Expr> {
    let mut parser = Parser::new(source, now)?;
    let test = parser.filter()?;
    parser.cursor.expect_end("an operator, `and`, `or`, or the end of the filter")?;
    Ok(as_test(test))
}

/// Each column of a projection, with its label.
pub(super) fn columns(source: &str, now: Now) -> Parsed<Vec<(String, Expr)>> {
    let mut parser = Parser::new(source, now)?;
    let mut columns: Vec<(String, Expr)> = Vec::new();
    loop {
        let start = parser.cursor.skip_space();
        let label = parser.label()?;
        let expr = parser.filter()?;
        let span = start..source[..parser.cursor.at].trim_end().len();
        let written = &source[span.clone()];
        let unlabelled =
            written.strip_prefix('.').filter(|rest| !rest.is_empty()).unwrap_or(written);
        let label = label.unwrap_or_else(|| unlabelled.to_owned());
        if columns.iter().any(|(known, _)| *known == label) {
            let mistake = Mistake::new(span, format!("an earlier column is also called `{label}`"));
            return Err(mistake.suggest("give it another label, as in `total: .value.amount`"));
        }
        columns.push((label, expr));
        if !parser.cursor.eat(",") {
            parser.cursor.expect_end("an operator, a comma, or the end of the projection")?;
            return Ok(columns);
        }
    }
}

/// For an expression of which only the truth matters. The record is always true, so `select(…)`
/// need not decode all of it.
fn as_test(mut expr: Expr) -> Expr {
    if let Expr::Pipe(_, stages) = &mut expr {
        stages.pop_if(|last| matches!(last, Stage::Field(Field::Whole)));
    }
    expr
}

impl<'s> Parser<'s> {
    fn new(source: &'s str, now: Now) -> Parsed<Self> {
        Mistake::check_length(source)?;
        Ok(Self { cursor: Cursor::new(source), now, at_record: true, depth: 0 })
    }

    /// Reads `name:` or `"any name":`, if that is what comes next.
    fn label(&mut self) -> Parsed<Option<String>> {
        let start = self.cursor.skip_space();
        let name = match self.cursor.rest().starts_with('"') {
            true => Some(self.string()?),
            false => self.cursor.take_name().map(str::to_owned),
        };
        let label = name.filter(|_| self.cursor.eat(":"));
        if label.is_none() {
            self.cursor.at = start;
        }
        Ok(label)
    }

    fn filter(&mut self) -> Parsed<Expr> {
        if self.depth > MAX_DEPTH {
            return Err(Mistake::too_deep(self.cursor.next_token()));
        }
        self.depth += 1;
        let all = |parser: &mut Self| parser.joined("and", Self::test, Expr::And);
        let filter = self.joined("or", all, Expr::Or);
        self.depth -= 1;
        filter
    }

    /// A filter whose paths start from the record or, if `at_record` is false, from some value.
    fn filter_from(&mut self, at_record: bool) -> Parsed<Expr> {
        let outer = std::mem::replace(&mut self.at_record, at_record);
        let filter = self.filter();
        self.at_record = outer;
        filter
    }

    fn joined(
        &mut self,
        word: &str,
        term: impl Fn(&mut Self) -> Parsed<Expr>,
        join: fn(Vec<Expr>) -> Expr,
    ) -> Parsed<Expr> {
        let mut terms = vec![term(self)?];
        while self.cursor.eat_word(word) {
            terms.push(term(self)?);
        }
        Ok(if terms.len() == 1 {
            terms.remove(0)
        } else {
            join(terms.into_iter().map(as_test).collect())
        })
    }

    fn test(&mut self) -> Parsed<Expr> {
        let mut negations = 0;
        while self.cursor.eat_word("not") {
            negations += 1;
        }
        let mut test = self.operand()?;
        if let Some((_, comparison)) =
            COMPARISONS.into_iter().find(|(sign, _)| self.cursor.eat(sign))
        {
            test = compare(test, comparison, self.operand()?);
        }
        while self.cursor.eat_piped_not() {
            negations += 1;
        }
        let not = |test| Expr::Not(Box::new(as_test(test)));
        Ok(match negations {
            0 => test,
            _ if negations % 2 == 1 => not(test),
            _ => not(not(test)),
        })
    }

    fn operand(&mut self) -> Parsed<Expr> {
        let mut choices = vec![self.sum()?];
        while self.cursor.eat("//") {
            choices.push(self.sum()?);
        }
        Ok(if choices.len() == 1 { choices.remove(0) } else { Expr::FirstOf(choices) })
    }

    fn sum(&mut self) -> Parsed<Expr> {
        let mut first = self.product()?;
        let mut operations = Vec::new();
        while let Some(operator) = self.operator(&[("+", Operator::Add), ("-", Operator::Subtract)])
        {
            let start = self.cursor.skip_space();
            let Some(span) = self.duration()? else {
                operations.push(Operation::Apply(operator, self.product()?));
                continue;
            };
            let span = if operator == Operator::Subtract { span.negate() } else { span };
            match &mut first {
                // Worked out here, `now - pt5m` is a constant that bounds what is fetched.
                Expr::Constant(Constant::Instant(instant)) if operations.is_empty() => {
                    let too_far = || self.cursor.mistake(start, "expected a shorter duration");
                    *instant = shift(*instant, span).ok_or_else(too_far)?;
                }
                _ => operations.push(Operation::Shift(span)),
            }
        }
        Ok(arithmetic(first, operations))
    }

    fn product(&mut self) -> Parsed<Expr> {
        let signs =
            [("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)];
        let first = self.piped()?;
        let mut operations = Vec::new();
        while let Some(operator) = self.operator(&signs) {
            operations.push(Operation::Apply(operator, self.piped()?));
        }
        Ok(arithmetic(first, operations))
    }

    fn operator(&mut self, signs: &[(&str, Operator)]) -> Option<Operator> {
        if self.cursor.sees("//") {
            return None;
        }
        signs.iter().find(|(sign, _)| self.cursor.eat(sign)).map(|&(_, operator)| operator)
    }
}

fn arithmetic(first: Expr, operations: Vec<Operation>) -> Expr {
    if operations.is_empty() { first } else { Expr::Arithmetic(Box::new(first), operations) }
}

/// Puts any constant on the right, where the evaluator and the analyses look for it.
fn compare(left: Expr, comparison: Comparison, right: Expr) -> Expr {
    match (left, right) {
        (left @ Expr::Constant(_), right) if !matches!(right, Expr::Constant(_)) => {
            compare(right, comparison.mirrored(), left)
        }
        (left, right @ Expr::Constant(Constant::Uuid(_))) => {
            let left = left.piped([Stage::Unary(Unary::ToUuid)]);
            Expr::Compare(Box::new(left), comparison, Box::new(right))
        }
        (left, right) => Expr::Compare(Box::new(left), comparison, Box::new(right)),
    }
}

/// The one of `known` that `name` is most likely a slip for.
fn nearest<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Option<&'k str> {
    let scored =
        known.into_iter().filter_map(|known| Some((super::hints::slip(name, known)?, known)));
    scored.min().map(|(_, known)| known)
}
