//! Amazon MSK's IAM login: a presigned request to connect, sent as JSON under `AWS_MSK_IAM`, or as
//! a token under `OAUTHBEARER`.

mod context;

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use ksift_kafka::Secret;
use ksift_kafka::sasl::{Failure, Mechanism, Tokens, Turn};
use percent_encoding::percent_decode_str;
use reqsign_aws_v4::{
    AssumeRoleCredentialProvider, Credential, DefaultCredentialProvider, EMPTY_STRING_SHA256,
    PayloadHash, RequestSigner,
};
use reqsign_core::time::Timestamp;
use reqsign_core::{Context, SignRequest, Signer};
use tokio::runtime::Handle;
use ureq::http::{Request, Uri};

use crate::Error;
use crate::properties::Reader;

const SERVICE: &str = "kafka-cluster";
const USER_AGENT: &str = concat!("ksift/", env!("CARGO_PKG_VERSION"));
/// What AWS's own signers state.
const VALIDITY: Duration = Duration::from_secs(900);

#[derive(Debug)]
pub(super) struct MskIam {
    context: Context,
    /// Used for its cache of credentials alone, since the region depends on the broker.
    credentials: Signer<Credential>,
    region: Option<String>,
}

impl MskIam {
    pub fn new(reader: &Reader) -> Result<Self, Error> {
        let context = context::new();
        let chain = match reader.text("sasl.aws.profile")? {
            // A profile that is named must not lose to whatever the environment holds.
            Some(profile) => DefaultCredentialProvider::builder()
                .with_profile(profile)
                .no_env()
                .no_web_identity()
                .no_ecs()
                .no_imds(),
            None => DefaultCredentialProvider::builder(),
        };
        let sts_region = reader.text("sasl.aws.sts.region")?;
        let sts = RequestSigner::new("sts", sts_region.as_deref().unwrap_or("us-east-1"));
        let mut credentials = Signer::new(context.clone(), chain.build(), sts);
        if let Some(role) = reader.text("sasl.aws.role.arn")? {
            let session =
                reader.text("sasl.aws.role.session.name")?.unwrap_or_else(|| "ksift".to_owned());
            let mut role = AssumeRoleCredentialProvider::new(role, credentials.clone())
                .with_role_session_name(session);
            if let Some(id) = reader.text("sasl.aws.role.external.id")? {
                role = role.with_external_id(id);
            }
            if let Some(region) = sts_region {
                role = role.with_region(region).with_regional_sts_endpoint();
            }
            credentials = credentials.with_credential_provider(role);
        }
        Ok(Self { context, credentials, region: reader.text("sasl.aws.region")? })
    }

    fn region(&self, host: &str) -> Result<String, Failure> {
        let in_name =
            host.split_once(".amazonaws.com").and_then(|(start, _)| start.rsplit('.').next());
        (self.region.clone().or(in_name.map(str::to_owned)))
            .or_else(|| {
                ["AWS_REGION", "AWS_DEFAULT_REGION"]
                    .into_iter()
                    .find_map(|name| self.context.env_var(name))
            })
            .ok_or_else(|| {
                Failure::Final(format!(
                    "{host} names no AWS region: set sasl.aws.region or AWS_REGION"
                ))
            })
    }

