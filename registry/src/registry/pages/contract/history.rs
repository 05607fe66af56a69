//! An agent's promotions, and its edits with each loosening and who agreed to it.

use std::collections::BTreeSet;

use maud::{Markup, html};
use voicemd_core::Selector;
use voicemd_git::{Action, CommitId, Entry, Repository};
use voicemd_history::{Log, LogEntry, names_of};
use voicemd_review::{Change, Standing, Status};
use voicemd_text::some;

use super::View;
use crate::http::query::Query;
use crate::registry::pages::card::{Card, group};
use crate::registry::pages::cuts::more;
use crate::registry::pages::parts::{badge, channel_at, day, moment, short, text, tone};
use crate::registry::pages::wording;
use crate::registry::problem::Problem;

const PROMOTIONS_SHOWN: usize = 5;
const COMMITS_SHOWN: usize = 20;
const CARDS_SHOWN: usize = 3;

/// A change, and the selectors under which alone it shows.
type Shown<'a> = (&'a Change, &'a [Selector]);

/// On a channel, the entries that moved its pin under any of its names, the one in force first.
pub(super) fn promotions(repository: &Repository, view: &View) -> Result<Markup, Problem> {
    let Some(channel) = &view.revision.channel else { return Ok(html! {}) };
    let names = names_of(repository, view.served.commit, &view.name)?;
    let (ledger, mut moved) = (repository.ledger_at(Some(view.revision.commit))?, Vec::new());
    let at = |id: CommitId| channel_at(channel, id);
    for entry in ledger.entries(Some(channel))? {
        let Entry {
            id, previous, time, author, action, reason, break_glass, before, after, ..
        } = entry?;
        let pin = |held: &voicemd_git::Channel| {
            names.iter().find_map(|name| Some((name, *held.pins.get(&**name)?)))
        };
        let (old, new) = (pin(&before), pin(&after));
        let Some((name, _)) = new.or(old).filter(|_| old != new) else { continue };
        let scope = Query::default().with("contract", name);
        moved.push(html! {
            li.warn[action != Action::Promote || break_glass] {
                p { strong { (text(&reason)) } " " @if action == Action::Rollback { (badge("warn", "rollback")) } @if break_glass { (badge("bad", "break-glass")) } }
                p.muted {
                    (moment(time)) " · " (text(&author)) " · "
                    @if old.is_some() { a href=(view.links.to_comparison(at(previous), at(id), scope)) { "What changed" } }
                    @else { a href=(view.links.to_contract(name, at(id))) { "As it was then" } }
                }
            }
        });
    }
    let (shown, rest) = view.cuts.cut("promotions", &moved, PROMOTIONS_SHOWN, "promotion");
    Ok(
        html! { h2 id="promotions" { "On @" (channel) } ol.timeline { @for entry in shown { (entry) } } (rest) },
    )
}

pub(super) fn edits(log: &Log, view: &View) -> Markup {
    let (entries, rest) = view.cuts.cut("history", &log.commits, COMMITS_SHOWN, "edit");
    html! {
        h2 id="history" { "History of edits" }
        p.muted { "Each is judged by itself, by the gate as it stood just before it. For what reached agents, the audit has the last word." }
        ol.timeline { @for entry in entries { (event(entry, view)) } }
        (rest)
        @if log.truncated { p.muted { "This is a shallow clone, so older history is missing." } }
    }
}

fn event(entry: &LogEntry, view: &View) -> Markup {
    let is_new = entry.status == Status::Added;
    let labels: BTreeSet<_> = entry.all_changes().map(Change::label).collect();
    let own = entry.changes.iter().map(|change| (change, &[][..]));
    let others = entry.other_changes.iter().map(|other| (&other.change, &other.selectors[..]));
    // Before the first commit there was nothing to loosen.
    let has_a_past = entry.parent.is_some();
    let matters = |(change, _): &Shown<'_>| {
        has_a_past && change.label().may_loosen() || change.standing != Standing::Free
    };
    let mut groups =
        group(own.chain(others).filter(matters), |(change, _)| change, |(_, under)| *under);
    // What is held must not be the part that is left out.
    groups.sort_by_key(|group| (!group[0].0.standing.fails(), group[0].0.label()));
    let cards = Vec::from_iter(
        groups.iter().map(|group| (Card::new(group, |(change, _)| change), group[0].1)),
    );
    let left: usize = cards.iter().skip(CARDS_SHOWN).map(|(card, _)| card.len()).sum();
    let scope = Query::default().with("contract", &entry.contract).with_selector(&view.selector);
    let scope = scope.with("tip", view.served.commit);
    let link = entry.parent.map(|parent| view.links.to_comparison(parent, &entry.commit, scope));
    html! {
        li class=[cards.first().map(|(card, _)| card.tone())] {
            p { strong { (text(&entry.subject)) } }
            p {
                @match entry.status {
                    Status::Changed => {},
                    Status::Inert if !entry.other_changes.is_empty() => {},
                    Status::Inert if view.selector.is_empty() => { (badge("plain", "same prompt")) " " },
                    Status::Inert => { (badge("plain", format_args!("same prompt {}", text(&wording::case(&view.selector))))) " " },
                    Status::Invalid => { (badge("bad", "invalid")) " " },
                    status => { (badge("plain", status)) " " },
                }
                @for label in labels.iter().filter(|label| !is_new && !label.may_loosen()) { (badge(tone(*label), label)) " " }
                @if entry.contract != view.name { span.muted { "as " (text(&entry.contract)) " · " } }
                @if let Some(hash) = entry.sha256 { span.muted { "hash " (short(hash)) } }
            }
            @for (card, under) in cards.iter().take(CARDS_SHOWN) {
                div class={ "brief " (card.tone()) } {
                    p {
                        strong { (card.title()) @if !under.is_empty() && card.first.cause.overlay.is_none() { ", " (text(&some(&wording::cases(*under), 3))) } }
                        " " (card.standing())
                    }
                    p.muted { (card.place()) }
                    (card.edit())
                    dl { (card.people()) }
                }
            }
            @if let Some(link) = link.as_ref().filter(|_| left > 0) { p.more-of { a href=(link) { (more(left, "change")) " that may loosen, or that the gate holds" } } }
            p.muted {
                (day(&entry.date)) " · " (text(&entry.author))
                @if let Some(link) = &link { " · " a href=(link) { "What changed" } }
            }
        }
    }
}
