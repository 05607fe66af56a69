//! One line of a results file: a reply, bound by hash to all that led to it.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use voicemd_core::{Axis, Selector, Sha256};

use super::model::Identity;
use super::reply::Reply;
use super::trial::Trial;
use crate::error::{Error, Result};
use crate::{Mistake, json};

const SCHEMA_VERSION: u32 = 1;
/// The field that holds the hash of all the others.
const SEAL: &str = "result_sha256";

pub(super) fn damaged(cause: impl ToString) -> Error {
    Mistake::DamagedResults(cause.to_string()).into()
}

/// Its first fields are those that `diff --replay` and `test --responses` read.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    schema_version: u32,
    pub(super) id: String,
    /// In a comparison: the contract's name, and `base` or `head`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) contract: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) side: Option<String>,
    profile: Option<String>,
    audience: Option<String>,
    surface: Option<String>,
    tone: Option<String>,
    prompt: String,
    #[serde(flatten)]
    pub(super) reply: Reply,
    activation: String,
    pub(super) compact: bool,
    #[serde(flatten)]
    pub(super) identity: Identity,
    #[serde(flatten)]
    pub(super) bindings: Bindings,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Bindings {
    case_sha256: Sha256,
    corpus_sha256: Sha256,
    contract_sha256: Sha256,
    compiled_prompt_sha256: Option<Sha256>,
    messages_sha256: Sha256,
    response_sha256: Sha256,
}

impl Bindings {
    fn new(trial: &Trial, corpus_sha256: Sha256, reply: &Reply) -> Self {
        Self {
            case_sha256: trial.case.sha256,
            corpus_sha256,
            contract_sha256: trial.contract_sha256,
            compiled_prompt_sha256: trial.voice.as_ref().map(Sha256::of),
            messages_sha256: json::sha256(&trial.messages()),
            response_sha256: Sha256::of(&reply.response),
        }
    }
}

impl Record {
    pub(super) fn new(trial: &Trial, corpus: Sha256, identity: &Identity, reply: &Reply) -> Self {
        let [profile, audience, surface, tone] =
            Axis::ALL.map(|axis| trial.selector.get(axis).map(str::to_owned));
        Self {
            schema_version: SCHEMA_VERSION,
            id: trial.case.id().to_owned(),
            contract: None,
            side: None,
            profile,
            audience,
            surface,
            tone,
            prompt: trial.case.fields.prompt.clone(),
            reply: reply.clone(),
            activation: trial.activation.to_owned(),
            compact: trial.compact,
            identity: identity.clone(),
            bindings: Bindings::new(trial, corpus, reply),
        }
    }

    pub(super) fn seal(&self) -> Sha256 {
        json::sha256(self)
    }

    pub(super) fn sealed(&self) -> Value {
        let mut line = json!(self);
        line[SEAL] = json!(self.seal());
        line
    }

    /// The record in `line`, if that is as it was written.
    pub(super) fn open(mut line: Value) -> Result<Self> {
        if let Some(version) =
            line["schema_version"].as_u64().filter(|it| *it > SCHEMA_VERSION.into())
        {
            return Err(Error::new(
                format!("this result is of version {version}"),
                "upgrade voicemd",
            ));
        }
        match line.as_object_mut().and_then(|fields| fields.remove(SEAL)) {
            None => Err(Mistake::NotAResult.into()),
            Some(seal) if seal != json!(json::sha256(&line)) => {
                Err(damaged("this result has been edited"))
            }
            Some(_) => serde_json::from_value(line).map_err(damaged),
        }
    }

    pub(super) fn selector(&self) -> Selector {
        Selector::default()
            .with(Axis::Profile, self.profile.as_deref())
            .with(Axis::Audience, self.audience.as_deref())
            .with(Axis::Surface, self.surface.as_deref())
            .with(Axis::Tone, self.tone.as_deref())
    }

    /// Fails unless this is a reply to `trial`, as that is now.
    pub(super) fn require_current(&self, trial: &Trial, corpus: Sha256) -> Result<()> {
        let (then, now) = (&self.bindings, Bindings::new(trial, corpus, &self.reply));
        let differences = [
            ("its case", then.case_sha256 != now.case_sha256),
            ("the corpus", then.corpus_sha256 != now.corpus_sha256),
            ("the contract", then.contract_sha256 != now.contract_sha256),
            ("the prompt", then.compiled_prompt_sha256 != now.compiled_prompt_sha256),
            ("the request", then.messages_sha256 != now.messages_sha256),
            ("the response", then.response_sha256 != now.response_sha256),
        ];
        match differences.iter().find(|(_, differs)| *differs) {
            Some((what, _)) => Err(Mistake::StaleResult { case: self.id.clone(), what }.into()),
            None => Ok(()),
        }
    }
}
