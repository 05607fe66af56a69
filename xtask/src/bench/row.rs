//! One measurement, held to its target.

use std::fmt;

use super::Times;

pub(super) const HEADER: &str =
    "| work | ours | against | theirs | ratio | target |\n| --- | --- | --- | --- | --- | --- |";
const MAX_MEGABYTES: u64 = 300;

#[derive(Clone, Copy)]
pub(super) enum Target {
    /// Ours is at least so many times faster.
    Faster(f64),
    /// Ours takes at most so many times as long.
    Within(f64),
}

pub(super) struct Row {
    work: String,
    against: &'static str,
    times: Times,
    target: Target,
    megabytes: Option<u64>,
}

impl Row {
    pub(super) fn new(work: &str, against: &'static str, times: Times, target: Target) -> Self {
        Self { work: work.to_owned(), against, times, target, megabytes: None }
    }

    /// With our peak memory, which then has a target too.
    pub(super) fn using(self, megabytes: u64) -> Self {
        Self { megabytes: Some(megabytes), ..self }
    }

    pub(super) fn is_met(&self) -> bool {
        let is_quick = match self.target {
            Target::Faster(least) => 1.0 / self.ratio() >= least,
            Target::Within(most) => self.ratio() <= most,
        };
        is_quick && self.megabytes.is_none_or(|it| it < MAX_MEGABYTES)
    }

    fn ratio(&self) -> f64 {
        self.times[0].div_duration_f64(self.times[1])
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, against, times: [ours, theirs], .. } = self;
        let (used, allowed) = (self.megabytes)
            .map(|it| (format!(", {it} MB"), format!(", under {MAX_MEGABYTES} MB")))
            .unwrap_or_default();
        write!(f, "| {work} | {ours:.1?}{used} | {against} | {theirs:.1?} | ")?;
        match self.target {
            Target::Faster(it) => write!(f, "{:.0} × faster | at least {it}", 1.0 / self.ratio()),
            Target::Within(it) => write!(f, "{:.2} × as long | at most {it}", self.ratio()),
        }?;
        write!(f, "{allowed}{} |", if self.is_met() { "" } else { ": MISSED" })
    }
}
