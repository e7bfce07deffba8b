//! How a search reads, which is settled at its start and holds for every phase.

use std::sync::Arc;

use ksift_kafka::Buffers;

use crate::output::Blank;
use crate::plan::{Phase, Scope};
use crate::read::{Direction, Interleave, Mode, Pace, Reader};
use crate::{Limits, Render};

pub(super) struct Manner {
    scope: Arc<Scope>,
    render: Option<Arc<dyn Render>>,
    limits_scans: bool,
    paces: Vec<Pace>,
}

impl Manner {
    pub fn new(scope: &Arc<Scope>, render: Option<Arc<dyn Render>>, limits: &Limits) -> Self {
        let limits_scans = limits.scanned.is_some();
        let is_limited = limits_scans || limits.matches.is_some() || scope.query.recent;
        let own_pace = limits.bytes_per_second.map(Pace::new);
        let shared_pace = scope.cluster.budget.as_ref().and_then(|budget| budget.pace.clone());
        Self {
            scope: scope.clone(),
            // To stop at the right record, even a count has to go through the merge.
            render: render.or_else(|| is_limited.then(|| Arc::new(Blank) as Arc<dyn Render>)),
            limits_scans,
            paces: own_pace
                .into_iter()
                .chain(scope.cluster.pace.clone())
                .chain(shared_pace)
                .collect(),
        }
    }

    /// A reader with no tracks yet.
    pub fn reader(&self, phase: Phase, live: bool) -> Reader {
        let query = &self.scope.query;
        let counts_only = phase == Phase::Pending;
        let render = self.render.clone().filter(|_| !counts_only);
        Reader::new(Mode {
            scope: self.scope.clone(),
            phase,
            live,
            direction: if query.reads_backwards() {
                Direction::Backwards
            } else {
                Direction::Forwards
            },
            interleave: match () {
                () if live || render.is_none() => Interleave::ByArrival,
                () if query.recent => Interleave::Evenly,
                () if query.unordered => Interleave::ByArrival,
                () => Interleave::ByTime,
            },
            render,
            steps_by_record: self.limits_scans && !counts_only,
            paces: self.paces.clone(),
            buffers: Buffers::default(),
        })
    }
}
