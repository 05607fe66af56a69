//! Any two revisions: what they are, and how to choose others. `report` shows what differs.

mod report;
mod tree;
mod verdict;

use axum::response::Response;
use maud::{Markup, html};
use voicemd_core::Axis;
use voicemd_git::{CommitId, Repository};

use super::frame::{Fragment, Page};
use super::parts::{sentence, text};
use super::picker::{self, BASE, HEAD, Offer};
use super::side::Side;
use super::visit::Visit;
use super::{renames, wording};
use crate::http::query::{Kind, Parameter, parameter};
use crate::registry::comparison::oversight::Oversight;
use crate::registry::comparison::{Comparison, Way};
use crate::registry::problem::Problem;
use crate::registry::work::Lane;
use report::View;

pub(super) const PARAMETERS: &[Parameter] = &[
    parameter("as", Kind::OneOf(&["merge", "states"]), "What to compare the older side with."),
    parameter("merge_base", Kind::Flag, "The same as `as=merge`."),
    parameter(
        "tip",
        Kind::Text,
        "Later approvals count up to here. The default is the main branch.",
    ),
];

pub(super) async fn show(visit: Visit) -> Response {
    let offer = Offer::of(&visit).await;
    let usual = match visit.channels.usual() {
        Some(channel) => format!("@{channel}"),
        None => format!("{}~1", visit.main_name()),
    };
    match compare(&visit, &offer, &usual).await {
        Ok(page) => visit.show(&page),
        Err(problem) => {
            let hint = offer.hint(&visit, &[BASE, HEAD], &problem);
            let hint = html! { (hint) (renames::links(&visit).await) };
            visit.refuse("Compare", form(&visit, &offer, &usual, [None, None]), problem, hint)
        }
    }
}

async fn compare(visit: &Visit, offer: &Offer, usual: &str) -> Result<Page, Problem> {
    visit.require_sound()?;
    let (repo, query) = (visit.repo(), visit.query());
    let (base, head) =
        (BASE.resolve(visit, usual).await?, HEAD.resolve(visit, visit.main_name()).await?);
    let (from, to) =
        (Side::of(visit, BASE, &base, None).await?, Side::of(visit, HEAD, &head, None).await?);
    let is_a_branch = offer.branches.contains(&head.given) && !HEAD.is_dated(query);
    let asks_for_merge = match query.text("as") {
        _ if query.flag("merge_base") => Some(true),
        way => way.map(|way| way == "merge"),
    };
    let way = if asks_for_merge == Some(true) { Way::Merged } else { Way::Direct };
    let mut comparison = Comparison::new(&visit.asked, base, head, way)?;

    let ends = comparison.clone();
    let study = move |repository: &Repository| {
        let way =
            if asks_for_merge.is_none() { usual_way(repository, &ends, is_a_branch)? } else { way };
        Ok((way, ends.entries(repository)?, repository.stored(ends.head.commit)?.first_parent()))
    };
    let (way, entries, parent) = repo.run(Lane::Slow, study).await?;
    comparison.way = way;
    if way == Way::Direct && comparison.is_of_commits() {
        comparison.tip = match query.text("tip") {
            Some(tip) => Some(repo.revision(tip).await?.commit),
            None => visit.main.as_ref().map(|main| main.commit),
        };
    }
    let is_one_entry = entries.as_ref().is_some_and(|entries| entries.len() == 1);
    let promoted = comparison.head.channel.clone().filter(|_| is_one_entry);
    let is_one_step = is_one_entry || parent == Some(comparison.base.commit);
    let body = body(visit, &comparison, oversight(visit, &comparison, entries).await).await?;

    let names = [&from, &to].map(|side| side.name());
    let title = match &promoted {
        Some(channel) => {
            format!("{} on @{channel}: “{}”", to.deed(), voicemd_text::shorten(&to.reason, 80))
        }
        None if is_one_step && comparison.head.is_fixed() && query.text(HEAD.origin).is_none() => {
            format!("What {} changed", names[1])
        }
        None => names.join(" → "),
    };
    let selector = query.selector();
    let main = html! {
        p.eyebrow { "Compare" @if let Some(folder) = query.text("contract").filter(|name| *name != ".") { " · " (text(folder)) } @if !selector.is_empty() { " · " (text(&wording::case(&selector))) } }
        h1 { (text(&title)) }
        dl.ends { @for (label, side) in [("From", &from), ("To", &to)] { dt { (label) } dd { (side.introduction()) } } }
        @if query.text(BASE.origin).is_some() { (from.fate(visit)) }
        // What one commit or one promotion did is a record of the past, and nothing supersedes that.
        @if query.text(HEAD.origin).is_some() || !is_one_step { (to.fate(visit)) }
        (from.durability()) (to.durability())
        (form(visit, offer, usual, [Some(&names[0]), Some(&names[1])]))
        @if way == Way::Merged {
            p.muted.way {
                "This is what merging " (text(&names[1])) " into " (text(&names[0])) " would do. "
                a href=(visit.url(&query.clone().without("merge_base").with("as", "states"))) { "Compare the two as they are" }
            }
        }
        (renames::links(visit).await)
        (body)
    };
    let mut fixed = to.fix(from.fix(query.clone().without("merge_base")));
    if let Some(tip) = comparison.tip {
        fixed = fixed.with("tip", tip);
    }
    if comparison.is_of_commits() {
        fixed = fixed.with("as", if way == Way::Merged { "merge" } else { "states" });
    }
    Ok(Page::new(&title, main).at(visit.url(&fixed)))
}

