//! All that the Overview knows, worked out once for each state of the repository. A search only filters it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use voicemd_git::{CommitId, Repository, Time};
use voicemd_history::{
    ChannelStatus, Inventory, Lag, PinStatus, Target, TrailEntry, channel_status, trail,
};

use super::search::folded;
use crate::http::query::Query;
use crate::registry::api::one_commit;
use crate::registry::pages::parts::contract_name;
use crate::registry::pages::visit::{Channels, Visit};
use crate::registry::problem::Problem;
use crate::registry::revision::no_entry;
use crate::registry::work::{Lane, Weigh};

const ENTRIES_SHOWN: usize = 10;

pub(super) struct Board {
    pub(super) entry: Option<CommitId>,
    /// The commit whose agents are listed, with its subject, its author and its time.
    pub(super) main: Target,
    pub(super) subject: String,
    pub(super) author: String,
    pub(super) time: Time,
    pub(super) channels: Vec<ChannelStatus>,
    pub(super) rows: Vec<Row>,
    pub(super) trail: Vec<TrailEntry>,
    pub(super) older_entries: usize,
}

#[derive(Default)]
pub(super) struct Row {
    pub(super) name: String,
    /// The `name` that it gives itself.
    pub(super) title: Option<String>,
    /// What a search looks in.
    pub(super) words: String,
    /// Whether it is valid in the commit, if it is there.
    pub(super) is_valid: Option<bool>,
    /// By the number of each channel that has it, the number of its pin there.
    pins: BTreeMap<usize, usize>,
}

impl Weigh for Arc<Board> {
    fn weight(&self) -> usize {
        let row = |row: &Row| (200 + 2 * row.words.len()) * (1 + row.pins.len());
        self.rows.iter().map(row).sum::<usize>() + 1_000 * self.trail.len()
    }
}

/// A state of the repository, in ids.
#[derive(Debug)]
struct State {
    entry: Option<CommitId>,
    main: Target,
    /// Each channel, and what it is compared with.
    channels: Vec<(String, Target)>,
}

impl State {
    /// Each channel is compared with what `apart` has for it, or with `rev`, or else as `voicemd channels` does.
    async fn of(
        visit: &Visit,
        entry: Option<CommitId>,
        rev: Option<Target>,
        apart: BTreeMap<String, Target>,
    ) -> Result<Self, Problem> {
        let repo = visit.repo();
        let main = match rev.clone().or(visit.main.clone()) {
            Some(main) => main,
            None => {
                return Err(Problem::not_found(
                    "unknown_revision",
                    "nothing has been committed yet",
                    "commit a VOICE.md",
                ));
            }
        };
        let (ties, fallback) = (Channels::at(repo, entry).await?, main.clone());
        let aim = move |repository: &Repository| {
            let target = |(name, tie): &(String, Option<String>)| {
                let asked = apart.get(name).or(rev.as_ref()).cloned();
                let usual =
                    || Target::of(repository, tie.as_deref()).unwrap_or_else(|_| fallback.clone());
                (name.clone(), asked.unwrap_or_else(usual))
            };
            Ok(ties.ties.iter().map(target).collect())
        };
        Ok(Self { entry, main, channels: repo.run(Lane::Quick, aim).await? })
    }
}

impl Board {
    /// The one that the address asks for.
    pub(super) async fn asked(visit: &Visit) -> Result<Arc<Self>, Problem> {
        let (repo, query) = (visit.repo(), visit.query());
        let entry = match query.text("entry") {
            None => repo.refs()?.newest_entry()?,
            Some("none") => None,
            Some(id) => {
                let revision = format!("@any@{{{id}}}");
                let find = move |repository: &Repository| {
                    Ok(repository.locate_channel(&revision).map_err(no_entry)?.0)
                };
                Some(repo.run(Lane::Quick, find).await?)
            }
        };
        let rev = match query.text("rev") {
            Some(given) => Some(Target {
                branch: Some(given.to_owned()),
                commit: one_commit(&visit.asked).await?,
            }),
            None => None,
        };
        let mut apart = BTreeMap::new();
        for (channel, commit) in query
            .text("against")
            .unwrap_or_default()
            .split(',')
            .filter_map(|pair| pair.split_once(':'))
        {
            apart.insert(channel.to_owned(), repo.revision(commit).await?.commit.into());
        }
        let state = State::of(visit, entry, rev, apart).await?;
        Self::at(visit, state, visit.cuts().is_whole("promotions")).await
    }

    pub(super) async fn now(visit: &Visit) -> Result<Arc<Self>, Problem> {
        Self::at(visit, State::of(visit, visit.channels.entry, None, BTreeMap::new()).await?, false)
            .await
    }

