//! An audit, as one page that needs nothing else.
//!
//! maud escapes all that goes into it, and text from a repository also passes through [`printable_lines`].

use std::io::{self, Write};

use maud::{DOCTYPE, Markup, PreEscaped, html};
use voicemd_review::Change;
use voicemd_review::render::phrase::{self, Stretch};
use voicemd_text::{capitalized, printable_lines};

use super::wording::{self, Fact};
use crate::{AuditReport, Finding, FindingStatus};

const STYLE: &str = include_str!("page.css");
/// A browser then runs and loads nothing, even if escaping were to fail.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";
const NAMES_IN_INDEX: usize = 3;

/// Writes the page. Nothing in it is shortened but its index.
pub fn audit_html(report: &AuditReport, out: &mut impl Write) -> io::Result<()> {
    let title = format!("Audit of @{}", report.channel);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { main {
                h1 { (title) }
                p.lede { "Each change to the agents' instructions that the review gate of its day would stop, and that was in force in the period, even if it has been undone since." }
                div class={ "verdict " (if report.passed { "good" } else { "bad" }) } {
                    p { strong { (wording::verdict(report)) } }
                    p { (wording::headline(report)) }
                }
                (facts(wording::scope(report, usize::MAX)))
                @if !report.changes.is_empty() {
                    h2 { "Changes" }
                    (index(report))
                    (legend())
                    h2 { "Each in full" }
                    @for (item, number) in report.changes.iter().zip(1..) { (in_full(item, number)) }
                }
                footer { "This page is not signed. Anyone with a full clone of the repository can work it out again from Git, and can check that the trail still has the last entry above." }
            } }
        }
    };
    writeln!(out, "{}", page.into_string())
}

fn badge(status: FindingStatus) -> Markup {
    let tone = match status {
        FindingStatus::Approved => "good",
        FindingStatus::Rollback => "warn",
        FindingStatus::Unapproved | FindingStatus::BreakGlass => "bad",
    };
    html! { span class={ "badge " (tone) } { (wording::status(status)) } }
}

fn facts(facts: impl IntoIterator<Item = Fact>) -> Markup {
    html! { dl { @for (label, fact) in facts { dt { (capitalized(label)) } dd { (printable_lines(&fact)) } } } }
}

fn index(report: &AuditReport) -> Markup {
    let agents = |item: &Finding| {
        let names: Vec<_> = item.contracts.iter().map(|name| phrase::root_named(name)).collect();
        voicemd_text::some(&names, NAMES_IN_INDEX)
    };
    html! {
        table {
            thead { tr { @for heading in ["No.", "Status", "Change", "Agents", "From", "Until"] { th scope="col" { (heading) } } } }
            tbody {
                @for (item, number) in report.changes.iter().zip(1usize..) {
                    tr {
                        td.whole { a href={ "#change-" (number) } { (number) } }
                        td.whole { (badge(item.status)) }
                        td { (printable_lines(&in_brief(&item.change))) }
                        td { (printable_lines(&agents(item))) }
                        td.whole { (format!("{:.10}", item.in_force_from)) }
                        td.whole { (item.in_force_until.map_or("in force".to_owned(), |until| format!("{until:.10}"))) }
                    }
                }
            }
        }
    }
}

/// Such as "body, reworded". A verb that names its subject, as "contract removed" does, stands alone.
fn in_brief(change: &Change) -> String {
    let (title, verb) = (phrase::title(change), phrase::verb(change));
    if verb.starts_with(&format!("{title} ")) {
        verb.to_owned()
    } else {
        format!("{title}, {verb}")
    }
}

fn legend() -> Markup {
    html! { dl.legend { @for (status, meaning) in wording::MEANINGS { dt { (badge(status)) } dd { (meaning) } } } }
}

fn in_full(item: &Finding, number: usize) -> Markup {
    let change = &item.change;
    let reading = change.reading.clone().map(|reading| ("reading", reading));
    html! {
        article id={ "change-" (number) } {
            h3 { (number) ". " (printable_lines(&phrase::title(change))) " " (badge(item.status)) }
            p.aside {
                (capitalized(&change.label().to_string())) ": " (phrase::verb(change)) " at "
                (printable_lines(&change.cause.place.to_string())) ". Its id is " (format!("{:.12}", change.id)) "."
            }
            (before_and_after(change))
            (facts(reading.into_iter().chain(wording::circumstances(item, usize::MAX))))
        }
    }
}

fn before_and_after(change: &Change) -> Markup {
    let side = |heading: &str, stretches: Option<Vec<Stretch>>| {
        html! {
            div {
                h4 { (heading) }
                @if let Some(stretches) = stretches {
                    p { @for (differs, text) in stretches { @if differs && !text.is_empty() { mark { (printable_lines(&text)) } } @else { (printable_lines(&text)) } } }
                } @else {
                    p.aside { "nothing" }
                }
            }
        }
    };
    let [before, after] = phrase::side_by_side(change);
    html! { div.sides { (side("Before", before)) (side("After", after)) } }
}
