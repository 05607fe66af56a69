//! The wording that the formats for people share.

use std::collections::BTreeMap;

use voicemd_core::{Selector, Value};

use crate::{ContextDiff, Mask, Report, Revision, Status};

/// `1 change`, `2 changes`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub(super) fn some(names: &[impl AsRef<str>], most: usize) -> String {
    let shown = if names.len() <= most.saturating_add(1) { names } else { &names[..most] };
    let list = shown.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len() - shown.len() {
        0 => list,
        more => format!("{list} and {more} more"),
    }
}

/// A value on one line, as JSON.
pub(super) fn value(value: &Value) -> String {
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
pub(super) fn summary(report: &Report) -> String {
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
        (_, []) => format!("No changes in {scope}"),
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
        1 => format!("the contract {}", root_named(names[0])),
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
pub(super) fn root_named(contract: &str) -> &str {
    if contract == "." { "(root)" } else { contract }
}

/// Who masks a change, and with what.
pub(super) fn mask(mask: &Mask, most: usize) -> String {
    let names: Vec<_> = mask.contracts.iter().map(|name| root_named(name)).collect();
    let own = crate::prose::words::shorten(&value(&mask.value), 40);
    let (whom, source) = (some(&names, most), &mask.source);
    match &mask.overlay {
        Some((axis, name)) => format!("{whom}, under {axis} {name}, by {own} at {source}"),
        None => format!("{whom} by {own} at {source}"),
    }
}