/// Where the head lacks commits of the base, a direct comparison would show the base's own work, reversed.
/// That is wanted only for going back to an older commit.
fn usual_way(
    repository: &Repository,
    ends: &Comparison,
    is_a_branch: bool,
) -> Result<Way, Problem> {
    if !ends.is_of_commits() {
        return Ok(Way::Direct);
    }
    let (base, head) = (ends.base.commit, ends.head.commit);
    match repository.merge_base(base, head) {
        Ok(fork) if fork == base || fork == head && !is_a_branch => Ok(Way::Direct),
        Err(voicemd_git::Error::NoMergeBase(..)) => Ok(Way::Direct),
        fork => Ok(fork.map(|_| Way::Merged)?),
    }
}

async fn oversight(
    visit: &Visit,
    comparison: &Comparison,
    entries: Option<Vec<CommitId>>,
) -> Oversight {
    match (&comparison.base.channel, entries) {
        (Some(channel), Some(entries)) => {
            Oversight::Entries(entries, visit.repo().newest_audit(channel).await.ok())
        }
        (Some(_), None) => Oversight::Promotion,
        (None, _) if comparison.tip.is_some() => {
            visit.audit(None).await.map_or(Oversight::None, Oversight::Commits)
        }
        (None, _) => Oversight::None,
    }
}

async fn body(
    visit: &Visit,
    comparison: &Comparison,
    oversight: Oversight,
) -> Result<Fragment, Problem> {
    let Comparison { base, head, way, tip, .. } = comparison;
    let address = visit.query().url("compare page");
    let key = format!("{base} {head} {way:?} {tip:?} {:?} {address}", oversight.key());
    let view = View {
        comparison: comparison.clone(),
        oversight,
        links: visit.links.clone(),
        cuts: visit.cuts(),
    };
    let render = move |repository: &Repository| view.render(repository).map(Fragment::from);
    visit.repo().cached(Lane::Slow, key, render).await
}

fn form(visit: &Visit, offer: &Offer, usual: &str, [from, to]: [Option<&str>; 2]) -> Markup {
    let query = visit.query();
    let value = |name| query.text(name).unwrap_or_default();
    html! {
        form.controls method="get" {
            (offer.picker(BASE, "From", query, (BASE.given(query).unwrap_or(usual), from)))
            (offer.picker(HEAD, "To", query, (HEAD.given(query).unwrap_or(visit.main_name()), to)))
            button { "Compare" }
            details.more {
                summary { "More" }
                div.controls {
                    (picker::typed(BASE, "Or from this commit"))
                    (picker::typed(HEAD, "Or to this commit"))
                    label { "Only this folder" input name="contract" value=(value("contract")); }
                    @for axis in Axis::ALL { label.small { (sentence(axis.key())) input name=(axis.key()) value=(value(axis.key())); } }
                    label.check { input type="checkbox" name="as" value="merge" checked[query.flag("merge_base") || value("as") == "merge"]; "As a pull request would" }
                }
            }
        }
    }
}
