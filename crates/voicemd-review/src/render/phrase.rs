//! The wording that the formats for people share.

mod gate;

use std::collections::BTreeMap;

use voicemd_core::{Selector, Value};
use voicemd_diff::markdown::unwrapped;
use voicemd_diff::words;
use voicemd_diff::words::Piece;
use voicemd_text::{count, shorten, some};

pub(super) use gate::approve_command;
pub use gate::verdict;

use crate::{
    Assessment, BrokenTest, Change, ContextDiff, Kind, Mask, Note, Replay, Report, Revision, Side,
    Standing, Status, Witness,
};

/// A value on one line, as JSON.
pub fn value(value: &Value) -> String {
    match value {
        Value::List(items) => {
            format!("[{}]", items.iter().map(|it| self::value(it)).collect::<Vec<_>>().join(", "))
        }
        Value::Map(map) => {
            let entries: Vec<_> =
                map.iter().map(|(key, node)| format!("{key}: {}", self::value(node))).collect();
            format!("{{{}}}", entries.join(", "))
        }
        Value::BigInt(digits) => digits.to_string(),
        _ => serde_json::json!(value).to_string(),
    }
}

/// The whole report in one sentence.
pub fn summary(report: &Report) -> String {
    let mut directions = BTreeMap::new();
    report.changes.iter().for_each(|change| *directions.entry(change.direction).or_insert(0) += 1);
    let directions: Vec<_> =
        directions.iter().map(|(direction, number)| format!("{number} {direction}")).collect();
    let mut statuses = BTreeMap::new();
    report.contexts.iter().for_each(|context| *statuses.entry(context.status).or_insert(0) += 1);
    let statuses: Vec<_> =
        statuses.iter().map(|(status, number)| format!("{number} {status}")).collect();

    let felt =
        contracts(report.contexts.iter().filter(|context| context.status != Status::Inert)).len();
    let all = count(report.contracts, "contract");
    let scope =
        if felt == report.contracts || felt == 0 { all } else { format!("{felt} of {all}") };
    match (&directions[..], &statuses[..]) {
        ([], []) => format!("No changes in {scope}"),
        (_, []) => format!(
            "{} ({}) to the gate; none in {scope}",
            count(report.changes.len(), "change"),
            directions.join(", ")
        ),
        ([], _) => {
            format!("No setting or prose changed in {scope}; contexts: {}", statuses.join(", "))
        }
        _ => format!(
            "{} ({}) in {scope}; contexts: {}",
            count(report.changes.len(), "change"),
            directions.join(", "),
            statuses.join(", ")
        ),
    }
}

/// What was compared with what.
pub(super) fn sides(report: &Report) -> String {
    let name = |side: &Revision| match &side.commit {
        Some(commit) if commit.starts_with(&side.rev) => format!("{commit:.7}"),
        Some(commit) => format!("{} ({commit:.7})", side.rev),
        None => side.rev.clone(),
    };
    let selector =
        if report.selector.is_empty() { String::new() } else { format!(", {}", report.selector) };
    format!("{} → {}{selector}", name(&report.base), name(&report.head))
}

/// The contracts of contexts that are sorted by contract.
pub(super) fn contracts<'a>(contexts: impl IntoIterator<Item = &'a ContextDiff>) -> Vec<&'a str> {
    let mut names: Vec<&str> = contexts.into_iter().map(|context| &*context.contract).collect();
    names.dedup();
    names
}

