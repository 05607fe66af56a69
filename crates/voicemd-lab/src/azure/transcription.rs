//! Streams a WAV to live transcription. No contract has any part in it.

mod segments;

use std::path::Path;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use voicemd_core::Sha256;
use voicemd_text::{read_bytes, shell_word};

use super::evidence::{Evidence, JSON_LINES, MAX_INPUT_BYTES, TEXT};
use super::session::{Session, Trace, confirm, pcm};
use super::wav::{BYTES_A_SECOND, RATE, Wav};
use crate::error::{Error, Result};
use crate::net::Connection;
use crate::{Mistake, Setting, json};
use segments::{Finished, Segments};

/// How long the model may wait for more sound before it writes.
pub const DELAYS: [&str; 5] = ["minimal", "low", "medium", "high", "xhigh"];
pub(super) const RENDERING: &str = "provider segments joined with one space; no lexical cleanup";
const MAX_SECONDS: usize = 300;
/// A tenth of a second, which is also the least that the API lets one commit.
const CHUNK_BYTES: usize = BYTES_A_SECOND / 10;

/// How the sound is fed in.
#[derive(Clone, Copy, serde::Serialize)]
pub struct Pacing {
    /// Whether to send it no faster than it would be spoken.
    pub pace_realtime: bool,
    /// How much goes into each segment.
    pub commit_seconds: f64,
    /// The silence that follows, so that the last segment is not held back.
    pub flush_silence_ms: u32,
}

/// Where a model takes the language that is spoken. None takes both.
#[derive(Clone, Copy)]
enum LanguageField {
    /// `languages`, as gpt-live-transcribe does.
    List,
    /// `language`, as the models before it do.
    Single,
}

/// Speech that is ready to be sent.
pub struct Dictation {
    samples: Vec<u8>,
    milliseconds: u64,
    pub(super) language: Option<String>,
    pub(super) delay: String,
    pub(super) pacing: Pacing,
}

pub(super) fn conversion(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // With no folder before it, ffmpeg would take `-a.wav` for a flag and `a:b.wav` for a protocol.
    let word = |path: &Path| {
        let is_misread =
            path.to_string_lossy().contains(':') || path.to_string_lossy().starts_with('-');
        shell_word(&Path::new(if is_misread { "." } else { "" }).join(path).to_string_lossy())
    };
    let converted = path.with_file_name(format!("{stem}-24k.wav"));
    format!(
        "convert it: ffmpeg -i {} -vn -ac 1 -ar 24000 -c:a pcm_s16le {}",
        word(path),
        word(&converted)
    )
}

impl Dictation {
    /// Reads a WAV of 24 kHz mono PCM16, and checks the settings.
    pub fn read(path: &Path, language: Option<&str>, delay: &str, pacing: Pacing) -> Result<Self> {
        if !(0.25..=30.0).contains(&pacing.commit_seconds) {
            return Err(Setting::CommitInterval.out_of_range("0.25 to 30").into());
        }
        if !(100..=5_000).contains(&pacing.flush_silence_ms) {
            return Err(Setting::FlushSilence.out_of_range("100 to 5000").into());
        }
        let language = language.map(|it| it.trim().to_lowercase());
        let is_tag = |tag: &str| {
            (2..=16).contains(&tag.len()) && tag.chars().all(|c| c.is_ascii_lowercase() || c == '-')
        };
        if !language.as_deref().is_none_or(is_tag) {
            return Err(Mistake::BadLanguage.into());
        }

        let bytes = read_bytes(path, MAX_INPUT_BYTES)?;
        let refuse =
            |fault: &str| Error::new(format!("{} {fault}", path.display()), conversion(path));
        let wav @ Wav { channels, rate, bits, .. } = Wav::parse(&bytes).map_err(refuse)?;
        if (channels, rate, bits) != (1, RATE, 16) {
            let layout =
                if channels == 1 { "mono".to_owned() } else { format!("{channels}-channel") };
            return Err(refuse(&format!(
                "is {rate} Hz {layout} PCM{bits}, not 24000 Hz mono PCM16"
            )));
        }
        if wav.is_cut {
            return Err(refuse("is shorter than its header says"));
        }
        if !(CHUNK_BYTES..=MAX_SECONDS * BYTES_A_SECOND).contains(&wav.data.len()) {
            return Err(Error::new(
                format!("{} lasts {} ms", path.display(), wav.milliseconds()),
                format!("give at least a tenth of a second, and at most {MAX_SECONDS} seconds"),
            ));
        }
        Ok(Self {
            milliseconds: wav.milliseconds(),
            samples: bytes[wav.data].to_vec(),
            language,
            delay: delay.to_owned(),
            pacing,
        })
    }

    /// The sound of each commit. A tail too short to commit joins the one before it.
    fn commits(&self) -> Vec<&[u8]> {
        let size = (self.pacing.commit_seconds * 10.0).round_ties_even() as usize * CHUNK_BYTES;
        let (mut commits, mut rest) = (Vec::new(), &self.samples[..]);
        while rest.len() >= size + CHUNK_BYTES {
            let (commit, more) = rest.split_at(size);
            commits.push(commit);
            rest = more;
        }
        commits.push(rest);
        commits
    }

    fn silence(&self) -> Vec<u8> {
        vec![0; self.pacing.flush_silence_ms as usize * BYTES_A_SECOND / 1000]
    }

