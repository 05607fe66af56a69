//! `diff`, beside Git and the reference.

use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::row::Row;
use super::row::Target::{Faster, Within};
use super::timing::{medians, once, peak_megabytes};
use super::{Bench, Times, fixtures};
use crate::repository::Repository;
use crate::workspace::output;

const CONTRACTS: usize = 1_000;
const DIFF: &str = "diff HEAD~1 --profile spoken";

pub(super) fn command(repository: &Repository, program: impl AsRef<Path>, args: &str) -> Command {
    let mut command = repository.command(program.as_ref());
    command.args(args.split(' '));
    command
}

/// Our command, once it has been seen to say `expected`.
fn ours(bench: &Bench, repository: &Repository, args: &str, expected: &str) -> Result<Command> {
    let mut command = command(repository, &bench.ours, args);
    ensure!(output(&mut command)?.contains(expected), "`{args}` does not say `{expected}`");
    Ok(command)
}

pub(super) fn one_contract(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    const BY_HAND: &str = r#""$0" compile --profile spoken --start ../base >../old &&
        "$0" compile --profile spoken >../new && ! diff ../old ../new"#;
    let repository = fixtures::root_edit(&folder.join("head"), 1)?;
    repository.git(&["worktree", "add", "--quiet", "--detach", "../base", "HEAD~1"])?;
    let mut ours = ours(bench, &repository, DIFF, "we guarantee")?;
    let mut theirs = repository.command("sh");
    theirs.args(["-c", BY_HAND]).arg(bench.reference.program());
    let mut installed = command(&repository, &bench.installed, DIFF);
    let mut git = command(&repository, "git", "diff HEAD~1");
    let [released, installed, git] = medians([&mut ours, &mut installed, &mut git], 400)?;
    let by_hand = medians([&mut ours, &mut theirs], 30)?;
    Ok(vec![
        Row::new("diff, one contract", "git diff", [released, git], Within(1.5)),
        Row::new("the same, from cargo install", "git diff", [installed, git], Within(1.25)),
        Row::new("diff, one contract", "two reference compiles and diff", by_hand, Faster(100.0)),
    ])
}

/// The times of the last commit's diff, once both programs agree on every hash. `repository` is `folder`/head.
fn beside_the_reference(bench: &Bench, repository: &Repository, folder: &Path) -> Result<Times> {
    repository.git(&["worktree", "add", "--quiet", "--detach", "../base", "HEAD~1"])?;
    let mut theirs = bench.reference.script("hash_checkouts.py");
    let (their_time, hashes) =
        once(theirs.arg("spoken").args([folder.join("base"), folder.join("head")]))?;

    let mut json = command(repository, &bench.ours, &format!("{DIFF} --format=json"));
    let report: Value = serde_json::from_str(&output(&mut json)?)?;
    let hashes: Value = serde_json::from_str(&hashes)?;
    let agrees = |context: &&Value| {
        let name = context["contract"].as_str().unwrap_or_default();
        (&context["base_sha256"], &context["head_sha256"]) == (&hashes[0][name], &hashes[1][name])
    };
    let agreed = report["contexts"].as_array().into_iter().flatten().filter(agrees).count();
    ensure!(agreed == CONTRACTS, "only {agreed} contracts have the reference's hashes");
    Ok([medians([&mut json], 20)?[0], their_time])
}

pub(super) fn root_edit(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let small = fixtures::root_edit(&folder.join("head"), CONTRACTS)?;
    let large = fixtures::root_edit(&folder.join("large"), 10 * CONTRACTS)?;
    let times = beside_the_reference(bench, &small, folder)?;
    let mut rows =
        vec![Row::new("a root edit over 1,000 contracts", "the reference", times, Faster(500.0))];
    for format in ["text", "markdown", "json", "github", "sarif"] {
        let args = format!("{DIFF} --format={format}");
        let mut over_all = ours(bench, &large, &args, "we guarantee")?;
        let times = medians([&mut over_all, &mut command(&small, &bench.ours, &args)], 7)?;
        let row = Row::new(&format!("over 10,000, as {format}"), "over 1,000", times, Within(12.0));
        rows.push(row.using(peak_megabytes(&over_all)?));
    }
    Ok(rows)
}

