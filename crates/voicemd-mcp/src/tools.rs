//! The tools. Each takes a selector, and gives text.

use std::io;
use std::sync::LazyLock;

use serde_json::json;
use voicemd_core::{CompileOptions, Format, Selector};
use voicemd_history::render::{explanation_text, log_text};
use voicemd_registry::{Error, Origin};
use voicemd_review::render::{self, TextOptions};
use voicemd_review::{Range, Request, review};
use voicemd_text::write_versioned;

use crate::arguments::{Compile, Diff, Explain, Lint, Log};
use crate::project::Project;
use crate::tool::Tool;

pub(crate) static TOOLS: LazyLock<[Tool; 5]> = LazyLock::new(|| {
    [
        Tool::new(
            "compile_voice_contract",
            "Gives the instructions that this project's VOICE.md sets for text that people read or hear.",
            compile,
        ),
        Tool::new(
            "lint_voice_output",
            "Checks a draft against the contract's phrases, patterns and limits. It gives a JSON list of findings, empty if there is none.",
            lint,
        ),
        Tool::new(
            "diff_voice_contracts",
            "Shows what an edit to any VOICE.md does: what it loosens or tightens, what is unclear and may loosen, a reading of each edit to prose, whom it reaches, and whether the gate passes.",
            diff,
        ),
        Tool::new(
            "explain_voice_value",
            "Shows a value in force, and each file, line and overlay that sets, masks or deletes it.",
            explain,
        ),
        Tool::new(
            "log_voice_contract",
            "Lists the newest 50 commits that changed one context, inherited edits included.",
            log,
        ),
    ]
});

fn compile(project: &Project, given: Compile, selector: Selector) -> Result<String, Error> {
    let mut options = CompileOptions::default();
    options.compact = given.compact;
    options.format = if given.ascii_only { Format::Ascii } else { Format::Prompt };
    Ok(project.context(&selector)?.compile(&options)?)
}

fn lint(project: &Project, given: Lint, selector: Selector) -> Result<String, Error> {
    let findings = project.context(&selector)?.linter().lint(&given.text);
    Ok(format!("{:#}", json!(findings)))
}

fn diff(project: &Project, given: Diff, selector: Selector) -> Result<String, Error> {
    let (repository, request) = project.request(given.folder.as_deref(), selector)?;
    let revisions = [given.base.as_deref().or(Some("HEAD")), given.head.as_deref()];
    let report =
        review(&repository, &Range::new(revisions.into_iter().flatten()), &request)?.report;
    written(|out| {
        if given.json { render::json(&report, out) } else { render::text(&report, layout(), out) }
    })
}

fn explain(project: &Project, given: Explain, selector: Selector) -> Result<String, Error> {
    let folder = given.folder.as_deref();
    let context = match (folder, &project.origin) {
        (None, _) => project.context(&selector)?,
        (Some(_), Origin::Revision(revision)) => {
            let (repository, Request { start, files, selector, .. }) =
                project.request(folder, selector)?;
            let snapshot = repository.snapshot(&revision.name)?;
            snapshot.contract(&start, &files)?.select(&selector)?
        }
        (Some(_), _) => {
            let mut discovery = project.discovery.clone();
            discovery.start = project.folder(folder)?;
            Origin::Disk(discovery).read().contract?.select(&selector)?
        }
    };
    let explanation = voicemd_history::explain(&context, &given.key)?;
    written(|out| {
        if given.json {
            write_versioned(&explanation, out)
        } else {
            explanation_text(&explanation, layout(), out)
        }
    })
}

fn log(project: &Project, given: Log, selector: Selector) -> Result<String, Error> {
    const MAX_COMMITS: usize = 50;
    let (repository, mut request) = project.request(given.folder.as_deref(), selector)?;
    request.ungated = !given.json;
    let snapshot = repository.snapshot(given.rev.as_deref().unwrap_or("HEAD"))?;
    let tip = snapshot.commit_for(request.files.last().unwrap_or(&request.start))?;
    let mut log = voicemd_history::log(&repository, &tip.to_string(), false, &request)?;
    log.commits.truncate(MAX_COMMITS);
    written(|out| {
        if given.json {
            write_versioned(&log, out)
        } else {
            log_text(&log, layout(), "`json` lists them", out)
        }
    })
}

fn layout() -> TextOptions {
    let mut options = TextOptions::default();
    options.width = 120;
    options.see_all = Some("`json` lists them");
    options
}

fn written(write: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<String, Error> {
    let mut out = Vec::new();
    write(&mut out).map_err(|error| Error::new(error, "try again"))?;
    Ok(String::from_utf8_lossy(&out).into())
}
