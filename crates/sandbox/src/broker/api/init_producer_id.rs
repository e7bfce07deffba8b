//! InitProducerId, for idempotent producers. Transactions are made through the handles.

use kafka_protocol::ResponseError;
use kafka_protocol::messages::{InitProducerIdRequest, InitProducerIdResponse};

use super::Answer;
use super::call::{Call, code};
use crate::broker::cluster::Cluster;

impl Answer for InitProducerIdRequest {
    type Response = InitProducerIdResponse;

    fn answer(&self, call: &Call) -> InitProducerIdResponse {
        let outcome = match self.transactional_id {
            Some(_) => Err(ResponseError::TransactionalIdAuthorizationFailed),
            None => call.scripted(),
        };
        InitProducerIdResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_error_code(code(&outcome))
    }

    fn commit(&self, response: &mut InitProducerIdResponse, cluster: &mut Cluster) {
        if response.error_code == 0 {
            cluster.producers += 1;
            response.producer_id = cluster.producers.into();
        }
    }
}
