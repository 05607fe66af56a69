//! Measures us beside Git and the Python reference, in one run, and holds the ratios to targets.

mod fixtures;
mod load;
mod timing;
mod verify;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};
use serde_json::Value;

use crate::reference::Reference;
use crate::workspace::{build, output};
use timing::{medians, once};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run only the benchmarks whose name contains this
    filter: Option<String>,
}

struct Bench {
    ours: PathBuf,
    reference: Reference,
}

enum Target {
    /// Ours is at least so many times faster.
    Faster(f64),
    /// Ours takes at most so many times as long.
    Within(f64),
}

/// Our time, and the other program's.
type Times = [Duration; 2];
type Benchmark = (&'static str, &'static str, Target, fn(&Bench, &Path) -> Result<Times>);

const BENCHMARKS: [Benchmark; 8] = [
    ("compile", "the reference", Target::Faster(50.0), compile),
    ("diff, one contract", "git diff", Target::Within(3.0), single_diff),
    ("diff, root edit over 1,000 contracts", "the reference", Target::Faster(200.0), root_edit),
    ("log, 10,000 commits", "git log", Target::Within(1.5), log),
    ("verify, a release", "sha256sum -c", Target::Within(1.5), verify::release),
    ("verify, a bundle of 1,000 contracts", "sha256sum -c", Target::Within(1.5), verify::bundle),
    (
        "registry, a prompt at @prod",
        "the reference's sidecar",
        Target::Faster(100.0),
        load::registry,
    ),
    ("sidecar, a prompt", "the reference's sidecar", Target::Faster(100.0), load::sidecar),
];

pub(crate) fn run(options: &Options) -> Result<()> {
    let bench = Bench { ours: build("release")?, reference: Reference::install()? };
    println!(
        "| work | ours | against | theirs | ratio | target |\n| --- | --- | --- | --- | --- | --- |"
    );
    let (mut ran, mut missed) = (0, 0);
    for (name, rival, target, measure) in BENCHMARKS {
        if options.filter.as_ref().is_some_and(|filter| !name.contains(filter)) {
            continue;
        }
        let folder = tempfile::Builder::new().prefix("voicemd-bench-").tempdir()?;
        let [ours, theirs] = measure(&bench, folder.path())?;
        let ratio = ours.div_duration_f64(theirs);
        let (is_met, ratio, target) = match target {
            Target::Faster(least) => (
                1.0 / ratio >= least,
                format!("{:.0} × faster", 1.0 / ratio),
                format!("at least {least}"),
            ),
            Target::Within(most) => {
                (ratio <= most, format!("{ratio:.2} × as long"), format!("at most {most}"))
            }
        };
        let verdict = if is_met { "" } else { ": MISSED" };
        println!("| {name} | {ours:.1?} | {rival} | {theirs:.1?} | {ratio} | {target}{verdict} |");
        (ran, missed) = (ran + 1, missed + usize::from(!is_met));
    }
    ensure!(ran > 0, "no benchmark has that name");
    ensure!(missed == 0, "{missed} of {ran} targets were missed");
    Ok(())
}

const DIFF: [&str; 4] = ["diff", "HEAD~1", "--profile", "spoken"];

fn compile(bench: &Bench, folder: &Path) -> Result<Times> {
    let repository = fixtures::root_edit(folder, 1)?;
    let [mut ours, mut theirs] =
        [&bench.ours, &bench.reference.program()].map(|it| repository.command(it));
    for command in [&mut ours, &mut theirs] {
        command.args(["compile", "--profile", "spoken", "--format", "sha256"]);
    }
    ensure!(output(&mut ours)? == output(&mut theirs)?, "the two hashes differ");
    medians([&mut ours, &mut theirs], 40)
}

fn single_diff(bench: &Bench, folder: &Path) -> Result<Times> {
    let repository = fixtures::root_edit(folder, 1)?;
    let (mut ours, mut git) = (repository.command(&bench.ours), repository.command("git"));
    ensure!(output(ours.args(DIFF))?.contains("we guarantee"), "the diff missed the edit");
    medians([&mut ours, git.args(["diff", "HEAD~1"])], 400)
}

fn root_edit(bench: &Bench, folder: &Path) -> Result<Times> {
    const CONTRACTS: usize = 1_000;
    let repository = fixtures::root_edit(&folder.join("head"), CONTRACTS)?;
    repository.git(&["worktree", "add", "--quiet", "--detach", "../base", "HEAD~1"])?;
    let mut theirs = bench.reference.script("hash_checkouts.py");
    let (their_time, hashes) =
        once(theirs.arg("spoken").args([folder.join("base"), folder.join("head")]))?;

    let mut ours = repository.command(&bench.ours);
    let report: Value = serde_json::from_str(&output(ours.args(DIFF).arg("--format=json"))?)?;
    let hashes: Value = serde_json::from_str(&hashes)?;
    let agrees = |context: &&Value| {
        let name = context["contract"].as_str().unwrap_or_default();
        (&context["base_sha256"], &context["head_sha256"]) == (&hashes[0][name], &hashes[1][name])
    };
    let agreed = report["contexts"].as_array().into_iter().flatten().filter(agrees).count();
    ensure!(agreed == CONTRACTS, "only {agreed} contracts have the reference's hashes");
    let [our_time] = medians([&mut ours], 20)?;
    Ok([our_time, their_time])
}

fn log(bench: &Bench, folder: &Path) -> Result<Times> {
    const EDITS: usize = 50;
    let repository = fixtures::long_history(folder, 10_000, EDITS)?;
    let (mut ours, mut git) = (repository.command(&bench.ours), repository.command("git"));
    let log: Value =
        serde_json::from_str(&output(ours.args(["log", "--profile=spoken", "--format=json"]))?)?;
    ensure!(log["commits"].as_array().map(Vec::len) == Some(EDITS), "the log missed some commits");
    medians([&mut ours, git.args(["log", "--", "VOICE.md"])], 30)
}