    /// Whether the question that its permanent link was made from would still get this answer.
    pub(super) async fn is_present(&self, visit: &Visit) -> bool {
        let rev = match visit.query().text("rev_of") {
            Some(name) => match visit.repo().revision(name).await {
                Ok(now) => Some(now.commit.into()),
                Err(_) => return false,
            },
            None => None,
        };
        State::of(visit, visit.channels.entry, rev, BTreeMap::new()).await.is_ok_and(|now| {
            let tips = now.channels.iter().map(|(_, target)| target.commit);
            (now.entry, now.main.commit) == (self.entry, self.main.commit)
                && tips.eq(self.channels.iter().map(|channel| channel.against))
        })
    }

    async fn at(visit: &Visit, state: State, has_whole_trail: bool) -> Result<Arc<Self>, Problem> {
        let key = format!("board {state:?} {has_whole_trail}");
        let read = move |repository: &Repository| {
            Self::read(repository, state, has_whole_trail).map(Arc::new)
        };
        visit.repo().cached(Lane::Slow, key, read).await
    }

    fn read(repository: &Repository, state: State, has_whole_trail: bool) -> Result<Self, Problem> {
        let State { entry, main, channels } = state;
        let ledger = repository.ledger_at(entry).map_err(no_entry)?;
        let status = |(name, against): (String, _)| {
            channel_status(repository, ledger.channel(&name)?, Some(against))
        };
        let channels = channels.into_iter().map(status).collect::<Result<Vec<_>, _>>()?;
        let most = if has_whole_trail { usize::MAX } else { ENTRIES_SHOWN };
        let trail = trail(&ledger, None)?.take(most).collect::<Result<Vec<_>, _>>()?;
        // The branch's first commit is no entry.
        let commits = if trail.len() == most { ledger.commits()? } else { Vec::new() };
        let older = commits
            .iter()
            .skip(1)
            .take_while(|(id, _)| trail.last().is_some_and(|last| last.entry != *id));

        let mut rows = BTreeMap::<(bool, PathBuf), Row>::new();
        let key = |name: &str| (name != ".", PathBuf::from(name));
        for named in
            Inventory::of(&repository.snapshot(&main.commit.to_string())?, Path::new(""))?.contracts
        {
            let row = rows.entry(key(&named.name)).or_default();
            row.is_valid = Some(named.contract.errors().is_empty());
            row.title = named.contract.data().text("name").map(str::to_owned);
        }
        for (number, channel) in channels.iter().enumerate() {
            for (index, pin) in channel.pins.iter().enumerate() {
                let row = rows.entry(key(&pin.contract)).or_default();
                row.pins.insert(number, index);
                // An agent is also found by the name that it still runs under.
                match (&row.title, &pin.title) {
                    (Some(title), Some(other)) if title != other => {
                        row.words += &format!(" {other}")
                    }
                    (None, other) => row.title.clone_from(other),
                    _ => {}
                }
            }
        }
        let finish = |((_, path), row): ((bool, PathBuf), Row)| {
            let name = path.to_string_lossy().into_owned();
            let words = folded(&format!(
                "{} {} {}",
                contract_name(&name),
                row.title.as_deref().unwrap_or_default(),
                row.words
            ));
            Row { name, words, ..row }
        };
        let stored = repository.stored(main.commit)?;
        Ok(Self {
            entry,
            main,
            subject: stored.subject().to_owned(),
            author: stored.author().to_owned(),
            time: stored.time(),
            channels,
            rows: rows.into_iter().map(finish).collect(),
            older_entries: older.count(),
            trail,
        })
    }

    /// Each channel, with its pin for `row`.
    pub(super) fn pins<'a>(
        &'a self,
        row: &'a Row,
    ) -> impl Iterator<Item = (&'a ChannelStatus, Option<&'a PinStatus>)> {
        let channels = self.channels.iter().enumerate();
        channels.map(|(number, channel)| {
            (channel, row.pins.get(&number).map(|index| &channel.pins[*index]))
        })
    }

    pub(super) fn needs_attention(&self, row: &Row) -> bool {
        row.is_valid != Some(true)
            || self.pins(row).any(|(_, pin)| pin.is_some_and(|pin| pin.state != Lag::Current))
    }

    /// `query`, with every name replaced by an id.
    pub(super) fn fix(&self, query: Query) -> Query {
        let entry = self.entry.map_or("none".into(), |entry| entry.to_string());
        let name = query.text("rev").filter(|_| query.text("entry").is_none()).map(str::to_owned);
        let query = match name {
            Some(name) => query.with("rev_of", name),
            None => query,
        };
        let query = query.without("against").with("rev", self.main.commit).with("entry", entry);
        let apart = self.channels.iter().filter(|channel| channel.against != self.main.commit);
        let apart =
            Vec::from_iter(apart.map(|channel| format!("{}:{}", channel.name, channel.against)));
        if apart.is_empty() { query } else { query.with("against", apart.join(",")) }
    }
}
