//! kJQ, the language of filters and projections.
//!
//! [`parse`] turns text into an [`ast::Expr`]. [`analyse`] works out, once, which fields it reads,
//! which literals it requires and which offsets it allows. [`eval`] runs it on one record at a
//! time, decoding a part only when it is reached, and then only the fields that are read.

mod analyse;
mod ast;
mod eval;
mod hints;
pub mod outline;
mod parse;
mod probe;
mod projection;

use std::slice;

use ksift_formats::{Arena, Decoder, Part, Record};

use self::analyse::Reads;
use self::ast::Expr;
use self::eval::{Evaluator, Item, Stop};
pub use self::hints::MissingPath;
pub(crate) use self::probe::Probe;
pub use self::projection::{Gap, Projection, Projector};
use crate::path::Root;
use crate::prefilter::Requirement;
use crate::verdict::{Answer, without_part};
use crate::{Bounds, Language, Masking, Now, Parts, SyntaxError, Unanswered};

const FEW_TESTS: usize = 8;

#[derive(Clone)]
pub(crate) struct Filter {
    test: Expr,
    reads: Reads,
}

impl Filter {
    pub fn new(source: &str, now: Now) -> Result<Self, SyntaxError> {
        let test = parse::filter(source, now).map_err(|m| m.within(Language::Filter, source))?;
        Ok(Self { reads: Reads::of([&test]), test })
    }

    pub fn requirements(&self) -> impl Iterator<Item = Requirement> {
        let parts = self.reads.parts();
        let literals = analyse::required(&self.test).into_iter().map(|clause| (clause, None));
        let thresholds = analyse::thresholds(&self.test)
            .into_iter()
            .map(|(name, threshold)| (name, Some(threshold)));
        literals.chain(thresholds).map(move |(clause, threshold)| Requirement {
            clause,
            threshold,
            parts,
            sees_written_escapes: false,
        })
    }

    pub fn probes(&self) -> Vec<Probe> {
        Probe::required_by(&self.test)
    }

    /// Whether it is nothing but a few comparisons of members that `masking` leaves alone.
    pub fn is_plain_and_spared(&self, masking: &(dyn Masking + 'static)) -> bool {
        let tests = if let Expr::And(tests) = &self.test {
            &tests[..]
        } else {
            slice::from_ref(&self.test)
        };
        let is_spared = |test: &Expr| match &Probe::required_by(test)[..] {
            [probe] => matches!(test, Expr::Compare(..)) && masking.spares_path(&probe.path),
            _ => false,
        };
        tests.len() <= FEW_TESTS && tests.iter().all(is_spared)
    }

    /// Whether it fails on a record that is not yet masked, and would the same afterwards. Nothing
    /// is evaluated until that is known to be so.
    pub fn fails_on_spared(
        &self,
        record: &Record<'_>,
        decoder: &mut Decoder,
        arena: &Arena,
        masking: &(dyn Masking + 'static),
    ) -> bool {
        let Parts { key, value, headers } = self.reads.parts();
        if self.reads.measures || headers && masking.covers(Part::Header(0)) {
            return false;
        }
        let mut evaluator = Evaluator::new(&self.reads, record, decoder, arena);
        let mut is_spared =
            |root, part| evaluator.part(root).is_ok_and(|fields| masking.spares(part, fields));
        (!key || is_spared(Root::Key, Part::Key))
            && (!value || is_spared(Root::Value, Part::Value))
            && !evaluator.withdraw_doubtful_parts()
            && evaluator.holds(&self.test, &Item::RECORD) == Ok(false)
            && evaluator.damage().is_none()
    }

    pub fn bounds(&self) -> Bounds {
        analyse::bounds(&self.test)
    }

    /// Sets `undecodable` if it meets such a part.
    #[inline]
    pub fn test(
        &self,
        record: &Record<'_>,
        decoder: &mut Decoder,
        arena: &Arena,
        undecodable: &mut bool,
    ) -> Answer {
        let mut evaluator = Evaluator::new(&self.reads, record, decoder, arena);
        let mut holds = evaluator.holds(&self.test, &Item::RECORD);
        if holds == Ok(false) && evaluator.withdraw_doubtful_parts() {
            holds = evaluator.holds(&self.test, &Item::RECORD);
        }
        // Whether a part's damage counts must not depend on the order of the filter's tests.
        if holds != Ok(false) {
            evaluator.read_remaining_parts();
        }
        let damage = evaluator.damage();
        *undecodable |= damage.is_some();
        match (holds, damage) {
            (Ok(false), _) => Ok(false),
            (_, Some((_, error))) => without_part(error),
            (Err(Stop::Limit(limit)), None) => Err(Unanswered::Limit(limit)),
            (holds, None) => Ok(holds.is_ok()),
        }
    }
}
