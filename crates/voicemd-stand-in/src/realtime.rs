//! Sessions of the Realtime API, for speech and for transcription.

use std::io::{Read, Write};
use std::time::Duration;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tungstenite::protocol::Role;
use tungstenite::{Message, WebSocket};

use crate::{Fault, Shared, fall_silent, wav};

/// A tenth of a second: the API refuses to commit less.
const LEAST_COMMIT_BYTES: usize = 4_800;

pub(crate) fn serve(
    stream: impl Read + Write,
    target: &str,
    fault: &Fault,
    shared: &Shared,
) -> Result<()> {
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, None);
    let mut session = Session {
        fault,
        shared,
        settings: Value::Null,
        sound: Vec::new(),
        commits: 0,
        held: Vec::new(),
    };
    send(&mut socket, &json!({"type": "session.created", "session": {"model": "stand-in"}}))?;
    loop {
        let Message::Text(text) = socket.read()? else { continue };
        let event: Value = serde_json::from_str(&text)?;
        shared.see(target, &event);
        let answers = session.answer(&event)?;
        match fault {
            _ if event["type"] == "session.update" || answers.is_empty() => {}
            Fault::Says(event) => send(&mut socket, event)?,
            Fault::Cut => return send(&mut socket, &answers[0]),
            Fault::Silence => return fall_silent(socket.get_mut()),
            Fault::Flood => send(&mut socket, &json!({"type": "x".repeat(5 << 20)}))?,
            Fault::Trickle => loop {
                send(&mut socket, &json!({"type": "rate_limits.updated"}))?;
                std::thread::sleep(Duration::from_millis(20));
            },
            _ => {}
        }
        answers.iter().try_for_each(|event| send(&mut socket, event))?;
    }
}

fn send(socket: &mut WebSocket<impl Read + Write>, event: &Value) -> Result<()> {
    Ok(socket.send(Message::text(event.to_string()))?)
}

struct Session<'a> {
    fault: &'a Fault,
    shared: &'a Shared,
    settings: Value,
    sound: Vec<u8>,
    commits: usize,
    /// Transcripts that wait for the silence, to be sent last first: the API promises no order.
    held: Vec<Value>,
}

impl Session<'_> {
    fn answer(&mut self, event: &Value) -> Result<Vec<Value>> {
        Ok(match event["type"].as_str().unwrap_or_default() {
            "session.update" if matches!(self.fault, Fault::RefusesLanguages) => {
                let param = "session.audio.input.transcription.languages";
                let error =
                    json!({"code": "invalid_parameter", "message": "Not here.", "param": param});
                vec![json!({"type": "error", "error": error})]
            }
            "session.update" => {
                self.settings = event["session"].clone();
                let mut effective = self.settings.clone();
                effective["id"] = "sess_1".into();
                if let Some(Value::Object(it)) = effective.pointer_mut("/audio/input/transcription")
                {
                    it.remove("delay");
                    if matches!(self.fault, Fault::IgnoresLanguages) {
                        it.remove("languages");
                    }
                }
                if matches!(self.fault, Fault::OtherSettings) {
                    effective["instructions"] = "Be helpful.".into();
                    effective["audio"]["input"]["transcription"]["model"] = "another".into();
                }
                vec![json!({"type": "session.updated", "session": effective})]
            }
            "conversation.item.create" => Vec::new(),
            "response.create" => self.speak(),
            "input_audio_buffer.append" => {
                self.sound
                    .extend(BASE64_STANDARD.decode(event["audio"].as_str().unwrap_or_default())?);
                Vec::new()
            }
            "input_audio_buffer.commit" if self.sound.len() >= LEAST_COMMIT_BYTES => self.commit(),
            other => vec![
                json!({"type": "error", "error": {"type": "invalid_request_error", "message": other}}),
            ],
        })
    }

    fn speak(&self) -> Vec<Value> {
        let (words, sound) = ((self.shared.voice)(&self.settings), wav(24_000, 1, 500));
        let letters: Vec<_> = words.chars().collect();
        let text = letters
            .chunks(8)
            .map(|it| ("response.output_audio_transcript.delta", String::from_iter(it)));
        let audio = sound[44..]
            .chunks(9_600)
            .map(|it| ("response.output_audio.delta", BASE64_STANDARD.encode(it)));
        let output = json!([{"type": "message", "content": [{"type": "output_audio", "transcript": words}]}]);
        let response =
            json!({"status": "completed", "output": output, "usage": {"total_tokens": 18}});
        std::iter::once(json!({"type": "response.created"}))
            .chain(text.chain(audio).map(|(kind, delta)| json!({"type": kind, "delta": delta})))
            .chain([json!({"type": "response.done", "response": response})])
            .collect()
    }

    fn commit(&mut self) -> Vec<Value> {
        self.commits += 1;
        let (id, sound) = (format!("item_{}", self.commits), std::mem::take(&mut self.sound));
        let mut events = vec![json!({"type": "input_audio_buffer.committed", "item_id": id})];
        let text = format!("Part {} lasts {} ms.", self.commits, sound.len() / 48);
        if sound.iter().all(|byte| *byte == 0) {
            events.extend(self.held.drain(..).rev());
        } else if matches!(self.fault, Fault::OlderEvents) {
            events.push(json!({"type": "response.text.done", "text": text}));
        } else {
            let kind = |end| format!("conversation.item.input_audio_transcription.{end}");
            let usage = json!({"type": "tokens", "total_tokens": 5});
            events.push(json!({"type": kind("delta"), "item_id": id, "delta": "Part"}));
            self.held.push(json!({"type": kind("completed"), "item_id": id, "transcript": text, "usage": usage}));
        }
        events
    }
}
