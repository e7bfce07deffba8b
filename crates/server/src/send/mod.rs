//! Writing to Kafka. Producing, importing and replaying each start one of the engine's
//! [`Sending`]s, and all three tell of it in the same events.

pub mod content;
pub mod event;
pub mod import;
pub mod produce;
pub mod replay;
pub mod upload;

use std::sync::Arc;

use ksift_engine::write::{SendEvent as Happened, Sending};
use tokio::sync::Notify;

use crate::app::App;
use crate::error::Result;
use crate::stream::Stream;
use crate::stream::request::MAX_ROWS;
use event::{SendEvent, SendReport};

/// `start` also gives the cursor for what a replay's dry run counts. Once `stop` is notified, the
/// stream ends with a report.
async fn open(
    app: &App,
    start: impl Future<Output = Result<(Sending, Option<String>)>> + Send + 'static,
    stop: Arc<Notify>,
) -> Result<Stream> {
    let (mut sending, counted) = app.on_engine(start).await?;
    Ok(Stream::spawn(app, |client| async move {
        let canceller = sending.canceller();
        let watch = async {
            stop.notified().await;
            canceller.cancel();
            std::future::pending().await
        };
        let relay = async {
            // Beyond these, the report's ranges tell what became of each record.
            let mut outcomes_left = MAX_ROWS;
            loop {
                let event = match sending.next().await {
                    Happened::Progress(progress) => {
                        SendEvent::Progress { progress: progress.into() }
                    }
                    Happened::Waiting(message) => SendEvent::Waiting { message },
                    Happened::Outcomes(_) if outcomes_left == 0 => continue,
                    Happened::Outcomes(mut outcomes) => {
                        outcomes.truncate(outcomes_left);
                        outcomes_left -= outcomes.len();
                        SendEvent::Outcomes {
                            outcomes: outcomes.into_iter().map(Into::into).collect(),
                        }
                    }
                    Happened::Done(report) => break Box::new(SendReport::new(*report, counted)),
                };
                client.tell(&event).await;
            }
        };
        let report = tokio::select! {
            report = relay => report,
            never = watch => never,
        };
        client.tell(&SendEvent::Done { report }).await;
        Ok(())
    }))
}
