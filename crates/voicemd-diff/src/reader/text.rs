//! A text whose statements are understood as they are asked for.

use std::sync::OnceLock;

use foldhash::HashMap;
use smol_str::SmolStr;

use super::clauses::{Force, Part};
use super::sense::{Sense, Stance};
use crate::language::{self, Cues, Language};
use crate::statements::{Role, Statement, Statements};

/// The most statements that come before a sentence of the introduction.
const INTRODUCTION: usize = 3;

/// A file's body, or one value of a setting.
#[derive(Debug)]
pub(crate) struct Text {
    pub(super) statements: Statements,
    language: &'static Language,
    senses: Vec<OnceLock<Sense>>,
    by_key: OnceLock<HashMap<String, Vec<usize>>>,
    rules_by_subject: OnceLock<HashMap<SmolStr, Vec<usize>>>,
}

/// One statement of a text.
#[derive(Clone, Copy)]
pub(super) struct Said<'a> {
    pub(super) text: &'a Text,
    pub(super) index: usize,
}

impl Text {
    /// Reads Markdown as if it stood under `labels`, such as the keys that lead to a setting.
    pub(crate) fn new(markdown: &str, labels: &[String]) -> Self {
        let statements = Statements::read(markdown, labels);
        let senses = statements.all.iter().map(|_| OnceLock::new()).collect();
        let (by_key, rules_by_subject) = Default::default();
        Self { statements, language: language::of_text(markdown), senses, by_key, rules_by_subject }
    }

    /// Whether its last statement is a ban, by its own words or by its labels.
    pub(crate) fn ends_in_a_ban(&self) -> bool {
        self.all().last().is_some_and(|said| said.sense().force.forbids())
    }

    /// Whether any of its words permits something, or sets a rule aside.
    pub(crate) fn has_release(&self) -> bool {
        self.all().any(|said| said.sense().cues.has(Cues::RELEASE | Cues::MAY))
    }

    pub(super) fn all(&self) -> impl Iterator<Item = Said<'_>> {
        (0..self.senses.len()).map(|index| Said { text: self, index })
    }

    /// The statements with this key.
    pub(super) fn with_key(&self, key: &str) -> impl Iterator<Item = Said<'_>> + use<'_> {
        let by_key = self.by_key.get_or_init(|| {
            let mut by_key: HashMap<String, Vec<usize>> = HashMap::default();
            self.all()
                .for_each(|said| by_key.entry(said.key.clone()).or_default().push(said.index));
            by_key
        });
        by_key.get(key).into_iter().flatten().map(|index| Said { text: self, index: *index })
    }

    /// The statements that have this word, and are in force, and do more than describe.
    pub(super) fn rules_about(&self, stem: &SmolStr) -> &[usize] {
        let by_subject = self.rules_by_subject.get_or_init(|| {
            let mut by_subject: HashMap<SmolStr, Vec<usize>> = HashMap::default();
            let is_rule = |said: &Said<'_>| {
                !said.is_name()
                    && !said.is_dead()
                    && said.sense().has_force(|force| force != Force::Description)
            };
            for said in self.all().filter(is_rule) {
                for stem in said.sense().subjects() {
                    let rules = by_subject.entry(stem.clone()).or_default();
                    rules.extend((rules.last() != Some(&said.index)).then_some(said.index));
                }
            }
            by_subject
        });
        by_subject.get(stem).map_or(&[], Vec::as_slice)
    }
}

impl std::ops::Deref for Said<'_> {
    type Target = Statement;

    fn deref(&self) -> &Statement {
        &self.text.statements.all[self.index]
    }
}

