//! Seeded hierarchies, valid and invalid, and the commands to try on each.

mod contract;
mod dice;
mod layout;
mod yaml;

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::{Result, ensure};
use serde_json::json;

use super::Tally;
use super::jobs::{Job, Rivals, Trial};
use super::samples::FORMATS;
use crate::workspace::write;
use dice::Dice;

pub(super) fn check(rivals: &Rivals<'_>, seeds: Range<u64>) -> Result<Tally> {
    let mut jobs = Vec::new();
    for seed in seeds.clone() {
        let dice = &mut Dice::new(seed);
        let base = layout::build(dice, &rivals.scratch.join(format!("seed-{seed}")))?;
        for (args, stdin) in commands(dice, &base)? {
            jobs.push(Job { args: [args, base.args.clone()].concat(), stdin, ..base.clone() });
        }
    }
    let trials = rivals.run(&jobs)?;

    // Agreeing that everything is broken, or that nothing is, would prove little.
    let mut verdicts = BTreeMap::new();
    for trial in trials
        .iter()
        .filter(|it| it.job.args[0] == "validate" && !it.job.args.contains(&"--strict".into()))
    {
        let level =
            trial.theirs.stdout.lines().next().and_then(|line| line.strip_prefix("conformance: "));
        *verdicts.entry(level.unwrap_or("unreadable")).or_insert(0) += 1;
    }
    let compiled =
        trials.iter().filter(|it| it.job.args[0] == "compile" && it.theirs.code == 0).count();
    let crashes = trials.iter().filter(|it| it.theirs.crashed).count();
    let count = seeds.count();
    println!("{count} hierarchies, by the reference's verdict: {verdicts:?}");
    println!("{compiled} compilations succeeded; the reference died on {crashes} commands");
    ensure!(
        count < 1_000 || verdicts.len() == 6 && compiled >= count,
        "the hierarchies are not varied enough"
    );
    Ok(trials.iter().map(Trial::verdict).collect())
}

/// Arguments, each with its standard input.
fn commands(dice: &mut Dice, base: &Job) -> Result<Vec<(Vec<String>, String)>> {
    let words = |words: &[&str]| words.iter().map(|word| (*word).to_owned()).collect::<Vec<_>>();
    let maybe = |dice: &mut Dice, percent, flags: &[&str]| {
        if dice.chance(percent) { words(flags) } else { Vec::new() }
    };
    let mut all = vec![
        [words(&["discover"]), maybe(dice, 50, &["--json"])].concat(),
        words(&["validate"]),
        words(&["validate", "--strict"]),
    ];
    for format in ["sha256", "prompt", dice.pick(&FORMATS), dice.pick(&FORMATS)] {
        let budget = dice.pick(&["255", "256", "420", "900"]);
        let options = [
            maybe(dice, 25, &["--compact"]),
            maybe(dice, 15, &["--max-chars", budget]),
            maybe(dice, 15, &["--prov"]),
        ];
        all.push(
            [words(&["compile", "--format", format]), selector(dice), options.concat()].concat(),
        );
    }

    let responses = base.folder.join("responses.jsonl");
    let line = |dice: &mut Dice, id| {
        json!({"id": id, dice.pick(&["response", "output"]): dice.reply()}).to_string()
    };
    write(
        &responses,
        [line(dice, "a"), String::new(), line(dice, "b")]
            .join(dice.pick(&["\n", "\r\n"]))
            .replace('\u{2028}', "\\u2028"),
    )?;
    all.push(
        [
            words(&["test"]),
            maybe(dice, 40, &["--responses", "responses.jsonl"]),
            maybe(dice, 30, &["--allow-skips"]),
        ]
        .concat(),
    );

    write(&base.folder.join("reply.txt"), dice.reply())?;
    let mut all: Vec<_> = all.into_iter().map(|args| (args, String::new())).collect();
    for input in
        [vec![format!("--text={}", dice.reply())], maybe(dice, 50, &["--file", "reply.txt"])]
    {
        all.push((
            [words(&["lint"]), input, selector(dice), maybe(dice, 50, &["--json"])].concat(),
            dice.reply(),
        ));
    }
    Ok(all)
}

fn selector(dice: &mut Dice) -> Vec<String> {
    let mut flags = Vec::new();
    for axis in voicemd_core::Axis::ALL {
        if dice.chance(18) {
            let name = if dice.chance(4) {
                dice.pick(&["nobody", " ", ""])
            } else {
                contract::names(axis)[0]
            };
            flags.push(format!("--{axis}={name}"));
        }
    }
    flags
}
