//! The differences that docs/compatibility.md names. Each must still be one, and be just that.

use anyhow::Result;

use super::Tally;
use super::jobs::{Job, Rivals};
use crate::workspace::write;

/// Lines of frontmatter, then the exit status of `compile`: ours, and the reference's.
const DIFFERENCES: [(&str, i32, i32); 6] = [
    ("x-sign: =", 0, 2),
    ("x-tab:\tvalue", 0, 2),
    ("x-flow: {key\n  : value}", 0, 2),
    ("x-asks: [?why]", 2, 0),
    ("x-text: \"one \u{2028}two\"", 2, 0),
    ("audiences: {a: text}\ntones: {t: {}}\nprofiles: {default: {audience: a, tone: t}}", 2, 1),
];

pub(super) fn check(rivals: &Rivals<'_>) -> Result<Tally> {
    let mut jobs = Vec::new();
    for (index, (lines, ..)) in DIFFERENCES.iter().enumerate() {
        let folder = rivals.scratch.join(format!("differences/{index}"));
        write(
            &folder.join("VOICE.md"),
            format!("---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: A\n{lines}\n---\nHi"),
        )?;
        jobs.push(Job::new(&folder, &["compile"]));
    }
    let trials = rivals.run(&jobs)?;
    let verdicts = trials.iter().zip(DIFFERENCES).map(|(trial, (_, ours, theirs))| {
        if (trial.ours.code, trial.theirs.code) == (ours, theirs) {
            Ok(())
        } else {
            Err(trial.describe())
        }
    });
    Ok(verdicts.collect())
}
