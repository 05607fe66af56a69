//! One turn of the Realtime API: text in, speech out.

use std::time::Duration;

use serde_json::{Value, json};
use voicemd_core::Sha256;

use super::evidence::{Evidence, JSON_LINES, MAX_AUDIO_BYTES, TEXT, WAV};
use super::session::{
    MAX_TRANSCRIPT_BYTES, Session, Trace, broken_protocol, confirm, decode_audio, pcm,
};
use super::wav;
use crate::error::Result;
use crate::json;
use crate::net::Connection;

pub(super) struct Turn {
    /// As they were asked for, and as Azure confirmed them.
    pub(super) settings: Value,
    pub(super) transcript: String,
    pub(super) trace: Trace,
    pub(super) usage: Value,
    samples: Vec<u8>,
}

impl Turn {
    pub(super) fn take(
        connection: &Connection,
        deployment: &str,
        instructions: &str,
        acoustic_voice: &str,
        prompt: &str,
    ) -> Result<Self> {
        let settings = json!({
            "type": "realtime",
            "instructions": instructions,
            "output_modalities": ["audio"],
            "audio": {
                "input": {"format": pcm(), "turn_detection": null},
                "output": {"voice": acoustic_voice, "format": pcm()},
            },
        });
        let (mut session, effective) =
            Session::open(connection, &format!("model={deployment}"), &settings, Duration::ZERO)?;
        confirm(&settings, Some(&effective), "session")?;
        let item = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": prompt}]});
        session.send(json!({"type": "conversation.item.create", "item": item}))?;
        session.send(json!({"type": "response.create"}))?;

        let (mut samples, mut words) = (Vec::new(), String::new());
        let response = loop {
            let mut event = session.receive()?;
            match event["type"].as_str().unwrap_or_default() {
                "response.output_audio.delta" => {
                    let chunk = decode_audio(&event["delta"])?;
                    session.heard(chunk.len());
                    samples.extend(chunk);
                }
                "response.output_audio_transcript.delta" | "response.output_text.delta" => {
                    session.reach("first_transcript");
                    words += event["delta"]
                        .as_str()
                        .ok_or_else(|| broken_protocol("a delta has no text"))?;
                }
                "response.done" => break event["response"].take(),
                _ => {}
            }
            if samples.len() > MAX_AUDIO_BYTES || words.len() > MAX_TRANSCRIPT_BYTES {
                return Err(broken_protocol("the reply is over the limit on sound or on text"));
            }
        };
        if let Some(status) =
            response["status"].as_str().filter(|it| !matches!(*it, "completed" | "succeeded"))
        {
            let details = &response["status_details"];
            let what = format!("the response ended as {}", connection.quote(status));
            return Err(session.failure(&what, details.get("error").unwrap_or(&details["reason"])));
        }
        let whole = Some(final_text(&response)).filter(|it| !it.trim().is_empty());
        let transcript = connection.scrub(whole.unwrap_or(words).trim());
        if transcript.is_empty() || samples.is_empty() || samples.len() % 2 == 1 {
            return Err(broken_protocol(
                "the response lacks its transcript, or whole samples of sound",
            ));
        }
        let trace = session.close(&["first_transcript"]);
        Ok(Self { settings, transcript, trace, usage: json::counters(&response["usage"]), samples })
    }

    /// Adds its files, with the trace under this name and path, and gives the transcript's hash.
    pub(super) fn record(
        &self,
        [name, path]: [&'static str; 2],
        evidence: &mut Evidence,
    ) -> Sha256 {
        evidence.file(name, path, JSON_LINES, self.trace.lines());
        evidence.file("output_audio", "output.wav", WAV, wav::wrap(&self.samples));
        evidence.set(json!({
            "provider_model": self.trace.model,
            "response": {"audio_pcm_sha256": Sha256::of(&self.samples)},
        }));
        evidence.file("output_transcript", "output.transcript.txt", TEXT, &*self.transcript)
    }
}

fn final_text(response: &Value) -> String {
    fn list(value: &Value) -> &[Value] {
        value.as_array().map_or(&[], Vec::as_slice)
    }
    let parts = list(&response["output"]).iter().flat_map(|item| list(&item["content"]));
    parts.filter_map(|part| part["transcript"].as_str().or(part["text"].as_str())).collect()
}
