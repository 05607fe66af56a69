//! The wording that the formats of an audit share.

use voicemd_review::render::phrase::root_named;
use voicemd_review::{Agreement, Change, Missing};
use voicemd_text::{count, some};

use crate::{AuditReport, Clearance, Finding, FindingStatus};

/// Something to say, and its label.
pub(super) type Fact = (&'static str, String);

const STATUSES: [FindingStatus; 4] = [
    FindingStatus::Unapproved,
    FindingStatus::BreakGlass,
    FindingStatus::Rollback,
    FindingStatus::Approved,
];

/// What each status means.
pub const MEANINGS: [(FindingStatus, &str); 4] = [
    (FindingStatus::Approved, "It had the approvals that the gate asked for."),
    (FindingStatus::Unapproved, "It was in force without them."),
    (FindingStatus::BreakGlass, "It was promoted without them, as a declared emergency."),
    (FindingStatus::Rollback, "It came of undoing a promotion, which needs no approval."),
];

/// A status, as people see it.
pub fn status(status: FindingStatus) -> &'static str {
    match status {
        FindingStatus::Approved => "approved",
        FindingStatus::Unapproved => "unapproved",
        FindingStatus::BreakGlass => "break-glass",
        FindingStatus::Rollback => "rollback",
    }
}

/// How many changes of each status there are.
pub fn headline(report: &AuditReport) -> String {
    if report.changes.is_empty() {
        return "No change that the gate would stop was in force.".to_owned();
    }
    let tally = STATUSES.into_iter().filter_map(|wanted| {
        let number = report.changes.iter().filter(|item| item.status == wanted).count();
        (number > 0).then(|| format!("{number} {}", status(wanted)))
    });
    format!(
        "{} that the gate would stop {} in force: {}.",
        count(report.changes.len(), "change"),
        if report.changes.len() == 1 { "was" } else { "were" },
        tally.collect::<Vec<_>>().join(", ")
    )
}

/// Whether it passes.
pub fn verdict(report: &AuditReport) -> String {
    match report.changes.iter().filter(|item| item.status.fails()).count() {
        0 => "The audit passes.".to_owned(),
        failing => {
            format!("The audit fails: {} reached agents unapproved.", count(failing, "change"))
        }
    }
}

/// What the audit covers, and what it rests on. Each list has at most `most` names.
pub(super) fn scope(report: &AuditReport, most: usize) -> Vec<Fact> {
    let period = match (report.since, report.until) {
        (None, None) => "the whole trail".to_owned(),
        (Some(since), None) => format!("from {since} on"),
        (None, Some(until)) => format!("up to and including {until}"),
        (Some(since), Some(until)) => format!("from {since} up to and including {until}"),
    };
    let covers = match report.start.as_str() {
        "." => "every contract of the channel".to_owned(),
        start => format!("the contracts that apply at or below {start}"),
    };
    let baseline = format!(
        "{}, of {}; what this first entry holds is not judged",
        report.baseline.entry, report.baseline.time
    );
    let mut facts = vec![("period", period), ("covers", covers), ("baseline", baseline)];
    facts.extend(report.after.map(|after| ("continues", after.to_string())));
    facts.push(("last entry", report.last_entry.to_string()));
    let standings = standings(report, most);
    facts.extend((!standings.is_empty()).then(|| ("at that entry", standings.join("\n"))));
    facts.push(("times", report.time_basis.to_owned()));
    facts
}

/// A line for each way in which some contract stands.
fn standings(report: &AuditReport, most: usize) -> Vec<String> {
    let kinds = [
        (Clearance::Unapproved, "with an unapproved change"),
        (Clearance::BreakGlass, "with a break-glass change"),
        (Clearance::Ungated, "under no review.yaml, and so under no gate"),
        (Clearance::Approved, "approved"),
    ];
    let line = |(clearance, words): (Clearance, &str)| {
        let pins = report.standings.iter().filter(|pin| !pin.dropped && pin.clearance == clearance);
        let names: Vec<_> = pins.map(|pin| root_named(&pin.contract)).collect();
        let how_many = count(names.len(), "contract");
        match clearance {
            _ if names.is_empty() => None,
            Clearance::Approved => Some(format!("{how_many} {words}")),
            _ => Some(format!("{how_many} {words}: {}", some(&names, most))),
        }
    };
    let drops = report.standings.iter().filter(|pin| pin.dropped);
    let drops: Vec<_> = drops.map(|pin| root_named(&pin.contract)).collect();
    let dropped = (!drops.is_empty()).then(|| {
        format!(
            "{} dropped without approval: {}",
            count(drops.len(), "contract"),
            some(&drops, most)
        )
    });
    dropped.into_iter().chain(kinds.into_iter().filter_map(line)).collect()
}

/// All that the audit knows of a change beyond its content.
pub(super) fn circumstances(item: &Finding, most: usize) -> Vec<Fact> {
    let contracts: Vec<_> = item.contracts.iter().map(|name| root_named(name)).collect();
    let Change { authors, agreements, missing: lacks, .. } = &item.change;
    // A rollback is nobody's edit, and needs nobody's approval.
    let is_edit = item.status != FindingStatus::Rollback;
    let mut facts = vec![("agents", some(&contracts, most)), ("in force", in_force(item))];
    if !authors.is_empty() {
        facts.push(("written by", some(authors, most)));
    } else if is_edit {
        facts.push(("written by", "not known".to_owned()));
    }
    facts.extend(agreements.iter().map(|approval| ("approved by", agreement(approval))));
    if agreements.is_empty() && is_edit {
        facts.push(("approved by", "nobody".to_owned()));
    }
    if item.status.fails() {
        facts.extend(lacks.iter().map(|lack| ("lacked", missing(lack, most))));
    }
    let label = if is_edit { "promoted by" } else { "rolled back by" };
    let Finding { promoted_by, entry, promotion_reason, .. } = item;
    facts.push((label, format!("{promoted_by}, in entry {entry:.10}: {promotion_reason}")));
    facts
}

fn in_force(item: &Finding) -> String {
    let from = item.in_force_from;
    match item.in_force_until {
        None => format!("from {from}, and still is"),
        Some(until) if item.approved_later => format!("from {from} until approved at {until}"),
        Some(until) => format!("from {from} until {until}"),
    }
}

/// Who agreed, when, how and why.
pub(super) fn agreement(approval: &Agreement) -> String {
    let who = approval.by.as_deref().unwrap_or("an unsigned file, which names no one");
    let parts = [
        Some(who.to_owned()),
        approval.at.map(|at| format!("at {at}")),
        approval.vouched_by.as_ref().map(|signer| format!("vouched for by {signer}")),
        approval.via.as_ref().map(|via| format!("via {via}")),
    ];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    format!("{}: {} ({})", parts.join(", "), approval.reason, approval.file)
}

pub(super) fn missing(lack: &Missing, most: usize) -> String {
    let group = lack.group.as_deref().unwrap_or("any group");
    let approvals = count(lack.count, "approval");
    match &lack.members[..] {
        [] => format!("{approvals} of {group}"),
        members => format!("{approvals} of {group} ({})", some(members, most)),
    }
}