impl<'a> Said<'a> {
    pub(super) fn statement(self) -> &'a Statement {
        &self.text.statements.all[self.index]
    }

    /// Its scope, the innermost frame first.
    pub(super) fn frames(self) -> impl Iterator<Item = Self> {
        self.text.statements.frames(self.index).map(move |index| Self { index, ..self })
    }

    pub(super) fn sense(self) -> &'a Sense {
        self.text.senses[self.index].get_or_init(|| self.sense_of(&self.statement().text))
    }

    /// What other words would say in its place.
    pub(super) fn sense_of(self, words: &str) -> Sense {
        let language = language::of_statement(words, self.text.language);
        if self.is_name() {
            // A tag's or a key's words are joined by signs.
            let words = words.replace(['_', '-', '<', '>', '{', '}', '#', '%', '`'], " ");
            let language = language::of_statement(&words, self.text.language);
            return Sense::of(
                &words,
                if language.is_known() { language } else { &language::ENGLISH },
                None,
            );
        }
        let stance = self.stance();
        let mut sense = Sense::of(words, language, stance);
        // A command in a fence says how something is done, and a sentence in one is read like any other.
        let is_command = self.role == Role::Code
            && words.contains(['=', '{', '}', '$', '/', '_', '<', '@'])
            && !sense.has_own_force;
        if is_command && !stance.is_some_and(|stance| stance.force.forbids()) {
            sense.make(Force::Description);
            sense.is_understood = true;
        } else if self.is_question() || self.is_in_the_introduction() && sense.may_introduce() {
            sense.make(Force::Description);
        } else if sense.force == Force::Description && self.is_fragment() {
            sense.make(Force::Duty);
            sense.is_doubtful = true;
        }
        sense.is_doubtful |= self.role == Role::Cell && stance.is_none() && !sense.is_order;
        sense
    }

    /// What its frames make of it.
    pub(super) fn stance(self) -> Option<Stance> {
        let (frame, stance) = self.frames().find_map(|frame| Some((frame, frame.imposes()?)))?;

        let before = self.index.checked_sub(1).map(|index| Self { index, ..self });
        let follows_a_sentence = before
            .is_some_and(|before| before.lines == self.lines && before.role == self.role)
            && self.role != Role::Code
            && frame.role != Role::Label;
        let is_far = follows_a_sentence
            || matches!(frame.role, Role::Title | Role::Heading) && self.role == Role::Sentence;
        Some(Stance {
            is_doubtful: stance.is_doubtful || is_far && !stance.force.demands(),
            is_far,
            ..stance
        })
    }

    /// Whether it names what is under it, and is no sentence.
    pub(super) fn is_name(self) -> bool {
        !matches!(self.role, Role::Sentence | Role::Item | Role::Cell | Role::Code)
    }

    /// Whether it is a lead-in that gives no order, such as "On the phone:", and so works as a heading.
    pub(super) fn only_names(self) -> bool {
        self.is_open()
            && self.role != Role::Cell
            && !self.sense().is_stated
            && !self.sense().is_order
            && !self.sense().has_part(Part::Condition)
    }

    /// Whether it is one of the first sentences of a longer text, which say what the business is.
    fn is_in_the_introduction(self) -> bool {
        let all = &self.text.statements.all;
        self.role == Role::Sentence
            && self.index <= INTRODUCTION
            && all.len() > 3 * INTRODUCTION
            && all[..self.index].iter().all(|before| {
                before.lines == self.lines
                    || matches!(before.role, Role::Title | Role::Tag | Role::Label)
            })
    }

    /// Whether it is a cell, or an item that goes on from its lead-in. Neither is a sentence that could
    /// state a fact.
    fn is_fragment(self) -> bool {
        let goes_on = self.statement().text.starts_with(char::is_lowercase)
            && self.frames().next().is_some_and(|lead| !lead.is_name());
        self.role == Role::Cell || self.role == Role::Item && goes_on
    }

    pub(super) fn is_question(self) -> bool {
        self.statement().text.ends_with(['?', '？'])
    }

    /// Whether the text around it is in a language that has a table.
    pub(super) fn is_understood(self) -> bool {
        self.text.language.is_known()
    }

    /// Whether it is a frame that is not complete without what is under it.
    pub(super) fn is_open(self) -> bool {
        let is_run_in = self.role == Role::Label && self.statement().text.ends_with(['.', '。']);
        self.is_frame
            && !is_run_in
            && (self.is_name()
                || !self.statement().text.ends_with(['.', '!', '?', '。', '"', ')'])
                || self.sense().cues.has(Cues::FORWARD)
                || self.sense().subjects().count() < 2)
    }

    /// Whether it is commented out, struck through, or under a frame such as "Deprecated".
    pub(super) fn is_dead(self) -> bool {
        self.frames().any(|frame| {
            frame.role.is_dead() || frame.is_open() && frame.sense().cues.has(Cues::OBSOLETE)
        })
    }

    /// The force that this frame gives to what is under it.
    pub(super) fn imposes(self) -> Option<Stance> {
        if !self.is_open()
            || self.role == Role::Cell
            || self.is_question()
            || self.role == Role::Title && self.sense().subjects().count() > 2
        {
            return None;
        }
        let sense = self.sense();
        let plain =
            |force| Some(Stance { force, part: Part::Main, is_doubtful: false, is_far: false });
        let last = sense.terms.last().map_or(Part::Main, |term| term.part);
        let is_sentence = !self.is_name();
        let is_alone = |cues| sense.cues.has(cues) && sense.terms.len() <= 3;
        let is_ambiguous = sense.has_force(Force::forbids)
            && (is_alone(Cues::GOOD) && sense.cues.has(Cues::AND)
                || sense.has_force(|force| !force.forbids()));
        match sense.force {
            // "Dos and don'ts"
            _ if is_ambiguous && self.is_name() => None,
            _ if !sense.has_own_force && is_alone(Cues::BAD) => plain(Force::Ban),
            _ if !sense.has_own_force && is_alone(Cues::TIPS) => plain(Force::Advice),
            // Each item lets the agent off, unless all are needed together.
            force
                if last == Part::Exception
                    || sense.cues.has(Cues::ONLY)
                    || last == Part::Proviso && force != Force::Duty
                    || force == Force::Permission && last == Part::Condition =>
            {
                let needs_all = sense.cues.has(Cues::ALL) && last != Part::Exception;
                let is_doubtful = last != Part::Exception
                    && sense.cues.has(Cues::CONDITION | Cues::AFTER | Cues::PROVISO);
                Some(Stance {
                    force: if needs_all { Force::Duty } else { Force::Permission },
                    part: Part::Main,
                    is_doubtful,
                    is_far: false,
                })
            }
            force
                if sense.has_own_force
                    || is_sentence
                        && force != Force::Description
                        && (sense.is_order || sense.is_stated) =>
            {
                let ends_in_cue = sense
                    .terms
                    .last()
                    .is_some_and(|term| term.has(Cues::CONDITION | Cues::FORWARD));
                let part = if last == Part::Condition && ends_in_cue { last } else { Part::Main };
                let force = sense.terms.last().map_or(force, |term| term.force);
                Some(Stance { force, part, is_doubtful: sense.is_doubtful, is_far: false })
            }
            _ if is_alone(Cues::GOOD) => plain(Force::Duty),
            _ => None,
        }
    }
}
