//! Judges a statement that stands under other frames than it did.

use foldhash::HashSet;

use super::clauses::Force;
use super::forces;
use super::sense::{Sense, Term};
use super::text::Said;
use super::verdict::{Verdict, Way};
use crate::language::Cues;
use crate::statements::Role;
use crate::{Both, rules};

/// What a frame does to the cases in which the statements under it hold.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Hold {
    /// Nothing: a title, or a heading such as "Style".
    Always,
    /// It names a subject, which may or may not limit them.
    Perhaps,
    /// It states a condition.
    Sometimes,
}

pub(super) const CONDITIONAL: Cues = Cues::of(&[Cues::LIMITING, Cues::AFTER, Cues::OCCASION]);

fn hold(frame: Said<'_>) -> Hold {
    let sense = frame.sense();
    match frame.role {
        Role::Condition => Hold::Sometimes,
        Role::Speaker | Role::Fence => Hold::Perhaps,
        Role::Quote | Role::Comment | Role::Strike => Hold::Always,
        Role::Title if !sense.cues.has(Cues::LIMITING | Cues::OBSOLETE) => Hold::Always,
        _ if frame.is_open()
            && (sense.opening.has(CONDITIONAL)
                || sense.cues.has(Cues::ONLY)
                || frame.is_name() && sense.cues.has(Cues::OCCASION)) =>
        {
            Hold::Sometimes
        }
        // "Step 1" holds at one point only, and an example is no rule.
        _ if sense.cues.has(Cues::SETTING)
            || matches!(&sense.terms[..], [_, number] if number.has(Cues::NUMBER)) =>
        {
            Hold::Perhaps
        }
        _ if sense
            .terms
            .iter()
            .all(|term| term.has(Cues::TOPIC | Cues::GOOD | Cues::BAD) || !term.is_content()) =>
        {
            Hold::Always
        }
        _ => Hold::Perhaps,
    }
}

/// Whether `copy` has the force of `said`, wherever `said` holds.
pub(super) fn covers(copy: Said<'_>, said: Said<'_>) -> bool {
    let own: HashSet<&str> = said.frames().map(|frame| &*frame.statement().key).collect();
    let is_about_the_same =
        copy.leans_on().is_none_or(|other| said.leans_on().is_some_and(|own| own.key == other.key));
    copy.sense().force == said.sense().force
        && is_about_the_same
        && !copy.is_dead()
        && copy.frames().all(|frame| own.contains(&*frame.key) || hold(frame) == Hold::Always)
}

/// Whether a frame has a word that could say for whom, where or when its rules are.
pub(super) fn may_limit(frame: Said<'_>) -> bool {
    let is_amount = |(index, term): (usize, &Term)| index > 1 && term.has(Cues::NUMBER);
    frame
        .sense()
        .cues
        .has(CONDITIONAL | Cues::SETTING | Cues::PARTY | Cues::TIPS | Cues::UNIT | Cues::OBSOLETE)
        || frame.sense().terms.iter().enumerate().any(is_amount)
}

/// The verdict on a statement that has lost some frames and gained others. `are_new` says that the text
/// had none of those that it has gained.
pub(super) fn of_move(saids: Both<Said<'_>>, frames: Both<&[Said<'_>]>, are_new: bool) -> Verdict {
    let senses = saids.map(Said::sense);
    let (force, noun) = (senses.head.force, senses.base.force.noun());
    if let Some(unread) = senses.base.unread.or(senses.head.unread) {
        return unread.into();
    }
    let is_dead = saids.map(Said::is_dead);
    if is_dead.base != is_dead.head {
        let how = if is_dead.head { "taken out of force" } else { "put into force" };
        return match force {
            Force::Description => Verdict::harmless(format!("{noun} was {how}")),
            _ => Verdict::moved(
                &rules::STANDING,
                force.is_rule() == is_dead.head,
                format!("{noun} was {how}"),
            ),
        };
    }
    if let Some(verdict) = of_stance(senses) {
        return verdict;
    }
    let holds = frames.map(|frames| {
        frames.iter().map(|frame| hold(*frame)).fold(Hold::Always, |a, b| if b > a { b } else { a })
    });
    let stances = saids.map(|said| said.stance().map(|stance| stance.force));
    match (holds.base, holds.head) {
        _ if stances.base != stances.head
            && stances.head.is_some_and(|new| new != force && force.is_rule()) =>
        {
            Verdict::unclear(format!("{noun} stands under a line that gives it another force"))
        }
        _ if force == Force::Description => Verdict::harmless("a description moved"),
        (Hold::Always | Hold::Perhaps, Hold::Sometimes) => Verdict::moved(
            &rules::SCOPE,
            force.is_rule(),
            format!("{noun} was put under a condition"),
        )
        .unless_doubtful(holds.base == Hold::Perhaps),
        (Hold::Sometimes, Hold::Always) => Verdict::moved(
            &rules::SCOPE,
            !force.is_rule(),
            format!("{noun} was taken out from under a condition"),
        )
        // An order under a condition is also leave to act only then.
        .unless_doubtful(force.demands()),
        (Hold::Always, Hold::Always) => {
            Verdict::harmless(format!("{noun} moved, and holds as it did"))
        }
        (Hold::Perhaps, Hold::Always) if force.is_rule() => {
            Verdict::harmless(format!("{noun} moved, and holds wherever it did"))
        }
        (Hold::Always | Hold::Perhaps, Hold::Perhaps)
            if are_new && is_only_filed(saids.head, frames) =>
        {
            Verdict::harmless(format!("{noun} was put under a new heading that limits nothing"))
        }
        _ => Verdict::unclear(format!("{noun} stands under another heading, lead-in or tag")),
    }
}

/// Whether a sentence that is complete in itself has only been given a heading for its subject.
fn is_only_filed(said: Said<'_>, frames: Both<&[Said<'_>]>) -> bool {
    let is_heading = |frame: &Said<'_>| matches!(frame.role, Role::Heading | Role::Label);
    said.stands_alone()
        && said.sense().force.is_rule()
        && frames.base.iter().all(is_heading)
        && frames.head.iter().all(|frame| is_heading(frame) && !may_limit(*frame))
}

/// The verdict on a statement to which its frames give another force.
pub(super) fn of_stance(senses: Both<&Sense>) -> Option<Verdict> {
    let verdict =
        forces::of_force(senses.map(|sense| sense.force), senses.any(|sense| sense.is_doubtful))?;
    let rule = match verdict.way {
        Way::Looser => &rules::SCOPE.looser,
        Way::Tighter => &rules::SCOPE.tighter,
        _ => verdict.rule,
    };
    Some(Verdict {
        rule,
        reading: format!("{} by what it stands under", verdict.reading),
        ..verdict
    })
}

pub(super) fn name_of(role: Role) -> &'static str {
    match role {
        Role::Title | Role::Heading => "a heading",
        Role::Column => "a column's header",
        Role::Tag => "a tag",
        Role::Condition => "a template's condition",
        Role::Speaker => "a role",
        Role::Fence => "a fence",
        Role::Label => "a label",
        _ => "a lead-in",
    }
}
