//! Judges a change of scope: a statement under other frames, or a frame with other words.

use foldhash::HashSet;

use super::clauses::{Force, Part};
use super::hunks::{self, Run};
use super::sense::Sense;
use super::text::Said;
use super::verdict::{Verdict, Way};
use super::{rewording, spelling};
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

const CONDITIONAL: Cues = Cues::of(&[Cues::LIMITING, Cues::AFTER, Cues::OCCASION]);

fn hold(frame: Said<'_>) -> Hold {
    let sense = frame.sense();
    match frame.role {
        Role::Condition => Hold::Sometimes,
        Role::Speaker | Role::Fence => Hold::Perhaps,
        Role::Quote | Role::Comment | Role::Strike => Hold::Always,
        Role::Title if !sense.cues.has(Cues::LIMITING) => Hold::Always,
        _ if frame.is_open()
            && (sense.opening.has(CONDITIONAL)
                || sense.cues.has(Cues::ONLY)
                || frame.is_name() && sense.cues.has(Cues::OCCASION)) =>
        {
            Hold::Sometimes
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
    copy.sense().force == said.sense().force
        && !copy.is_dead()
        && copy.frames().all(|frame| own.contains(&*frame.key) || hold(frame) == Hold::Always)
}

/// The verdict on a statement that has lost some frames and gained others.
pub(super) fn of_move(saids: Both<Said<'_>>, frames: Both<&[Said<'_>]>) -> Verdict {
    let senses = saids.map(Said::sense);
    let (force, noun) = (senses.head.force, senses.base.force.noun());
    if senses.any(|sense| !sense.is_understood) {
        return super::no_table();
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
        ),
        (Hold::Always, Hold::Always) => {
            Verdict::harmless(format!("{noun} moved, and holds as it did"))
        }
        (Hold::Perhaps, Hold::Always) if force.is_rule() => {
            Verdict::harmless(format!("{noun} moved, and holds wherever it did"))
        }
        _ => Verdict::unclear(format!("{noun} stands under another heading, lead-in or tag")),
    }
}

