//! The same cases under two revisions, wherever the prompt differs.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use voicemd_core::{Contract, Selector, Sha256};
use voicemd_review::{ChangedContract, Report, Revision, Status};

use super::corpus::{Case, no_such_case};
use super::model::Identity;
use super::record::Record;
use super::run::Tally;
use super::trial::{Outcome, Score, Trial, selector_for};
use super::{Answers, Corpus, Question};
use crate::error::Result;
use crate::{Mistake, json};

/// More than anyone would pay for, or read.
const MAX_PAIRS: usize = 10_000;
pub(super) const SIDES: [&str; 2] = ["base", "head"];

/// The cases that a change could answer differently.
pub struct Plan {
    revisions: [Revision; 2],
    pairs: Vec<Pair>,
    left_out: Vec<LeftOut>,
}

struct Pair {
    contract: String,
    corpus: Sha256,
    trials: [Trial; 2],
}

/// A context whose prompt may have changed, and that was not run.
#[derive(Serialize)]
pub(super) struct LeftOut {
    pub(super) contract: String,
    pub(super) selector: Selector,
    pub(super) reason: Reason,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Reason {
    InvalidAtHead,
    OnlyAtHead,
    OnlyAtBase,
    NoCase,
}

impl Plan {
    /// Pairs `corpus`, or else each contract's own tests, with the contexts that `report` lists.
    /// `only` chooses cases by id.
    pub fn new(
        report: &Report,
        contracts: &[ChangedContract],
        corpus: Option<&Corpus>,
        only: &[String],
        compact: bool,
    ) -> Result<Self> {
        let revisions = [report.base.clone(), report.head.clone()];
        let mut plan = Self { revisions, pairs: Vec::new(), left_out: Vec::new() };
        let mut known = BTreeSet::new();
        for contract in contracts {
            let tests;
            let cases = match corpus {
                Some(corpus) => corpus,
                None => {
                    let sides = contract.head.iter().chain(&contract.base);
                    tests = Corpus::of_tests(sides.filter(|it| it.errors().is_empty()))?;
                    &tests
                }
            };
            known.extend(cases.chosen().map(|it| it.id().to_owned()));
            let is_chosen = |case: &&Case| {
                let is_named = |name: &String| name.trim_end_matches('/') == &*contract.name;
                (only.is_empty() || only.contains(&case.fields.id))
                    && case.fields.contract.as_ref().is_none_or(is_named)
                    && (case.selector.names())
                        .all(|(axis, own)| report.selector.get(axis).is_none_or(|it| it == own))
            };
            let chosen: Vec<_> = cases.chosen().filter(is_chosen).collect();
            let stage = Stage { contract, asked: &report.selector, corpus: cases.sha256, compact };
            plan.add(&stage, &chosen, corpus.is_some())?;
        }
        match only.iter().find(|id| !known.contains(*id) && !known.is_empty()) {
            Some(id) => Err(no_such_case(id, known.iter().map(String::as_str))),
            None => Ok(plan),
        }
    }

    /// If `cases_roam`, one that names no selector runs in every changed context.
    fn add(&mut self, stage: &Stage<'_>, cases: &[&Case], cases_roam: bool) -> Result<()> {
        let ChangedContract { name, contexts, .. } = stage.contract;
        let mut selectors: Vec<_> = contexts.iter().map(|it| it.selector.clone()).collect();
        for selector in cases.iter().map(|case| selector_for(case, stage.asked)) {
            if !selectors.contains(&selector) && stage.contexts(&selector).is_some() {
                selectors.push(selector);
            }
        }
        for (index, selector) in selectors.into_iter().enumerate() {
            let status = contexts.get(index).map(|it| it.status);
            let fits = |case: &Case| {
                cases_roam && case.selector.is_empty() && status.is_some()
                    || selector_for(case, stage.asked) == selector
            };
            let before = self.pairs.len();
            let reason = match (status, stage.contexts(&selector)) {
                (Some(Status::Invalid), _) => Reason::InvalidAtHead,
                (Some(Status::Removed), _) => Reason::OnlyAtBase,
                (_, None) => Reason::OnlyAtHead,
                (_, Some((sides, prompts_differ))) => {
                    for case in cases.iter().filter(|case| fits(case)) {
                        self.pairs.extend(stage.pair(case, sides, &selector)?);
                    }
                    if self.pairs.len() > before || !prompts_differ || status.is_none() {
                        continue;
                    }
                    Reason::NoCase
                }
            };
            self.left_out.push(LeftOut { contract: name.to_string(), selector, reason });
        }
        if self.pairs.len() > MAX_PAIRS {
            return Err(Mistake::TooManyPairs(MAX_PAIRS).into());
        }
        Ok(())
    }

    /// The contract and the selector of each case in `corpus` that is not run. Either may be a slip.
    pub fn unused<'a>(&self, corpus: &'a Corpus) -> Vec<(Option<&'a str>, &'a Selector)> {
        let used: BTreeSet<_> = self.pairs.iter().map(|it| it.trials[0].case.id()).collect();
        let mut seen = HashSet::new();
        let unused = corpus.chosen().filter(|case| !used.contains(case.id()));
        let places = unused.map(|case| (case.fields.contract.as_deref(), &case.selector));
        places
            .filter(|place| (place.0.is_some() || !place.1.is_empty()) && seen.insert(*place))
            .collect()
    }

