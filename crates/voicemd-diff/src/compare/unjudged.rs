//! Holds an edit whose effect cannot be worked out, as if it loosened.

use voicemd_core::{Contract, Diagnostic, RepoPath, Source, TreeError};

use super::lineage::Lineage;
use crate::delta::Delta;
use crate::scope::Pair;
use crate::{Both, Cause, Change, Draft, Kind, Place, Side, Trees, overridden_by, rules};

/// A change if the base cannot be read and the head can, since no one knows what the base allowed.
/// A head that cannot be read fails as invalid.
pub(super) fn unreadable_base(
    contracts: Both<Option<&Contract>>,
    lineage: &Lineage<'_>,
) -> Option<Change> {
    let (base, head) = (contracts.base?, contracts.head);
    let at_head = head.map_or(&[][..], Contract::read_diagnostics);
    if at_head.iter().any(Diagnostic::is_error) {
        return None;
    }
    // Markers outside the YAML are no error, but they can turn all the settings into prose.
    let is_mended_conflict = |fault: &Diagnostic| {
        let is_like = |other: &Diagnostic| other.code == fault.code && file(other) == file(fault);
        fault.code == "merge-conflict" && !at_head.iter().any(is_like)
    };
    let fault =
        base.read_diagnostics().iter().find(|it| it.is_error() || is_mended_conflict(it))?;
    let place = match &fault.location {
        Some(at) => Place::in_file(RepoPath::of(&at.path), at.line),
        None => Place::new(base.sources().last().or_else(|| head?.sources().last())?, 1),
    };
    let why =
        if fault.is_error() { &fault.message } else { "it has the markers of a merge conflict" };
    let reading = format!("the base cannot be read, so what it allowed is unknown: {why}");
    Some(held(Cause::edit(place, Side::Base), reading, head, lineage))
}

/// Whether `delta` replaces a value that one of the base's `errors` is about, such as `"40"` for a
/// number. What it was meant to allow is unknown.
pub(super) fn replaces_refused_value(
    delta: &Delta,
    base: Option<&Contract>,
    errors: &[Diagnostic],
) -> bool {
    let (Kind::ValueChanged, Some(old)) = (delta.kind, &delta.before) else { return false };
    let Some(source) = base.and_then(|base| base.source_of(old.origin)) else { return false };
    let mut places = errors.iter().filter_map(|error| error.location.as_ref());
    places.any(|at| at.path == source.path() && at.line == old.origin.line)
}

/// A change for a contract in which a budget may cut text in more combinations than are tried.
pub(super) fn untried_budgets(head: &Contract, lineage: &Lineage<'_>) -> Option<Change> {
    let own = edited(Some(head), lineage).last().or(head.sources().last().map(|it| &**it))?;
    let reading =
        "a prompt budget may cut text in more combinations of selectors than can be tried";
    Some(held(Cause::edit(Place::new(own, 1), Side::Head), reading.into(), Some(head), lineage))
}

/// A change for an override that has come to stand beside an AGENTS.md, and so sets all of that aside.
pub(super) fn new_override(
    pair: &Pair,
    trees: Trees<'_>,
    lineage: &Lineage<'_>,
) -> Result<Option<Change>, TreeError> {
    let Both { base: None, head: Some(head) } = &pair.contracts else { return Ok(None) };
    let Some(overridden) = overridden_by(&pair.names.head) else { return Ok(None) };
    if !trees.head.exists(&overridden)? {
        return Ok(None);
    }
    let reading = format!(
        "Codex reads this new file in place of {}, whose rules then no longer apply",
        RepoPath::of(&overridden)
    );
    let cause = Cause::edit(Place::in_file(RepoPath::of(&pair.names.head), 1), Side::Head);
    Ok(Some(held(cause, reading, Some(head), lineage)))
}

fn file(diagnostic: &Diagnostic) -> Option<&std::path::Path> {
    diagnostic.location.as_ref().map(|at| &*at.path)
}

/// Its id rests on the head's text, so that an approval covers that text and no later one.
fn held(cause: Cause, reading: String, head: Option<&Contract>, lineage: &Lineage<'_>) -> Change {
    let change = Change::from(Draft {
        kind: Kind::TextChanged,
        rule: &rules::NOT_JUDGED,
        path: "contract".to_owned(),
        before: None,
        after: None,
        source: cause.place.clone(),
        cause,
    });
    let texts = edited(head, lineage).flat_map(|source| [source.frontmatter(), source.body()]);
    change.with_reading(reading).bound_to(texts)
}

/// The sources of the head that the base does not have just so.
fn edited<'a>(
    head: Option<&'a Contract>,
    lineage: &Lineage<'_>,
) -> impl Iterator<Item = &'a Source> {
    let sources = head.into_iter().flat_map(Contract::sources).map(|source| &**source);
    sources.filter(|source| lineage.at_base(source).is_none_or(|old| !old.has_same_text(source)))
}
