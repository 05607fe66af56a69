//! One chat completion that speaks.

use std::path::Path;
use std::time::Instant;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use voicemd_core::Sha256;
use voicemd_text::read_bytes;

use super::evidence::{Evidence, MAX_AUDIO_BYTES, MAX_INPUT_BYTES, TEXT, WAV};
use super::resource::patiently;
use super::session::{MAX_TRANSCRIPT_BYTES, broken_protocol, decode_audio};
use super::wav::Wav;
use crate::error::{Error, Result};
use crate::json;
use crate::net::Connection;

/// A WAV or an MP3, sent as it is.
pub struct Recording {
    format: String,
    bytes: Vec<u8>,
}

impl Recording {
    /// Its format is that of its extension.
    pub fn read(path: &Path) -> Result<Self> {
        let format = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let bytes = read_bytes(path, MAX_INPUT_BYTES)?;
        if bytes.is_empty() || !matches!(&*format, "wav" | "mp3") {
            let cause = format!("{} is empty, or is not a .wav or an .mp3", path.display());
            return Err(Error::new(cause, super::transcription::conversion(path)));
        }
        Ok(Self { format, bytes })
    }
}

pub(super) struct Request<'a> {
    pub(super) deployment: &'a str,
    pub(super) instructions: &'a str,
    pub(super) acoustic_voice: &'a str,
    pub(super) prompt: &'a str,
    pub(super) recording: Option<&'a Recording>,
}

impl Request<'_> {
    /// Makes the call, adds it to `evidence`, and gives the transcript.
    pub(super) fn send(&self, connection: &Connection, evidence: &mut Evidence) -> Result<String> {
        let body = json::canonical(&self.body());
        let (answer, took) = patiently(|| {
            let started = Instant::now();
            let answer =
                connection.post("/openai/v1/chat/completions", &body, MAX_AUDIO_BYTES / 3 * 4)?;
            Ok((answer, started.elapsed()))
        })?;
        let choice = connection.sole_choice(&answer)?;
        if let Some(reason) = choice["finish_reason"].as_str().filter(|it| *it != "stop") {
            let cause = format!("the reply ended with `{}`", connection.quote(reason));
            return Err(Error::new(
                cause,
                "try another prompt, or check the deployment's limits and filters",
            ));
        }
        let audio = &choice["message"]["audio"];
        let transcript = (audio["transcript"].as_str())
            .filter(|it| !it.trim().is_empty() && it.len() <= MAX_TRANSCRIPT_BYTES)
            .ok_or_else(|| {
                broken_protocol("the reply has no transcript of a sound, or too long a one")
            })?;
        let mut bytes = decode_audio(&audio["data"])?;
        let wav = Wav::parse(&bytes)
            .map_err(|fault| broken_protocol(format!("the reply's audio {fault}")))?;
        wav.mend(&mut bytes);

        let said = evidence.file("output_transcript", "output.transcript.txt", TEXT, transcript);
        let sound = evidence.file("output_audio", "output.wav", WAV, bytes);
        evidence.set(json!({
            "provider_model": answer["model"].as_str(),
            "request": {"sha256": Sha256::of(body), "output_format": "wav", "has_input_audio": self.recording.is_some()},
            "response": {
                "transcript_sha256": said,
                "audio_sha256": sound,
                "audio_format": "wav",
                "duration_ms": wav.milliseconds(),
                "sample_rate": wav.rate,
                "channels": wav.channels,
            },
            "timings_ms": {"total": took.as_millis() as u64},
            "usage": json::counters(&answer["usage"]),
        }));
        if let Some(Recording { format, bytes }) = self.recording {
            evidence.set(json!({"request": {
                "input_audio_sha256": Sha256::of(bytes),
                "input_audio_bytes": bytes.len(),
                "input_audio_format": format,
            }}));
        }
        Ok(transcript.to_owned())
    }

    fn body(&self) -> Value {
        let content = self.recording.map_or(json!(self.prompt), |Recording { format, bytes }| {
            let audio = json!({"data": BASE64_STANDARD.encode(bytes), "format": format});
            json!([{"type": "text", "text": self.prompt}, {"type": "input_audio", "input_audio": audio}])
        });
        json!({
            "model": self.deployment,
            "modalities": ["text", "audio"],
            "audio": {"voice": self.acoustic_voice, "format": "wav"},
            "messages": [{"role": "developer", "content": self.instructions}, {"role": "user", "content": content}],
        })
    }
}