    /// Two for each pair: the base's, then the head's.
    pub fn questions(&self) -> Vec<Question> {
        self.pairs.iter().flat_map(|pair| &pair.trials).map(Trial::question).collect()
    }

    /// Every reply as a result, which `diff --replay` reads.
    pub fn results(&self, answers: &Answers) -> String {
        let trials = self
            .pairs
            .iter()
            .flat_map(|pair| pair.trials.iter().zip(SIDES).map(move |it| (pair, it)));
        json::lines(trials.zip(&answers.replies).map(|((pair, (trial, side)), reply)| {
            let mut record = Record::new(trial, pair.corpus, &answers.identity, reply);
            (record.contract, record.side) = (Some(pair.contract.clone()), Some(side.to_owned()));
            record.sealed()
        }))
    }

    /// Scores each reply by its own side's linter. With no questions there need be no answers.
    pub fn finish(self, answers: Option<Answers>) -> Comparison {
        let (model, replies) = answers.map(|it| (it.identity, it.replies)).unzip();
        let replies = replies.unwrap_or_default();
        let compared = |(Pair { contract, trials, .. }, replies): (Pair, &[_])| {
            let [base, head] = [0, 1].map(|side| Answer {
                score: trials[side].score(&replies[side]),
                response: replies[side].response.clone(),
                compiled_prompt_sha256: trials[side].voice.as_ref().map(Sha256::of),
            });
            let shift = match (base.score.outcome, head.score.outcome) {
                (Outcome::Failed, Outcome::Passed) => Shift::Fixed,
                (Outcome::Passed | Outcome::Unchecked, Outcome::Failed) => Shift::Regressed,
                _ => Shift::Same,
            };
            let [_, Trial { case, selector, .. }] = trials;
            Compared {
                id: case.fields.id,
                prompt: case.fields.prompt,
                contract,
                selector,
                shift,
                base,
                head,
            }
        };
        let mut cases: Vec<_> =
            self.pairs.into_iter().zip(replies.chunks(2)).map(compared).collect();
        cases.sort_by_key(|it| it.shift);
        let [base, head] = self.revisions;
        let summary = |revision, side: fn(&Compared) -> &Answer| Summary {
            revision,
            tally: cases.iter().map(|it| side(it).score.outcome).collect(),
        };
        Comparison {
            base: summary(base, |it| &it.base),
            head: summary(head, |it| &it.head),
            model,
            cases,
            left_out: self.left_out,
        }
    }
}

/// One contract, and how its cases are run.
struct Stage<'a> {
    contract: &'a ChangedContract,
    asked: &'a Selector,
    corpus: Sha256,
    compact: bool,
}

impl Stage<'_> {
    /// Both sides and whether their prompts differ, if both have the context.
    fn contexts(&self, selector: &Selector) -> Option<([&Contract; 2], bool)> {
        let sides = [self.contract.base.as_ref()?, self.contract.head.as_ref()?];
        let [old, new] = sides.map(|it| it.select(selector).ok());
        Some((sides, old?.prompt() != new?.prompt()))
    }

    /// `None` if the model would be told the same on both sides.
    fn pair(
        &self,
        case: &Case,
        sides: [&Contract; 2],
        selector: &Selector,
    ) -> Result<Option<Pair>> {
        let [old, new] = sides.map(|it| Trial::new(case, it, selector.clone(), self.compact));
        let (trials, contract) = ([old?, new?], self.contract.name.to_string());
        Ok((trials[0].voice != trials[1].voice).then_some(Pair {
            contract,
            corpus: self.corpus,
            trials,
        }))
    }
}

/// What a model said before and after a change.
#[derive(Serialize)]
pub struct Comparison {
    pub(super) base: Summary,
    pub(super) head: Summary,
    pub(super) model: Option<Identity>,
    /// The regressions first.
    pub(super) cases: Vec<Compared>,
    pub(super) left_out: Vec<LeftOut>,
}

impl Comparison {
    /// Whether no case fails only at the head, and no context is invalid there.
    pub fn passes(&self) -> bool {
        self.cases.iter().all(|it| it.shift != Shift::Regressed)
            && self.left_out.iter().all(|it| it.reason != Reason::InvalidAtHead)
    }
}

#[derive(Serialize)]
pub(super) struct Summary {
    #[serde(flatten)]
    pub(super) revision: Revision,
    #[serde(flatten)]
    pub(super) tally: Tally,
}

#[derive(Serialize)]
pub(super) struct Compared {
    pub(super) id: String,
    pub(super) contract: String,
    pub(super) selector: Selector,
    pub(super) prompt: String,
    pub(super) shift: Shift,
    pub(super) base: Answer,
    pub(super) head: Answer,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Shift {
    Regressed,
    Fixed,
    Same,
}

#[derive(Serialize)]
pub(super) struct Answer {
    pub(super) response: String,
    #[serde(flatten)]
    pub(super) score: Score,
    compiled_prompt_sha256: Option<Sha256>,
}
