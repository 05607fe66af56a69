//! Asks many questions: each once, a few at a time, and again where that may help.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::{Value, json};
use voicemd_core::Sha256;

use super::cache::Cache;
use super::model::Identity;
use super::opinion::Opinion;
use super::reply::Reply;
use super::{Model, Rubric};
use crate::error::{Error, Result};
use crate::json;
use crate::net::Retry;

/// One request to a model.
pub struct Question {
    /// What an error is said of.
    subject: String,
    pub(super) messages: Value,
    pub(super) response_format: Value,
    form: Form,
}

/// What a reply must be. One that is not is refused, and not cached.
pub(super) enum Form {
    Any,
    Judgment(Rubric),
    Opinion,
}

impl Question {
    pub(super) fn new(case: &str, messages: Value) -> Self {
        Self::about(format!("case `{case}`"), messages, Form::Any)
    }

    pub(super) fn about(subject: String, messages: Value, form: Form) -> Self {
        Self { subject, messages, response_format: Value::Null, form }
    }

    /// Asks the server to hold the model to a JSON Schema.
    pub(super) fn require_schema(&mut self, name: &str, schema: &Value) {
        let form = json!({"name": name, "strict": true, "schema": schema});
        self.response_format = json!({"type": "json_schema", "json_schema": form});
    }

    fn check(&self, reply: &Reply) -> Result<()> {
        match &self.form {
            Form::Any => Ok(()),
            Form::Judgment(rubric) => rubric.judgment(reply).map(drop),
            Form::Opinion => Opinion::read(reply).map(drop),
        }
    }
}

/// A reply for each question, in order.
pub struct Answers {
    pub(super) identity: Identity,
    pub(super) replies: Vec<Reply>,
}

/// What some questions would cost.
#[derive(Clone, Copy, Serialize)]
pub struct Bill {
    /// The replies that are needed.
    pub replies: usize,
    /// Those that repeat an earlier request.
    pub repeated: usize,
    /// Those that the cache has.
    pub cached: usize,
    /// The rest.
    pub calls: usize,
}

impl Bill {
    /// The bill where no model is named, and so nothing is cached.
    pub fn without_model(questions: &[Question]) -> Self {
        let distinct: HashSet<_> = questions.iter().map(|it| json::sha256(&it.messages)).collect();
        let (replies, calls) = (questions.len(), distinct.len());
        Self { replies, repeated: replies - calls, cached: 0, calls }
    }
}

/// What a [`Caller`] has just done.
pub enum Progress<'a> {
    /// It has a reply.
    Answered,
    /// It will try again after a wait.
    Waiting(Duration, &'a Error),
}

/// How to ask.
pub struct Caller<'a> {
    /// Whom.
    pub model: &'a Model,
    /// The folder of the cache, if there is one.
    pub cache: Option<&'a Path>,
    /// The most calls under way at one time.
    pub concurrency: usize,
    /// The most times that one call is made again.
    pub retries: u32,
    /// Once this is set no call starts, and those under way are finished and cached.
    pub interrupted: &'a AtomicBool,
}

struct Work<'a> {
    waiting: std::vec::IntoIter<(Sha256, &'a Question)>,
    replies: HashMap<Sha256, Reply>,
    /// A server that asks one call to wait is asking them all.
    resume_at: Instant,
    failure: Option<Error>,
}

impl Caller<'_> {
    /// What [`ask`](Self::ask) would do now.
    pub fn bill(&self, questions: &[Question]) -> Bill {
        let Work { waiting, replies, .. } = self.plan(questions);
        let (cached, calls) = (replies.len(), waiting.len());
        Bill { replies: questions.len(), repeated: questions.len() - cached - calls, cached, calls }
    }

    /// Gets every reply, or stops at the first failure.
    pub fn ask(
        &self,
        questions: &[Question],
        report: &(dyn Fn(Progress<'_>) + Sync),
    ) -> Result<Answers> {
        let work = self.plan(questions);
        let workers = self.concurrency.min(work.waiting.len());
        if let Some(folder) = self.cache.filter(|_| workers > 0) {
            Cache(folder).prepare()?;
        }
        let work = Mutex::new(work);
        thread::scope(|scope| {
            for _ in 0..workers {
                scope.spawn(|| self.serve(&work, report));
            }
        });
        let Work { replies, failure, .. } =
            work.into_inner().unwrap_or_else(PoisonError::into_inner);
        let all = questions.iter().map(|it| replies.get(&self.model.request_sha256(it)).cloned());
        match (all.collect(), failure) {
            (Some(replies), None) => Ok(Answers { identity: self.model.identity.clone(), replies }),
            (_, failure) => {
                Err(failure.unwrap_or_else(|| Error::new("interrupted", "run it again")))
            }
        }
    }

    fn plan<'q>(&self, questions: &'q [Question]) -> Work<'q> {
        let (mut seen, mut replies, mut waiting) = (HashSet::new(), HashMap::new(), Vec::new());
        let requests = questions.iter().map(|it| (self.model.request_sha256(it), it));
        for (request, question) in requests.filter(|(request, _)| seen.insert(*request)) {
            match self.cache.and_then(|folder| Cache(folder).get(request)) {
                Some(reply) => drop(replies.insert(request, reply)),
                None => waiting.push((request, question)),
            }
        }
        Work { waiting: waiting.into_iter(), replies, resume_at: Instant::now(), failure: None }
    }

    fn serve(&self, work: &Mutex<Work<'_>>, report: &dyn Fn(Progress<'_>)) {
        loop {
            let Some((request, question)) = lock(work).waiting.next() else { return };
            match self.call(request, question, work, report) {
                Ok(Some(reply)) => drop(lock(work).replies.insert(request, reply)),
                Ok(None) => return,
                Err(error) => {
                    lock(work).failure.get_or_insert(error.about(&question.subject));
                    return;
                }
            }
            report(Progress::Answered);
        }
    }

    /// `None` if the run has stopped meanwhile.
    fn call(
        &self,
        request: Sha256,
        question: &Question,
        work: &Mutex<Work<'_>>,
        report: &dyn Fn(Progress<'_>),
    ) -> Result<Option<Reply>> {
        let mut attempts = 0;
        while self.await_turn(work) {
            attempts += 1;
            match self.model.ask(question) {
                Ok(reply) => {
                    question.check(&reply)?;
                    self.cache.map(|folder| Cache(folder).put(request, &reply)).transpose()?;
                    return Ok(Some(reply));
                }
                Err(refusal) if refusal.retry == Retry::Never || attempts > self.retries => {
                    return Err(refusal.error);
                }
                Err(refusal) => {
                    let wait = refusal.wait(attempts);
                    let mut work = lock(work);
                    work.resume_at = work.resume_at.max(Instant::now() + wait);
                    report(Progress::Waiting(wait, &refusal.error));
                }
            }
        }
        Ok(None)
    }

    /// Sleeps out any pause, and says whether to go on.
    fn await_turn(&self, work: &Mutex<Work<'_>>) -> bool {
        loop {
            let work = lock(work);
            let left = work.resume_at.saturating_duration_since(Instant::now());
            let has_stopped = work.failure.is_some() || self.interrupted.load(Relaxed);
            drop(work);
            if has_stopped || left.is_zero() {
                return !has_stopped;
            }
            thread::sleep(left.min(Duration::from_millis(50)));
        }
    }
}

fn lock<'m, 'q>(work: &'m Mutex<Work<'q>>) -> MutexGuard<'m, Work<'q>> {
    work.lock().unwrap_or_else(PoisonError::into_inner)
}
