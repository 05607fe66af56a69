//! A revision as people know it, and what has become of it since a link to it was made.

use std::sync::Arc;

use maud::{Markup, html};
use voicemd_core::Contract;
use voicemd_git::{Action, CommitId, Entry, Repository, Time};
use voicemd_history::NamedContract;
use voicemd_text::shorten;

use super::parts::{moment, short, text};
use super::picker::Field;
use super::visit::Visit;
use crate::http::query::Query;
use crate::registry::problem::Problem;
use crate::registry::revision::Revision;
use crate::registry::work::{Lane, Weigh};

/// Branches that are taken to be permanent.
const LASTING: [&str; 4] = ["main", "master", "trunk", "develop"];

pub(super) struct Side {
    field: Field,
    revision: Revision,
    /// Its channel or its branch, if that is known.
    line: Option<String>,
    /// Whether it was asked for by that name alone, and so is the newest there.
    is_newest: bool,
    /// The commit, or the entry, that the next four tell of.
    pub(super) id: CommitId,
    time: Time,
    /// Such as `promoted`.
    deed: &'static str,
    author: String,
    pub(super) reason: String,
    fate: Fate,
    /// Whether Git will keep it, whatever happens to a working branch.
    is_kept: bool,
}

enum Fate {
    Current,
    /// This channel or branch has something else now.
    Superseded(String),
    /// It no longer has a contract of that name.
    Removed(String),
    /// The branch that the link was made for no longer has it.
    Abandoned(String),
}

impl Weigh for Arc<Side> {
    fn weight(&self) -> usize {
        500 + self.reason.len()
    }
}

/// What a side is held against. It is all ids, so that the result can be cached.
#[derive(Debug)]
struct Present {
    entry: Option<CommitId>,
    main: Option<(String, CommitId)>,
    /// The branch that a permanent link names, and its tip if it still has one.
    origin: Option<(String, Option<CommitId>)>,
    lasting: Vec<CommitId>,
    /// Only what happens to this contract counts.
    contract: Option<String>,
    is_newest: bool,
}

impl Side {
    pub(super) async fn of(
        visit: &Visit,
        field: Field,
        revision: &Revision,
        contract: Option<&str>,
    ) -> Result<Arc<Self>, Problem> {
        let (repo, query) = (visit.repo(), visit.query());
        let mut origin = None;
        if let Some(branch) = query.text(field.origin).filter(|_| revision.channel.is_none()) {
            origin =
                Some((branch.to_owned(), repo.revision(branch).await.ok().map(|tip| tip.commit)));
        }
        let ties = visit.channels.ties.iter().filter_map(|(_, branch)| branch.as_deref());
        let refs = repo.refs()?;
        // In a bare repository or a mirror, HEAD is the default branch.
        let is_bare = refs.top().is_err();
        let default = is_bare.then(|| refs.head_name());
        let lasting = ties.chain(LASTING).chain(default.as_deref());
        let lasting = lasting.filter_map(|branch| refs.branch_tip(branch).ok().flatten());
        let given = &revision.given;
        let is_a_name =
            !given.contains(['~', '^', '{']) && !revision.commit.to_string().starts_with(given);
        let present = Present {
            entry: visit.channels.entry,
            main: visit.main.as_ref().map(|main| (visit.main_name().to_owned(), main.commit)),
            origin,
            lasting: lasting.chain(visit.channels.entry).collect(),
            contract: contract.map(str::to_owned),
            is_newest: is_a_name && !field.is_dated(query),
        };
        let (revision, name) = (revision.clone(), is_a_name.then(|| given.clone()));
        let key = format!("side {} {revision} {name:?} {present:?}", field.chosen);
        let read = move |repository: &Repository| {
            let side = match revision.channel.clone() {
                Some(channel) => Self::of_entry(repository, field, revision, &channel, &present),
                None => Self::of_commit(repository, field, revision, name, &present),
            };
            side.map(Arc::new)
        };
        repo.cached(Lane::Slow, key, read).await
    }

    fn of_entry(
        repository: &Repository,
        field: Field,
        revision: Revision,
        channel: &str,
        present: &Present,
    ) -> Result<Self, Problem> {
        let ledger = repository.ledger_at(Some(revision.commit))?;
        let then = ledger.channel(channel)?;
        let matters = |entry: &Result<Entry, _>| match (entry, &present.contract) {
            (Ok(Entry { before, after, .. }), Some(name)) => {
                before.pins.get(&**name) != after.pins.get(&**name)
            }
            _ => true,
        };
        let last = ledger.entries(Some(channel))?.find(matters).transpose()?;
        let now = repository.ledger_at(present.entry)?.find(channel)?.unwrap_or_default();
        let is_same = match &present.contract {
            Some(name) => is_unchanged(
                repository,
                name,
                [&then, &now].map(|held| held.pins.get(&**name).copied()),
            ),
            None => then.pins == now.pins,
        };
        let (name, stored) = (format!("@{channel}"), repository.stored(revision.commit)?);
        Ok(Self {
            field,
            revision,
            is_newest: present.is_newest,
            id: last.as_ref().map_or(stored.id(), |entry| entry.id),
            time: last.as_ref().map_or(stored.time(), |entry| entry.time),
            deed: match last.as_ref().map(|entry| entry.action) {
                Some(Action::Promote) => "Promoted",
                Some(Action::Rollback) => "Rolled back",
                _ => "Edited",
            },
            author: last.as_ref().map_or(stored.author(), |entry| &entry.author).to_owned(),
            reason: last.as_ref().map_or(stored.subject(), |entry| &entry.reason).to_owned(),
            fate: match &present.contract {
                _ if is_same => Fate::Current,
                Some(contract) if !now.pins.contains_key(&**contract) => {
                    Fate::Removed(name.clone())
                }
                _ => Fate::Superseded(name.clone()),
            },
            line: Some(name),
            is_kept: true,
        })
    }

