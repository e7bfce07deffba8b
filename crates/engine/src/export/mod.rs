//! Matches as a file, streamed.
//!
//! A [`Form`] is a [`Render`](crate::Render), which writes rows on every core, and a framing,
//! which takes them in order and adds what goes around them. An [`Export`] joins the two to a
//! search; [`rows`] joins them to a list of records.

mod flat;
mod form;
pub(crate) mod framing;
mod picked;

use futures_util::stream::{self, BoxStream, StreamExt};

pub use form::Form;
use framing::{Framing, List};
pub use picked::{Place, rows};

use crate::output::flat::MAX_FIELDS;
pub use crate::output::{Field, Layout, TextStyle, TimeStyle};
use crate::{Event, Limits, Plan, Search, Stop, Summary};

/// The pieces of a file. It ends with an error unless they are all of it.
pub type Download = BoxStream<'static, Result<Vec<u8>, Error>>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Query(#[from] crate::Error),
    #[error("cannot keep the rows in a temporary file (TMPDIR says where): {0}")]
    Spool(std::io::Error),
    #[error(
        "the records have too many different fields for flat CSV, which takes {MAX_FIELDS} \
         with 8 MiB of names: \
         select some, or export as csv"
    )]
    TooManyColumns,
    #[error("cannot write the archive: {0}")]
    Archive(String),
    #[error("the export is incomplete: {0}")]
    Incomplete(String),
}

// Derived, it would make the cause a source too, and callers would print it twice.
impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::Spool(error)
    }
}

/// A search whose rows are the pieces of a file. Dropping it cancels its work.
pub struct Export {
    search: Search,
    framing: Box<dyn Framing>,
    /// Set once the search has ended.
    summary: Option<Box<Summary>>,
}

impl Export {
    pub async fn start(
        plan: Plan,
        limits: Limits,
        form: Form,
        layout: &Layout,
    ) -> Result<Self, Error> {
        let (render, framing) = form.set_up(&plan, &plan.topics(), layout).await?;
        Ok(Self::new(plan.run(Some(render), limits), framing))
    }

    /// The rows of `search` as they are, with a `heading` if there are any.
    pub fn plain(search: Search, heading: String) -> Self {
        Self::new(search, Box::new(List::headed(heading.into(), false)))
    }

    fn new(search: Search, framing: Box<dyn Framing>) -> Self {
        Self { search, framing, summary: None }
    }

    /// As [`Search::next`], but the bytes of [`Event::Rows`] need not be whole rows.
    pub async fn next(&mut self) -> Result<Event, Error> {
        loop {
            let bytes = if let Some(summary) = &self.summary {
                // Closing may go on for long without a wait.
                tokio::task::consume_budget().await;
                let is_complete = self.is_complete();
                if !is_complete && !self.framing.keeps_rows(summary.stop) {
                    // The cursor would go on after rows that are lost.
                    return Ok(Event::Done(Box::new(Summary { cursor: None, ..*summary.clone() })));
                }
                match self.framing.close(is_complete)? {
                    piece if piece.is_empty() => return Ok(Event::Done(summary.clone())),
                    piece => piece,
                }
            } else {
                match self.search.next().await {
                    Event::Rows(rows) if rows.bytes().is_empty() => continue,
                    Event::Rows(rows) => self.framing.add(rows.into())?,
                    Event::Done(mut summary) => {
                        summary.notices.extend(self.framing.notice());
                        self.summary = Some(summary);
                        continue;
                    }
                    other => return Ok(other),
                }
            };
            if !bytes.is_empty() {
                return Ok(Event::Rows(bytes.into()));
            }
        }
    }

    /// Ends the search here. That is how a tail ends, so its export is still complete.
    pub fn cancel(&mut self) {
        self.search.cancel();
        if let Some(summary) = &mut self.summary
            && !self.framing.keeps_rows(Stop::Cancelled)
        {
            summary.stop = Stop::Cancelled;
        }
    }

    /// After [`Event::Done`]: whether the file holds all that was asked for.
    pub fn is_complete(&self) -> bool {
        self.shortfall().is_none()
    }

    /// After [`Event::Done`]: why it does not.
    pub fn shortfall(&self) -> Option<String> {
        let Some(summary) = &self.summary else { return Some("it has not ended".to_owned()) };
        if let Some(problem) = summary.problems.first() {
            return Some(format!("not read: {problem}"));
        }
        let reason = match summary.stop {
            _ if summary.has_holes() => match &summary.unanswered_reason {
                Some(reason) => reason,
                None => "the only matches lie behind an open transaction",
            },
            Stop::End | Stop::Limit => return None,
            Stop::Timeout | Stop::Cancelled if self.search.scope.follow => return None,
            Stop::Timeout => "the time-out came first",
            Stop::ScanLimit => "the scan limit came first",
            Stop::Cancelled => "it was interrupted",
            Stop::Failed => "some partitions could not be read",
        };
        Some(reason.to_owned())
    }

    /// As [`Search::hints`].
    pub async fn hints(&mut self, summary: &Summary) -> Vec<String> {
        self.search.hints(summary).await
    }

    /// Runs to the end, and gives the whole file at once.
    pub async fn finish(mut self) -> Result<(Vec<u8>, Box<Summary>), Error> {
        let mut file = Vec::new();
        loop {
            match self.next().await? {
                Event::Rows(piece) => file.extend_from_slice(piece.bytes()),
                Event::Done(summary) => return Ok((file, summary)),
                _ => {}
            }
        }
    }

    pub fn download(self) -> Download {
        let next_piece = |mut export: Self| async move {
            loop {
                match export.next().await? {
                    Event::Rows(piece) => return Ok(Some((piece.into(), export))),
                    Event::Done(_) => {
                        return export.shortfall().map(Error::Incomplete).map_or(Ok(None), Err);
                    }
                    _ => {}
                }
            }
        };
        stream::try_unfold(self, next_piece).boxed()
    }
}
