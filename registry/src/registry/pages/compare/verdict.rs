//! The verdict of a comparison. What is approved, what is held and what no gate looked at each look different.

use maud::{Markup, html};
use voicemd_git::CommitId;
use voicemd_review::render::phrase;
use voicemd_review::{Label, Report, Standing};
use voicemd_text::count;

use crate::registry::comparison::oversight::Audited;
use crate::registry::pages::parts::{message, short, text};

/// What bears on the verdict beside the report.
pub(super) struct Circumstances {
    /// Whether the two do not merge, so that the report is only of the branch.
    pub(super) has_conflict: bool,
    pub(super) audited: Audited,
    /// The address of the channel's audit.
    pub(super) audit: String,
    /// The commit up to which later approvals have counted.
    pub(super) tip: Option<CommitId>,
    /// Whether only a folder or a selector was compared.
    pub(super) is_narrowed: bool,
}

pub(super) fn verdict(report: &Report, circumstances: &Circumstances) -> Markup {
    let Circumstances { has_conflict, audited, audit, tip, is_narrowed } = circumstances;
    let (tone, word) = standing(report, circumstances);
    let has_reading = report.changes.iter().any(|change| change.reading.is_some());
    let is_the_gates = report.fail_on.is_some()
        && !has_conflict
        && matches!(audited, Audited::No | Audited::Foreseen);
    let has_approval = report.changes.iter().any(|change| !change.agreements.is_empty());
    html! {
        section class={ "notice verdict " (tone) } aria-label="Verdict" {
            h2 { @if let Some(word) = word { (word) ": " } @if *has_conflict { "The two do not merge" } @else { (headline(report)) } }
            p { (phrase::headline(report)) "." @if let Some(gate) = phrase::verdict(report).filter(|_| is_the_gates) { " " (gate) "." } }
            @if *has_conflict { p { "The check on a pull request fails until the branch is brought up to date. These are the branch's own changes." } }
            @match audited {
                Audited::No => {},
                Audited::Foreseen => p { "This is how " a href=(audit) { "the channel's audit" } " would judge the promotion." },
                Audited::Unknown => p { "The channel cannot be audited, so it is not known whether this is approved. " code { "voicemd audit" } " says why." },
                Audited::Yes | Audited::Rollback | Audited::Late => p {
                    @if *audited == Audited::Rollback { "A rollback needs no approval. " }
                    @if *audited == Audited::Late { "Something was in force before it was approved. " }
                    "This is the verdict of " a href=(audit) { "the channel's audit" } ". What came into force unapproved is listed, even if it has been undone."
                },
            }
            @if *is_narrowed { p { "Only a part was compared, and the rest may fare otherwise." } }
            @if let Some(tip) = tip.filter(|_| has_approval) { p.muted { "Approvals count up to the commit " (short(tip)) "." } }
            @for need in phrase::awaited(report) { p { "Missing: " (text(&need)) "." } }
            @if let Some(passed) = phrase::unclear_passed(report) { p { (message(&passed)) "." } }
            @if has_reading { p.muted { "A program reads the prose, and its reading is no proof. Check it against the words." } }
        }
    }
}

/// The tone, and the word that leads the headline.
fn standing(
    report: &Report,
    circumstances: &Circumstances,
) -> (&'static str, Option<&'static str>) {
    let has = |wanted: fn(&Standing) -> bool| {
        report.changes.iter().any(|change| wanted(&change.standing))
    };
    let mut loosenings = report.changes.iter().filter(|change| change.label().may_loosen());
    match circumstances.audited {
        Audited::Yes | Audited::Rollback | Audited::Late if has(Standing::fails) => {
            ("bad held", Some("Not approved"))
        }
        _ if circumstances.has_conflict || !report.passes() => ("bad held", Some("Held")),
        Audited::Unknown => ("warn", Some("Not known")),
        Audited::Rollback => ("warn", Some("Rolled back")),
        Audited::Late => ("warn", Some("Approved late")),
        _ if loosenings.any(|change| change.standing == Standing::Free) => {
            let word = if report.fail_on.is_some() { "Passes without approval" } else { "No gate" };
            ("warn", Some(word))
        }
        _ if has(|standing| matches!(standing, Standing::Approved(_))) => {
            ("good approved", Some("Approved"))
        }
        _ => ("good", None),
    }
}

fn headline(report: &Report) -> String {
    let number = |label| report.changes.iter().filter(|change| change.label() == label).count();
    let (loosened, unclear) = (number(Label::Loosened), number(Label::Unclear));
    let loosen = format!(
        "{} {} the policy",
        count(loosened, "change"),
        if loosened == 1 { "loosens" } else { "loosen" }
    );
    let are_unclear = if unclear == 1 { "is unclear" } else { "are unclear" };
    match (loosened, unclear) {
        _ if report.notices.iter().any(|notice| notice.diagnostic.is_error()) => {
            format!(
                "Something is invalid, and {} may loosen the policy",
                count(loosened + unclear, "change")
            )
        }
        (0, 0) if report.contexts.is_empty() && report.changes.is_empty() => "No changes".into(),
        (0, 0) => "No rule gets looser".into(),
        (0, _) => format!("{} {are_unclear}, and may loosen the policy", count(unclear, "change")),
        (_, 0) => loosen,
        _ => format!("{loosen}, and {unclear} {are_unclear}"),
    }
}
