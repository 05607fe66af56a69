//! The followers of one repository, and what a proposed revision would do to them.

mod details;

use axum::extract::State;
use axum::response::Response;
use maud::{Markup, html};
use voicemd_core::Sha256;
use voicemd_history::fleet::{Concern, Details};
use voicemd_text::count;

use super::frame::Page;
use super::parts::{self, badge, message, revision_name, sentence, short, text};
use super::picker::{Offer, REV};
use super::visit::Visit;
use crate::http::query::Query;
use crate::registry::Shared;
use crate::registry::api::one_commit;
use crate::registry::asked::Asked;
use crate::registry::fleet::{Listed, Listing, Survey};
use crate::registry::problem::Problem;

/// What both views of the page have.
struct View<'a> {
    repo: &'a str,
    query: &'a Query,
    path: String,
    branches: &'a [String],
}

pub(super) async fn show(State(registry): State<Shared>, visit: Visit) -> Response {
    let (asked, offer) = (&visit.asked, Offer::of(&visit).await);
    let (repo, path) = (&asked.repo.name, visit.links.fleet.clone());
    let view = View { repo, query: &asked.query, path, branches: &offer.branches };
    let shown = async {
        visit.require_sound()?;
        let survey = Survey::of(&registry, &asked.repo).await?;
        match asked.query.text("rev") {
            None => survey.answer(view.key(), view.holdings(&survey)).await,
            Some(given) => view.proposal(&survey, asked, given).await,
        }
    };
    match shown.await {
        Ok(page) => visit.show(&page),
        Err(problem) => {
            let hint = offer.hint(&visit, &[REV], &problem);
            visit.refuse("Fleet", view.form(), problem, hint)
        }
    }
}

impl View<'_> {
    fn key(&self) -> String {
        format!("{} {}", Sha256::of(self.branches.join(" ")), self.query.url("page"))
    }

    async fn holdings(&self, survey: &Survey<'_>) -> Result<Page, Problem> {
        let listing = Listing::new(&survey.holdings().await?, self.query, &self.path)?;
        let main = html! {
            p.eyebrow { "Fleet" }
            h1 { "Who follows " (self.repo) }
            p.lede {
                "Repositories served here: " (survey.size()) "."
                @if let Some(head) = survey.head() { " This one is at " (short(head)) "." }
            }
            (self.form())
            (self.list(&listing, details::holdings))
        };
        Ok(Page::new(&format!("Who follows {}", self.repo), main))
    }

    async fn proposal(
        &self,
        survey: &Survey<'_>,
        asked: &Asked,
        given: &str,
    ) -> Result<Page, Problem> {
        let commit = one_commit(asked).await?;
        let render = async {
            let proposal = survey.proposal(commit).await?;
            let listing = Listing::new(&proposal.followers, self.query, &self.path)?;
            let title = format!("If the followers of {} took {}", self.repo, revision_name(given));
            let main = html! {
                p.eyebrow { "Fleet" }
                h1 { (title) }
                p.lede { "Each default branch, with " (short(commit)) " in place of its copy. A follower that is behind also gets what it has yet to take." }
                (self.form())
                @if proposal.lacks > 0 {
                    p.notice.warn { "This revision lacks " (count(proposal.lacks, "commit")) " of the default branch, whose changes show here as undone. Bring it up to date to see its own effect." }
                }
                (self.list(&listing, details::impact))
            };
            Ok(Page::new(&title, main))
        };
        survey.answer(format!("{commit} {}", self.key()), render).await
    }

    fn form(&self) -> Markup {
        html! {
            form.controls method="get" {
                label { "Proposed branch, tag or commit" input name="rev" value=[self.query.text("rev")] list="branches" spellcheck="false" autocapitalize="none"; }
                datalist id="branches" { @for name in self.branches { option value=(name) {} } }
                label.check { input type="checkbox" name="attention" value="true" checked[self.query.flag("attention")]; "Only what needs attention" }
                button { "Show" }
            }
        }
    }

    fn list<D: Details>(&self, listing: &Listing<D>, details: fn(&Listed<D>) -> Markup) -> Markup {
        let plain = self.query.clone().without("follower").without("offset").without("limit");
        html! {
            (verdict(listing))
            @if self.query.text("follower").is_some() { p { a href=(plain.url(&self.path)) { "All the followers" } } }
            @for listed in &listing.followers { (card(listed, details(listed))) }
            @if listing.followers.is_empty() && listing.total > 0 { p.muted { "No follower matches." } }
            @if listing.left > 0 { p.muted { "Followers after these: " (listing.left) "." } }
            (parts::pager(self.query, &self.path, listing.next.clone()))
        }
    }
}

fn verdict<D>(listing: &Listing<D>) -> Markup {
    let Listing { total, fine, concerns, .. } = listing;
    let present = || concerns.iter().filter(|(_, number)| **number > 0);
    let (tone, headline) = match present().next() {
        Some((gravest, _)) => {
            let verb = if total - fine == 1 { "needs" } else { "need" };
            (
                words(*gravest).0,
                format!("{} of {} {verb} attention", total - fine, count(*total, "follower")),
            )
        }
        None if *total == 0 => ("plain", "No repository here follows it".into()),
        None => ("good", format!("{}, and nothing needs attention", count(*total, "follower"))),
    };
    html! {
        section class={ "notice verdict " (tone) } aria-label="Verdict" {
            h2 { (headline) }
            @if *total == 0 { p { "A repository follows this one once " code { "voicemd upstream add" } " has been committed there." } }
            @if fine < total { ul { @for (concern, number) in present() { li { (sentence(words(*concern).1)) ": " (number) } } } }
        }
    }
}

fn card<D>(Listed { follower, .. }: &Listed<D>, details: Markup) -> Markup {
    let tone = follower.concerns.first().map_or("good", |gravest| words(*gravest).0);
    html! {
        article class={ "card follower " (tone) } {
            h2 {
                a href={ "/repos/" (follower.repository) } { (follower.repository) }
                @for (tone, label) in follower.concerns.iter().map(|concern| words(*concern)) { " " (badge(tone, label)) }
                @if follower.concerns.is_empty() { " " (badge("good", "fine")) }
            }
            @if let Some(name) = &follower.known_as { p.muted { "Its lock calls it " code { (text(name)) } } }
            @for unreadable in &follower.unreadable {
                div.notice.bad {
                    p { @if let Some(rev) = &unreadable.rev { (details::line_name(rev)) ": " } (message(&sentence(&unreadable.cause))) }
                    p.muted { (message(&sentence(&unreadable.help))) }
                }
            }
            (details)
        }
    }
}

/// The tone and the label.
fn words(concern: Concern) -> (&'static str, &'static str) {
    match concern {
        Concern::Unreadable => ("bad", "cannot be judged"),
        Concern::BreaksFloor => ("bad", "breaks a floor"),
        Concern::Invalid => ("bad", "invalid"),
        Concern::Edited => ("bad", "edited copy"),
        Concern::NotExtended => ("bad", "not extended"),
        Concern::IgnoresFloor => ("bad", "ignores a locked contract"),
        Concern::DoubtfulException => ("bad", "doubtful exception"),
        Concern::MissingLocks => ("bad", "lacks locks"),
        Concern::UnknownVersion => ("warn", "unknown version"),
        Concern::Loosened => ("warn", "may be loosened"),
        Concern::MaskedBan => ("warn", "masks a new ban"),
        Concern::Behind => ("warn", "behind"),
        Concern::Stale => ("warn", "may be out of date"),
    }
}