pub(super) fn small_root(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    const WORK: &str = "a small root's edit over 1,000 contracts";
    let repository = fixtures::small_root_edit(&folder.join("head"), CONTRACTS)?;
    let times = beside_the_reference(bench, &repository, folder)?;
    let mut ours = ours(bench, &repository, "diff HEAD~1 HEAD --profile spoken", "we guarantee")?;
    let mut git = command(&repository, "git", "grep -l forbidden HEAD~1 HEAD -- *VOICE.md");
    Ok(vec![
        Row::new(WORK, "the reference", times, Faster(700.0)),
        Row::new(
            WORK,
            "git grep over both commits",
            medians([&mut ours, &mut git], 40)?,
            Within(3.0),
        ),
    ])
}

pub(super) fn locks(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let plain = fixtures::root_edit(&folder.join("plain"), 1_000)?;
    let locked = fixtures::locked_root_edit(&folder.join("locked"), 1_000)?;
    let mut rows = Vec::new();
    for (selectors, args, runs) in [("one profile", DIFF, 20), ("all selectors", "diff HEAD~1", 7)]
    {
        let [mut with, mut without] =
            [ours(bench, &locked, args, "we guarantee")?, command(&plain, &bench.ours, args)];
        let work = format!("a root edit with four locks, {selectors}");
        rows.push(Row::new(
            &work,
            "without them",
            medians([&mut with, &mut without], runs)?,
            Within(1.25),
        ));
    }
    locked.replace("teams/team-0/agent-1/VOICE.md", "max_words: 101", "max_words: 301")?;
    let said = command(&locked, &bench.ours, "diff HEAD~1").output()?.stdout;
    ensure!(
        String::from_utf8_lossy(&said).contains("blocked by a floor"),
        "the locks hold nothing"
    );
    Ok(rows)
}

pub(super) fn leaf_edit(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let repository = fixtures::leaf_edit(folder, 10_000)?;
    let mut ours = ours(bench, &repository, "diff HEAD~1 HEAD", "in 2 of 10000 contracts")?;
    let mut git = command(&repository, "git", "grep -l extends HEAD -- *VOICE.md");
    let times = medians([&mut ours, &mut git], 40)?;
    Ok(vec![Row::new("a leaf edit among 10,000 contracts", "git grep", times, Within(1.5))])
}

pub(super) fn work_tree(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let repository = fixtures::crowded(folder, 100_000)?;
    let mut ours = ours(bench, &repository, "diff", "we guarantee")?;
    let times = medians([&mut ours, &mut command(&repository, "git", "status")], 20)?;
    Ok(vec![Row::new("the work tree, among 100,000 files", "git status", times, Within(2.0))])
}

pub(super) fn prose(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    const ARGS: &str = "diff HEAD~1 HEAD";
    const AGAINST: &str = "git diff --word-diff";
    let git = |repository| command(repository, "git", "diff --word-diff HEAD~1 HEAD");

    let handbook = fixtures::handbook(&folder.join("handbook"), 60_000)?;
    let mut edited = ours(bench, &handbook, ARGS, "reading: ")?;
    let times = medians([&mut edited, &mut git(&handbook)], 200)?;
    let mut rows = vec![Row::new("60 KB of policies, each edited", AGAINST, times, Within(3.0))];

    let few = fixtures::excepted(&folder.join("few"), 1_000)?;
    let many = fixtures::excepted(&folder.join("many"), 10_000)?;
    let mut few = ours(bench, &few, ARGS, "(1000 loosened)")?;
    let mut many = ours(bench, &many, ARGS, "(10000 loosened)")?;
    let times = medians([&mut many, &mut few], 10)?;
    let row = Row::new("10,000 bans, each given an exception", "1,000", times, Within(12.0));
    rows.push(row.using(peak_megabytes(&many)?));

    let rewritten = fixtures::rewritten(&folder.join("rewritten"), 1 << 20)?;
    let mut unrelated = ours(bench, &rewritten, ARGS, "1 changed")?;
    let times = medians([&mut unrelated, &mut git(&rewritten)], 10)?;
    let row = Row::new("two unrelated 1 MiB files", AGAINST, times, Within(10.0));
    rows.push(row.using(peak_megabytes(&unrelated)?));
    Ok(rows)
}
