//! Pieces that several pages use.

use std::fmt::Display;

use maud::{Markup, html};
use voicemd_core::{Diagnostic, Selector};
use voicemd_git::{CommitId, Time};
use voicemd_review::Label;
use voicemd_text::{capitalized, printable};

use crate::http::query::Query;
use crate::registry::problem::Problem;

/// Text from a repository or a request. Its lines stay; what would hide in it is spelled out.
pub(super) fn text(text: &str) -> String {
    text.split('\n').map(printable).collect::<Vec<_>>().join("\n")
}

/// A contract's name, for someone who does not think in folders.
pub(super) fn contract_name(name: &str) -> String {
    if name == "." { "Top level".into() } else { printable(name).into() }
}

/// A phrase of the command line's that lists contracts, with the top named as it is here.
pub(super) fn listing(phrase: &str) -> String {
    text(&phrase.replacen(" (root)", " the top level", 1))
}

/// A message, with what stands between backticks set as code.
pub(super) fn message(message: &str) -> Markup {
    html! { @for (index, part) in message.split('`').enumerate() { @if index % 2 == 1 { code { (part) } } @else { (part) } } }
}

pub(super) fn badge(tone: &str, label: impl Display) -> Markup {
    html! { span class={ "badge " (tone) } { (label) } }
}

pub(super) fn tone(label: Label) -> &'static str {
    match label {
        Label::Loosened => "bad",
        Label::Unclear => "warn",
        Label::Tightened => "good",
        Label::Altered | Label::Cosmetic => "plain",
    }
}

/// The start of a hash or of a commit's id.
pub(super) fn short(id: impl Display) -> Markup {
    html! { code title=(id) { (format!("{:.10}", id.to_string())) } }
}

/// The revision that names a channel as of one entry.
pub(super) fn channel_at(channel: &str, entry: CommitId) -> String {
    format!("@{channel}@{{{entry}}}")
}

/// A revision, with any id in it cut short.
pub(super) fn revision_name(given: &str) -> String {
    let cut = |part: &str| match part.len() >= 40
        && part.bytes().take(40).all(|it| it.is_ascii_hexdigit())
    {
        true => format!("{:.10}{}", part, part.trim_start_matches(|c: char| c.is_ascii_hexdigit())),
        false => part.to_owned(),
    };
    text(&given.split_inclusive('{').map(cut).collect::<String>())
}

/// The day in UTC, whatever zone the time is written in.
pub(super) fn day(time: impl Display) -> Markup {
    let time: Time = time.to_string().parse().unwrap_or_default();
    html! { time datetime=(time) title=(time) { (format!("{time:.10}")) } }
}

/// To the minute, for what happens several times a day.
pub(super) fn moment(time: Time) -> Markup {
    html! { time datetime=(time) { (format!("{time:.16} UTC").replacen('T', " ", 1)) } }
}

pub(super) fn problem(problem: &Problem) -> Markup {
    html! { div.notice.bad role="alert" { p { (message(&sentence(&problem.detail))) } p.muted { (message(&sentence(&problem.help))) } } }
}

pub(super) fn diagnostic(diagnostic: &Diagnostic) -> Markup {
    html! {
        div class={ "notice " (if diagnostic.is_error() { "bad" } else { "warn" }) } {
            p { (message(&text(&diagnostic.to_string()))) }
            p.muted { (message(&sentence(&diagnostic.help))) }
        }
    }
}

pub(super) fn sentence(phrase: &str) -> String {
    text(&capitalized(phrase))
}

pub(super) fn pager(query: &Query, path: &str, next: Option<String>) -> Markup {
    let is_later = query.number("offset").is_some_and(|offset| offset > 0);
    html! {
        @if is_later || next.is_some() {
            nav.pager aria-label="Pages" {
                @if is_later { a href=(query.clone().without("offset").url(path)) { "First page" } }
                @if let Some(next) = next { a rel="next" href=(next) { "Next page" } }
            }
        }
    }
}

/// The addresses of one repository's pages.
#[derive(Clone)]
pub(super) struct Links {
    pub(super) overview: String,
    pub(super) contract: String,
    pub(super) compare: String,
    pub(super) audit: String,
    pub(super) fleet: String,
}

impl Links {
    pub(super) fn new(repo: &str) -> Self {
        let overview = format!("/repos/{repo}");
        Self {
            contract: format!("{overview}/contract"),
            compare: format!("{overview}/compare"),
            audit: format!("{overview}/audit"),
            fleet: format!("{overview}/fleet"),
            overview,
        }
    }

    pub(super) fn to_contract(&self, name: &str, revision: impl ToString) -> String {
        Query::default().with("contract", name).with("rev", revision).url(&self.contract)
    }

    /// The prompt as a file.
    pub(super) fn to_prompt(
        &self,
        name: &str,
        revision: impl ToString,
        selector: &Selector,
    ) -> String {
        let query = Query::default().with("contract", name).with("rev", revision);
        query.with_selector(selector).url(&format!("{}/prompt.txt", self.overview))
    }

    pub(super) fn to_comparison(
        &self,
        base: impl ToString,
        head: impl ToString,
        rest: Query,
    ) -> String {
        rest.with("base", base).with("head", head).url(&self.compare)
    }
}
