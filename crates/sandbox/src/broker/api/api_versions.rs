//! ApiVersions.

use std::ops::RangeInclusive;

use kafka_protocol::ResponseError;
use kafka_protocol::messages::api_versions_response::ApiVersion;
use kafka_protocol::messages::{ApiKey, ApiVersionsRequest, ApiVersionsResponse};
use kafka_protocol::protocol::buf::{ByteBuf, ByteBufMut};
use kafka_protocol::protocol::{Decodable, Encodable};

use super::Answer;
use super::call::{Call, code};
use crate::broker::cluster::Cluster;

/// The versions of `api` that the cluster speaks, if any.
pub fn spoken(api: ApiKey, cluster: &Cluster) -> RangeInclusive<i16> {
    let (min, max) = match api {
        ApiKey::ApiVersions => (0, 4),
        ApiKey::DescribeConfigs => (1, 4),
        ApiKey::DescribeGroups => (0, 6),
        ApiKey::Fetch => (4, 18),
        ApiKey::FindCoordinator => (0, 6),
        ApiKey::InitProducerId => (0, 4),
        ApiKey::ListGroups => (0, 5),
        ApiKey::ListOffsets => (1, 10),
        ApiKey::Metadata => (1, 13),
        ApiKey::OffsetFetch => (2, 7),
        ApiKey::OffsetForLeaderEpoch => (2, 4),
        ApiKey::Produce => (3, 12),
        _ => (0, -1),
    };
    min..=cluster.version_caps.get(&(api as i16)).map_or(max, |&cap| cap.min(max))
}

fn advertise(api: ApiKey, cluster: &Cluster) -> Option<ApiVersion> {
    let (min, max) = spoken(api, cluster).into_inner();
    (min <= max).then(|| {
        ApiVersion::default().with_api_key(api as i16).with_min_version(min).with_max_version(max)
    })
}

impl Answer for ApiVersionsRequest {
    type Response = ApiVersionsResponse;

    fn answer(&self, call: &Call) -> ApiVersionsResponse {
        ApiVersionsResponse::default()
            .with_error_code(code(&call.scripted()))
            .with_throttle_time_ms(call.throttle_ms())
            .with_api_keys(ApiKey::iter().filter_map(|api| advertise(api, call.cluster)).collect())
    }
}

/// A request in a version that the broker does not know. Its body is not read.
pub struct TooNew;

/// The answer to it, always in version 0, names the versions to try instead (KIP-511).
pub struct Refusal(ApiVersionsResponse);

impl Answer for TooNew {
    type Response = Refusal;

    fn answer(&self, call: &Call) -> Refusal {
        Refusal(
            ApiVersionsResponse::default()
                .with_error_code(ResponseError::UnsupportedVersion.code())
                .with_api_keys(advertise(ApiKey::ApiVersions, call.cluster).into_iter().collect()),
        )
    }
}

impl Decodable for TooNew {
    fn decode<B: ByteBuf>(_body: &mut B, _version: i16) -> anyhow::Result<Self> {
        Ok(Self)
    }
}

impl Encodable for Refusal {
    fn encode<B: ByteBufMut>(&self, frame: &mut B, _version: i16) -> anyhow::Result<()> {
        self.0.encode(frame, 0)
    }

    fn compute_size(&self, _version: i16) -> anyhow::Result<usize> {
        self.0.compute_size(0)
    }
}
