//! DescribeConfigs, for topics only.

use kafka_protocol::ResponseError;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::{
    DescribeConfigsResourceResult, DescribeConfigsResult,
};
use kafka_protocol::messages::{DescribeConfigsRequest, DescribeConfigsResponse};

use super::call::{Call, code};
use super::{Answer, text};

const TOPIC_RESOURCE: i8 = 2;
const SET_ON_TOPIC: i8 = 1;

impl Answer for DescribeConfigsRequest {
    type Response = DescribeConfigsResponse;

    fn answer(&self, call: &Call) -> DescribeConfigsResponse {
        DescribeConfigsResponse::default()
            .with_throttle_time_ms(call.throttle_ms())
            .with_results(self.resources.iter().map(|asked| describe(call, asked)).collect())
    }
}

fn describe(call: &Call, asked: &DescribeConfigsResource) -> DescribeConfigsResult {
    let topic = match asked.resource_type {
        TOPIC_RESOURCE => call.topic(&asked.resource_name),
        _ => Err(ResponseError::InvalidRequest),
    };
    let keys = asked.configuration_keys.as_deref().unwrap_or_default();
    let configs = topic.iter().flat_map(|topic| &topic.configs);
    let configs = configs.filter(|(name, _)| keys.is_empty() || keys.contains(&text(name))).map(
        |(name, value)| {
            DescribeConfigsResourceResult::default()
                .with_name(text(name))
                .with_value(Some(text(value)))
                .with_config_source(SET_ON_TOPIC)
        },
    );
    DescribeConfigsResult::default()
        .with_resource_type(asked.resource_type)
        .with_resource_name(asked.resource_name.clone())
        .with_error_code(code(&topic))
        .with_error_message(None)
        .with_configs(configs.collect())
}