/// Whom a change reaches, naming at most `most` of each kind.
pub(super) fn reach(report: &Report, contexts: &[&ContextDiff], most: usize) -> String {
    let names = contracts(contexts.iter().copied());
    let whom = match names.len() {
        1 => {
            let moved = contexts[0]
                .renamed_from
                .as_ref()
                .map(|old| format!(", which has moved from {old}"));
            format!("the contract {}{}", root_named(names[0]), moved.unwrap_or_default())
        }
        number => format!(
            "{number} contracts: {}",
            some(&names.iter().map(|it| root_named(it)).collect::<Vec<_>>(), most)
        ),
    };
    let mut seen = foldhash::HashSet::default();
    let selectors: Vec<&Selector> =
        contexts.iter().map(|it| &it.selector).filter(|it| seen.insert(*it)).collect();
    let (plain, named): (Vec<_>, Vec<_>) =
        selectors.iter().partition(|selector| selector.is_empty());
    let named: Vec<String> =
        named.iter().map(|selector: &&Selector| selector.to_string()).collect();
    match (&plain[..], &named[..]) {
        _ if !report.selector.is_empty() => whom,
        (_, []) => whom,
        ([], _) => format!("{whom}, under {}", some(&named, most)),
        _ => format!("{whom}, by default and under {}", count(named.len(), "selector")),
    }
}

/// A lone full stop is easy to miss in a sentence.
pub fn root_named(contract: &str) -> &str {
    if contract == "." { "(root)" } else { contract }
}

/// Who masks a change, and with what.
pub(super) fn mask(mask: &Mask, most: usize) -> String {
    let names: Vec<_> = mask.contracts.iter().map(|name| root_named(name)).collect();
    let own = shorten(&value(&mask.value), 40);
    let (whom, source) = (some(&names, most), &mask.source);
    match &mask.overlay {
        Some((axis, name)) => format!("{whom}, under {axis} {name}, by {own} at {source}"),
        None => format!("{whom} by {own} at {source}"),
    }
}

/// What happened.
pub fn verb(kind: Kind) -> &'static str {
    match kind {
        Kind::ValueAdded | Kind::ItemAdded | Kind::ProseAdded => "added",
        Kind::ValueRemoved | Kind::ItemRemoved | Kind::ProseRemoved => "removed",
        Kind::ValueChanged | Kind::TextChanged => "changed",
        Kind::Reordered => "reordered",
        Kind::ProseChanged => "reworded",
        Kind::ProseMoved => "moved",
        Kind::ProseRewrapped => "re-wrapped",
        Kind::SectionAdded => "section added",
        Kind::SectionRemoved => "section removed",
        Kind::SectionMoved => "section moved",
        Kind::SectionRenamed => "heading renamed",
        Kind::SelectorRemoved => "selector removed",
        Kind::ContractRemoved => "contract removed",
        Kind::PromptCut => "cut by the budget",
        Kind::PromptRestored => "no longer cut by the budget",
        _ => "changed",
    }
}

/// What a change is to.
pub fn title(change: &Change) -> String {
    let overlay = change.cause.overlay.as_ref().map(|(axis, name)| format!(" in {axis} {name}"));
    format!("{}{}", change.path, overlay.unwrap_or_default())
}

/// The old and the new as text, each with its sign.
pub(super) fn before_and_after(change: &Change) -> impl Iterator<Item = (&'static str, String)> {
    let is_text = change.kind.is_prose()
        || matches!(change.kind, Kind::TextChanged | Kind::PromptCut | Kind::PromptRestored);
    let show =
        move |it: &Value| it.as_text().filter(|_| is_text).map_or_else(|| value(it), str::to_owned);
    let [old, new] = if change.kind == Kind::ProseMoved { ["from", " "] } else { ["-", "+"] };
    [(old, &change.before), (new, &change.after)]
        .into_iter()
        .filter_map(move |(sign, it)| Some((sign, show(it.as_ref()?))))
}

/// A stretch of text, and whether it is what differs.
pub type Stretch = (bool, String);

