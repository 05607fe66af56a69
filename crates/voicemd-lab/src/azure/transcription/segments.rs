//! Puts a transcription's events, which come in any order, into the order of the commits.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::azure::session::{MAX_TRANSCRIPT_BYTES, Session, broken_protocol};
use crate::error::Result;
use crate::json;

#[derive(Default)]
pub(super) struct Segments {
    /// How many commits hold speech. The one after them holds the silence.
    expected: usize,
    order: Vec<String>,
    items: HashMap<String, Item>,
    /// Texts that preview versions of the API send with no item.
    loose: Vec<String>,
    bytes: usize,
}

#[derive(Default)]
struct Item {
    deltas: String,
    completed: Option<String>,
    /// From a `response.*.done` of those versions.
    done: Option<String>,
    usage: Value,
}

pub(in crate::azure) struct Finished {
    pub(in crate::azure) texts: Vec<String>,
    /// Without that of the silence, which may or may not have come by now.
    pub(in crate::azure) usage: Value,
    pub(super) used_older_events: bool,
}

impl Segments {
    pub(super) fn new(expected: usize) -> Self {
        Self { expected, ..Self::default() }
    }

    pub(super) fn add(&mut self, event: &Value, session: &mut Session<'_>) -> Result<()> {
        let id =
            event["item_id"].as_str().filter(|it| (1..=256).contains(&it.len())).map(str::to_owned);
        let text = ["delta", "text", "transcript"].iter().find_map(|key| event[key].as_str());
        let kind = event["type"].as_str().unwrap_or_default();
        match (kind.trim_start_matches("conversation.item.input_audio_transcription."), id) {
            ("input_audio_buffer.committed", Some(id)) if !self.order.contains(&id) => {
                self.order.push(id)
            }
            ("delta" | "response.output_text.delta", id) => {
                self.items.entry(id.unwrap_or_default()).or_default().deltas +=
                    text.unwrap_or_default();
            }
            ("completed", Some(id)) => {
                let item = self.items.entry(id).or_default();
                if item.completed.is_none() {
                    item.completed = Some(text.unwrap_or(&item.deltas).to_owned());
                    item.usage = json::counters(&event["usage"]);
                }
            }
            ("response.output_text.done" | "response.text.done", id) => {
                let text = text.unwrap_or_default().to_owned();
                match id {
                    Some(id) => _ = self.items.entry(id).or_default().done.get_or_insert(text),
                    None => self.loose.push(text),
                }
            }
            ("input_audio_buffer.committed" | "completed", _) => {
                return Err(broken_protocol("an item's id is missing, or came twice"));
            }
            _ => return Ok(()),
        }
        if text.is_some_and(|it| !it.trim().is_empty()) {
            session.reach("first_text");
        }
        // Each word comes twice: in a delta, and in the whole.
        self.bytes += text.map_or(0, str::len);
        match self.bytes > 2 * MAX_TRANSCRIPT_BYTES {
            true => Err(broken_protocol("the transcript is over the limit")),
            false => Ok(()),
        }
    }

    /// The text of every commit, once there is one for each.
    pub(super) fn finished(&self) -> Option<Finished> {
        let items: Vec<_> =
            self.order.get(..self.expected)?.iter().map(|id| self.items.get(id)).collect();
        let bound: Vec<_> = items
            .iter()
            .map(|it| it.and_then(|it| it.completed.as_ref().or(it.done.as_ref())))
            .collect();
        let mut loose = self.loose.iter();
        let texts = match bound.iter().filter(|it| it.is_none()).count() {
            1.. if loose.len() >= self.expected => loose.take(self.expected).cloned().collect(),
            gaps if gaps == 0 || gaps == loose.len() => {
                bound.iter().filter_map(|it| it.or_else(|| loose.next())).cloned().collect()
            }
            _ => return None,
        };
        Some(Finished {
            texts,
            usage: items.iter().flatten().fold(Value::Null, |total, it| sum(total, &it.usage)),
            used_older_events: !items.iter().all(|it| it.is_some_and(|it| it.completed.is_some())),
        })
    }
}

fn sum(total: Value, more: &Value) -> Value {
    match (total, more) {
        (total, Value::Null) => total,
        (Value::Object(mut total), Value::Object(more)) => {
            for (key, value) in more {
                let slot = total.entry(key).or_insert(Value::Null);
                *slot = sum(slot.take(), value);
            }
            total.into()
        }
        (Value::Number(a), Value::Number(b)) => match a.as_u64().zip(b.as_u64()) {
            Some((a, b)) => a.saturating_add(b).into(),
            None => json!(a.as_f64().zip(b.as_f64()).map(|(a, b)| a + b)),
        },
        (_, more) => more.clone(),
    }
}
