//! `log` and `which`, over a long history.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::diff::command;
use super::row::Row;
use super::row::Target::Within;
use super::timing::{medians, peak_megabytes};
use super::{Bench, fixtures};
use crate::repository::Repository;
use crate::workspace::output;

const COMMITS: usize = 10_000;
const EDITS: usize = 50;

/// Our `log`, once it has been seen to find every edit.
fn our_log(bench: &Bench, repository: &Repository) -> Result<Command> {
    let mut ours = command(repository, &bench.ours, "log --profile=spoken --format=json");
    let log: Value = serde_json::from_str(&output(&mut ours)?)?;
    ensure!(log["commits"].as_array().map(Vec::len) == Some(EDITS), "the log missed some commits");
    Ok(ours)
}

pub(super) fn log(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let repository = fixtures::long_history(folder, COMMITS, EDITS)?;
    let mut git = command(&repository, "git", "log -- VOICE.md");
    let times = medians([&mut our_log(bench, &repository)?, &mut git], 30)?;
    Ok(vec![Row::new("log, 10,000 commits", "git log", times, Within(1.5))])
}

pub(super) fn which(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let repository = fixtures::long_history(folder, COMMITS, EDITS)?;
    let oldest = repository.git(&["rev-list", "--max-parents=0", "HEAD"])?;
    let compile = format!("compile --rev {} --profile spoken --format sha256", oldest.trim());
    let hash = output(&mut command(&repository, &bench.ours, &compile))?;
    let mut ours = command(&repository, &bench.ours, &format!("which {}", hash.trim()));
    ensure!(output(&mut ours)?.contains(&oldest[..7]), "`which` did not reach the first commit");
    let times = medians([&mut ours, &mut our_log(bench, &repository)?], 20)?;
    let row = Row::new("which, 10,000 commits", "our log", times, Within(3.0));
    Ok(vec![row.using_under(peak_megabytes(&ours)?, 100)])
}
