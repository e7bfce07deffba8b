//! FindCoordinator: one group up to v3, several from v4 (KIP-699).

use kafka_protocol::messages::find_coordinator_response::Coordinator;
use kafka_protocol::messages::{BrokerId, FindCoordinatorRequest, FindCoordinatorResponse};

use super::{Answer, Call, text};

impl Answer for FindCoordinatorRequest {
    type Response = FindCoordinatorResponse;

    fn answer(&self, call: &Call) -> FindCoordinatorResponse {
        let response = FindCoordinatorResponse::default().with_throttle_time_ms(call.throttle_ms());
        if call.version >= 4 {
            return response.with_coordinators(
                self.coordinator_keys.iter().map(|group| find(call, group)).collect(),
            );
        }
        let Coordinator { error_code, node_id, host, port, .. } = find(call, &self.key);
        response.with_error_code(error_code).with_node_id(node_id).with_host(host).with_port(port)
    }
}

fn find(call: &Call, group: &str) -> Coordinator {
    let found = Coordinator::default().with_key(text(group));
    if let Err(error) = call.scripted() {
        return found.with_error_code(error.code()).with_node_id(BrokerId(-1)).with_port(-1);
    }
    let broker = call.cluster.coordinator(group);
    let address = call.cluster.brokers[broker as usize];
    found
        .with_node_id(BrokerId(broker))
        .with_host(text(&address.ip().to_string()))
        .with_port(address.port().into())
}
