//! Judges a heading, a label or a tag with other words.

use foldhash::HashSet;

use super::clauses::{Force, Part};
use super::hunks::{self, Alignment, Run};
use super::scopes::{self, CONDITIONAL};
use super::sense::{Term, Unread};
use super::text::Said;
use super::verdict::{Verdict, Way};
use super::{forces, spelling};
use crate::language::Cues;
use crate::statements::Role;
use crate::{Both, rules};

/// What is under a frame, as far as a change to the frame matters.
#[derive(Default)]
pub(super) struct Contents<'a> {
    pub(super) has_rules: bool,
    pub(super) has_permissions: bool,
    /// Whether any of it gets its meaning from the frame.
    pub(super) has_fragments: bool,
    pub(super) stems: HashSet<&'a str>,
}

struct Renaming<'a> {
    frames: Both<Said<'a>>,
    under: &'a Contents<'a>,
    alignment: Alignment<'a>,
    /// What the frame is called in a reading.
    what: &'static str,
}

pub(super) fn compare<'a>(frames: Both<Said<'a>>, under: &'a Contents<'a>) -> Verdict {
    let senses = frames.map(Said::sense);
    if let Some(unread) = senses.base.unread.or(senses.head.unread) {
        return unread.into();
    }
    if frames.any(|frame| !frame.is_understood()) {
        return Unread::NoTable.into();
    }
    if !frames.any(|frame| frame.role != Role::Fence) {
        return Verdict::harmless("a fence names another syntax");
    }
    let what = scopes::name_of(frames.head.role);
    if !under.has_rules && !under.has_permissions {
        return Verdict::harmless(format!("{what} over descriptions was renamed"));
    }
    let is_code = |frame: Said<'_>| {
        frame.role == Role::Condition || frame.role == Role::Tag && frame.key.contains('=')
    };
    let spelled = frames.map(|frame| frame.key.replace([' ', '~', '"', '\''], ""));
    let has_other_code = frames.any(is_code) && spelled.base != spelled.head;
    let renaming = Renaming { frames, under, alignment: hunks::between(senses), what };
    let of_words = || {
        Verdict::worst(renaming.alignment.hunks.iter().filter_map(|hunk| renaming.of_hunk(hunk)))
    };
    let verdict = renaming
        .of_standing()
        .or_else(|| renaming.of_force())
        .or_else(of_words)
        .unwrap_or_else(|| Verdict::harmless(format!("{what} was renamed")));
    // What an operator or an attribute does is for the template to say.
    if has_other_code {
        verdict.or_worse(Verdict::unclear("the condition over some rules has changed"))
    } else {
        verdict
    }
}

