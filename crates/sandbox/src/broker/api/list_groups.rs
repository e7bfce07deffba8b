//! ListGroups: the groups that this broker coordinates. Filters on state and type are ignored.

use kafka_protocol::messages::list_groups_response::ListedGroup;
use kafka_protocol::messages::{ListGroupsRequest, ListGroupsResponse};

use super::call::{Call, code};
use super::{Answer, text};

impl Answer for ListGroupsRequest {
    type Response = ListGroupsResponse;

    fn answer(&self, call: &Call) -> ListGroupsResponse {
        let own = call.cluster.groups.iter().filter(|(name, _)| call.group(name).is_ok());
        let groups = own.map(|(name, group)| {
            ListedGroup::default()
                .with_group_id(text(name))
                .with_protocol_type(text("consumer"))
                .with_group_state(text(group.state()))
                .with_group_type(text("classic"))
        });
        ListGroupsResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_error_code(code(&call.scripted()))
            .with_groups(groups.collect())
    }
}
