//! Channels on which each agent has a pin of its own, and long lists: ten times the input, beside
//! a tenth of it.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

use super::row::Row;
use super::row::Target::Within;
use super::timing::{median, medians, once, peak_megabytes};
use super::{Bench, fixtures};
use crate::repository::Repository;
use crate::service::Service;
use crate::workspace::output;

const PINS: usize = 10_000;
const RULES: usize = 3_000;
const PHRASES: usize = 9_000;
const RUNS: usize = 5;
const MAX_RATIO: f64 = 12.0;
const MAX_MEGABYTES: u64 = 400;

/// A repository, and how many pins it has.
type Fixture = (Repository, usize);

pub(super) fn rows(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let mut rows = channels(&bench.ours, folder)?;
    rows.extend(long_lists(&bench.ours, folder)?);
    Ok(rows)
}

/// The first page of a new registry, and then searches that it has never been asked.
pub(super) fn search(bench: &Bench, folder: &Path) -> Result<Vec<Row>> {
    let fixture = (fixtures::pinned_apart(folder, 1_000, 300)?, 1_000);
    let (mut pages, mut searches) = (Vec::new(), Vec::new());
    for _ in 0..RUNS {
        let service = Service::start(&mut afresh(&bench.ours, &fixture, "registry --repo=r=.")?)?;
        let time = |path: &str, says: &str| {
            let start = Instant::now();
            let page = service.text(path)?;
            ensure!(page.contains(says), "{path} does not say `{says}`");
            Ok(start.elapsed())
        };
        pages.push(time("/repos/r", " lagging")?);
        for number in [1, 42, 137, 500, 999] {
            searches.push(time(&format!("/repos/r?find=AGENT-{number}"), " found")?);
        }
    }
    let times = [median(&mut searches), median(&mut pages)];
    Ok(vec![Row::new("a search, 1,000 agents at 300 pins", "the first page", times, Within(0.05))])
}

fn channels(ours: &Path, folder: &Path) -> Result<Vec<Row>> {
    let build = |name, pins| fixtures::pinned_apart(&folder.join(name), pins, pins);
    let both = [(build("many", PINS)?, PINS), (build("few", PINS / 10)?, PINS / 10)];
    // In what a command must say, `#` is the number of pins, and `%` half of it.
    let commands = [
        ("channels", "channels", "# pins, % lagging"),
        ("diff @prod", "diff @prod HEAD", "in % of # contracts"),
        ("rollback", "rollback prod --reason=Back", "# pins moved"),
        ("promote", "promote prod --reason=On", "# pins moved"),
        ("bundle @prod", "bundle @prod --out=.git/bundle", "of # contracts"),
    ];
    let mut rows = Vec::new();
    for (name, args, says) in commands {
        let time = |fixture: &Fixture| {
            let (took, said) = once(&mut afresh(ours, fixture, args)?)?;
            require_said(&said, says, fixture)?;
            Ok(took)
        };
        let times = in_turn(&both, time)?;
        rows.push(row(name, times, peak_megabytes(&afresh(ours, &both[0], args)?)?));
    }
    let times = in_turn(&both, |fixture| Ok(overview(ours, fixture)?.0))?;
    rows.push(row("the Overview", times, overview(ours, &both[0])?.1));
    Ok(rows)
}

fn long_lists(ours: &Path, folder: &Path) -> Result<Vec<Row>> {
    let diff = |repository: &Repository, says: String| {
        let mut command = repository.command(ours);
        let said = output(command.args(["diff", "HEAD~1", "HEAD"]))?;
        ensure!(said.contains(&says), "the diff does not say `{says}`");
        Ok(command)
    };
    let rules = |count: usize| {
        let repository = fixtures::reworded_rules(&folder.join(format!("rules-{count}")), count)?;
        diff(&repository, format!("{count} changes"))
    };
    let phrases = |count: usize| {
        let repository = fixtures::other_phrases(&folder.join(format!("phrases-{count}")), count)?;
        diff(&repository, format!("{count} loosened"))
    };
    let lists = [
        ("3,000 rules, each reworded", "300", rules(RULES)?, rules(RULES / 10)?),
        ("9,000 phrases for 9,000 others", "900", phrases(PHRASES)?, phrases(PHRASES / 10)?),
    ];
    let mut rows = Vec::new();
    for (work, against, mut many, mut few) in lists {
        let row = Row::new(work, against, medians([&mut many, &mut few], 10)?, Within(MAX_RATIO));
        rows.push(row.using(peak_megabytes(&many)?));
    }
    Ok(rows)
}

fn row(name: &str, times: [Duration; 2], megabytes: u64) -> Row {
    Row::new(&format!("{name}, 10,000 distinct pins"), "1,000", times, Within(MAX_RATIO))
        .using_under(megabytes, MAX_MEGABYTES)
}

/// The median time for each fixture. They take turns.
fn in_turn(
    both: &[Fixture; 2],
    time: impl Fn(&Fixture) -> Result<Duration>,
) -> Result<[Duration; 2]> {
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..RUNS {
        for (fixture, times) in both.iter().zip(&mut times) {
            times.push(time(fixture)?);
        }
    }
    Ok(times.map(|mut times| median(&mut times)))
}

/// Our command, once all that an earlier one wrote is undone.
fn afresh(ours: &Path, (repository, _): &Fixture, args: &str) -> Result<Command> {
    repository.git(&["branch", "--force", "voicemd/channels", fixtures::PINNED_APART])?;
    let bundle = repository.top.join(".git/bundle");
    if bundle.exists() {
        std::fs::remove_dir_all(bundle)?;
    }
    let mut command = repository.command(ours);
    command.args(args.split(' '));
    Ok(command)
}

/// The time of the first request to a new registry, and its peak memory.
fn overview(ours: &Path, fixture: &Fixture) -> Result<(Duration, u64)> {
    let service = Service::start(&mut afresh(ours, fixture, "registry --repo=r=.")?)?;
    let start = Instant::now();
    let page = service.text("/repos/r")?;
    let took = start.elapsed();
    require_said(&page, "% lagging", fixture)?;
    Ok((took, service.peak_megabytes()?))
}

fn require_said(said: &str, form: &str, (_, pins): &Fixture) -> Result<()> {
    let expected = form.replace('#', &pins.to_string()).replace('%', &(pins / 2).to_string());
    ensure!(said.contains(&expected), "`{expected}` is not in the answer:\n{said:.500}");
    Ok(())
}
