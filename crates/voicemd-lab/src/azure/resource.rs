//! The endpoint, the key and the deployment of each lane.

use std::time::Duration;

use crate::error::{Error, Result};
use crate::net::{Connection, Endpoint, Header, Key, Refusal, Retry};
use crate::{Environment, Setting};

const RETRIES: u32 = 3;

/// A kind of model.
#[derive(Clone, Copy, PartialEq)]
pub enum Lane {
    /// Chat completions that speak.
    Audio,
    /// The Realtime API.
    Realtime,
    /// The same, with its smaller model.
    RealtimeMini,
    /// Live transcription.
    Transcribe,
}

impl Lane {
    /// As flags and JSON spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Audio => "audio",
            Self::Realtime => "realtime",
            Self::RealtimeMini => "realtime-mini",
            Self::Transcribe => "transcribe",
        }
    }

    fn usual_deployment(self) -> &'static str {
        match self {
            Self::Audio => "gpt-audio-1.5",
            Self::Realtime => "gpt-realtime-2.1",
            Self::RealtimeMini => "gpt-realtime-2.1-mini",
            Self::Transcribe => "gpt-live-transcribe",
        }
    }

    fn variable(self, setting: &str) -> String {
        format!("AZURE_OPENAI_{}_{setting}", self.name().to_uppercase().replace('-', "_"))
    }

    pub(super) fn deployment(
        self,
        given: Option<&str>,
        environment: &Environment,
    ) -> Result<String> {
        let variable = self.variable("DEPLOYMENT");
        let name = given.or(environment.get(&variable)).unwrap_or(self.usual_deployment()).trim();
        let is_name = name.len() <= 256
            && name.starts_with(|c: char| c.is_ascii_alphanumeric())
            && name.chars().all(is_portable);
        is_name.then(|| name.to_owned()).ok_or_else(|| {
            Error::new(
                "a deployment's name has only letters, digits, `.`, `_` and `-`",
                format!("check the flag, or {variable}"),
            )
        })
    }

    pub(super) fn connection(
        self,
        environment: &Environment,
        timeout: Duration,
    ) -> Result<Connection> {
        let lane = if self == Self::RealtimeMini { Self::Realtime } else { self };
        let setting = |name: &str| {
            let [own, shared] = [lane.variable(name), format!("AZURE_OPENAI_{name}")];
            let found =
                [&own, &shared].into_iter().find_map(|it| Some((environment.get(it)?, it.clone())));
            found.ok_or_else(|| {
                Error::new(
                    format!("neither {shared} nor {own} is set"),
                    "set one in the environment, or in a .env file of mode 0600",
                )
            })
        };
        let (url, variable) = setting("ENDPOINT")?;
        let endpoint = Endpoint::azure(url, &Setting::Variable(variable.clone()))?;
        if endpoint.has_path() {
            let cure = "give just the resource, as in https://RESOURCE.openai.azure.com";
            return Err(Error::new(format!("{variable} has a path"), cure));
        }
        let key = Key::from(environment, &setting("API_KEY")?.1, Header::ApiKey)?;
        Connection::new(endpoint, key, timeout)
    }
}

/// Whether `c` needs no escape in a URL or a file's name.
pub(super) fn is_portable(c: char) -> bool {
    c.is_ascii_alphanumeric() || "._-".contains(c)
}

/// Makes a call again only where Azure turned it away, so that none is billed twice.
pub(super) fn patiently<T>(mut call: impl FnMut() -> Result<T, Refusal>) -> Result<T> {
    let mut attempts = 0;
    loop {
        attempts += 1;
        match call() {
            Err(refusal) if refusal.retry == Retry::Throttled && attempts <= RETRIES => {
                std::thread::sleep(refusal.wait(attempts));
            }
            outcome => return outcome.map_err(|refusal| refusal.error),
        }
    }
}
