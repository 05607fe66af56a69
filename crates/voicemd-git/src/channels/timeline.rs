//! When each entry came into force, given that any clock may be wrong.
//!
//! Times never run backwards, so an entry that is backdated cannot change what was in force before
//! it. An entry from a clock that ran ahead must not hide those after it either. Where the clocks
//! leave open which entry was in force, no answer is given.

use crate::{CommitId, Error, Time};

/// Sound clocks differ by no more than this.
const SLACK_SECONDS: i64 = 60;

/// What an entry says of its time.
pub(super) struct Stamp {
    pub(super) entry: CommitId,
    pub(super) time: Time,
    /// Whether its maker saw that the entry before was dated in the future.
    pub(super) disputes_previous: bool,
}

struct Step {
    entry: CommitId,
    /// The time to show for it.
    time: Time,
    /// It came into force no sooner than this,
    earliest: Time,
    /// and no later than this.
    latest: Time,
}

/// The entries, the newest first.
pub(super) struct Timeline(Vec<Step>);

/// Whether `time` is plainly still to come.
pub(super) fn is_ahead(time: Time, now: Time) -> bool {
    time > now.plus(SLACK_SECONDS)
}

impl Timeline {
    /// `stamps` has the newest first.
    pub(super) fn new(stamps: Vec<Stamp>, now: Time) -> Self {
        let (mut steps, mut floor) = (Vec::new(), Time::default());
        for Stamp { entry, time, disputes_previous } in stamps.into_iter().rev() {
            if is_ahead(time, now) {
                let latest = floor.max(now.plus(-SLACK_SECONDS));
                steps.push(Step { entry, time, earliest: floor, latest });
                continue;
            }
            floor = floor.max(time);
            let earliest = if disputes_previous && time < floor { time } else { floor };
            // Those from the future were made before this one.
            for step in steps.iter_mut().rev().take_while(|step| is_ahead(step.time, now)) {
                (step.time, step.latest) = (floor, floor);
            }
            steps.push(Step { entry, time: floor, earliest, latest: floor });
        }
        steps.reverse();
        Self(steps)
    }

    /// The newest entry that had been made by `time`.
    pub(super) fn in_force_at(&self, time: Time) -> Result<Option<CommitId>, Error> {
        match self.0.iter().find(|step| step.earliest <= time) {
            Some(Step { entry, earliest, latest, .. }) if time < *latest => Err(Error::channel(
                format!(
                    "a clock was wrong, so it is not known what was in force at {time}: the entry \
                     {entry:.10} was made at some time from {earliest} to {latest}"
                ),
                "check this machine's clock; if that is right, name an entry, as in `@CHANNEL@{ENTRY}`",
            )),
            step => Ok(step.map(|step| step.entry)),
        }
    }

    pub(super) fn into_entries(self) -> impl Iterator<Item = (CommitId, Time)> {
        self.0.into_iter().map(|step| (step.entry, step.time))
    }
}

#[test]
fn an_entry_from_a_fast_clock_never_answers_for_the_time_of_a_later_one() {
    let id = |digit: usize| CommitId::parse(&digit.to_string().repeat(40)).expect("it is an id");
    // The second entry was made between the times 1,000 and 3,000.
    let in_force = |now| {
        let stamps = [(1_000, false), (9_000, false), (3_000, true)].into_iter().enumerate();
        let stamp = |(digit, (seconds, disputes_previous))| Stamp {
            entry: id(digit),
            time: Time::from_seconds(seconds),
            disputes_previous,
        };
        let timeline = Timeline::new(stamps.rev().map(stamp).collect(), Time::from_seconds(now));
        [500, 4_000, 9_500].map(|time| timeline.in_force_at(Time::from_seconds(time)).ok())
    };
    assert_eq!(in_force(5_000), [Some(None), Some(Some(id(2))), Some(Some(id(2)))]);
    // Once its date has passed, nothing shows which of the two clocks was wrong.
    assert_eq!(in_force(10_000), [Some(None), None, Some(Some(id(2)))]);
}
