//! What surrounds every page.

use std::sync::Arc;

use maud::{DOCTYPE, Markup, PreEscaped, Render, html};
use voicemd_text::count;

use super::parts::{Links, text};
use super::unseen;
use crate::http::answer::Answer;
use crate::registry::repo::Repo;
use crate::registry::work::Weigh;

pub(super) const HTML: &str = "text/html; charset=utf-8";

/// A part of a page that ids alone decide, and which can be cached.
#[derive(Clone)]
pub(super) struct Fragment(Arc<str>);

impl From<Markup> for Fragment {
    fn from(markup: Markup) -> Self {
        Self(markup.0.into())
    }
}

impl Render for Fragment {
    fn render_to(&self, buffer: &mut String) {
        buffer.push_str(&self.0);
    }
}

impl Weigh for Fragment {
    fn weight(&self) -> usize {
        self.0.len()
    }
}

#[derive(Clone)]
pub(super) struct Page {
    title: String,
    main: Fragment,
    permalink: Option<String>,
    /// What the search box holds.
    sought: Option<String>,
}

impl Weigh for Page {
    fn weight(&self) -> usize {
        self.main.weight()
    }
}

impl Page {
    pub(super) fn new(title: &str, main: Markup) -> Self {
        Self { title: title.to_owned(), main: main.into(), permalink: None, sought: None }
    }

    /// This page, with an address that will always show just this.
    pub(super) fn at(self, permalink: String) -> Self {
        Self { permalink: Some(permalink), ..self }
    }

    /// This page, after `warning` if that has any text.
    pub(super) fn under(self, warning: Markup) -> Self {
        if warning.0.is_empty() {
            self
        } else {
            Self { main: html! { (warning) (self.main) }.into(), ..self }
        }
    }

    pub(super) fn seeking(self, sought: Option<&str>) -> Self {
        Self { sought: sought.map(str::to_owned), ..self }
    }

    pub(super) fn answer(&self, repo: Option<&Repo>, is_signed_in: bool) -> Answer {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta name="color-scheme" content="light dark";
                    title { (text(&self.title)) " · VoiceMD" }
                    link rel="stylesheet" href="/style.css";
                    link rel="icon" href="/icon.svg";
                }
                body {
                    a.skip href="#main" { "Skip to the content" }
                    header { (self.navigation(repo, is_signed_in)) }
                    main id="main" tabindex="-1" {
                        @if repo.is_some_and(Repo::has_lost_channels) {
                            p.notice.warn role="status" { "The branch " code { "voicemd/channels" } " has been deleted, rewound or damaged, so the channels may be out of date." }
                        } @else if let Some(seconds) = repo.and_then(Repo::stale_seconds) {
                            p.notice.warn role="status" { "The remote cannot be reached. This is how it stood " (age(seconds)) " ago." }
                        }
                        (PreEscaped(&*self.main.0))
                        (unseen::legend(&self.main.0))
                    }
                    @if repo.is_some() { footer { "All dates and times are in UTC." } }
                }
            }
        };
        Answer::new(HTML, page.0)
    }

    fn navigation(&self, repo: Option<&Repo>, is_signed_in: bool) -> Markup {
        let links = repo.map(|repo| Links::new(&repo.name));
        html! {
            nav aria-label="Site" {
                a.brand href="/" { img src="/icon.svg" alt="" width="22" height="22"; "VoiceMD" }
                @if let Some(links) = &links {
                    a href=(links.overview) { "Overview" }
                    a href=(links.compare) { "Compare" }
                    a href=(links.audit) { "Audit" }
                    a href=(links.fleet) { "Fleet" }
                    form.search role="search" method="get" action=(links.overview) {
                        input type="search" name="find" value=[&self.sought] aria-label="Search for an agent or a hash" placeholder="Agent, folder or hash" spellcheck="false" autocapitalize="none";
                        button.quiet { "Search" }
                    }
                } @else { span.gap {} }
                @if let Some(link) = &self.permalink { a rel="bookmark" href=(link) { "Permanent link" } }
                @if is_signed_in { form method="post" action="/sign-out" { button.quiet { "Sign out" } } }
            }
        }
    }
}

fn age(seconds: u64) -> String {
    let units = [(86_400, "day"), (3_600, "hour"), (60, "minute")];
    let (size, unit) =
        units.into_iter().find(|(size, _)| seconds >= 2 * size).unwrap_or((1, "second"));
    count((seconds / size) as usize, unit)
}
