//! The wording that the formats for people share.

pub(super) mod agreed;
pub mod floors;
mod gate;
pub(super) mod passage;

use std::collections::BTreeMap;
use std::fmt::Display;

use voicemd_core::{Selector, Value};
use voicemd_text::{count, shorten, some};

pub use agreed::awaited;
pub(super) use gate::approve_command;
pub use gate::{unclear_passed, verdict};
pub(super) use passage::Mark;
pub use passage::{Stretch, before_and_after, movement, side_by_side};

use crate::{
    Assessment, BrokenTest, Change, ContextDiff, Kind, Label, Mask, ModelVerdict, Note, Replay,
    Report, Revision, SecondOpinion, Side, Standing, Status, Witness,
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
    match tally(report.contexts.iter().map(|context| context.status)) {
        statuses if statuses.is_empty() => headline(report),
        statuses => format!("{}; contexts: {statuses}", headline(report)),
    }
}

/// How many changes of each label there are, and in how many contracts.
pub fn headline(report: &Report) -> String {
    let felt =
        contracts(report.contexts.iter().filter(|context| context.status != Status::Inert)).len();
    let all = count(report.contracts, "contract");
    let scope =
        if felt == report.contracts || felt == 0 { all } else { format!("{felt} of {all}") };
    let labels = tally(report.changes.iter().map(Change::label));
    let changes = count(report.changes.len(), "change");
    match (report.changes.is_empty(), report.contexts.is_empty()) {
        (true, true) => format!("No changes in {scope}"),
        (true, false) => format!("No setting or prose changed in {scope}"),
        (false, true) => format!("{changes} ({labels}) to the gate; none in {scope}"),
        (false, false) => format!("{changes} ({labels}) in {scope}"),
    }
}

/// `2 loosened, 1 unclear`.
fn tally<T: Ord + Display>(items: impl Iterator<Item = T>) -> String {
    let mut numbers = BTreeMap::new();
    items.for_each(|item| *numbers.entry(item).or_insert(0) += 1);
    let parts: Vec<_> = numbers.iter().map(|(item, number)| format!("{number} {item}")).collect();
    parts.join(", ")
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
pub fn verb(change: &Change) -> &'static str {
    match change.kind {
        Kind::ValueAdded | Kind::ItemAdded | Kind::ProseAdded => "added",
        Kind::ValueRemoved | Kind::ItemRemoved | Kind::ProseRemoved => "removed",
        Kind::ValueChanged | Kind::TextChanged => "changed",
        Kind::Reordered => "reordered",
        Kind::ProseChanged => "reworded",
        Kind::ProseMoved => "moved",
        Kind::ProseRewrapped if change.before.is_none() || change.after.is_none() => {
            "layout changed"
        }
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

/// All else that there is to say about a change but its notes, each with a label.
pub fn facts(
    report: &Report,
    change: &Change,
    contexts: &[&ContextDiff],
    most: usize,
) -> Vec<(&'static str, String)> {
    let mut facts = own_facts(change);
    facts.extend(spread(report, change, contexts, most));
    facts
}

/// What sets a change apart from others with the same cause.
pub(super) fn own_facts(change: &Change) -> Vec<(&'static str, String)> {
    let opinion = change.second_opinion.as_ref().map(|opinion| {
        let SecondOpinion { model, explanation, .. } = opinion;
        ("opinion", format!("a model ({model}) says {}: {explanation}", model_verdict(opinion)))
    });
    let reading = change.reading.clone().map(|reading| ("reading", reading));
    let proof = change.witness.as_ref().map(|proof| ("witness", witness(proof)));
    let floor = change.floor.as_ref().map(|floor| ("floor", floors::under(floor)));
    let evidence = [reading, opinion, proof, floor].into_iter().flatten();
    evidence.chain(agreed::facts(change)).chain(standing(change)).collect()
}

/// How a change comes about, and whom it does and does not reach.
pub(super) fn spread(
    report: &Report,
    change: &Change,
    contexts: &[&ContextDiff],
    most: usize,
) -> Vec<(&'static str, String)> {
    let mut facts = Vec::from_iter(change.explanation().map(|why| ("because", why)));
    facts.extend((!contexts.is_empty()).then(|| ("reaches", reach(report, contexts, most))));
    facts.extend(change.masked_by.iter().take(most).map(|own| ("masked in", mask(own, most))));
    let left = change.masked_by.len().saturating_sub(most);
    facts.extend((left > 0).then(|| ("masked in", count(left, "more place"))));
    facts
}

/// What has approved a change, or blocks it.
pub(super) fn standing(change: &Change) -> Option<(&'static str, String)> {
    match &change.standing {
        Standing::Approved(files) => Some(("approved in", some(&Vec::from_iter(files), 3))),
        Standing::Blocked if change.breaks_a_floor() => {
            change.floor.as_ref().map(|floor| ("blocked by", floors::cure(floor)))
        }
        Standing::Blocked => Some((
            "blocked by",
            "a note in .voicemd/review.yaml; undo the change, or remove the note first".to_owned(),
        )),
        Standing::Free | Standing::NeedsApproval => None,
    }
}

/// A model's verdict, and what it did to the reader's.
pub(super) fn model_verdict(opinion: &SecondOpinion) -> String {
    match (opinion.verdict, opinion.raised_from) {
        (ModelVerdict::Harmless, _) => "harmless".to_owned(),
        (verdict, None) => verdict.label().to_string(),
        (verdict, Some(Label::Altered)) => format!("{}, raised from harmless", verdict.label()),
        (verdict, Some(own)) => format!("{}, raised from {own}", verdict.label()),
    }
}

/// A witness and its finding. That of a limit is only described, since it is one word many times over.
pub(super) fn witness(witness: &Witness) -> String {
    match length_of(witness) {
        Some(length) => format!("{length} {}", outcome(witness)),
        None => format!(
            "{} {} ({}: {})",
            value(&shorten(&witness.text, 60).as_str().into()),
            outcome(witness),
            witness.finding.severity,
            shorten(&witness.finding.message, 100)
        ),
    }
}

/// For a witness of a limit that is one word many times over, `a reply of 51 words`.
pub fn length_of(witness: &Witness) -> Option<String> {
    let unit = match &*witness.finding.rule_id {
        "response.max_words" => "word",
        "response.max_sentences" => "sentence",
        _ => return None,
    };
    let parts = Vec::from_iter(witness.text.split(' '));
    let is_repeated = parts.iter().all(|part| *part == parts[0]);
    is_repeated.then(|| format!("a reply of {}", count(parts.len(), unit)))
}

/// What the two sides make of a witness.
pub fn outcome(witness: &Witness) -> &'static str {
    let is_whole = witness.passes_other_side && witness.finding.is_error();
    match (witness.flagged_by, is_whole, length_of(witness).is_some()) {
        (Side::Base, true, _) => "was rejected and now passes",
        (Side::Head, true, _) => "passed and is now rejected",
        (Side::Base, false, true) => "is no longer too long",
        (Side::Head, false, true) => "is now too long",
        (Side::Base, false, false) => "no longer gets this finding",
        (Side::Head, false, false) => "now gets this finding",
    }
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
