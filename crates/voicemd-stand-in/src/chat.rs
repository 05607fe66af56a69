//! Chat completions, in text and in sound.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::Shared;
use crate::request::Request;

/// `None` if no provider has such a route.
pub(crate) fn complete(Request { target, body, .. }: &Request, shared: &Shared) -> Option<Value> {
    let is_routed = match target.strip_prefix("/openai/deployments/") {
        Some(rest) => rest.contains("/chat/completions?api-version="),
        None => {
            matches!(&**target, "/v1/chat/completions" | "/openai/v1/chat/completions")
                && body["model"].is_string()
        }
    };
    is_routed.then_some(())?;
    let mut state = shared.state();
    state.under_way += 1;
    state.most_under_way = state.most_under_way.max(state.under_way);
    drop(state);
    let words = (shared.voice)(body);
    shared.state().under_way -= 1;

    let message = match body.get("audio") {
        None => json!({"role": "assistant", "content": words}),
        Some(_) => {
            // Azure streams the file, and so cannot fill in its lengths.
            let mut sound = wav(24_000, 1, 500);
            sound[4..8].fill(0xff);
            sound[40..44].fill(0xff);
            let audio = json!({"id": "audio_1", "data": BASE64_STANDARD.encode(sound), "transcript": words});
            json!({"role": "assistant", "content": null, "audio": audio})
        }
    };
    Some(json!({
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "model": "stand-in",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 11, "completion_tokens": 7, "tier": "default"},
    }))
}

/// A WAV of a quiet tone, in PCM16.
pub fn wav(rate: u32, channels: u32, milliseconds: u32) -> Vec<u8> {
    let sample = |index: u32| ((f64::from(index) * 0.1).sin() * 2_000.0) as i16;
    let samples =
        (0..rate * milliseconds / 1_000 * channels).flat_map(|it| sample(it).to_le_bytes());
    let samples: Vec<_> = samples.collect();
    let (length, frame) = (samples.len() as u32, channels * 2);
    let words = |words: &[u32]| words.iter().flat_map(|it| it.to_le_bytes()).collect();
    let format = words(&[16, 1 | channels << 16, rate, rate * frame, frame | 16 << 16]);
    [
        b"RIFF".into(),
        words(&[length + 36]),
        b"WAVEfmt ".into(),
        format,
        b"data".into(),
        words(&[length]),
        samples,
    ]
    .concat()
}