impl Renaming<'_> {
    fn of_standing(&self) -> Option<Verdict> {
        let is_said = self.frames.map(|frame| frame.sense().cues.has(Cues::OBSOLETE));
        let is_dead = self.frames.map(Said::marks_as_obsolete);
        let moved = |is_looser, how| {
            Verdict::moved(
                &rules::STANDING,
                is_looser,
                format!("{} {how} its rules as obsolete", self.what),
            )
        };
        if !self.under.has_rules {
            None
        } else if is_dead.head && !is_dead.base || is_said.head && !is_said.base {
            Some(moved(true, "marks"))
        } else {
            (is_dead.base && !is_said.head).then(|| moved(false, "no longer marks"))
        }
    }

    fn of_force(&self) -> Option<Verdict> {
        let stances = self.frames.map(|frame| frame.imposes().map(|stance| stance.force));
        let forces = stances.map(|force| force.unwrap_or(Force::Duty));
        let verdict = forces::of_force(forces, false)?;
        let reading =
            format!("{} gives what is under it another force: {}", self.what, verdict.reading);
        let Both { base: old, head: new } = self.frames.map(Said::sense);
        if old.cues.has(Cues::GOOD) && new.cues.has(Cues::BAD) && !old.has_own_force {
            return Some(Verdict::moved(
                &rules::SCOPE,
                false,
                "an example to follow became one to avoid",
            ));
        }
        let only_one_bans = stances.any(|force| force.is_none()) && forces.any(Force::forbids);
        match (only_one_bans, self.under.has_fragments) {
            (true, true) => Some(Verdict::unclear(reading)),
            (true, false) => None,
            _ => Some(Verdict::moved(&rules::SCOPE, verdict.way == Way::Looser, reading)),
        }
    }

    fn narrowed(&self, is_narrower: bool) -> Verdict {
        let how = if is_narrower { "narrows" } else { "widens" };
        let loosens = if is_narrower { self.under.has_rules } else { self.under.has_permissions };
        Verdict::moved(
            &rules::SCOPE,
            loosens,
            format!("{} {how} the cases in which what is under it holds", self.what),
        )
    }

    /// `None` where the words that differ do no harm.
    fn of_hunk(&self, hunk: &Both<Run<'_>>) -> Option<Verdict> {
        let Self { frames, under, what, .. } = *self;
        let (terms, cues) = (hunk.as_ref().map(Run::terms), hunk.as_ref().map(Run::cues));
        let is_heading = matches!(frames.head.role, Role::Heading | Role::Title);
        // The number that starts a heading only counts the sections.
        let has_amount =
            hunk.as_ref().any(|run| run.range.start > 0 && run.cues().has(Cues::NUMBER));
        let are_conditions = frames.head.role == Role::Condition
            || !frames.any(|frame| !frame.sense().has_part(Part::Condition));
        let softens = cues.head.has(Cues::TIPS | Cues::ADVICE | Cues::MAY | Cues::RELEASE)
            && !frames.head.is_question();
        let only_adds = self.alignment.hunks.iter().all(|hunk| !hunk.base.has_content());
        let gains_a_condition = cues.head.has(CONDITIONAL)
            && !cues.base.has(CONDITIONAL)
            && (only_adds || cues.head.has(Cues::ONLY | Cues::EXCEPTION | Cues::HEDGE));
        let loses_all = cues.base.has(Cues::ALL)
            && !frames.head.sense().cues.has(Cues::ALL)
            && (hunk.head.has_content()
                || cues.head.has(Cues::RANK | Cues::NUMBER)
                || self.alignment.kept.iter().any(|kept| kept.head.has(Cues::SETTING)));

        let loses_a_case = frames.head.role == Role::Label
            && frames.head.is_open()
            && terms.head.is_empty()
            && hunk.base.joints() > hunk.head.joints()
            && !terms.base.iter().all(is_slight);
        let gains_all =
            cues.head.has(Cues::ALL) && !hunk.head.has_content() && hunk.base.has_content();

        if has_amount && !is_heading {
            Some(Verdict::unclear(format!("a number in {what} changed")))
        } else if (loses_all || loses_a_case) && under.has_rules {
            Some(self.narrowed(true))
        } else if gains_all {
            Some(self.narrowed(false))
        } else if spelling::is_fixed(terms) || !terms.any(|terms| !terms.iter().all(is_slight)) {
            None
        } else if are_conditions {
            Some(Verdict::unclear("the condition over some rules has changed"))
        } else if softens && under.has_rules {
            Some(Verdict::moved(&rules::SCOPE, true, format!("{what} softens the rules under it")))
        } else if gains_a_condition {
            Some(self.narrowed(true))
        } else if terms.head.is_empty() && cues.base.has(CONDITIONAL) {
            Some(self.narrowed(false))
        } else if frames.head.role == Role::Title && !cues.any(|cues| cues.has(Cues::LIMITING))
            || self.is_apt(hunk)
        {
            None
        } else if terms.base.is_empty() {
            Some(Verdict::unclear(format!(
                "{what} has new words, which may narrow what is under it"
            )))
        } else {
            Some(Verdict::unclear(format!("{what} over some rules names something else")))
        }
    }

    /// Whether the new words only name what is under them, and so limit nothing.
    fn is_apt(&self, hunk: &Both<Run<'_>>) -> bool {
        let (under, cues) = (self.under, hunk.as_ref().map(Run::cues));
        if cues.any(|cues| cues.has(Cues::NUMBER) && cues.has(Cues::BOUND)) {
            return false;
        }
        if hunk.head.joints() > hunk.base.joints() && !cues.head.has(Cues::LIMITING) {
            // One more subject beside the others.
            return !under.has_permissions
                || under.has_rules && !under.has_fragments && !scopes::may_limit(self.frames.head);
        }
        let is_topical = |term: &Term| under.stems.contains(&*term.word.stem);
        let new = hunk.head.terms();
        let names_a_setting =
            cues.head.has(Cues::SETTING | Cues::PARTY) && !cues.base.has(Cues::PARTY);
        if !names_a_setting
            && new
                .iter()
                .all(|term| !term.is_subject() || term.has(Cues::TOPIC) || is_topical(term))
        {
            return true;
        }
        // A wholly new name for a subject, over sentences that say themselves what they are about.
        let is_new_name = self
            .alignment
            .kept
            .iter()
            .all(|kept| !kept.head.is_subject() || kept.head.has(Cues::TOPIC));
        let named_a_subject = !self.frames.base.sense().terms.iter().all(is_slight);
        let is_heading = matches!(self.frames.head.role, Role::Heading | Role::Label | Role::Tag);
        let takes_a_word_from_below = !hunk.base.terms().is_empty()
            && new.iter().any(|term| term.is_subject() && is_topical(term));
        let is_a_mere_title = named_a_subject
            && is_heading
            && !under.has_fragments
            && !scopes::may_limit(self.frames.head);
        is_new_name && !names_a_setting && (takes_a_word_from_below || is_a_mere_title)
    }
}

/// Whether a word of a heading limits nothing, as "general" and "guidelines" do not.
fn is_slight(term: &Term) -> bool {
    term.has(Cues::TOPIC | Cues::GOOD | Cues::BAD)
        || !term.is_content() && !term.has(Cues::LIMITING | Cues::NUMBER)
}
