//! The wording of who has approved a change, and who has yet to.

use voicemd_text::{count, shorten, some};

use crate::{Agreement, Change, Missing, Report, Standing};

/// The most approvals, groups or members that are named in one place.
pub(crate) const MAX_NAMED: usize = 8;
const MAX_REASON_CHARS: usize = 400;

/// Each approval that counts, and each that is missing, with a label.
pub(super) fn facts(change: &Change) -> Vec<(&'static str, String)> {
    let mut facts = Vec::new();
    for agreement in change.agreements.iter().take(MAX_NAMED) {
        let reason = format!("“{}”", reason(agreement));
        facts.push(match who(agreement, str::to_owned) {
            Some(who) => ("approved by", format!("{who}: {reason}")),
            None => ("reason", format!("{reason} (not signed)")),
        });
    }
    let left = change.agreements.len().saturating_sub(MAX_NAMED);
    facts.extend((left > 0).then(|| ("approved by", format!("{left} more"))));
    facts.extend(needs(change).map(|need| ("needs", need)));
    facts
}

/// Who signed, when, and on whose word. `show` makes a user's text fit for the format.
pub(crate) fn who(agreement: &Agreement, show: fn(&str) -> String) -> Option<String> {
    let mut text = show(agreement.by.as_ref()?);
    text.extend(agreement.at.map(|time| format!(" at {time}")));
    let voucher = agreement.vouched_by.as_deref().map(show);
    text.extend(voucher.map(|voucher| format!(", vouched for by the CI key of {voucher}")));
    text.extend(agreement.via.as_deref().map(|via| format!(", via {}", show(&shorten(via, 200)))));
    Some(text)
}

/// On one line.
pub(crate) fn reason(agreement: &Agreement) -> String {
    shorten(&Vec::from_iter(agreement.reason.split_whitespace()).join(" "), MAX_REASON_CHARS)
}

/// Whose approval a change waits for.
pub(crate) fn needs(change: &Change) -> impl Iterator<Item = String> {
    waited_for(change).iter().take(MAX_NAMED).map(need)
}

/// No approval would lift a blocker, so a blocked change waits for no one.
fn waited_for(change: &Change) -> &[Missing] {
    if change.standing == Standing::NeedsApproval { &change.missing } else { &[] }
}

/// `2 approvals from legal (a, b, c)`.
fn need(missing: &Missing) -> String {
    let group = missing.group.as_deref().unwrap_or("any group");
    let members = match (some(&missing.members, MAX_NAMED), missing.members.len()) {
        (_, 0) => "no member is left who may give one".to_owned(),
        (names, left) if left < missing.count => format!("too few are left who may: {names}"),
        (names, _) => names,
    };
    format!("{} from {group} ({members})", count(missing.count, "approval"))
}

/// Whose approval the gate waits for, over all the changes; nothing without `approvers`.
pub fn awaited(report: &Report) -> Vec<String> {
    let mut said = foldhash::HashSet::default();
    let needs = report.changes.iter().flat_map(waited_for).map(need);
    let mut needs: Vec<_> = needs.filter(|need| said.insert(need.clone())).collect();
    if needs.len() > MAX_NAMED + 1 {
        let more = needs.split_off(MAX_NAMED).len();
        needs.push(format!("{more} more, as each change says"));
    }
    needs
}

/// Whether only a signed approval would count.
pub(crate) fn needs_signature(report: &Report) -> bool {
    report.changes.iter().any(|change| !waited_for(change).is_empty())
}

/// What the printed command leaves to commit.
pub(crate) fn written(report: &Report) -> &'static str {
    if needs_signature(report) { "the two files that it writes" } else { "the file that it writes" }
}
