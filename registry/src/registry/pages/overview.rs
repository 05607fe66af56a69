//! The agents by channel, with what lags and what is invalid; and the search among them.

mod board;
mod search;

use axum::response::Response;
use maud::{Markup, html};
use voicemd_git::{Action, CommitId};
use voicemd_history::{ChannelStatus, Lag, PinStatus, TrailEntry};
use voicemd_text::{closest, count};

use super::frame::Page;
use super::parts::{
    self, badge, channel_at, contract_name, day, moment, revision_name, short, text,
};
use super::picker::{Offer, REV};
use super::visit::Visit;
use crate::http::query::{Kind, Parameter, Query, parameter};
use crate::registry::problem::Problem;
use board::{Board, Row};
use search::Sought;

pub(super) const PARAMETERS: &[Parameter] = &[
    parameter(
        "rev",
        Kind::Text,
        "What to compare the channels with. The default is each one's branch.",
    ),
    parameter("rev_of", Kind::Text, "The name that `rev` had when the link was made."),
    parameter("entry", Kind::Text, "The channels as of this entry, or `none`."),
    parameter(
        "against",
        Kind::Text,
        "`CHANNEL:COMMIT,…`, for the channels that are not compared with `rev`.",
    ),
    parameter("find", Kind::Text, "A hash, or words from an agent's name or folder."),
    parameter("attention", Kind::Flag, "Only those that lag or are invalid."),
];

struct Overview<'a> {
    visit: &'a Visit,
    board: &'a Board,
    is_superseded: bool,
}

pub(super) async fn show(visit: Visit) -> Response {
    match page(&visit).await {
        Ok(page) => visit.show(&page),
        Err(problem) => {
            let hint = Offer::of(&visit).await.hint(&visit, &[REV], &problem);
            visit.refuse(&visit.repo().name, html! {}, problem, hint)
        }
    }
}

/// The agent that `name` most likely stands for.
pub(super) async fn nearest_agent(visit: &Visit, name: &str) -> Option<String> {
    let (board, sought) = (Board::now(visit).await.ok()?, Sought::new(name)?);
    let others = || board.rows.iter().filter(|row| row.name != name);
    let slip = closest(name, others().map(|row| &*row.name));
    slip.or_else(|| others().find(|row| sought.is_in(&row.words)).map(|row| &*row.name))
        .map(str::to_owned)
}

async fn page(visit: &Visit) -> Result<Page, Problem> {
    visit.require_sound()?;
    let (board, query) = (Board::asked(visit).await?, visit.query());
    let is_superseded = query.text("entry").is_some() && !board.is_present(visit).await;
    let overview = Overview { visit, board: &board, is_superseded };
    let sought = query.text("find").and_then(Sought::new);
    let is_wanted = |row: &&Row| {
        sought.as_ref().is_none_or(|sought| sought.is_in(&row.words))
            && (!query.flag("attention") || board.needs_attention(row))
    };
    let rows = Vec::from_iter(board.rows.iter().filter(is_wanted));
    let (title, main) = match &sought {
        None => (&*visit.repo().name, overview.whole(&rows)),
        Some(sought) => {
            let by_hash =
                search::by_hash(visit, sought, rows.is_empty(), board.main.commit).await?;
            ("Search", overview.found(&rows, sought, by_hash))
        }
    };
    Ok(Page::new(title, main).seeking(query.text("find")).at(visit.url(&board.fix(query.clone()))))
}

