//! `voicemd test`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::Value;
use voicemd_core::{CaseResult, Diagnostic, Outcome};
use voicemd_text::{json_line, some};

use super::Verdict;
use crate::failure::Failure;
use crate::files;
use crate::options::SourceOptions;
use crate::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd test --responses replies.jsonl")]
pub(crate) struct Test {
    /// Replies to check, each in place of the inline one of its test: lines of {"id": …, "response": …}
    #[arg(long, value_name = "FILE")]
    responses: Option<PathBuf>,

    /// Do not fail on a test that has no response
    #[arg(long)]
    allow_skips: bool,

    #[command(flatten)]
    sources: SourceOptions,
}

impl Test {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let contract = self.sources.load()?;
        terminal::report(contract.read_diagnostics());
        let responses = self.responses.as_deref().map(read_responses).transpose()?;
        let results = contract.run_tests(responses.as_ref().unwrap_or(&BTreeMap::new()))?;
        responses.inspect(|it| warn_of_mismatches(it, &results));
        if results.is_empty() {
            writeln!(out, "No tests are defined in the active contract.")?;
        }
        for CaseResult { id, outcome, .. } in &results {
            match outcome {
                Outcome::Passed => writeln!(out, "PASS {id}")?,
                Outcome::Failed(failures) => writeln!(out, "FAIL {id}: {}", failures.join("; "))?,
                Outcome::Skipped => writeln!(out, "SKIP {id}: no response supplied")?,
            }
        }
        Ok(Verdict::negative_if(results.iter().any(|result| match result.outcome {
            Outcome::Passed => false,
            Outcome::Failed(_) => true,
            Outcome::Skipped => !self.allow_skips,
        })))
    }
}

/// A slip in an id would otherwise pass, on the strength of the inline reply.
fn warn_of_mismatches(responses: &BTreeMap<String, String>, results: &[CaseResult]) {
    let unknown = responses.keys().filter(|id| results.iter().all(|it| it.id != **id));
    let inline = results.iter().filter(|it| !matches!(it.outcome, Outcome::Skipped));
    let inline = inline.map(|it| &it.id).filter(|id| !responses.contains_key(*id));
    for (what, ids) in [
        ("these responses are for no test", Vec::from_iter(unknown)),
        (
            "the file has no response for these tests, so their inline ones are checked",
            Vec::from_iter(inline),
        ),
    ] {
        if !ids.is_empty() {
            let cause = format!("{what}: {}", some(&ids, 10));
            terminal::report(&[Diagnostic::warning(
                cause,
                "give each response the `id` of its test",
            )]);
        }
    }
}

fn read_responses(path: &Path) -> Result<BTreeMap<String, String>, Failure> {
    const SHAPE: &str =
        r#"write one object a line, such as {"id": "greeting", "response": "Hello."}"#;
    let text = files::read(path)?;
    let mut responses = BTreeMap::new();
    let lines = text.lines().zip(1..);
    for (line, number) in lines.filter(|(line, _)| !line.trim().is_empty()) {
        let refuse =
            |cause: &str, cure| Failure::new(format!("{}:{number}: {cause}", path.display()), cure);
        // As in the reference, the later of two equal keys counts.
        let item: Value = (serde_json::from_str(line).or_else(|_| json_line(line)))
            .map_err(|fault| refuse(&format!("this is not JSON: {fault}"), SHAPE))?;
        let id = item["id"]
            .as_str()
            .ok_or_else(|| refuse("`id` is missing, or is not a string", SHAPE))?;
        let response = item.get("response").or(item.get("output")).and_then(Value::as_str);
        let response =
            response.ok_or_else(|| refuse("`response` is missing, or is not a string", SHAPE))?;
        if responses.insert(id.to_owned(), response.to_owned()).is_some() {
            return Err(refuse(
                &format!("a second response for `{id}`"),
                "keep one response for each test",
            ));
        }
    }
    Ok(responses)
}
