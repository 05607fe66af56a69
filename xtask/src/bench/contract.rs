//! The commands that the reference has too.

use std::path::Path;

use anyhow::{Result, ensure};

use super::row::Row;
use super::row::Target::Faster;
use super::timing::medians;
use super::{Bench, Times, fixtures};
use crate::repository::Repository;
use crate::workspace::output;

pub(super) fn compile(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let repository = fixtures::root_edit(folder, 1)?;
    let times = race(bench, &repository, "compile --profile spoken --format sha256", 40)?;
    Ok(vec![Row::new("compile", "the reference", times, Faster(50.0))])
}

pub(super) fn lint(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let repository = fixtures::many_phrases(folder, 1_000, 1_000_000)?;
    let times = race(bench, &repository, "lint --file reply.txt --json", 10)?;
    // The timed reply is clean, so that neither may stop early.
    let [ours, theirs] = [&bench.ours, &bench.reference.program()]
        .map(|it| repository.command(it).args(["lint", "--file", "VOICE.md"]).output());
    let (ours, theirs) = (ours?, theirs?);
    ensure!(ours.status.code() == Some(1) && ours.stdout == theirs.stdout, "the findings differ");
    Ok(vec![Row::new("lint, 1 MB and 1,000 phrases", "the reference", times, Faster(200.0))])
}

fn race(bench: &Bench, repository: &Repository, args: &str, runs: usize) -> Result<Times> {
    let [mut ours, mut theirs] =
        [&bench.ours, &bench.reference.program()].map(|it| repository.command(it));
    let said = output(ours.args(args.split(' ')))?;
    ensure!(said == output(theirs.args(args.split(' ')))?, "the two answers differ");
    medians([&mut ours, &mut theirs], runs)
}
