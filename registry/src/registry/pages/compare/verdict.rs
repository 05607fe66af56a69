//! The verdict of a comparison. What is approved, what is held and what no gate looked at each look different.

use maud::{Markup, html};
use voicemd_review::render::phrase;
use voicemd_review::{Label, Report, Standing};
use voicemd_text::count;

use crate::registry::comparison::promotion::Audited;
use crate::registry::pages::parts::{message, text};

/// What bears on the verdict beside the report.
pub(super) enum Circumstance {
    None,
    /// The two do not merge, so the report is only of the branch.
    Conflict,
    /// It is a promotion. The address is that of its channel's audit.
    Audited(Audited, String),
    /// It is a promotion, and its channel cannot be audited.
    Unaudited,
}

pub(super) fn verdict(report: &Report, circumstance: &Circumstance) -> Markup {
    let (tone, word) = standing(report, circumstance);
    let has_reading = report.changes.iter().any(|change| change.reading.is_some());
    let gate = phrase::verdict(report).filter(|_| report.fail_on.is_some());
    html! {
        section class={ "notice verdict " (tone) } aria-label="Verdict" {
            h2 { @if let Some(word) = word { (word) ": " } (headline(report)) }
            p { (phrase::headline(report)) "." @if let (Some(gate), Circumstance::None) = (gate, circumstance) { " " (gate) "." } }
            @match circumstance {
                Circumstance::None => {},
                Circumstance::Conflict => p { "The two do not merge, so the check on a pull request fails until the branch is brought up to date. These are the branch's own changes." },
                Circumstance::Unaudited => p { "The channel cannot be audited just now, so it is not known whether this was approved." },
                Circumstance::Audited(audited, link) => p {
                    @if audited.is_rollback { "A rollback needs no approval. " }
                    @if audited.other_failures > 0 { "It also brought " (count(audited.other_failures, "other change")) " into force unapproved. " }
                    "This is the verdict of " a href=(link) { "the channel's audit" } "."
                },
            }
            @for need in phrase::awaited(report) { p { "Missing: " (text(&need)) "." } }
            @if let Some(passed) = phrase::unclear_passed(report) { p { (message(&passed)) "." } }
            @if has_reading { p.muted { "A program reads the prose, and its reading is no proof. Check it against the words." } }
        }
    }
}

/// The tone, and the word that leads the headline.
fn standing(report: &Report, circumstance: &Circumstance) -> (&'static str, Option<&'static str>) {
    let has = |wanted: fn(&Standing) -> bool| {
        report.changes.iter().any(|change| wanted(&change.standing))
    };
    let mut loosenings = report.changes.iter().filter(|change| change.label().may_loosen());
    match circumstance {
        Circumstance::Conflict => ("bad held", Some("Held")),
        Circumstance::Unaudited => ("warn", Some("Not known")),
        Circumstance::Audited(audited, _) if audited.other_failures > 0 || has(Standing::fails) => {
            ("bad held", Some("Not approved"))
        }
        Circumstance::Audited(Audited { is_rollback: true, .. }, _) => {
            ("warn", Some("Rolled back"))
        }
        _ if !report.passes() => ("bad held", Some("Held")),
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
            format!("Something is invalid; loosenings: {loosened}, unclear: {unclear}")
        }
        (0, 0) if report.contexts.is_empty() && report.changes.is_empty() => "No changes".into(),
        (0, 0) => "No rule gets looser".into(),
        (0, _) => format!("{} {are_unclear}, and may loosen the policy", count(unclear, "change")),
        (_, 0) => loosen,
        _ => format!("{loosen}, and {unclear} {are_unclear}"),
    }
}
