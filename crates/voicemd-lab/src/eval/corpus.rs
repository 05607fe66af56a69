//! The cases of an eval: the lines of a file, or a contract's tests.

use std::collections::HashSet;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use voicemd_core::{Axis, Contract, Selector, Sha256};
use voicemd_text::{closest, json_line, read_text, some};

use super::assertions::{self, Assertions};
use crate::error::{Error, Result};
use crate::{Mistake, json};

const MAX_FILE_BYTES: u64 = 64 << 20;
const MAX_LINES: usize = 10_000;
const SHAPE: &str = r#"write one case a line, such as {"id": "refund", "prompt": "Can I get my money back?", "assertions": {"max_words": 60}}"#;
const FIELDS: [&str; 14] = [
    "id",
    "prompt",
    "system",
    "contract",
    "profile",
    "audience",
    "surface",
    "tone",
    "output_kind",
    "marker_text",
    "exact_output",
    "voice_enabled",
    "voice_explicit",
    "assertions",
];

/// What a user might say, and what the reply must be like.
#[derive(Clone)]
pub(super) struct Case {
    pub(super) fields: Fields,
    pub(super) selector: Selector,
    /// As it was written.
    pub(super) source: Value,
    pub(super) sha256: Sha256,
}

#[derive(Clone, Deserialize)]
pub(super) struct Fields {
    pub(super) id: String,
    pub(super) prompt: String,
    /// The application's own instructions, which go before the contract's.
    pub(super) system: Option<String>,
    /// In a comparison, the one contract that the case is for.
    pub(super) contract: Option<String>,
    profile: Option<String>,
    audience: Option<String>,
    surface: Option<String>,
    tone: Option<String>,
    pub(super) output_kind: Option<String>,
    /// Where `@voice` and its like are looked for. The prompt is not trusted with them.
    pub(super) marker_text: Option<String>,
    pub(super) exact_output: Option<bool>,
    pub(super) voice_enabled: Option<bool>,
    pub(super) voice_explicit: Option<bool>,
    #[serde(default)]
    pub(super) assertions: Assertions,
}

impl Case {
    fn parse(source: Value) -> Result<Self, String> {
        for name in source.as_object().ok_or("this is not an object")?.keys() {
            if assertions::NAMES.contains(&name.as_str()) {
                return Err(format!("`{name}` belongs inside `assertions`"));
            }
            let is_own = FIELDS.contains(&name.as_str()) || name.starts_with("x-");
            if let Some(meant) =
                closest(name, FIELDS.into_iter()).filter(|_| !is_own && name.len() > 4)
            {
                return Err(format!(
                    "`{name}` looks like a slip for `{meant}`; if it is not, call it `x-{name}`"
                ));
            }
        }
        let fields = serde_path_to_error::deserialize::<_, Fields>(&source)
            .map_err(|error| error.to_string())?;
        if fields.id.trim().is_empty() || fields.prompt.trim().is_empty() {
            return Err("`id` or `prompt` is empty".to_owned());
        }
        fields.assertions.fault().map_or(Ok(()), Err)?;
        let selector = Selector::default()
            .with(Axis::Profile, fields.profile.as_deref())
            .with(Axis::Audience, fields.audience.as_deref())
            .with(Axis::Surface, fields.surface.as_deref())
            .with(Axis::Tone, fields.tone.as_deref());
        Ok(Self { selector, sha256: json::sha256(&source), source, fields })
    }

    pub(super) fn id(&self) -> &str {
        &self.fields.id
    }
}

/// Cases with distinct ids, of which some may be chosen.
pub struct Corpus {
    cases: Vec<Case>,
    /// The ids that were asked for; none means all.
    only: Vec<String>,
    /// Of all the cases, chosen or not.
    pub(super) sha256: Sha256,
}

impl Corpus {
    /// The cases in a JSONL file.
    pub fn read(path: &Path) -> Result<Self> {
        let cases = read_lines(path, |cause| Error::new(cause, SHAPE))?.into_iter().map(
            |(place, value)| {
                Case::parse(value).map_err(|fault| Error::new(format!("{place}: {fault}"), SHAPE))
            },
        );
        let cases: Vec<_> = cases.collect::<Result<_>>()?;
        let mut seen = HashSet::new();
        if let Some(twin) = cases.iter().find(|case| !seen.insert(case.id())) {
            let cause = format!("{} has two cases called `{}`", path.display(), twin.id());
            return Err(Error::new(cause, "give each case an id of its own"));
        }
        Ok(Self::new(cases))
    }

    /// The tests that have a prompt, in each contract. Of two with one id, the first counts.
    pub fn of_tests<'a>(contracts: impl IntoIterator<Item = &'a Contract>) -> Result<Self> {
        let mut seen = HashSet::new();
        let tests = contracts.into_iter().flat_map(|contract| contract.data().enabled("tests"));
        let cases = tests
            .filter(|test| test.text("prompt").is_some() && seen.insert(test.text("id")))
            .map(|test| {
                let known = test.iter().filter(|(name, _)| FIELDS.contains(name));
                Case::parse(known.map(|(name, node)| (name, json!(node.value))).collect()).map_err(
                    |fault| {
                        let id = test.text("id").unwrap_or_default();
                        Error::new(format!("the test `{id}`: {fault}"), "mend it in the contract")
                    },
                )
            });
        Ok(Self::new(cases.collect::<Result<_>>()?))
    }

    fn new(cases: Vec<Case>) -> Self {
        let digests: Vec<_> = cases.iter().map(|case| case.sha256).collect();
        Self { sha256: json::sha256(&digests), cases, only: Vec::new() }
    }

    /// Chooses the cases with these ids, or all if there are none.
    pub fn only(self, ids: &[String]) -> Result<Self> {
        if self.cases.is_empty() {
            return Err(Mistake::NoCases.into());
        }
        match ids.iter().find(|id| !self.has(id)) {
            None => Ok(Self { only: ids.to_vec(), ..self }),
            Some(id) => Err(no_such_case(id, self.cases.iter().map(Case::id))),
        }
    }

    pub(super) fn has(&self, id: &str) -> bool {
        self.cases.iter().any(|case| case.id() == id)
    }

    pub(super) fn chosen(&self) -> impl Iterator<Item = &Case> {
        self.cases.iter().filter(|it| self.only.is_empty() || self.only.contains(&it.fields.id))
    }
}

pub(super) fn no_such_case<'a>(id: &str, known: impl Iterator<Item = &'a str>) -> Error {
    let known = some(&known.collect::<Vec<_>>(), 10);
    Error::new(format!("no case is called `{id}`"), format!("the cases are: {known}"))
}

/// The values of a JSONL file that has some, each with its place. `malformed` makes the error
/// for a file that is empty or has a bad line.
pub(super) fn read_lines(
    path: &Path,
    malformed: fn(String) -> Error,
) -> Result<Vec<(String, Value)>> {
    let text = read_text(path, MAX_FILE_BYTES)?;
    let lines = || text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty());
    match lines().count() {
        0 => return Err(malformed(format!("{} is empty", path.display()))),
        1..=MAX_LINES => {}
        _ => {
            return Err(Error::new(
                format!("{} has over {MAX_LINES} lines", path.display()),
                "split it",
            ));
        }
    }
    let parse = |(line, number): (&str, usize)| {
        let place = format!("{}:{number}", path.display());
        match json_line(line) {
            Ok(value) => Ok((place, value)),
            Err(fault) => Err(malformed(format!("{place}: {fault}"))),
        }
    };
    lines().map(parse).collect()
}
