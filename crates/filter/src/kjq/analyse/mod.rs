//! What can be known of an expression before it meets a record.

mod bounds;
mod operands;
mod reads;
mod required;
mod thresholds;

pub(super) use self::bounds::bounds;
pub(super) use self::operands::compared_types;
pub(super) use self::reads::Reads;
pub(super) use self::required::required;
pub(super) use self::thresholds::thresholds;
use super::ast::{Field, Stage};
use crate::path::Path;

/// Paths are not followed past this many steps, since no format nests deeper.
const MAX_STEPS: usize = ksift_formats::MAX_DEPTH;

/// Where a stage's results lie in the record, given where its input does. `None` is a value that
/// was computed, or the record itself.
fn follow(from: Option<Path>, stage: &Stage) -> Option<Path> {
    let from = from.filter(|path| path.steps.len() <= MAX_STEPS);
    match stage {
        Stage::Field(Field::Part(root)) => Some(Path::new(*root)),
        Stage::Member(name) => from.map(|path| path.member(name)),
        Stage::Index(_) | Stage::Each => from.map(Path::each),
        Stage::Slice(..) | Stage::Select(_) => from,
        _ => None,
    }
}