/// The verdict on a statement to which its frames give another force.
pub(super) fn of_stance(senses: Both<&Sense>) -> Option<Verdict> {
    let verdict = rewording::of_force(
        senses.map(|sense| sense.force),
        senses.any(|sense| sense.is_doubtful),
    )?;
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

/// What is under a frame, as far as a change to the frame matters.
#[derive(Clone, Copy, Default)]
pub(super) struct Contents {
    pub(super) has_rules: bool,
    pub(super) has_permissions: bool,
}

/// The verdict on a heading, a label or a tag with other words. `is_topical` says whether a stem is
/// among the words under it.
pub(super) fn of_renaming(
    frames: Both<Said<'_>>,
    under: Contents,
    is_topical: impl Fn(&str) -> bool,
) -> Verdict {
    let senses = frames.map(Said::sense);
    let what = name_of(frames.head.role);
    if senses.any(|sense| !sense.is_understood) || frames.any(|frame| !frame.is_understood()) {
        return super::no_table();
    }
    let stances = frames.map(|frame| frame.imposes().map(|stance| stance.force));
    let is_dead = senses.map(|sense| sense.cues.has(Cues::OBSOLETE));
    if is_dead.base != is_dead.head && under.has_rules {
        let how = if is_dead.head { "marks" } else { "no longer marks" };
        return Verdict::moved(
            &rules::STANDING,
            is_dead.head,
            format!("{what} {how} its rules as obsolete"),
        );
    }
    if stances.base != stances.head {
        let forces = stances.map(|force| force.unwrap_or(Force::Duty));
        if let Some(verdict) =
            rewording::of_force(forces, false).filter(|_| under.has_rules || under.has_permissions)
        {
            let is_a_guess = stances.any(|force| force.is_none())
                && forces.any(Force::forbids)
                && forces.any(Force::demands);
            let reading =
                format!("{what} gives what is under it another force: {}", verdict.reading);
            return if is_a_guess {
                Verdict::unclear(reading)
            } else {
                Verdict::moved(&rules::SCOPE, verdict.way == Way::Looser, reading)
            };
        }
    }
    if !under.has_rules && !under.has_permissions {
        return Verdict::harmless(format!("{what} over descriptions was renamed"));
    }
    let narrowed = |is_narrower: bool| {
        let how = if is_narrower { "narrows" } else { "widens" };
        let loosens = if is_narrower { under.has_rules } else { under.has_permissions };
        Verdict::moved(
            &rules::SCOPE,
            loosens,
            format!("{what} {how} the cases in which what is under it holds"),
        )
    };
    let alignment = hunks::between(senses);
    let of_hunk = |hunk: &Both<Run<'_>>| {
        let (terms, cues) = (hunk.as_ref().map(Run::terms), hunk.as_ref().map(Run::cues));
        let is_slight = |run: &Run<'_>| {
            run.terms().iter().all(|term| {
                term.has(Cues::TOPIC | Cues::GOOD | Cues::BAD)
                    || !term.is_content() && !term.has(Cues::LIMITING | Cues::NUMBER)
            })
        };
        let is_apt =
            hunk.head.terms().iter().all(|term| {
                !term.is_subject() || term.has(Cues::TOPIC) || is_topical(&term.word.stem)
            });
        // A new name for a section is apt if the section uses one of its words, and every word added is.
        let is_apt = is_apt
            || !terms.base.is_empty()
                && alignment.kept.iter().all(|kept| !kept.head.is_subject())
                && !cues.head.has(Cues::PARTY)
                && terms.head.iter().any(|term| term.is_subject() && is_topical(&term.word.stem));
        let is_conditional = senses.map(|sense| sense.has_part(Part::Condition));
        // The number that starts a heading only counts the sections.
        let has_amount =
            hunk.as_ref().any(|run| run.range.start > 0 && run.cues().has(Cues::NUMBER));
        let is_beside = hunk.head.joints() > hunk.base.joints() && !cues.head.has(Cues::LIMITING);
        if has_amount && frames.head.role != Role::Heading && frames.head.role != Role::Title {
            Some(Verdict::unclear(format!("a number in {what} changed")))
        } else if spelling::is_fixed(terms) || is_slight(&hunk.base) && is_slight(&hunk.head) {
            None
        } else if frames.head.role == Role::Condition || is_conditional.base && is_conditional.head
        {
            Some(Verdict::unclear("the condition over some rules has changed"))
        } else if cues.head.has(Cues::TIPS | Cues::ADVICE | Cues::MAY | Cues::RELEASE)
            && under.has_rules
            && !frames.head.is_question()
        {
            Some(Verdict::moved(&rules::SCOPE, true, format!("{what} softens the rules under it")))
        } else if cues.head.has(CONDITIONAL)
            && !cues.base.has(CONDITIONAL)
            && (terms.base.is_empty() || cues.head.has(Cues::ONLY | Cues::EXCEPTION | Cues::HEDGE))
        {
            Some(narrowed(true))
        } else if cues.base.has(Cues::ALL)
            && !senses.head.cues.has(Cues::ALL)
            && hunk.head.has_content()
            && under.has_rules
        {
            Some(narrowed(true))
        } else if terms.head.is_empty() && cues.base.has(CONDITIONAL) {
            Some(narrowed(false))
        } else if frames.head.role == Role::Title && !cues.any(|cues| cues.has(Cues::LIMITING)) {
            None
        } else if terms.base.is_empty() && !is_beside && !is_apt {
            Some(Verdict::unclear(format!(
                "{what} has new words, which may narrow what is under it"
            )))
        } else if (is_apt || is_beside)
            && !cues.any(|cues| cues.has(Cues::NUMBER) && cues.has(Cues::BOUND))
            && !(under.has_permissions && is_beside)
        {
            None
        } else {
            Some(Verdict::unclear(format!("{what} over some rules names something else")))
        }
    };
    Verdict::worst(alignment.hunks.iter().filter_map(of_hunk))
        .unwrap_or_else(|| Verdict::harmless(format!("{what} was renamed")))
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
