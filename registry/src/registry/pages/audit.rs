//! A channel's audit for a period: what was in force, who wrote it, and who agreed.

use axum::response::Response;
use maud::{Markup, html};
use voicemd_history::render::audit_wording as words;
use voicemd_history::{AuditReport, AuditRequest, Clearance, Finding, FindingStatus};
use voicemd_text::closest;

use super::card::{Card, group};
use super::cuts::{Cuts, agents, folded};
use super::frame::{Fragment, Page};
use super::parts::{Links, badge, channel_at, contract_name, moment, short, text};
use super::picker::end_of;
use super::renames;
use super::visit::Visit;
use crate::http::query::{Kind, Parameter, Query, parameter};
use crate::registry::api::audit::audited;
use crate::registry::problem::Problem;

pub(super) const PARAMETERS: &[Parameter] = &[
    parameter("channel", Kind::Text, "The channel. The default is production."),
    parameter("since", Kind::Time, "The period's first day."),
    parameter("until", Kind::Time, "Its last day."),
];
const NAMES_SHOWN: usize = 6;

pub(super) async fn show(visit: Visit) -> Response {
    let given = visit.query().text("channel").map(|name| name.trim().trim_start_matches('@'));
    let Some(channel) = given.or(visit.channels.usual()) else {
        if let Some(problem) = visit.unread_channels.clone() {
            return visit.refuse("Audit", html! {}, problem, html! {});
        }
        let main = html! { h1 { "Audit" } p.notice { "There is no channel to audit. " code { "voicemd promote" } " starts one." } };
        return visit.show(&Page::new("Audit", main));
    };
    let form = form(&visit, channel);
    match body(&visit, channel).await {
        Ok(body) => {
            let folder = Some(visit.asked.contract()).filter(|folder| folder != ".");
            let title = format!(
                "Audit of @{channel}{}",
                String::from_iter(folder.map(|folder| format!(", for {folder} only")))
            );
            let main = html! {
                h1 { (text(&title)) }
                p.lede { "Each change that the gate of its day would stop, and that was in force in the period, even if it has been undone since." }
                (form)
                (renames::links(&visit).await)
                (body)
            };
            visit.show(&Page::new(&title, main))
        }
        Err(problem) => {
            let meant = closest(channel, visit.channels.names()).filter(|name| *name != channel);
            let hint = html! { @if let Some(name) = meant { p.hint { "Did you mean " a href=(visit.url(&visit.query().clone().with("channel", name))) { "@" (name) } "?" } } };
            visit.refuse("Audit", form, problem, html! { (hint) (renames::links(&visit).await) })
        }
    }
}

fn form(visit: &Visit, channel: &str) -> Markup {
    let query = visit.query();
    html! {
        form.controls method="get" {
            label { "Channel" select name="channel" { @for name in visit.channels.names() { option value=(name) selected[name == channel] { "@" (name) } } } }
            label { "First day" input type="date" name="since" value=[query.text("since")]; }
            label { "Last day" input type="date" name="until" value=[query.text("until")]; }
            label { "Only this folder" input name="contract" value=[query.text("contract")] spellcheck="false" autocapitalize="none"; }
            button { "Show" }
        }
    }
}

async fn body(visit: &Visit, channel: &str) -> Result<Fragment, Problem> {
    visit.require_sound()?;
    let query = visit.query();
    let request = AuditRequest {
        since: query.text("since").and_then(|day| day.parse().ok()),
        until: query.text("until").and_then(end_of),
        after: None,
        start: visit.asked.folder()?,
    };
    let mut same = Query::default();
    let [since, until] =
        [request.since, request.until].map(|time| time.map(|time| time.to_string()));
    for (name, value) in [
        ("since", since.as_deref()),
        ("until", until.as_deref()),
        ("contract", query.text("contract")),
    ] {
        if let Some(value) = value {
            same = same.with(name, value);
        }
    }
    let csv = same.url(&format!("/v1{}/channels/{channel}/audit.csv", visit.links.overview));
    let (links, cuts) = (visit.links.clone(), visit.cuts());
    let render = move |report: &AuditReport| Ok(render(report, &csv, &links, &cuts).into());
    audited(visit.repo(), channel, request, &query.url("audit page"), render).await
}

