//! From a request's bytes to its response's, with a file for each type of request.

mod api_versions;
mod call;
mod describe_configs;
mod describe_groups;
mod fetch;
mod find_coordinator;
mod init_producer_id;
mod list_groups;
mod list_offsets;
mod metadata;
mod offset_fetch;
mod offset_for_leader_epoch;
mod produce;

use std::time::Duration;

use anyhow::{Context, bail, ensure};
use bytes::Bytes;
use kafka_protocol::messages::{self, ApiKey, ResponseHeader};
use kafka_protocol::protocol::{Decodable, Encodable, StrBytes, decode_request_header_from_buffer};
use tokio::time::{Instant, sleep, timeout_at};

use super::cluster::Cluster;
use super::{Fault, Request, Shared, Target};
use call::Call;

/// A request that the sandbox can answer.
trait Answer: Decodable {
    type Response: Encodable;

    fn answer(&self, call: &Call) -> Self::Response;

    /// Makes the changes that a sound `response` promises, and says in it how they went.
    fn commit(&self, _response: &mut Self::Response, _cluster: &mut Cluster) {}

    /// Whether the client expects a response at all.
    fn is_awaited(&self) -> bool {
        true
    }

    /// The partitions named, for the log and the hook.
    fn targets(&self, _cluster: &Cluster) -> Vec<Target> {
        Vec::new()
    }

    /// How long after its arrival the request may wait for a better response than this one.
    fn patience(&self, _response: &Self::Response) -> Duration {
        Duration::ZERO
    }
}

/// The response's frame, and the fault that the hook chose for it.
pub async fn respond(
    mut body: Bytes,
    broker: i32,
    shared: &Shared,
) -> anyhow::Result<(Vec<u8>, Option<Fault>)> {
    let header = decode_request_header_from_buffer(&mut body)?;
    let api = ApiKey::try_from(header.request_api_key).ok().context("unknown API")?;
    let version = header.request_api_version;
    let spoken = api_versions::spoken(api, &shared.cluster.lock()).contains(&version);
    ensure!(spoken || api == ApiKey::ApiVersions, "unsupported version");

    let request = Request { broker, api, version, partitions: Vec::new() };
    let exchange = Exchange { shared, request, correlation_id: header.correlation_id, body };
    match api {
        ApiKey::ApiVersions if !spoken => exchange.run::<api_versions::TooNew>().await,
        ApiKey::ApiVersions => exchange.run::<messages::ApiVersionsRequest>().await,
        ApiKey::DescribeConfigs => exchange.run::<messages::DescribeConfigsRequest>().await,
        ApiKey::DescribeGroups => exchange.run::<messages::DescribeGroupsRequest>().await,
        ApiKey::Fetch => exchange.run::<messages::FetchRequest>().await,
        ApiKey::FindCoordinator => exchange.run::<messages::FindCoordinatorRequest>().await,
        ApiKey::InitProducerId => exchange.run::<messages::InitProducerIdRequest>().await,
        ApiKey::ListGroups => exchange.run::<messages::ListGroupsRequest>().await,
        ApiKey::ListOffsets => exchange.run::<messages::ListOffsetsRequest>().await,
        ApiKey::Metadata => exchange.run::<messages::MetadataRequest>().await,
        ApiKey::OffsetFetch => exchange.run::<messages::OffsetFetchRequest>().await,
        ApiKey::OffsetForLeaderEpoch => {
            exchange.run::<messages::OffsetForLeaderEpochRequest>().await
        }
        ApiKey::Produce => {
            let answered = exchange.run::<messages::ProduceRequest>().await;
            shared.changed.notify_waiters();
            answered
        }
        _ => bail!("unsupported API"),
    }
}

struct Exchange<'a> {
    shared: &'a Shared,
    request: Request,
    correlation_id: i32,
    body: Bytes,
}

impl Exchange<'_> {
    async fn run<A: Answer>(mut self) -> anyhow::Result<(Vec<u8>, Option<Fault>)> {
        let Request { broker, api, version, .. } = self.request;
        let message = A::decode(&mut self.body, version)?;
        let partitions = message.targets(&self.shared.cluster.lock());
        let fault = self.shared.script.receive(Request { partitions, ..self.request });
        if let Some(Fault::Delay(delay)) = fault {
            sleep(delay).await;
        }

        let arrived = Instant::now();
        let response = loop {
            // Made before the cluster is read, so that no change can slip between the two.
            let changed = self.shared.changed.notified();
            let response = {
                let (mut cluster, fault) = (self.shared.cluster.lock(), fault.as_ref());
                let mut response =
                    message.answer(&Call { cluster: &cluster, broker, version, fault });
                message.commit(&mut response, &mut cluster);
                response
            };
            let patience = message.patience(&response);
            if fault.is_some()
                || patience.is_zero()
                || timeout_at(arrived + patience, changed).await.is_err()
            {
                break response;
            }
        };

        if !message.is_awaited() {
            return Ok((Vec::new(), None));
        }
        let mut frame = vec![0; 4];
        let header = ResponseHeader::default().with_correlation_id(self.correlation_id);
        header.encode(&mut frame, api.response_header_version(version))?;
        response.encode(&mut frame, version)?;
        let length = i32::try_from(frame.len() - 4)?;
        frame[..4].copy_from_slice(&length.to_be_bytes());
        Ok((frame, fault))
    }
}

/// Any of the protocol's string types.
fn text<T: From<StrBytes>>(text: &str) -> T {
    StrBytes::from_string(text.into()).into()
}
