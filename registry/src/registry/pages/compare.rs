//! Any two revisions: what they are, and how to choose others. `report` shows what differs.

mod report;
mod tree;
mod verdict;

use std::sync::Arc;

use axum::response::Response;
use maud::{Markup, html};
use voicemd_core::Axis;
use voicemd_git::Repository;
use voicemd_history::{Audit, names_of};

use super::frame::{Fragment, Page};
use super::parts::{sentence, text};
use super::picker::{self, BASE, HEAD, Offer};
use super::side::Side;
use super::visit::Visit;
use super::wording;
use crate::http::query::{Kind, Parameter, parameter};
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
            let hint = html! { (hint) (renamed(&visit, &problem).await) };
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
    let mut comparison = Comparison::new(&visit.asked, base, head, Way::Direct)?;
    let asked_way = if query.flag("merge_base") { Some("merge") } else { query.text("as") };

    let (ends, asked) = (comparison.clone(), asked_way.map(|way| way == "merge"));
    let study = move |repository: &Repository| {
        let is_one_step =
            repository.stored(ends.head.commit)?.first_parent() == Some(ends.base.commit);
        Ok((
            way_of(repository, &ends, asked, is_a_branch)?,
            ends.promoted_channel(repository)?,
            is_one_step,
        ))
    };
    let (way, promoted, is_one_step) = repo.run(Lane::Slow, study).await?;
    comparison.way = way;
    if way == Way::Direct && comparison.is_of_commits() {
        comparison.tip = match query.text("tip") {
            Some(tip) => Some(repo.revision(tip).await?.commit),
            None => visit.main.as_ref().map(|main| main.commit),
        };
    }
    let audit = match &promoted {
        Some(channel) => Some(repo.newest_audit(channel).await.ok()),
        None => None,
    };
    let body = body(visit, &comparison, audit).await?;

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
                "This is what merging " (text(&names[1])) " into " (text(&names[0])) " would do, as the check on a pull request sees it. "
                a href=(visit.url(&query.clone().without("merge_base").with("as", "states"))) { "Compare the two as they are" }
            }
        }
        (body)
    };
    let mut fixed = to.fix(from.fix(query.clone().without("merge_base")));
    if comparison.is_of_commits() {
        fixed = fixed.with("as", if way == Way::Merged { "merge" } else { "states" });
    }
    Ok(Page::new(&title, main).at(visit.url(&fixed)))
}

/// Where the head lacks commits of the base, a direct comparison would show the base's own work, reversed.
/// That is wanted only for going back to an older commit.
fn way_of(
    repository: &Repository,
    ends: &Comparison,
    asks_for_merge: Option<bool>,
    is_a_branch: bool,
) -> Result<Way, Problem> {
    let (base, head) = (ends.base.commit, ends.head.commit);
    if !ends.is_of_commits()
        || asks_for_merge == Some(false)
        || repository.is_on(base, head).unwrap_or(false)
    {
        return Ok(Way::Direct);
    }
    let is_related = || repository.sides(&[format!("{base}...{head}")], false).is_ok();
    let goes_back = || !is_a_branch && repository.is_on(head, base).unwrap_or(false);
    Ok(if asks_for_merge.is_some() || is_related() && !goes_back() {
        Way::Merged
    } else {
        Way::Direct
    })
}

/// `audit` is there for a promotion, and holds none if its channel cannot be audited.
async fn body(
    visit: &Visit,
    comparison: &Comparison,
    audit: Option<Option<Arc<Audit>>>,
) -> Result<Fragment, Problem> {
    let Comparison { base, head, way, tip, .. } = comparison;
    let audited = audit.as_ref().map(|audit| audit.as_ref().map(|audit| audit.last_entry()));
    let key =
        format!("{base} {head} {way:?} {tip:?} {audited:?} {}", visit.query().url("compare page"));
    let view = View {
        comparison: comparison.clone(),
        audit,
        links: visit.links.clone(),
        cuts: visit.cuts(),
    };
    visit
        .repo()
        .cached(Lane::Slow, key, move |repository| view.render(repository).map(Fragment::from))
        .await
}

/// A link under the folder's other name, if it has had one.
async fn renamed(visit: &Visit, problem: &Problem) -> Markup {
    let (Some(main), true) = (visit.main.clone(), problem.is_about_a_contract()) else {
        return html! {};
    };
    let name = visit.asked.contract();
    let find = move |repository: &Repository| Ok(names_of(repository, main.commit, &name)?);
    let names = visit.repo().run(Lane::Slow, find).await.unwrap_or_default();
    html! {
        @for name in names.iter().filter(|name| **name != visit.asked.contract()) {
            p.hint { "It has been renamed. Try " a href=(visit.url(&visit.query().clone().with("contract", name))) { (text(name)) } "." }
        }
    }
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
