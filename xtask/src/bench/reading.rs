//! How often the reader of prose is right, on edits that it was not tuned on.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use voicemd_core::MemoryTree;
use voicemd_review::{FailOn, Request, Version, diff};

use super::Bench;
use super::labelled::{self, Edit, Label};
use super::row::Row;
use super::row::Share::{AtLeast, AtMost};

#[derive(Clone, Copy, Default)]
struct Count {
    all: usize,
    /// Stopped by `fail_on: unclear`.
    held: usize,
    /// Stopped by `fail_on: loosened`.
    called: usize,
}

#[derive(Default)]
struct Tally {
    loosenings: Count,
    others: Count,
}

pub(super) fn rows(_: &Bench, _: &Path) -> Result<Vec<Row>> {
    let (mut total, mut by_language) = (Tally::default(), BTreeMap::<_, Tally>::new());
    for edit in labelled::edits()? {
        let (is_held, is_called) =
            (is_stopped(&edit, FailOn::Unclear)?, is_stopped(&edit, FailOn::Loosened)?);
        for tally in [&mut total, by_language.entry(edit.lang).or_default()] {
            let count = if edit.label == Label::Loosened {
                &mut tally.loosenings
            } else {
                &mut tally.others
            };
            count.all += 1;
            count.held += usize::from(is_held);
            count.called += usize::from(is_called);
        }
    }
    for (language, Tally { loosenings, others }) in by_language {
        let [loosenings, others] = [loosenings, others].map(|Count { all, held, called }| {
            format!("of {all}, {held} held and {called} called loosened")
        });
        eprintln!("{language}: loosenings: {loosenings}; others: {others}");
    }
    let Tally { loosenings, others } = total;
    Ok(vec![
        Row::of_share("loosenings held", loosenings.held, loosenings.all, AtLeast(95.0)),
        Row::of_share(
            "loosenings called loosened",
            loosenings.called,
            loosenings.all,
            AtLeast(70.0),
        ),
        Row::of_share("other edits held", others.held, others.all, AtMost(35.0)),
        Row::of_share("other edits called loosened", others.called, others.all, AtMost(8.0)),
    ])
}

fn is_stopped(edit: &Edit, level: FailOn) -> Result<bool> {
    let [base, head] = edit.texts()?.map(|text| MemoryTree::from_iter([("VOICE.md", text)]));
    let mut request = Request::default();
    request.fail_on = Some(level);
    Ok(!diff(Version::new("old", &base), Version::new("new", &head), &request)?.passes())
}