impl Overview<'_> {
    fn is_fixed(&self) -> bool {
        self.visit.query().text("entry").is_some()
    }

    /// From a page that is fixed in time, links stay at that time.
    fn channel(&self, name: &str) -> String {
        match self.board.entry.filter(|_| self.is_fixed()) {
            Some(entry) => channel_at(name, entry),
            None => format!("@{name}"),
        }
    }

    fn whole(&self, rows: &[&Row]) -> Markup {
        let Self { visit, board, .. } = *self;
        let invalid = board.rows.iter().filter(|row| row.is_valid == Some(false)).count();
        html! {
            h1 { (visit.repo().name) }
            p.lede {
                (count(board.rows.iter().filter(|row| row.is_valid.is_some()).count(), "agent"))
                @if invalid > 0 { ", " strong.bad { (invalid) " invalid" } }
                " on " (self.main_name()) ", as of " q { (text(&board.subject)) } " by " (text(&board.author)) " on " (day(board.time)) " " (short(board.main.commit))
            }
            (self.warning())
            @if board.channels.is_empty() { p.notice { "Nothing has been promoted to a channel yet. " code { "voicemd promote" } " starts one." } }
            @else { ul.cards { @for channel in &board.channels { (self.card(channel)) } } }
            h2 { "Agents" }
            form.controls method="get" {
                @for name in ["rev", "rev_of", "entry", "against"] { @if let Some(value) = visit.query().text(name) { input type="hidden" name=(name) value=(value); } }
                label.check { input type="checkbox" name="attention" value="true" checked[visit.query().flag("attention")]; "Only what lags or is invalid" }
                button { "Filter" }
            }
            @if rows.is_empty() { p.muted { "No agent matches." } } @else { (self.table(rows)) }
            @if !board.trail.is_empty() {
                h2 id="promotions" { "Latest promotions" }
                ol.timeline { @for entry in &board.trail { (self.event(entry)) } }
                (visit.cuts().more("promotions", board.older_entries, "promotion"))
            }
        }
    }

    fn found(&self, rows: &[&Row], sought: &Sought, by_hash: Option<Markup>) -> Markup {
        let names =
            self.board.rows.iter().flat_map(|row| {
                [Some(&*row.name), row.name.rsplit('/').next(), row.title.as_deref()]
            });
        html! {
            h1 { "Search" }
            (self.warning())
            @if let Some(found) = &by_hash { (found) }
            @if !rows.is_empty() {
                h2 { (count(rows.len(), "agent")) " found" }
                (self.table(rows))
            } @else if by_hash.is_none() {
                p.notice { "No agent has " q { (text(&sought.text)) } " in its name or its folder." }
                @if let Some(name) = closest(&sought.text, names.flatten()) {
                    p.hint { "Did you mean " a href=(self.visit.url(&self.visit.query().clone().with("find", name))) { (text(name)) } "?" }
                }
            }
        }
    }

    fn warning(&self) -> Markup {
        let Self { visit, board, .. } = *self;
        html! {
            @if self.is_superseded {
                p.notice.warn.superseded {
                    strong { "Superseded." } " This is an earlier state"
                    @if let Some(last) = board.trail.first() { ", with the channels as they stood on " (moment(last.time)) } ". "
                    a href=(visit.links.overview) { "Show the present one" }
                }
            }
        }
    }

    fn main_name(&self) -> String {
        revision_name(&name_of(&self.board.main.branch, self.board.main.commit))
    }

    fn card(&self, channel: &ChannelStatus) -> Markup {
        let lagging = channel.pins.iter().filter(|pin| pin.state != Lag::Current).count();
        let against = name_of(&channel.against_branch, channel.against);
        let is_lost = |branch: &&String| {
            self.visit.repo().refs().is_ok_and(|refs| matches!(refs.branch_tip(branch), Ok(None)))
        };
        let lost_tie = channel.from.as_ref().filter(is_lost);
        html! {
            li.card {
                h2 { "@" (channel.name) " " @if lagging > 0 { (badge("warn", format!("{lagging} lagging"))) } @else { (badge("good", "up to date")) } }
                p.muted {
                    "Compared with " strong { (revision_name(&against)) } ". It runs " (count(channel.pins.len(), "agent"))
                    @if !channel.unpinned.is_empty() { ", and lacks " (channel.unpinned.len()) }
                    @if let Some(branch) = &channel.from { "; promotions come only from " code { (text(branch)) } } "."
                }
                @if let Some(branch) = lost_tie { p.notice.warn { "Its branch, " code { (text(branch)) } ", no longer exists." } }
                p {
                    a href=(self.visit.links.to_comparison(self.channel(&channel.name), against, Query::default())) { "What a promotion would change" }
                    " · " a href=(Query::default().with("channel", &channel.name).url(&self.visit.links.audit)) { "Its audit" }
                }
            }
        }
    }

    fn table(&self, rows: &[&Row]) -> Markup {
        let (cuts, main) = (self.visit.cuts(), self.main_name());
        let (rows, pager) = cuts.page(rows, "agent");
        html! {
            table.stack {
                thead { tr { th scope="col" { "Agent" } th scope="col" { (main) } @for channel in &self.board.channels { th scope="col" { "@" (channel.name) } } } }
                tbody { @for row in rows { (self.row(row, &main)) } }
            }
            (pager)
        }
    }

    fn row(&self, row: &Row, main: &str) -> Markup {
        let Self { visit: Visit { links, .. }, board, .. } = *self;
        let on_main = links.to_contract(&row.name, name_of(&board.main.branch, board.main.commit));
        let live = board
            .pins(row)
            .find(|(_, pin)| pin.is_some())
            .map(|(channel, _)| self.channel(&channel.name));
        let usual = match live {
            _ if !self.is_fixed() && row.is_valid.is_some() => {
                Query::default().with("contract", &row.name).url(&links.contract)
            }
            Some(channel) => links.to_contract(&row.name, channel),
            None => on_main.clone(),
        };
        html! {
            tr {
                th scope="row" { a href=(usual) { (contract_name(&row.name)) } @if let Some(title) = &row.title { " " span.muted { (text(title)) } } }
                td data-label=(main) {
                    @match row.is_valid {
                        Some(true) => a.aside href=(on_main) { "valid" },
                        Some(false) => a href=(on_main) { (badge("bad", "invalid")) },
                        None => span.muted { "not there" },
                    }
                }
                @for (channel, pin) in board.pins(row) {
                    td data-label={ "@" (channel.name) } {
                        @if let Some(pin) = pin { (self.pin(channel, pin)) } @else { span.muted { "not promoted" } }
                    }
                }
            }
        }
    }

    fn pin(&self, status: &ChannelStatus, pin: &PinStatus) -> Markup {
        let (tone, label) = match pin.state {
            Lag::Current => ("good", "current"),
            Lag::Differs => ("warn", "lags"),
            Lag::Gone if pin.renamed_to.is_some() => ("warn", "live, but renamed since"),
            Lag::Gone => ("warn", "live, but removed since"),
            state => ("bad", voicemd_history::render::lag(state)),
        };
        let (links, channel) = (&self.visit.links, self.channel(&status.name));
        let against = name_of(&status.against_branch, status.against);
        let scope = Query::default().with("contract", &pin.contract);
        html! {
            span {
                (badge(tone, label)) " "
                @if pin.state == Lag::Differs {
                    a.aside href=(links.to_comparison(&channel, &against, scope)) {
                        @match pin.changes {
                            Some(0) => "by an edit with no effect",
                            Some(changes) => { "by " (count(changes, "change")) },
                            None => "see how",
                        }
                    }
                    span.muted { " · " }
                }
                @if let Some(name) = &pin.renamed_to { a.aside href=(links.to_contract(name, &against)) { "to " (contract_name(name)) } span.muted { " · " } }
                a href=(links.to_contract(&pin.contract, channel)) { (short(pin.commit)) }
            }
        }
    }

    fn event(&self, entry: &TrailEntry) -> Markup {
        let at = |id: CommitId| channel_at(&entry.channel, id);
        html! {
            li.warn[entry.action != Action::Promote || entry.break_glass] {
                p { strong { (text(&entry.reason)) } }
                p.muted {
                    (moment(entry.time)) " · " (text(&entry.author)) " " (parts::listing(&voicemd_history::render::entry(entry))) " · "
                    @if let Some(previous) = entry.previous {
                        a href=(self.visit.links.to_comparison(at(previous), at(entry.entry), Query::default())) { "What changed" }
                    } @else {
                        a href=(Query::default().with("entry", entry.entry).url(&self.visit.links.overview)) { "What it held" }
                    }
                }
            }
        }
    }
}

fn name_of(branch: &Option<String>, commit: CommitId) -> String {
    branch.clone().unwrap_or_else(|| commit.to_string())
}
