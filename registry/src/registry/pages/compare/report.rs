//! What differs: the verdict, and each change with its proof and its reach.

use std::path::Path;

use maud::{Markup, html};
use voicemd_git::Repository;
use voicemd_history::Inventory;
use voicemd_review::render::phrase;
use voicemd_review::{BrokenTest, Change, ContextDiff, Mask, Report, Status};
use voicemd_text::count;

use super::tree::Tree;
use super::verdict::{Circumstances, verdict};
use crate::http::query::Query;
use crate::registry::comparison::oversight::Oversight;
use crate::registry::comparison::{Comparison, Way};
use crate::registry::pages::card::{Card, group};
use crate::registry::pages::cuts::{Cuts, agents, folded};
use crate::registry::pages::parts::{self, Links, contract_name, short, text};
use crate::registry::pages::wording;
use crate::registry::problem::Problem;

const NAMES_SHOWN: usize = 4;
const NOTICES_SHOWN: usize = 3;
const ROWS_SHOWN: usize = 100;

/// A change, and the contexts that it reaches.
type Reaching<'a> = (&'a Change, Vec<&'a ContextDiff>);

pub(super) struct View {
    pub(super) comparison: Comparison,
    pub(super) oversight: Oversight,
    pub(super) links: Links,
    pub(super) cuts: Cuts,
}

impl View {
    pub(super) fn render(mut self, repository: &Repository) -> Result<Markup, Problem> {
        let mut compared = self.comparison.run(repository);
        let has_conflict = compared.as_ref().is_err_and(Problem::is_a_conflict);
        if has_conflict {
            self.comparison.way = Way::FromMergeBase;
            compared = self.comparison.run(repository);
        }
        let mut compared = compared?;
        let Comparison { base, head, tip, .. } = &self.comparison;
        let circumstances = Circumstances {
            has_conflict,
            audited: self.comparison.hold_to(&self.oversight, &mut compared)?,
            audit: Query::default()
                .with("channel", base.channel.as_deref().unwrap_or_default())
                .url(&self.links.audit),
            tip: tip.filter(|tip| *tip != head.commit),
            is_narrowed: !compared.report.selector.is_empty()
                || self.cuts.query.text("contract").is_some_and(|folder| folder != "."),
        };
        self.comparison.attribute(&mut compared)?;

        let (report, cuts) = (&compared.report, &self.cuts);
        // A head whose review.yaml is broken still has its report, with a flatter tree.
        let contracts = Inventory::of(&compared.head, Path::new(""))
            .map(|all| all.contracts)
            .unwrap_or_default();
        let tree = Tree::new(&contracts, report, cuts.query.text("contract"));
        let changes = report.changes.iter().zip(report.reach());
        let groups = group(
            changes,
            |(change, _)| change,
            |(_, contexts)| {
                Vec::from_iter(
                    contexts.iter().map(|context| (&context.contract, &context.selector)),
                )
            },
        );
        let (groups, pager) = cuts.page(&groups, "card");
        let (notices, more_notices) =
            cuts.cut("notices", &report.notices, NOTICES_SHOWN, "warning");
        let (tests, more_tests) =
            cuts.cut("tests", &report.broken_tests, NOTICES_SHOWN, "failing test");
        let (moves, more_moves) = cuts.cut("moves", &report.moves, ROWS_SHOWN, "move");
        Ok(html! {
            (verdict(report, &circumstances))
            div id="notices" { @for notice in notices { (parts::diagnostic(&notice.diagnostic)) } (more_notices) }
            div id="tests" { @for test in tests { (broken(test)) } (more_tests) }
            @for group in groups { (self.card(report, group, &tree)) }
            (pager)
            div id="moves" { @for moved in moves { p.muted { "Moved, with no change: " (contract_name(&moved.from)) " → " (contract_name(&moved.to)) } } (more_moves) }
            @if !report.contexts.is_empty() { (self.hashes(report)) }
        })
    }