    fn settings(&self, deployment: &str, delay: Option<&str>, field: LanguageField) -> Value {
        let mut transcription = json!({"model": deployment});
        if let Some(delay) = delay {
            transcription["delay"] = json!(delay);
        }
        match (&self.language, field) {
            (Some(language), LanguageField::List) => transcription["languages"] = json!([language]),
            (Some(language), LanguageField::Single) => transcription["language"] = json!(language),
            (None, _) => {}
        }
        let input =
            json!({"format": pcm(), "turn_detection": null, "transcription": transcription});
        json!({"type": "transcription", "audio": {"input": input}})
    }

    /// A session, the field that it was given the language in, and the settings in force. A
    /// deployment's name does not tell its model, so the fields are tried in turn, before any sound.
    fn open<'a>(
        &self,
        connection: &'a Connection,
        deployment: &str,
        length: Duration,
    ) -> Result<(Session<'a>, LanguageField, Value)> {
        const QUERY: &str = "intent=transcription";
        let settings = |field| self.settings(deployment, Some(&self.delay), field);
        let mut session = Session::connect(connection, QUERY, length)?;
        let answer = session.configure(&settings(LanguageField::List));
        let lacks_list = match &answer {
            Ok(effective) => effective["audio"]["input"]["transcription"]["languages"].is_null(),
            Err(_) => {
                session.refused_setting.as_ref().is_some_and(|path| path.ends_with(".languages"))
            }
        };
        if self.language.is_none() || !lacks_list {
            return Ok((session, LanguageField::List, answer?));
        }
        drop(session);
        let (session, effective) =
            Session::open(connection, QUERY, &settings(LanguageField::Single), length)?;
        Ok((session, LanguageField::Single, effective))
    }

    pub(super) fn transcribe(
        &self,
        connection: &Connection,
        deployment: &str,
    ) -> Result<Transcription<'_>> {
        let silence = self.silence();
        let length = duration_of(self.samples.len() + silence.len());
        let (mut session, field, effective) = self.open(connection, deployment, length)?;
        let settings = |delay| self.settings(deployment, delay, field);
        let asked = settings(Some(self.delay.as_str()));
        // Azure may take the delay without repeating it.
        let is_delay_confirmed = !effective["audio"]["input"]["transcription"]["delay"].is_null();
        let confirmed = settings(None);
        confirm(if is_delay_confirmed { &asked } else { &confirmed }, Some(&effective), "session")?;
        session.trace.model = Some(deployment.to_owned());

        let commits = self.commits();
        let (mut segments, mut due) = (Segments::new(commits.len()), Instant::now());
        for commit in commits.into_iter().chain([&silence[..]]) {
            for chunk in commit.chunks(CHUNK_BYTES) {
                session.send(json!({"type": "input_audio_buffer.append", "audio": BASE64_STANDARD.encode(chunk)}))?;
                due += if self.pacing.pace_realtime {
                    duration_of(chunk.len())
                } else {
                    Duration::ZERO
                };
                while let Some(event) = session.poll(due)? {
                    segments.add(&event, &mut session)?;
                }
            }
            session.send(json!({"type": "input_audio_buffer.commit"}))?;
        }
        let mut finished = loop {
            match segments.finished() {
                Some(finished) => break finished,
                None => segments.add(&session.receive()?, &mut session)?,
            }
        };
        finished.texts.iter_mut().for_each(|text| *text = connection.scrub(text));
        if finished.texts.iter().all(|text| text.trim().is_empty()) {
            return Err(Mistake::NoSpeech.into());
        }
        let trace = session.close(&["first_text"]);
        Ok(Transcription { dictation: self, asked, confirmed, is_delay_confirmed, finished, trace })
    }
}

fn duration_of(bytes: usize) -> Duration {
    Duration::from_secs_f64(bytes as f64 / BYTES_A_SECOND as f64)
}

pub(super) struct Transcription<'a> {
    pub(super) dictation: &'a Dictation,
    pub(super) asked: Value,
    pub(super) confirmed: Value,
    is_delay_confirmed: bool,
    pub(super) finished: Finished,
    pub(super) trace: Trace,
}

impl Transcription<'_> {
    pub(super) fn text(&self) -> String {
        self.finished.texts.join(" ")
    }

    pub(super) fn input_sha256(&self) -> Sha256 {
        Sha256::of(&self.dictation.samples)
    }

    pub(super) fn unconfirmed(&self) -> Vec<&str> {
        Vec::from_iter((!self.is_delay_confirmed).then_some("audio.input.transcription.delay"))
    }

    /// Adds its files, with the trace under this name and path.
    pub(super) fn record(&self, [name, path]: [&'static str; 2], evidence: &mut Evidence) {
        let (input, texts) = (self.dictation, &self.finished.texts);
        let lines = (1..).zip(texts).map(|(index, text)| json!({"index": index, "text": text}));
        evidence.file(name, path, JSON_LINES, self.trace.lines());
        evidence.file(
            "raw_transcript_segments",
            "raw.segments.jsonl",
            JSON_LINES,
            json::lines(lines),
        );
        let rendered = evidence.file("raw_transcript", "raw.transcript.txt", TEXT, self.text());
        evidence.set(json!({"request": input.pacing}));
        evidence.set(json!({
            "request": {
                "input_audio_sha256": self.input_sha256(),
                "input_audio_bytes": input.samples.len(),
                "input_duration_ms": input.milliseconds,
                "input_format": "pcm16-24000-mono",
                "input_container": "wav",
                "chunks_sent": input.samples.len().div_ceil(CHUNK_BYTES),
                "commits_sent": texts.len() + 1,
                "transcript_commits": texts.len(),
                "flush_chunks_sent": input.silence().len().div_ceil(CHUNK_BYTES),
            },
            "response": {"raw_segments_sha256": json::sha256(texts), "rendered_transcript_sha256": rendered},
            "compatibility_fallback_used": self.finished.used_older_events,
        }));
    }
}
