//! Frames on a socket: requests are answered one at a time and in order, as Kafka does.

use std::sync::Arc;

use anyhow::ensure;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::sleep;

use super::{Fault, Shared, api};

/// From a bare header to far more than a request for 100,000 partitions takes.
const REQUEST_BYTES: std::ops::RangeInclusive<i32> = 8..=16 << 20;

pub async fn accept(listener: TcpListener, broker: i32, shared: Arc<Shared>) {
    loop {
        if let Ok((socket, _)) = listener.accept().await {
            // Kafka's only answer to a request that it cannot read is to hang up, so errors go no further.
            tokio::spawn(serve(socket, broker, shared.clone()));
        }
    }
}

async fn serve(mut socket: TcpStream, broker: i32, shared: Arc<Shared>) -> anyhow::Result<()> {
    socket.set_nodelay(true)?;
    loop {
        let length = socket.read_i32().await?;
        ensure!(REQUEST_BYTES.contains(&length), "not a Kafka request");
        let mut request = vec![0; length as usize];
        socket.read_exact(&mut request).await?;

        let (mut frame, fault) = api::respond(request.into(), broker, &shared).await?;
        match fault {
            Some(Fault::Cut) => return Ok(()),
            Some(Fault::CutMidResponse) => {
                return Ok(socket.write_all(&frame[..frame.len() / 2]).await?);
            }
            Some(Fault::FrameLength(length)) => frame[..4].copy_from_slice(&length.to_be_bytes()),
            _ => {}
        }
        socket.write_all(&frame).await?;
        if let Some(Fault::Throttle(time)) = fault {
            sleep(time).await;
        }
    }
}
