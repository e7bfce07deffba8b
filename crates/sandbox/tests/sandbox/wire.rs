//! A bare client that sends exactly the request it is given.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use bytes::Bytes;
use kafka_protocol::messages::fetch_request::{FetchPartition, FetchTopic};
use kafka_protocol::messages::fetch_response::PartitionData;
use kafka_protocol::messages::metadata_response::MetadataResponseTopic;
use kafka_protocol::messages::{FetchRequest, MetadataRequest, RequestHeader, ResponseHeader};
use kafka_protocol::protocol::{Decodable, Encodable, HeaderVersion, Request, StrBytes};
use ksift_kafka::batch::Batches;
use ksift_sandbox::Sandbox;

pub struct Wire(pub TcpStream);

impl Wire {
    pub fn to(kafka: &Sandbox, broker: usize) -> Self {
        Self(TcpStream::connect(kafka.bootstrap().split(',').nth(broker).unwrap()).unwrap())
    }

    pub fn send<R: Request>(&mut self, version: i16, request: &R) {
        let mut body = Vec::new();
        let header =
            RequestHeader::default().with_request_api_key(R::KEY).with_request_api_version(version);
        header.encode(&mut body, R::header_version(version)).unwrap();
        request.encode(&mut body, version).unwrap();
        self.0.write_all(&[&(body.len() as i32).to_be_bytes(), &body[..]].concat()).unwrap();
    }

    pub fn frame_length(&mut self) -> io::Result<i32> {
        let mut length = [0; 4];
        self.0.read_exact(&mut length)?;
        Ok(i32::from_be_bytes(length))
    }

    pub fn receive<R: Request>(&mut self, version: i16) -> io::Result<R::Response> {
        let mut body = vec![0; self.frame_length()? as usize];
        self.0.read_exact(&mut body)?;
        let mut body = Bytes::from(body);
        ResponseHeader::decode(&mut body, R::Response::header_version(version)).unwrap();
        let response = R::Response::decode(&mut body, version).unwrap();
        assert!(body.is_empty());
        Ok(response)
    }

    pub fn ask<R: Request>(&mut self, version: i16, request: &R) -> R::Response {
        self.send(version, request);
        self.receive::<R>(version).unwrap()
    }

    pub fn first_topic(&mut self) -> MetadataResponseTopic {
        self.ask(13, &MetadataRequest::default().with_topics(None)).topics.remove(0)
    }

    pub fn fetch(&mut self, request: &FetchRequest) -> Vec<PartitionData> {
        self.ask(12, request).responses.remove(0).partitions
    }
}

pub fn text<T: From<StrBytes>>(text: &'static str) -> T {
    StrBytes::from_static_str(text).into()
}

/// A fetch of topic `t`, with an offset for each partition from 0 up.
pub fn fetch_from(offsets: &[i64], partition_max_bytes: i32) -> FetchRequest {
    let partitions = (0..).zip(offsets).map(|(partition, &offset)| {
        FetchPartition::default()
            .with_partition(partition)
            .with_fetch_offset(offset)
            .with_partition_max_bytes(partition_max_bytes)
    });
    FetchRequest::default().with_topics(vec![
        FetchTopic::default().with_topic(text("t")).with_partitions(partitions.collect()),
    ])
}

pub fn size(data: &PartitionData) -> usize {
    data.records.as_ref().unwrap().len()
}

/// The offset after each whole batch.
pub fn batch_ends(data: &PartitionData) -> Vec<i64> {
    Batches::new(data.records.as_ref().unwrap()).map(|batch| batch.unwrap().end_offset()).collect()
}