    fn presign(&self, host: &str, region: &str, time: Timestamp) -> Result<Uri, Failure> {
        let request = Request::get(format!("https://{host}/?Action={SERVICE}%3AConnect")).body(());
        let (mut request, ()) =
            request.map_err(|error| Failure::Final(error.to_string()))?.into_parts();
        let sign = async {
            request.extensions.insert(PayloadHash::new(EMPTY_STRING_SHA256)?);
            let credential = self.credentials.credential_for(None).await?;
            // A signature may not outlast its credentials.
            let left =
                credential.expires_in.map(|end| (end.as_second() - time.as_second() - 1).max(1));
            let validity = left
                .map_or(VALIDITY, |left| VALIDITY.min(Duration::from_secs(left.unsigned_abs())));
            let signer = RequestSigner::new(SERVICE, region).with_time(time);
            signer
                .sign_request(&self.context, &mut request, Some(&credential), Some(validity))
                .await
        };
        Handle::current().block_on(sign).map_err(|error| {
            let reason = format!("no AWS credentials: {error}. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
            if error.is_retryable() { Failure::Passing(reason) } else { Failure::Final(reason) }
        })?;
        Ok(request.uri)
    }

    fn payload(&self, host: &str, time: Timestamp) -> Result<Vec<u8>, Failure> {
        let signed = self.presign(host, &self.region(host)?, time)?;
        let pairs =
            signed.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
        let mut fields: BTreeMap<_, _> = pairs
            .map(|(name, value)| {
                (name.to_ascii_lowercase(), percent_decode_str(value).decode_utf8_lossy())
            })
            .collect();
        let fixed = [("version", "2020_10_22"), ("host", host), ("user-agent", USER_AGENT)];
        fields.extend(fixed.map(|(name, value)| (name.to_owned(), value.into())));
        Ok(serde_json::to_vec(&fields).expect("text is JSON"))
    }

    fn token_at(&self, host: &str, time: Timestamp) -> Result<String, Failure> {
        let region = self.region(host)?;
        let signed = self.presign(&format!("kafka.{region}.amazonaws.com"), &region, time)?;
        Ok(BASE64_URL_SAFE_NO_PAD
            .encode(format!("{signed}&User-Agent={}", USER_AGENT.replace('/', "%2F"))))
    }
}

impl Mechanism for MskIam {
    fn name(&self) -> &'static str {
        "AWS_MSK_IAM"
    }

    fn start(&self, host: &str) -> Result<Turn, Failure> {
        self.payload(host, Timestamp::now()).map(Turn::last)
    }
}

impl Tokens for MskIam {
    fn token(&self, host: &str) -> Result<Secret, Failure> {
        self.token_at(host, Timestamp::now()).map(Secret::from)
    }
}

#[cfg(test)]
mod tests {
    use reqsign_aws_v4::StaticCredentialProvider;
    use serde_json::{Value as Json, json};
    use tokio::task::spawn_blocking;

    use super::*;
    use crate::Properties;

    const BROKER: &str = "b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com";

    /// With the chain of providers replaced, nothing is looked up anywhere.
    async fn signed<T: Send + 'static>(
        sign: fn(&MskIam, &str, Timestamp) -> Result<T, Failure>,
    ) -> T {
        let mut msk = MskIam::new(&Reader::new(&Properties::default()).unwrap()).unwrap();
        let fixed = StaticCredentialProvider::new("AKIDKSIFTTEST", "not/a+real/key")
            .with_session_token("to+ken/==");
        msk.credentials = msk.credentials.with_credential_provider(fixed);
        let time = Timestamp::from_second(1_800_000_000).unwrap();
        spawn_blocking(move || sign(&msk, BROKER, time)).await.unwrap().unwrap()
    }

    // The expected signatures are those of botocore's SigV4QueryAuth for the same requests.

    #[tokio::test]
    async fn the_payload_is_signed_for_the_broker_and_its_region() {
        let payload: Json = serde_json::from_slice(&signed(MskIam::payload).await).unwrap();
        let expected = json!({
            "version": "2020_10_22",
            "host": BROKER,
            "user-agent": USER_AGENT,
            "action": "kafka-cluster:Connect",
            "x-amz-algorithm": "AWS4-HMAC-SHA256",
            "x-amz-credential": "AKIDKSIFTTEST/20270115/eu-west-1/kafka-cluster/aws4_request",
            "x-amz-date": "20270115T080000Z",
            "x-amz-expires": "900",
            "x-amz-security-token": "to+ken/==",
            "x-amz-signedheaders": "host",
            "x-amz-signature": "f5b90ff63b27b8494697e006977ff7e96d8f9a6600b20392dcf512bea1764d2c",
        });
        assert_eq!(payload, expected);
    }

    #[tokio::test]
    async fn the_token_is_a_presigned_url_of_the_regions_endpoint() {
        let url = BASE64_URL_SAFE_NO_PAD.decode(signed(MskIam::token_at).await).unwrap();
        let url = String::from_utf8(url).unwrap();
        assert!(
            url.starts_with(
                "https://kafka.eu-west-1.amazonaws.com/?Action=kafka-cluster%3AConnect&"
            ),
            "{url}"
        );
        assert!(
            url.contains(
                "&X-Amz-Signature=a8ed74f4e8986fb73ccf97fa843e3fb5eed9baba6c196750fa6676f155db7f1a&"
            ),
            "{url}"
        );
    }
}
