//! A corpus under one contract: running it, opening its results again, and scoring them.

use std::collections::HashMap;
use std::path::Path;

use serde::Serialize;
use voicemd_core::{Contract, Selector, Sha256};

use super::corpus::read_lines;
use super::record::{Record, damaged};
use super::trial::{Outcome, Score, Trial, selector_for};
use super::{Answers, Corpus, Question};
use crate::error::{Error, Result};
use crate::{Mistake, json};

/// The chosen cases, each under its context.
pub struct Run {
    trials: Vec<Trial>,
    corpus: Sha256,
}

impl Run {
    /// `asked` overrides the cases' own selectors, name by name.
    pub fn new(
        corpus: &Corpus,
        contract: &Contract,
        asked: &Selector,
        compact: bool,
    ) -> Result<Self> {
        let trials = corpus.chosen().map(|case| {
            Trial::new(case, contract, selector_for(case, asked), compact)
                .map_err(|error| error.about(format!("case `{}`", case.id())))
        });
        Ok(Self { trials: trials.collect::<Result<_>>()?, corpus: corpus.sha256 })
    }

    /// One for each case.
    pub fn questions(&self) -> Vec<Question> {
        self.trials.iter().map(Trial::question).collect()
    }

    /// The results file.
    pub fn results(&self, answers: &Answers) -> String {
        let record = |(trial, reply)| Record::new(trial, self.corpus, &answers.identity, reply);
        json::lines(self.trials.iter().zip(&answers.replies).map(|it| record(it).sealed()))
    }
}

/// One whole and current result for each chosen case, all from one model.
pub struct Results(pub(super) Vec<(Trial, Record)>);

impl Results {
    /// Opens a results file, and refuses it if it is anything less.
    pub fn open(
        path: &Path,
        corpus: &Corpus,
        contract: &Contract,
        asked: &Selector,
    ) -> Result<Self> {
        let mut records = read(path, corpus)?;
        let missing: Vec<_> = corpus
            .chosen()
            .map(|case| case.id().to_owned())
            .filter(|id| !records.contains_key(id))
            .collect();
        if !missing.is_empty() {
            return Err(Mistake::MissingResults { file: path.to_owned(), cases: missing }.into());
        }
        let mut pairs: Vec<(Trial, Record)> = Vec::new();
        for (case, record) in corpus.chosen().filter_map(|it| Some((it, records.remove(it.id())?)))
        {
            let selector = record.selector();
            if asked.names().any(|(axis, name)| selector.get(axis) != Some(name)) {
                let cause = format!("`{}` was run under {selector}, not {asked}", case.id());
                return Err(Error::new(cause, "leave out the selector, or run the cases under it"));
            }
            if pairs.first().is_some_and(|(_, first)| first.identity != record.identity) {
                let cause =
                    format!("{} mixes the results of different models or settings", path.display());
                return Err(Error::new(cause, "keep each run in a file of its own"));
            }
            let trial = Trial::new(case, contract, selector, record.compact)?;
            record.require_current(&trial, corpus.sha256)?;
            pairs.push((trial, record));
        }
        Ok(Self(pairs))
    }

    /// Applies the assertions and the linter.
    pub fn score(&self) -> Scores {
        let scored = |(trial, record): &(Trial, Record)| Scored {
            id: record.id.clone(),
            selector: trial.selector.clone(),
            response: record.reply.response.clone(),
            score: trial.score(&record.reply),
        };
        let cases: Vec<_> = self.0.iter().map(scored).collect();
        Scores { summary: cases.iter().map(|it| it.score.outcome).collect(), cases }
    }
}

fn read(path: &Path, corpus: &Corpus) -> Result<HashMap<String, Record>> {
    let mut records = HashMap::new();
    for (place, line) in read_lines(path, damaged)? {
        let record = Record::open(line).map_err(|error| error.about(&place))?;
        let case = record.id.clone();
        let mistake = if record.side.is_some() {
            Mistake::ResultOfComparison { case }
        } else if !corpus.has(&case) {
            Mistake::ResultOfOtherCorpus { case }
        } else if records.insert(case.clone(), record).is_some() {
            Mistake::DamagedResults(format!("the result of `{case}` is there twice"))
        } else {
            continue;
        };
        return Err(Error::from(mistake).about(place));
    }
    Ok(records)
}

/// What the checks make of a run.
#[derive(Serialize)]
pub struct Scores {
    pub(super) summary: Tally,
    pub(super) cases: Vec<Scored>,
}

impl Scores {
    /// Whether no case failed and, unless that is allowed, none went unchecked.
    pub fn pass(&self, allow_unchecked: bool) -> bool {
        self.summary.failed == 0 && (allow_unchecked || self.summary.unchecked == 0)
    }
}

#[derive(Serialize)]
pub(super) struct Scored {
    pub(super) id: String,
    selector: Selector,
    response: String,
    #[serde(flatten)]
    pub(super) score: Score,
}

#[derive(Serialize)]
pub(super) struct Tally {
    pub(super) passed: usize,
    pub(super) failed: usize,
    pub(super) unchecked: usize,
    /// Of those that were checked, from 0 to 1.
    pub(super) pass_rate: Option<f64>,
}

impl FromIterator<Outcome> for Tally {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let (mut passed, mut failed, mut unchecked) = (0, 0, 0);
        for outcome in outcomes {
            match outcome {
                Outcome::Passed => passed += 1,
                Outcome::Failed => failed += 1,
                Outcome::Unchecked => unchecked += 1,
            }
        }
        let pass_rate = (passed + failed > 0).then(|| passed as f64 / (passed + failed) as f64);
        Self { passed, failed, unchecked, pass_rate }
    }
}
