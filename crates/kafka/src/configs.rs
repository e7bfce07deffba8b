//! The two topic settings that matter to a reader.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use kafka_protocol::messages::DescribeConfigsRequest;
use kafka_protocol::messages::describe_configs_request::DescribeConfigsResource;
use kafka_protocol::messages::describe_configs_response::DescribeConfigsResult;

use crate::Client;
use crate::connection::Call;

const TOPIC_RESOURCE: i8 = 2;
const CLEANUP_POLICY: &str = "cleanup.policy";
const TIMESTAMP_TYPE: &str = "message.timestamp.type";

impl Call for DescribeConfigsRequest {
    const SPOKEN: RangeInclusive<i16> = 1..=4;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TopicConfig {
    pub compacted: bool,
    /// The broker sets the timestamps, not the producer.
    pub log_append_time: bool,
}

impl Client {
    /// The settings of those of `topics` that can be had. Many users may read a topic but not its
    /// settings, so nothing may depend on them, and a failure is no error.
    pub async fn topic_configs(&self, topics: &[&str]) -> HashMap<String, TopicConfig> {
        let resource = |topic: &&str| {
            DescribeConfigsResource::default()
                .with_resource_type(TOPIC_RESOURCE)
                .with_resource_name((*topic).to_owned().into())
                .with_configuration_keys(Some(vec![CLEANUP_POLICY.into(), TIMESTAMP_TYPE.into()]))
        };
        let request =
            DescribeConfigsRequest::default().with_resources(topics.iter().map(resource).collect());
        let results = self.call_any(|_| request.clone()).await.map(|response| response.results);
        let described = results.iter().flatten().filter(|result| result.error_code == 0);
        described.map(|result| (result.resource_name.to_string(), read_config(result))).collect()
    }
}

fn read_config(result: &DescribeConfigsResult) -> TopicConfig {
    let value = |name: &str| {
        let setting = result.configs.iter().find(|setting| setting.name == *name);
        setting.and_then(|setting| setting.value.as_deref()).unwrap_or_default()
    };
    TopicConfig {
        compacted: value(CLEANUP_POLICY).contains("compact"),
        log_append_time: value(TIMESTAMP_TYPE) == "LogAppendTime",
    }
}