/// The old and the new, to be set side by side.
pub fn side_by_side(change: &Change) -> [Option<Vec<Stretch>>; 2] {
    let mut texts = [None, None];
    for (sign, text) in before_and_after(change) {
        let text = if change.kind.is_prose() { unwrapped(&text) } else { text };
        texts[usize::from(matches!(sign, "+" | " "))] = Some(text);
    }
    let [Some(old), Some(new)] = &texts else {
        return texts.map(|it| it.map(|text| vec![(true, text)]));
    };
    let (mut left, mut right) = (Vec::new(), Vec::new());
    for piece in words::compare(old, new) {
        let (differs, old, new) = match piece {
            Piece::Kept(text) => (false, text, text),
            Piece::Swapped { old, new } => (true, old, new),
        };
        left.push((differs, old.to_owned()));
        right.push((differs, new.to_owned()));
    }
    [Some(left), Some(right)]
}

/// All else that there is to say about a change but its notes, each with a label.
pub fn facts(
    report: &Report,
    change: &Change,
    contexts: &[&ContextDiff],
    most: usize,
) -> Vec<(&'static str, String)> {
    let mut facts = own_facts(change);
    facts.extend(change.explanation().map(|why| ("because", why)));
    facts.extend((!contexts.is_empty()).then(|| ("reaches", reach(report, contexts, most))));
    facts.extend(change.masked_by.iter().take(most).map(|it| ("masked in", mask(it, most))));
    facts
}

/// What sets a change apart from others with the same cause.
pub(super) fn own_facts(change: &Change) -> Vec<(&'static str, String)> {
    let hint = (!change.hint.is_empty()).then(|| {
        (
            "hint",
            format!("a number or a word of obligation came or went: {}", some(&change.hint, 6)),
        )
    });
    let approval = match &change.standing {
        Standing::Approved(files) => Some(("approved in", some(&Vec::from_iter(files), 3))),
        _ => None,
    };
    let blocked = (change.standing == Standing::Blocked).then(|| {
        (
            "blocked by",
            "a note in .voicemd/review.yaml; undo the change, or remove the note first".to_owned(),
        )
    });
    [change.witness.as_ref().map(|it| ("witness", witness(it))), hint, approval, blocked]
        .into_iter()
        .flatten()
        .collect()
}

fn witness(witness: &Witness) -> String {
    let text = value(&shorten(&witness.text, 60).as_str().into());
    let is_whole = witness.passes_other_side && witness.finding.is_error();
    let outcome = match (witness.flagged_by, is_whole) {
        (Side::Base, true) => "was rejected and now passes",
        (Side::Head, true) => "passed and is now rejected",
        (Side::Base, false) => "no longer gets this finding",
        (Side::Head, false) => "now gets this finding",
    };
    format!(
        "{text} {outcome} ({}: {})",
        witness.finding.severity,
        shorten(&witness.finding.message, 100)
    )
}

/// A note of review.yaml, on one line.
pub fn note(note: &Note) -> String {
    let assessment =
        (note.assessment != Assessment::Unspecified).then(|| format!("[{}]", note.assessment));
    let parts = [&note.description, &note.explanation, &assessment, &note.reason];
    parts.into_iter().flatten().map(|part| part.trim()).collect::<Vec<_>>().join(" ")
}

/// A test that the head fails, and why.
pub fn broken_test(test: &BrokenTest) -> String {
    let names: Vec<_> = test.contracts.iter().map(|name| root_named(name)).collect();
    format!(
        "{} ({}) would now fail in {}: {}",
        test.id,
        test.source,
        some(&names, 4),
        test.failures.join("; ")
    )
}

/// A line of totals, then a line for each example.
pub(super) fn replay(replay: &Replay) -> Vec<String> {
    let groups = [
        ("newly rejected", &replay.newly_rejected),
        ("newly passing", &replay.newly_passing),
        ("not checked", &replay.unchecked),
    ];
    let totals = groups.map(|(name, replies)| format!("{} {name}", replies.count)).join(", ");
    let examples = groups.into_iter().flat_map(|(name, replies)| {
        replies.examples.iter().map(move |it| {
            format!("{name}: {} {} ({})", it.id, value(&it.response.as_str().into()), it.reason)
        })
    });
    std::iter::once(format!("{} replayed: {totals}", replay.replies)).chain(examples).collect()
}
