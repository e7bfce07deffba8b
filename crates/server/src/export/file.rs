//! A file on its way to a client. It ends as a whole response only if all of it was written.

use std::io;

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use tokio::sync::{mpsc, oneshot};

use crate::error::{ApiError, Code, Result};

/// A response that a browser saves and never shows. `name` must need no escapes.
pub fn attachment(name: &str, body: Body) -> Response {
    let headers = [
        (CONTENT_TYPE, "application/octet-stream"),
        (CONTENT_DISPOSITION, &format!(r#"attachment; filename="{name}""#)),
        (CONTENT_SECURITY_POLICY, "default-src 'none'; sandbox"),
    ];
    (headers, body).into_response()
}

enum Message {
    Bytes(Vec<u8>),
    /// It is answered once the response has taken all that came before.
    End(oneshot::Sender<()>),
}

/// The client's end.
pub struct Download {
    name: String,
    messages: mpsc::Receiver<Message>,
}

/// Dropping it before its end breaks off the response.
pub struct Writer(mpsc::Sender<Message>);

pub fn open(name: String) -> (Writer, Download) {
    let (writer, messages) = mpsc::channel(2);
    (Writer(writer), Download { name, messages })
}

impl Writer {
    pub async fn write(&self, bytes: Vec<u8>) -> Result<()> {
        self.0.send(Message::Bytes(bytes)).await.map_err(|_| abandoned())
    }

    pub async fn end(self) -> Result<()> {
        let (answer, taken) = oneshot::channel();
        self.0.send(Message::End(answer)).await.map_err(|_| abandoned())?;
        taken.await.map_err(|_| abandoned())
    }

    /// Waits until the client has gone.
    pub async fn abandoned(&self) -> ApiError {
        self.0.closed().await;
        abandoned()
    }
}

fn abandoned() -> ApiError {
    ApiError::new(Code::Cancelled, "the download was cancelled")
}

impl IntoResponse for Download {
    fn into_response(self) -> Response {
        let pieces = futures_util::stream::try_unfold(self.messages, |mut messages| async {
            match messages.recv().await.ok_or(io::ErrorKind::UnexpectedEof)? {
                Message::Bytes(bytes) => Ok::<_, io::Error>(Some((bytes, messages))),
                Message::End(taken) => {
                    _ = taken.send(());
                    Ok(None)
                }
            }
        });
        attachment(&self.name, Body::from_stream(pieces))
    }
}
