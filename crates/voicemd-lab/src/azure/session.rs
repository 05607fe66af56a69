//! A session of the Realtime API: its opening, and a trace of its events with nothing of their content.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use serde_json::{Value, json};

use super::resource::{is_portable, patiently};
use super::wav::RATE;
use crate::error::{Error, Result};
use crate::json;
use crate::net::{Connection, Socket};

const MAX_EVENTS: usize = 20_000;
pub(super) const MAX_TRANSCRIPT_BYTES: usize = 800_000;

pub(super) struct Session<'a> {
    connection: &'a Connection,
    socket: Socket<'a>,
    started: Instant,
    pub(super) trace: Trace,
    /// The path of the setting that Azure's last error was about.
    pub(super) refused_setting: Option<String>,
}

#[derive(Default)]
pub(super) struct Trace {
    moments: Vec<Moment>,
    /// When each stage was first reached.
    pub(super) timings: BTreeMap<&'static str, Option<u64>>,
    pub(super) model: Option<String>,
}

#[derive(Serialize)]
struct Moment {
    #[serde(skip_serializing_if = "Option::is_none")]
    audio_bytes: Option<usize>,
    offset_ms: u64,
    r#type: String,
}

impl<'a> Session<'a> {
    /// Connects, asks for `settings`, and gives those that Azure then says are in force.
    pub(super) fn open(
        connection: &'a Connection,
        query: &str,
        settings: &Value,
        extra_time: Duration,
    ) -> Result<(Self, Value)> {
        let mut session = Self::connect(connection, query, extra_time)?;
        let effective = session.configure(settings)?;
        Ok((session, effective))
    }

    pub(super) fn connect(
        connection: &'a Connection,
        query: &str,
        extra_time: Duration,
    ) -> Result<Self> {
        let mut session = patiently(|| {
            let started = Instant::now();
            let socket = connection.open(&format!("/openai/v1/realtime?{query}"), extra_time)?;
            Ok(Self { connection, socket, started, trace: Trace::default(), refused_setting: None })
        })?;
        session.await_stage("session.created", "session_created")?;
        Ok(session)
    }

    pub(super) fn configure(&mut self, settings: &Value) -> Result<Value> {
        self.send(json!({"type": "session.update", "session": settings}))?;
        self.await_stage("session.updated", "session_updated")
    }

    fn await_stage(&mut self, kind: &str, stage: &'static str) -> Result<Value> {
        let mut event = self.receive()?;
        while event["type"] != kind {
            event = self.receive()?;
        }
        self.reach(stage);
        let model = event["session"]["model"].as_str().map(str::to_owned);
        self.trace.model = model.or(self.trace.model.take());
        Ok(event["session"].take())
    }

    pub(super) fn send(&mut self, event: Value) -> Result<()> {
        self.socket.send(&event)
    }

    pub(super) fn receive(&mut self) -> Result<Value> {
        let event = self.socket.receive()?;
        self.admit(event)
    }

    pub(super) fn poll(&mut self, until: Instant) -> Result<Option<Value>> {
        self.socket.poll(until)?.map(|event| self.admit(event)).transpose()
    }

    fn admit(&mut self, event: Value) -> Result<Value> {
        let kind = event["type"].as_str().ok_or_else(|| broken_protocol("an event has no type"))?;
        if kind == "error" || kind.ends_with("transcription.failed") {
            self.refused_setting = event["error"]["param"].as_str().map(str::to_owned);
            return Err(self.failure("Azure reported an error", &event["error"]));
        }
        if self.trace.moments.len() == MAX_EVENTS {
            return Err(broken_protocol(format!("the session has over {MAX_EVENTS} events")));
        }
        let is_name =
            kind.len() <= 128 && kind.chars().all(is_portable) && !json::is_secret_name(kind);
        let r#type = if is_name { kind } else { "unknown" }.to_owned();
        self.trace.moments.push(Moment { audio_bytes: None, offset_ms: self.offset(), r#type });
        Ok(event)
    }

    pub(super) fn failure(&self, what: &str, error: &Value) -> Error {
        let cause = format!("{what}: {}", self.connection.quote_error(error));
        Error::new(
            cause.trim_end_matches([':', ' ']),
            "check the deployment and its quota, and try again",
        )
    }

    /// Notes how much sound the last event had.
    pub(super) fn heard(&mut self, bytes: usize) {
        self.reach("first_audio");
        self.trace.moments.last_mut().into_iter().for_each(|it| it.audio_bytes = Some(bytes));
    }

    pub(super) fn reach(&mut self, stage: &'static str) {
        let now = self.offset();
        self.trace.timings.entry(stage).or_default().get_or_insert(now);
    }

    /// Ends the session. A stage in `stages` that it never reached has no time.
    pub(super) fn close(mut self, stages: &[&'static str]) -> Trace {
        self.reach("total");
        stages.iter().for_each(|stage| _ = self.trace.timings.entry(stage).or_default());
        self.trace
    }

    fn offset(&self) -> u64 {
        self.started.elapsed().as_millis() as u64
    }
}

impl Trace {
    pub(super) fn lines(&self) -> String {
        json::lines(self.moments.iter().map(|it| json!(it)))
    }

    pub(super) fn counts(&self) -> BTreeMap<&str, usize> {
        let mut counts = BTreeMap::new();
        self.moments.iter().for_each(|it| *counts.entry(it.r#type.as_str()).or_default() += 1);
        counts
    }

    pub(super) fn total(&self) -> u64 {
        self.timings.get("total").copied().flatten().unwrap_or_default()
    }
}

pub(super) fn pcm() -> Value {
    json!({"type": "audio/pcm", "rate": RATE})
}

/// Fails unless `effective` has all of `asked`: evidence of a contract that was not in force is worthless.
pub(super) fn confirm(asked: &Value, effective: Option<&Value>, path: &str) -> Result<()> {
    match (asked, effective) {
        (Value::Object(entries), Some(Value::Object(found))) => entries
            .iter()
            .try_for_each(|(key, value)| confirm(value, found.get(key), &format!("{path}.{key}"))),
        _ if effective == Some(asked) => Ok(()),
        _ => Err(broken_protocol(format!("Azure did not confirm {path}"))),
    }
}

pub(super) fn decode_audio(encoded: &Value) -> Result<Vec<u8>> {
    let bytes = encoded.as_str().and_then(|it| BASE64_STANDARD.decode(it).ok());
    bytes.ok_or_else(|| broken_protocol("the reply's audio is not base64"))
}

pub(super) fn broken_protocol(cause: impl Display) -> Error {
    Error::new(cause, "check that the deployment is of the kind that this command needs")
}