fn render(report: &AuditReport, csv: &str, links: &Links, cuts: &Cuts) -> Markup {
    let mut groups = group(
        &report.changes,
        |item| &item.change,
        |item| (item.status, item.entry, item.in_force_until, &item.contracts),
    );
    groups
        .sort_by_key(|group| (!group[0].status.fails(), std::cmp::Reverse(group[0].in_force_from)));
    let (groups, pager) = cuts.page(&groups, "card");
    let ungated = Vec::from_iter(
        report
            .standings
            .iter()
            .filter(|pin| pin.clearance == Clearance::Ungated)
            .map(|pin| pin.contract.clone()),
    );
    let is_too_early = report.until.is_some_and(|until| until < report.baseline.time);
    html! {
        section class={ "notice verdict " (if !report.passed { "bad held" } else if ungated.is_empty() && !is_too_early { "good" } else { "warn" }) } aria-label="Verdict" {
            h2 { @if is_too_early { "The channel did not exist yet. It began on " (moment(report.baseline.time)) "." } @else { (words::verdict(report)) } }
            p { (words::headline(report)) }
            @if !ungated.is_empty() { p { "These agents are under no gate now, so nothing would be held against them:" } (agents(&ungated)) }
            p { a href=(csv) download={ "audit-" (report.channel) ".csv" } { "Download as CSV" } }
        }
        @for group in groups { (card(report, group, links)) }
        (pager)
        h2 { "What this rests on" }
        dl {
            dt { "Period" }
            dd {
                @if let Some(since) = report.since { "From " (moment(since)) } @else { "From the start" }
                @if let Some(until) = report.until { " to " (moment(until)) ", both included" } @else { " until now" }
            }
            dt { "Baseline" } dd { "The channel's first entry, " (short(report.baseline.entry)) " of " (moment(report.baseline.time)) ". What it holds is not judged." }
            dt { "Last entry" } dd { code { (report.last_entry) } }
            dt { "Times" } dd { (report.time_basis) }
            @for (status, meaning) in words::MEANINGS { dt { (self::status(status)) } dd { (meaning) } }
        }
    }
}

fn tone(status: FindingStatus) -> &'static str {
    match status {
        FindingStatus::Approved => "good approved",
        FindingStatus::Rollback => "warn",
        FindingStatus::Unapproved | FindingStatus::BreakGlass => "bad",
    }
}

fn status(status: FindingStatus) -> Markup {
    badge(tone(status), words::status(status))
}

fn card(report: &AuditReport, group: &[&Finding], links: &Links) -> Markup {
    let (card, item) = (Card::new(group, |item| &item.change), group[0]);
    let is_an_edit = item.status != FindingStatus::Rollback;
    let is_gone = item.change.kind == voicemd_review::Kind::ContractRemoved;
    let then =
        if is_gone { item.base.to_string() } else { channel_at(&report.channel, item.entry) };
    html! {
        article class={ "change finding " (tone(item.status)) } {
            div {
                h3 { (card.title()) " " (status(item.status)) }
                p.muted { (card.place()) " · " code { (card.id()) } }
                (card.edit())
                dl {
                    dt { "In force" }
                    dd {
                        "From " (moment(item.in_force_from))
                        @match item.in_force_until {
                            None => ", and still is",
                            Some(until) if item.approved_later => { " until it was approved, on " (moment(until)) },
                            Some(until) => { " until " (moment(until)) },
                        }
                    }
                    dt { "Agents" }
                    dd { (folded(&Vec::from_iter(item.contracts.iter().map(|name| html! { a href=(links.to_contract(name, &then)) { (contract_name(name)) } })), NAMES_SHOWN)) }
                    @if is_an_edit { (card.people()) }
                    dt { (if is_an_edit { "Promoted by" } else { "Rolled back by" }) }
                    dd { (text(&item.promoted_by)) ": " q { (text(&item.promotion_reason)) } }
                }
            }
        }
    }
}
