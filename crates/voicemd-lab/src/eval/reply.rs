//! What a chat model said, as its user would get it.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use voicemd_text::{parse_json, shorten};

use crate::error::Result;
use crate::json;
use crate::net::Connection;

/// What a model said.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Reply {
    pub(super) response: String,
    /// The thoughts that came before the response, in the same text. No check sees them.
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<String>,
    finish_reason: Option<String>,
    provider_model: Option<String>,
    usage: Value,
    latency_ms: u64,
    generated_at: String,
}

impl Reply {
    /// The reply in a chat completion.
    pub(super) fn of(answer: &Value, connection: &Connection, took: Duration) -> Result<Self> {
        let choice = connection.sole_choice(answer)?;
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let reply = Self {
            // A key may have been split over two parts.
            response: connection.scrub(&words(&choice["message"])),
            reasoning: None,
            finish_reason: text(&choice["finish_reason"]),
            provider_model: text(&answer["model"]),
            usage: json::counters(&answer["usage"]),
            latency_ms: took.as_millis() as u64,
            generated_at: format!("{:.0}", jiff::Timestamp::now()),
        };
        Ok(reply.with_reasoning_apart())
    }

    /// Takes the model's thoughts out of the response, unless that has been done.
    pub(super) fn with_reasoning_apart(self) -> Self {
        match split_reasoning(&self.response) {
            Some((reasoning, response)) if self.reasoning.is_none() => Self {
                reasoning: Some(reasoning.trim().to_owned()),
                response: response.trim_start().to_owned(),
                ..self
            },
            _ => self,
        }
    }

    /// The JSON that it consists of, with or without a fence around it; or else what is wrong.
    pub(super) fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        self.shortfall().map_or(Ok(()), Err)?;
        let text = self.response.trim();
        let fenced =
            text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```")?.split_once('\n'));
        parse_json(fenced.map_or(text, |(_, inside)| inside).as_bytes())
            .map_err(|fault| format!("`{}` is not the JSON asked for: {fault}", shorten(text, 80)))
    }

    /// Why this is not a whole reply.
    pub(super) fn shortfall(&self) -> Option<String> {
        match self.finish_reason.as_deref() {
            None | Some("stop") if self.response.trim().is_empty() => {
                Some("the reply is empty".into())
            }
            None | Some("stop") => None,
            Some("length") => Some("the reply was cut off at the limit on tokens".into()),
            Some(reason) => Some(format!("the reply ended with `{reason}`")),
        }
    }
}

/// A message's `content`, which is text or a list of parts; or else its refusal.
fn words(message: &Value) -> String {
    let content = match &message["content"] {
        Value::Array(parts) => parts.iter().filter_map(words_of_part).collect(),
        content => content.as_str().unwrap_or_default().to_owned(),
    };
    match message["refusal"].as_str() {
        Some(refusal) if content.is_empty() => refusal.to_owned(),
        _ => content,
    }
}

/// Other parts, such as `thinking`, are not said to the user.
fn words_of_part(part: &Value) -> Option<&str> {
    match part["type"].as_str()? {
        "text" => part["text"].as_str(),
        "refusal" => part["refusal"].as_str(),
        _ => None,
    }
}

/// The thoughts with which `text` opens, and the rest. Tags elsewhere are part of the reply.
fn split_reasoning(text: &str) -> Option<(&str, &str)> {
    const OPEN: &str = "<think>";
    const CLOSE: &str = "</think>";
    if let Some(inside) = text.trim_start().strip_prefix(OPEN) {
        return Some(inside.split_once(CLOSE).unwrap_or((inside, "")));
    }
    // Some chat templates put the opening tag in the prompt, so the model writes only the other.
    let (before, after) = text.split_once(CLOSE)?;
    let is_at_line_break = before.ends_with('\n') || after.starts_with(['\r', '\n']);
    (is_at_line_break && !before.contains(OPEN)).then_some((before, after))
}
