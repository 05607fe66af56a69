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

/// A target for a share, in percent.
#[derive(Clone, Copy)]
pub(super) enum Share {
    AtLeast(f64),
    AtMost(f64),
}

/// The cells of a line of the table.
pub(super) struct Row {
    work: String,
    ours: String,
    against: &'static str,
    theirs: String,
    ratio: String,
    target: String,
    is_met: bool,
}

impl Row {
    pub(super) fn new(work: &str, against: &'static str, times: Times, target: Target) -> Self {
        let ratio = times[0].div_duration_f64(times[1]);
        let (ratio, target, is_met) = match target {
            Target::Faster(least) => (
                format!("{:.0} × faster", 1.0 / ratio),
                format!("at least {least}"),
                1.0 / ratio >= least,
            ),
            Target::Within(most) => {
                (format!("{ratio:.2} × as long"), format!("at most {most}"), ratio <= most)
            }
        };
        let [ours, theirs] = times.map(|time| format!("{time:.1?}"));
        Self { work: work.to_owned(), ours, against, theirs, ratio, target, is_met }
    }

    /// How many of `all` cases have some outcome.
    pub(super) fn of_share(work: &str, count: usize, all: usize, target: Share) -> Self {
        let percent = 100.0 * count as f64 / all as f64;
        let (target, is_met) = match target {
            Share::AtLeast(least) => (format!("at least {least}%"), percent >= least),
            Share::AtMost(most) => (format!("at most {most}%"), percent <= most),
        };
        let (ours, theirs, ratio) = (count.to_string(), all.to_string(), format!("{percent:.1}%"));
        Self { work: work.to_owned(), ours, against: "all of them", theirs, ratio, target, is_met }
    }

    /// With our peak memory, which then has a target too.
    pub(super) fn using(self, megabytes: u64) -> Self {
        self.using_under(megabytes, MAX_MEGABYTES)
    }

    /// The same, with a target of its own.
    pub(super) fn using_under(self, megabytes: u64, most: u64) -> Self {
        Self {
            ours: format!("{}, {megabytes} MB", self.ours),
            target: format!("{}, under {most} MB", self.target),
            is_met: self.is_met && megabytes < most,
            ..self
        }
    }

    pub(super) fn is_met(&self) -> bool {
        self.is_met
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { work, ours, against, theirs, ratio, target, is_met } = self;
        let missed = if *is_met { "" } else { ": MISSED" };
        write!(f, "| {work} | {ours} | {against} | {theirs} | {ratio} | {target}{missed} |")
    }
}
