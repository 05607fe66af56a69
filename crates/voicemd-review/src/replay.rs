//! Lints past replies on both sides, to show what a change does to real traffic.

use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::Deserialize;
use voicemd_core::{Axis, Finding, Linter, Selector};
use voicemd_diff::{Both, Views};
use voicemd_text::{NotUtf8, decode, json_line, shorten};

use crate::version::views;
use crate::{Error, Example, Replay, Report, Request, Version};

const EXAMPLES: usize = 5;
const MAX_LINE_BYTES: usize = 16 << 20;
/// The linters kept at one time.
const MAX_LINTERS: usize = 4_096;

#[derive(Deserialize)]
struct Line {
    id: serde_json::Value,
    #[serde(alias = "output")]
    response: String,
    contract: Option<PathBuf>,
    profile: Option<String>,
    audience: Option<String>,
    surface: Option<String>,
    tone: Option<String>,
}

impl Report {
    /// Adds the replay of `replies`, one JSON object a line, to the report that `request` gave for
    /// these two sides. It holds one line at a time.
    pub fn replay(
        &mut self,
        base: &Version<'_>,
        head: &Version<'_>,
        request: &Request,
        mut replies: impl BufRead,
    ) -> Result<(), Error> {
        let views = views(Both { base, head });
        let mut linters = HashMap::default();
        let mut replay = Replay::default();
        let mut bytes = Vec::new();
        for number in 1.. {
            let bad = |cause: String| Error::BadReply { line: number, cause };
            bytes.clear();
            if !next_line(&mut replies, &mut bytes).map_err(|it| bad(it.to_string()))? {
                break;
            }
            let text = decode(&bytes).map_err(|fault| {
                let cause =
                    format!("cannot replay line {number} of the replies: {}", fault.message("it"));
                Error::Refused { cause, cure: NotUtf8::CURE.into(), code: NotUtf8::CODE }
            })?;
            if text.trim().is_empty() {
                continue;
            }
            let line: Line = json_line(text).map_err(bad)?;
            let own = Selector::from_fn(|axis| match axis {
                Axis::Profile => line.profile.as_deref(),
                Axis::Audience => line.audience.as_deref(),
                Axis::Surface => line.surface.as_deref(),
                Axis::Tone => line.tone.as_deref(),
            });
            let key = (
                line.contract.clone(),
                if own.is_empty() { request.selector.clone() } else { own },
            );
            if !linters.contains_key(&key) {
                if linters.len() == MAX_LINTERS {
                    linters.clear();
                }
                linters.insert(
                    key.clone(),
                    self.linters(views.as_ref(), request, key.0.as_deref(), &key.1)?,
                );
            }
            replay.record(&line, &linters[&key]);
        }
        self.replay = Some(replay);
        Ok(())
    }

    /// Both linters of a context, or why there are none.
    fn linters(
        &self,
        views: Views<'_>,
        request: &Request,
        contract: Option<&Path>,
        selector: &Selector,
    ) -> Result<Result<Both<Linter>, String>, Error> {
        let sides = match self.sides(views, request, contract) {
            Err(error @ Error::NoSuchPath(_)) => return Ok(Err(error.to_string())),
            sides => sides?.zip(Both { base: "base", head: "head" }),
        };
        Ok(sides.try_map(|(contract, side)| {
            let contract = contract.ok_or_else(|| format!("no contract applies at the {side}"))?;
            contract
                .select(selector)
                .map(|it| it.linter())
                .map_err(|error| format!("at the {side}, {error}"))
        }))
    }
}

/// Reads up to an LF, a CRLF or a lone CR, and says whether there was a line.
fn next_line(reader: &mut impl BufRead, line: &mut Vec<u8>) -> io::Result<bool> {
    loop {
        let buffer = reader.fill_buf()?;
        let end = buffer.iter().position(|byte| matches!(byte, b'\n' | b'\r'));
        let (size, is_cr) = (buffer.len(), end.is_some_and(|end| buffer[end] == b'\r'));
        line.extend(&buffer[..end.unwrap_or(size)]);
        reader.consume(end.map_or(size, |end| end + 1));
        if is_cr && reader.fill_buf()?.starts_with(b"\n") {
            reader.consume(1);
        }
        if line.len() > MAX_LINE_BYTES {
            return Err(io::Error::other(format!("it is over {MAX_LINE_BYTES} bytes")));
        } else if end.is_some() || size == 0 {
            return Ok(end.is_some() || !line.is_empty());
        }
    }
}

impl Replay {
    fn record(&mut self, line: &Line, linters: &Result<Both<Linter>, String>) {
        self.replies += 1;
        let rejections = linters.as_ref().map(|both| {
            both.as_ref().map(|it| it.lint(&line.response).into_iter().find(Finding::is_error))
        });
        let (replies, reason) = match rejections {
            Ok(Both { base: None, head: Some(finding) }) => {
                (&mut self.newly_rejected, finding.message)
            }
            Ok(Both { base: Some(finding), head: None }) => {
                (&mut self.newly_passing, finding.message)
            }
            Ok(_) => return,
            Err(why) => (&mut self.unchecked, why.clone()),
        };
        replies.count += 1;
        if replies.examples.len() < EXAMPLES {
            let id = line.id.as_str().map_or_else(|| line.id.to_string(), str::to_owned);
            replies.examples.push(Example { id, response: shorten(&line.response, 160), reason });
        }
    }
}