    fn of_commit(
        repository: &Repository,
        field: Field,
        revision: Revision,
        name: Option<String>,
        present: &Present,
    ) -> Result<Self, Problem> {
        let (commit, stored) = (revision.commit, repository.stored(revision.commit)?);
        let is_on = |tip: CommitId| repository.is_on(commit, tip).unwrap_or(false);
        let main = present.main.clone().filter(|(_, tip)| is_on(*tip));
        // Anyone can write a link, so the name in it counts only if that branch has the commit.
        let origin = present
            .origin
            .clone()
            .and_then(|(branch, tip)| Some((branch, tip.filter(|tip| is_on(*tip))?)));
        let is_same = |tip: CommitId| match &present.contract {
            Some(contract) => is_unchanged(repository, contract, [Some(commit), Some(tip)]),
            None => tip == commit,
        };
        let fate = match (origin.as_ref().or(main.as_ref()), &present.origin) {
            _ if name.is_some() => Fate::Current,
            (Some((branch, tip)), _)
                if present
                    .contract
                    .as_ref()
                    .is_some_and(|name| read(repository, name, Some(*tip)).is_none()) =>
            {
                Fate::Removed(branch.clone())
            }
            (Some((branch, tip)), _) if !is_same(*tip) => Fate::Superseded(branch.clone()),
            (None, Some((branch, _))) => Fate::Abandoned(branch.clone()),
            _ => Fate::Current,
        };
        Ok(Self {
            field,
            revision,
            line: name.or(origin.map(|(branch, _)| branch)),
            is_newest: present.is_newest,
            id: commit,
            time: stored.time(),
            deed: "Committed",
            author: stored.author().to_owned(),
            reason: stored.subject().to_owned(),
            fate,
            is_kept: present.lasting.iter().any(|tip| is_on(*tip)),
        })
    }

    /// Such as `main`, `@prod of 2026-03-01`, or the subject of a commit.
    pub(super) fn name(&self) -> String {
        match &self.line {
            Some(line) if self.is_newest => line.clone(),
            Some(line) => format!("{line} of {:.10}", self.time),
            None => format!("“{}”", shorten(&self.reason, 60)),
        }
    }

    /// Its name if it has one, and when, by whom and why it came about.
    pub(super) fn introduction(&self) -> Markup {
        html! { @if self.line.is_some() { strong { (text(&self.name())) } ". " } (self.story()) }
    }

    /// What its entry or its commit did, such as `Rolled back`.
    pub(super) fn deed(&self) -> &'static str {
        self.deed
    }

    /// When it came about, by whom, and why.
    pub(super) fn story(&self) -> Markup {
        html! { (self.deed) " on " (moment(self.time)) " by " (text(&self.author)) ": " q { (text(&self.reason)) } " " (short(self.id)) }
    }

    /// `query`, with this side as an id that cannot move.
    pub(super) fn fix(&self, query: Query) -> Query {
        let name = query.text(self.field.origin).map(str::to_owned);
        let name = name.or_else(|| self.line.clone().filter(|_| self.is_newest));
        let query = self.field.set(query, &self.revision);
        name.into_iter().fold(query, |query, name| query.with(self.field.origin, name))
    }

    /// Says so if this is no longer the newest.
    pub(super) fn fate(&self, visit: &Visit) -> Markup {
        html! {
            @match &self.fate {
                Fate::Current => {},
                Fate::Superseded(line) => p.notice.warn.superseded {
                    strong { "Superseded." } " " (text(line)) " has changed since " (moment(self.time)) ". "
                    a href=(visit.url(&self.field.set(visit.query().clone().without("tip"), line))) { "Show " (text(line)) " as it is now" }
                },
                Fate::Removed(line) => p.notice.warn.superseded { strong { "Superseded." } " This agent has since been removed from " (text(line)) ", or renamed. " a href=(visit.links.overview) { "Show the present agents" } },
                Fate::Abandoned(branch) => p.notice.warn.superseded {
                    strong { "Superseded." } " This link was made for " code { (text(branch)) } ", which has been deleted or rewritten since."
                },
            }
        }
    }

    /// Says so if a link to it may not last.
    pub(super) fn durability(&self) -> Markup {
        html! {
            @if !self.is_kept {
                p.muted.fragile { "A permanent link to this page may stop working if " (text(&self.name())) " is deleted, rewritten or squashed: it has been neither merged nor promoted." }
            }
        }
    }
}

/// Whether the contract `name` has the same sources in both commits.
fn is_unchanged(repository: &Repository, name: &str, [then, now]: [Option<CommitId>; 2]) -> bool {
    let both = || read(repository, name, then).zip(read(repository, name, now));
    then == now || both().is_some_and(|(then, now)| then.has_same_sources(&now))
}

fn read(repository: &Repository, name: &str, commit: Option<CommitId>) -> Option<Contract> {
    Some(NamedContract::find(&repository.stored(commit?).ok()?, name).ok()??.contract)
}
