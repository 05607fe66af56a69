//! A chat model behind an OpenAI-compatible or an Azure OpenAI endpoint.

use std::time::Instant;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use voicemd_core::Sha256;

use super::Question;
use super::reply::Reply;
use crate::error::{Error, Result};
use crate::net::{self, Connection, Endpoint, Header, Key, Refusal, Retry};
use crate::{Environment, Mistake, Setting, json};

const MAX_ANSWER_BYTES: usize = 16 << 20;
/// Azure's current API, which has no dated versions and takes the deployment as `model`.
const AZURE_V1: &str = "v1";
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');

/// Which protocol an endpoint speaks.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    /// `POST /chat/completions`, with a bearer token if any.
    OpenaiCompatible,
    /// Azure OpenAI's deployments.
    Azure,
}

/// How a model is to sample. What is not set is not sent.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[expect(missing_docs, reason = "they are the protocol's own")]
pub struct Sampling {
    pub temperature: Option<f64>,
    pub max_tokens: Option<u32>,
    pub seed: Option<u32>,
    pub reasoning_effort: Option<String>,
}

/// The options that choose a model. A variable stands in for each that is not given.
#[expect(missing_docs, reason = "the program describes each")]
pub struct ModelOptions {
    pub provider: Option<Provider>,
    pub base_url: Option<String>,
    pub model: Option<String>,
    pub azure_endpoint: Option<String>,
    pub azure_deployment: Option<String>,
    pub azure_api_version: Option<String>,
    pub allow_insecure_http: bool,
    pub timeout: f64,
    pub sampling: Sampling,
    /// Whether the variables that name a judge come first.
    pub is_judge: bool,
}

/// Which model answered, and how it was asked. It is safe to store.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Identity {
    pub(super) provider: Provider,
    pub(super) model: String,
    pub(super) api_version: Option<String>,
    pub(super) endpoint_sha256: Sha256,
    #[serde(flatten)]
    pub(super) sampling: Sampling,
}

/// A model that can be asked.
pub struct Model {
    pub(super) identity: Identity,
    connection: Connection,
    route: String,
    lacks_key: bool,
}

impl Model {
    /// The model that `options` and `environment` name, or `None` if they name no endpoint.
    pub fn new(options: ModelOptions, environment: &Environment) -> Result<Option<Self>> {
        let setting = |given: &Option<String>, option: Setting, variables: &[&str]| {
            let stored = |name: &&str| {
                Some((environment.get(name)?.to_owned(), Setting::Variable((*name).to_owned())))
            };
            given.clone().map(|value| (value, option)).or_else(|| variables.iter().find_map(stored))
        };
        let base_url = setting(&options.base_url, Setting::BaseUrl, &["VOICEMD_BASE_URL"]);
        let resource =
            setting(&options.azure_endpoint, Setting::AzureEndpoint, &["AZURE_OPENAI_ENDPOINT"]);
        let asks_for_azure = options.azure_endpoint.is_some() || options.azure_deployment.is_some();
        let is_azure = options
            .provider
            .map_or(asks_for_azure || base_url.is_none(), |it| it == Provider::Azure);
        let Some((url, origin)) = (if is_azure { resource } else { base_url }) else {
            return Ok(None);
        };

        let (given, option, variables) = match is_azure {
            true => (
                options.azure_deployment.or(options.model),
                Setting::AzureDeployment,
                ["AZURE_OPENAI_JUDGE_DEPLOYMENT", "AZURE_OPENAI_CHAT_DEPLOYMENT"],
            ),
            false => (options.model, Setting::Model, ["VOICEMD_JUDGE_MODEL", "VOICEMD_MODEL"]),
        };
        let variables = &variables[usize::from(!options.is_judge)..];
        let (model, _) = setting(&given, option.clone(), variables)
            .ok_or(Mistake::NoModel { setting: option, variable: variables[0] })?;
        if options.sampling.temperature.is_some_and(|it| !(0.0..=2.0).contains(&it)) {
            return Err(Setting::Temperature.out_of_range("one from 0 to 2").into());
        }

        let (provider, endpoint, key, api_version, route);
        if is_azure {
            let version = options.azure_api_version.as_deref();
            let version = version
                .or(environment.get("AZURE_OPENAI_API_VERSION"))
                .unwrap_or(AZURE_V1)
                .to_owned();
            let [name, query] = [&model, &version].map(|it| utf8_percent_encode(it, RESERVED));
            route = if version == AZURE_V1 {
                "/openai/v1/chat/completions".to_owned()
            } else {
                format!("/openai/deployments/{name}/chat/completions?api-version={query}")
            };
            (provider, api_version) = (Provider::Azure, Some(version));
            endpoint = Endpoint::azure(&url, &origin)?;
            key = Key::from(environment, "AZURE_OPENAI_API_KEY", Header::ApiKey)?;
        } else {
            route = "/chat/completions".to_owned();
            (provider, api_version) = (Provider::OpenaiCompatible, None);
            endpoint = Endpoint::parse(url.trim_end_matches(&route), &origin)?;
            key = Key::from(environment, "VOICEMD_API_KEY", Header::Bearer)?;
        }
        if !(endpoint.is_secure || endpoint.is_loopback() || options.allow_insecure_http) {
            return Err(Mistake::PlainHttp(origin).into());
        }
        let (endpoint_sha256, sampling) = (endpoint.fingerprint(), options.sampling);
        Ok(Some(Self {
            identity: Identity { provider, model, api_version, endpoint_sha256, sampling },
            lacks_key: is_azure && key.is_none(),
            connection: Connection::new(
                endpoint,
                key,
                net::timeout(options.timeout, 3600.0, Setting::EvalTimeout)?,
            )?,
            route,
        }))
    }

    /// The same for two questions exactly when the same request would go to the same place.
    pub(super) fn request_sha256(&self, question: &Question) -> Sha256 {
        json::sha256(&json!([self.identity.endpoint_sha256, self.route, self.body(question)]))
    }

    fn body(&self, question: &Question) -> Value {
        let Identity { provider, model, api_version, sampling, .. } = &self.identity;
        let is_model_in_route = api_version.as_deref().is_some_and(|version| version != AZURE_V1);
        // OpenAI's newer models refuse the old name, and many other servers ignore the new one.
        let is_openai =
            *provider == Provider::Azure || self.connection.endpoint.is_at("api.openai.com");
        let fields = [
            ("model", json!((!is_model_in_route).then_some(model))),
            ("messages", question.messages.clone()),
            ("temperature", json!(sampling.temperature)),
            (
                if is_openai { "max_completion_tokens" } else { "max_tokens" },
                json!(sampling.max_tokens),
            ),
            ("seed", json!(sampling.seed)),
            ("reasoning_effort", json!(sampling.reasoning_effort)),
            ("response_format", question.response_format.clone()),
        ];
        fields.into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    pub(super) fn ask(&self, question: &Question) -> Result<Reply, Refusal> {
        if self.lacks_key {
            let cure = "set it in the environment, or in a .env file of mode 0600";
            return Err(Error::new("AZURE_OPENAI_API_KEY is not set", cure).into());
        }
        let (body, started) = (self.body(question).to_string(), Instant::now());
        let answer = match self.connection.post(&self.route, body.as_bytes(), MAX_ANSWER_BYTES) {
            // It fails its case, as a reply that the filter stops halfway does, and the run goes on.
            Err(Refusal { retry: Retry::Filtered, .. }) => {
                json!({"choices": [{"message": {}, "finish_reason": "content_filter"}]})
            }
            answer => answer?,
        };
        Ok(Reply::of(&answer, &self.connection, started.elapsed())?)
    }
}
