//! What was typed into the search box, and the prompt that a hash leads to.

use maud::{Markup, html};
use voicemd_core::CompileOptions;
use voicemd_git::{CommitId, Repository};
use voicemd_history::{Match, NamedContract, Which};
use voicemd_text::retyped;

use crate::http::query::Query;
use crate::registry::api::find_hash;
use crate::registry::pages::cuts::Cuts;
use crate::registry::pages::parts::{
    self, Links, badge, channel_at, contract_name, day, moment, short, text,
};
use crate::registry::pages::visit::Visit;
use crate::registry::pages::{unseen, wording};
use crate::registry::problem::Problem;
use crate::registry::serving::Admission;
use crate::registry::work::Lane;

const MATCHES_SHOWN: usize = 10;
/// Fewer hexadecimal digits than this may well be a word, and are a hash only if no agent has them.
const SURELY_A_HASH: usize = 8;
const WHOLE_HASH: usize = 64;

pub(super) struct Sought {
    /// Folded, and without what surrounds a folder's name in a path.
    pub(super) text: String,
}

/// In lower case, with single spaces.
pub(super) fn folded(text: &str) -> String {
    let text = retyped(text).unwrap_or_else(|| text.to_owned()).to_lowercase();
    Vec::from_iter(text.split_whitespace()).join(" ")
}

impl Sought {
    /// There is none in a box that is blank.
    pub(super) fn new(typed: &str) -> Option<Self> {
        let text = folded(typed).replace('\\', "/");
        let bare = text.trim_matches(['"', '\'', '`', '“', '”']).trim_start_matches("./");
        let bare = bare.trim_end_matches("voice.md").trim_matches('/');
        let bare = if matches!(bare, "" | ".") { "top level" } else { bare };
        (!text.is_empty()).then(|| Self { text: bare.to_owned() })
    }

    /// Whether `words`, which are folded, have each of its own.
    pub(super) fn is_in(&self, words: &str) -> bool {
        self.text.split(' ').all(|word| words.contains(word))
    }

    /// A whole hash anywhere in it, as in a line of a log; or else all of it, as the start of one.
    fn digits(&self) -> Option<String> {
        let is_hex = |word: &str| word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let mut words = self.text.split(|c: char| !c.is_ascii_alphanumeric());
        let whole = words.find(|word| word.len() == WHOLE_HASH && is_hex(word));
        let rest = self.text.trim_start_matches("sha256").trim_start_matches([':', '=', '-', ' ']);
        let digits =
            whole.map_or_else(|| rest.trim_end_matches(['.', '…']).replace(' ', ""), str::to_owned);
        ((4..=WHOLE_HASH).contains(&digits.len()) && is_hex(&digits)).then_some(digits)
    }
}

/// What is known of the hash, if one was sought. It is looked for on the channels, and in the history of `tip`.
pub(super) async fn by_hash(
    visit: &Visit,
    sought: &Sought,
    is_no_name: bool,
    tip: CommitId,
) -> Result<Option<Markup>, Problem> {
    let Some(digits) = sought.digits().filter(|digits| is_no_name || digits.len() >= SURELY_A_HASH)
    else {
        return Ok(None);
    };
    let found = match find_hash(visit.repo(), &digits, Default::default(), (visit.main_name(), tip))
        .await
    {
        Err(problem) if problem.is_about_a_hash() => {
            return Ok(Some(
                html! { p.notice { "No prompt with the hash " code { (digits) } " has been on a channel, or in the history of " (text(visit.main_name())) "." } },
            ));
        }
        Err(problem) if problem.status < 500 => return Ok(Some(parts::problem(&problem))),
        found => found?,
    };
    let (links, cuts) = (visit.links.clone(), visit.cuts());
    let render = move |repository: &Repository| show(repository, &found, &links, &cuts);
    Ok(Some(html! {
        @if matches!(visit.repo().admission, Admission::OnlyApproved) {
            p.notice.warn { "These are the times at which a channel held it. This registry serves only approved prompts: while a channel held one that was not, agents kept the last that was." }
        }
        (visit.repo().run(Lane::Slow, render).await?)
    }))
}

fn show(
    repository: &Repository,
    which: &Which,
    links: &Links,
    cuts: &Cuts,
) -> Result<Markup, Problem> {
    let mut matches = Vec::from_iter(&which.matches);
    matches.sort_by_key(|found| found.periods.is_empty());
    let (shown, more) = cuts.cut("matches", &matches, MATCHES_SHOWN, "agent");
    let mut prompt = None;
    if let Some(first) = matches.first()
        && let Some(commit) = first
            .periods
            .last()
            .and_then(|period| period.commits.last().copied())
            .or(first.commits.last().map(|span| span.last))
        && let Some(named) = NamedContract::find(&repository.stored(commit)?, &first.contract)?
    {
        let words = named.contract.select(&first.selector)?.compile(&CompileOptions::default())?;
        prompt = Some((words, links.to_prompt(&first.contract, commit, &first.selector)));
    }
    Ok(html! {
        @if let Some(hash) = which.sha256 { p.lede { "The hash " code.hash { (hash) } } }
        div id="matches" { @for found in shown { (places(found, links)) } (more) }
        @if which.truncated { p.notice.warn { "The search stopped before the first commit, so older history may have it too." } }
        @if let Some((words, file)) = prompt {
            h2 { "Its prompt" }
            (unseen::prompt(&words))
            p.muted { a href=(file) download { "Download the prompt" } }
        }
    })
}

/// When and where one agent had it.
fn places(found: &Match, links: &Links) -> Markup {
    let at = |revision: String| {
        let query = Query::default().with("contract", &found.contract).with("rev", revision);
        query.with_selector(&found.selector).url(&links.contract)
    };
    html! {
        article.card.match {
            h2 { (contract_name(&found.contract)) ", " (text(&wording::case(&found.selector))) }
            ul {
                @for period in found.periods.iter().rev() {
                    li {
                        a href=(at(channel_at(&period.channel, period.entry))) { "On @" (period.channel) } " from " (moment(period.from))
                        @if let Some(until) = period.until { " until " (moment(until)) } @else { " " (badge("good", "still in force")) }
                    }
                }
                @if found.periods.is_empty() { li { "It has never been on a channel." } }
                @for span in found.commits.iter().rev() {
                    li.muted { "It came with " a href=(at(span.first.to_string())) { q { (text(&span.subject)) } } ", committed by " (text(&span.author)) " on " (day(span.time)) " " (short(span.first)) }
                }
            }
        }
    }
}