    fn card(&self, report: &Report, group: &[Reaching<'_>], tree: &Tree<'_>) -> Markup {
        let (card, contexts) = (Card::new(group, |(change, _)| change), &group[0].1);
        let id = card.id();
        let mut reached = contexts.clone();
        reached.dedup_by_key(|context| &context.contract);
        let cases = wording::cases(contexts.iter().map(|context| &context.selector));
        let is_narrow = report.selector.is_empty()
            && contexts.iter().all(|context| !context.selector.is_empty());
        let (shown, more_agents) = self.cuts.cut(&id, &reached, NAMES_SHOWN, "agent");
        let (masks, more_masks) =
            self.cuts.cut(&id, &card.first.masked_by, NAMES_SHOWN, "override");
        html! {
            article class={ "change " (card.tone()) } id=(id) {
                div {
                    h3 { (card.title()) " " (card.standing()) }
                    p.muted { (card.place()) " · " a href={ "#" (id) } { code { (id) } } }
                    (card.edit())
                    (card.witness())
                    dl {
                        (card.people())
                        (card.reasons())
                        @if !reached.is_empty() {
                            dt { "Reaches" }
                            dd { ul.items { @for context in shown { li { a href=(self.link(context)) { (contract_name(&context.contract)) } } } } (more_agents) }
                            @if is_narrow { dt { "Only" } dd { (folded(&Vec::from_iter(cases.iter().map(|case| html! { (text(case)) })), NAMES_SHOWN)) } }
                        }
                        @if !masks.is_empty() { dt { "Overridden" } dd.masks { @for mask in masks { (masked(mask)) } (more_masks) } }
                    }
                }
                @if !contexts.is_empty() { figure { figcaption { "Whom it reaches" } (tree.draw(card.first, contexts, &self.cuts, &id)) } }
            }
        }
    }

    fn link(&self, context: &ContextDiff) -> String {
        let Comparison { base, head, .. } = &self.comparison;
        let side = if context.status == Status::Removed { base } else { head };
        let query = Query::default().with("contract", &context.contract).with("rev", side);
        query.with_selector(&context.selector).url(&self.links.contract)
    }

    fn hashes(&self, report: &Report) -> Markup {
        let (contexts, more) = self.cuts.cut("hashes", &report.contexts, ROWS_SHOWN, "prompt");
        html! {
            details id="hashes" open[self.cuts.is_whole("hashes")] {
                summary { "The hashes of " (count(report.contexts.len(), "prompt")) }
                table.stack {
                    thead { tr { @for title in ["Agent", "Status", "Before", "After"] { th scope="col" { (title) } } } }
                    tbody {
                        @for context in contexts {
                            tr {
                                th scope="row" { a href=(self.link(context)) { (contract_name(&context.contract)) } span.muted { ", " (text(&wording::case(&context.selector))) } }
                                td data-label="Status" { @if context.status == Status::Inert { "same prompt" } @else { (context.status) } }
                                @for (label, hash) in [("Before", context.base_sha256), ("After", context.head_sha256)] {
                                    td data-label=(label) { @if let Some(hash) = hash { (short(hash)) } @else { "none" } }
                                }
                            }
                        }
                    }
                }
                (more)
            }
        }
    }
}

fn masked(mask: &Mask) -> Markup {
    html! { div.mask { "By " code { (text(&voicemd_text::shorten(&phrase::value(&mask.value), 80))) } " at " code { (text(&mask.source.to_string())) } @if let Some((axis, name)) = &mask.overlay { ", " (text(&wording::under(*axis, name))) } ", in" (agents(&mask.contracts)) } }
}

fn broken(test: &BrokenTest) -> Markup {
    html! {
        div.notice.warn {
            p { "The test " code { (text(&test.id)) } " at " code { (text(&test.source.to_string())) } " would now fail: " (text(&test.failures.join("; "))) }
            (agents(&test.contracts))
        }
    }
}
