//! What is said to a model, and what its answer must hold.

use std::fs;
use std::path::{Path, PathBuf};

use regex::{Regex, RegexBuilder};
use serde::Deserialize;
use serde_json::{Value, json};
use voicemd_core::{Sha256, fold};
use voicemd_text::{parse_json, read_text};

use super::evidence::{Evidence, JSON, label_of};
use super::{VoiceFile, example};
use crate::error::{Error, Result};
use crate::{Mistake, json};

const SHAPE: &str = "see examples/azure-voice/scenarios.json for the form";

/// A file of scenarios, and of the contracts that a matrix runs.
pub struct Scenarios {
    document: Document,
    path: Option<PathBuf>,
    origin: String,
}

#[derive(Deserialize)]
struct Document {
    scenarios: Vec<Value>,
    #[serde(default)]
    contracts: Vec<Listed>,
}

#[derive(Deserialize)]
struct Listed {
    path: PathBuf,
}

impl Scenarios {
    /// The file at `path`, or the built-in one.
    pub fn read(path: Option<&Path>) -> Result<Self> {
        let text = match path {
            Some(path) => read_text(path, 1 << 20)?,
            None => example!("scenarios.json").into(),
        };
        Ok(Self {
            document: parse_json(text.as_bytes()).map_err(|fault| {
                Error::new(format!("the scenario file is unusable: {fault}"), SHAPE)
            })?,
            origin: path
                .map_or("built-in:scenarios.json".into(), |it| label_of(it, text.as_bytes())),
            path: path.map(Path::to_owned),
        })
    }

    /// The scenario called `id`.
    pub fn script(&self, id: &str) -> Result<Script> {
        let all = &self.document.scenarios;
        let [source] = all.iter().filter(|it| it["id"] == id).collect::<Vec<_>>()[..] else {
            let known = all
                .iter()
                .filter_map(|scenario| scenario["id"].as_str())
                .map(str::to_owned)
                .collect();
            return Err(Mistake::NoSingleScenario { id: id.to_owned(), known }.into());
        };
        let refuse = |fault: String| Error::new(format!("the scenario `{id}`: {fault}"), SHAPE);
        let scenario = Scenario {
            checks: Checks::of(source).map_err(refuse)?,
            source: source.clone(),
            origin: self.origin.clone(),
        };
        Ok(Script {
            scenario: Some(scenario),
            ..Script::custom(source["prompt"].as_str().unwrap_or_default())?
        })
    }

    /// The contracts that the file lists, which must lie below it.
    pub fn voices(&self) -> Result<Vec<VoiceFile>> {
        let Some(path) = &self.path else { return Ok(VoiceFile::built_in().collect()) };
        let real = |path: &Path| fs::canonicalize(path).map_err(|it| Error::reading(path, it));
        let folder = real(path)?.with_file_name("");
        let absent = |path: &Path| Mistake::ListedContractMissing(folder.join(path));
        let find = |Listed { path }: &Listed| match real(&folder.join(path))
            .map_err(|_| absent(path))?
        {
            found if found.starts_with(&folder) && path.is_relative() => {
                Ok(VoiceFile::Stored(found))
            }
            _ => Err(Error::new(
                format!("the contract {} is outside the scenario file's folder", path.display()),
                "move it there, and name it by a relative path",
            )),
        };
        match &self.document.contracts[..] {
            [] => Err(Mistake::NoContractsListed.into()),
            listed => listed.iter().map(find).collect(),
        }
    }
}

/// A prompt, alone or from a scenario.
pub struct Script {
    pub(super) prompt: String,
    scenario: Option<Scenario>,
}

struct Scenario {
    source: Value,
    origin: String,
    checks: Checks,
}

impl Script {
    /// A prompt whose answer is only linted.
    pub fn custom(prompt: &str) -> Result<Self> {
        match prompt.trim() {
            "" => Err(Mistake::EmptyPrompt.into()),
            prompt => Ok(Self { prompt: prompt.to_owned(), scenario: None }),
        }
    }

    /// Adds the scenario, and its checks of `transcript`.
    pub(super) fn record(&self, transcript: &str, evidence: &mut Evidence) {
        let prompt = Sha256::of(&self.prompt);
        evidence.set(json!({"prompt_sha256": prompt, "request": {"prompt_sha256": prompt}}));
        let Some(Scenario { source, origin, checks }) = &self.scenario else { return };
        let sha256 = evidence.file("scenario", "scenario.json", JSON, json::canonical(source));
        evidence.set(json!({
            "scenario_id": source["id"],
            "scenario_sha256": sha256,
            "scenario_source": origin,
            "facts": source["facts"],
        }));
        checks.run(transcript).for_each(|(id, passed)| evidence.check(&id, passed));
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Phrases {
    must_contain: Vec<String>,
    must_contain_any: Vec<Vec<String>>,
    must_not_contain: Vec<String>,
    must_not_match: Vec<String>,
}

/// A scenario's assertions. They are made ready before a call is paid for.
pub(super) struct Checks {
    phrases: Phrases,
    patterns: Vec<Regex>,
}

impl Checks {
    pub(super) fn of(scenario: &Value) -> Result<Self, String> {
        if let Some(name) = json::secret_name(&scenario["facts"]) {
            return Err(format!(
                "no manifest may have a field called `{name}`, so rename that fact"
            ));
        }
        let phrases = Phrases::deserialize(scenario.get("assertions").unwrap_or(&json!({})))
            .map_err(|error| format!("in `assertions`, {error}"))?;
        let compile = |pattern: &String| {
            RegexBuilder::new(pattern).case_insensitive(true).build().map_err(|error| {
                format!(
                    "the pattern `{pattern}` has an {}",
                    error.to_string().lines().last().unwrap_or_default()
                )
            })
        };
        Ok(Self {
            patterns: phrases.must_not_match.iter().map(compile).collect::<Result<_, _>>()?,
            phrases,
        })
    }

    /// Each check's id, and whether it passes.
    pub(super) fn run(&self, transcript: &str) -> impl Iterator<Item = (String, bool)> {
        let folded = fold(transcript);
        let has = |phrase: &String| folded.contains(&fold(phrase));
        let Phrases { must_contain, must_contain_any, must_not_contain, .. } = &self.phrases;
        let line = transcript.strip_suffix('\n').unwrap_or(transcript);
        let checks: Vec<_> = (must_contain.iter().map(|it| (format!("contains:{it}"), has(it))))
            .chain(
                (1..)
                    .zip(must_contain_any)
                    .map(|(n, it)| (format!("contains-any:{n}"), it.iter().any(has))),
            )
            .chain(must_not_contain.iter().map(|it| (format!("excludes:{it}"), !has(it))))
            .chain(
                (1..)
                    .zip(&self.patterns)
                    .map(|(n, it)| (format!("excludes-pattern:{n}"), !it.is_match(line))),
            )
            .collect();
        checks.into_iter()
    }
}
