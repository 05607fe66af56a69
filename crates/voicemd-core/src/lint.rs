//! Checks a reply against the parts of a context that a program can enforce.

mod finding;
mod phrase_list;
pub(crate) mod phrases;
mod reading;
pub(crate) mod rules;
pub(crate) mod sentences;
pub(crate) mod signs;
pub(crate) mod words;

use std::sync::OnceLock;

pub use finding::Finding;

use crate::normalize::count;
use crate::pattern::contrast::{self, Contrast};
use crate::text::trim;
use crate::{Map, Text, Value};
use phrase_list::PhraseList;
use phrases::{Found, Phrases, ReadSearch};
use rules::Rule;
use sentences::Sentences;
use signs::EmojiSearch;
use words::Words;

/// A context's checks, ready for any number of replies. Equal linters give equal findings.
#[derive(Debug)]
pub struct Linter {
    pub(crate) checks: Checks,
    as_written: OnceLock<PhraseList>,
    as_read: OnceLock<PhraseList>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Checks {
    pub(crate) forbidden: Vec<Text>,
    pub(crate) no_emoji: bool,
    pub(crate) no_tables: bool,
    pub(crate) max_words: Option<u64>,
    pub(crate) max_sentences: Option<u64>,
    pub(crate) ascii_only: bool,
    pub(crate) rules: Vec<Rule>,
    pub(crate) is_normalized: bool,
}

impl PartialEq for Linter {
    fn eq(&self, other: &Self) -> bool {
        self.checks == other.checks
    }
}

impl Linter {
    /// That of a context's data. What is invalid there is not checked.
    #[doc(hidden)]
    pub fn new(data: &Map) -> Self {
        let is_banned = |key| {
            data.map("formatting").and_then(|it| it.get(key)).is_some_and(|it| Self::is_ban(it))
        };
        let limit = |key| count(data.map("response")?, key);
        let forbidden =
            data.map("lexicon").into_iter().flat_map(|lexicon| lexicon.texts("forbidden"));
        let mode = data.map("x-voicemd").and_then(|settings| settings.get("match"));
        Self::of(Checks {
            forbidden: forbidden.map(Text::from).collect(),
            no_emoji: is_banned("emoji"),
            no_tables: is_banned("tables"),
            max_words: limit("max_words"),
            max_sentences: limit("max_sentences"),
            ascii_only: data.map("speech").is_some_and(|speech| speech.is_true("ascii_only")),
            rules: data.enabled("rules").filter_map(Rule::new).collect(),
            is_normalized: mode.is_some_and(|mode| Self::is_normalizing(mode)),
        })
    }

    fn of(checks: Checks) -> Self {
        Self { checks, as_written: OnceLock::new(), as_read: OnceLock::new() }
    }

    /// The same checks, matching as a person reads, whatever the contract's `x-voicemd.match` says.
    #[must_use]
    pub fn normalized(&self) -> Self {
        Self::of(Checks { is_normalized: true, ..self.checks.clone() })
    }

    /// As [`normalized`](Self::normalized), for a caller that runs this linter too: it does not search
    /// again for the phrases as they are written.
    #[doc(hidden)]
    #[must_use]
    pub fn second_reading(&self) -> Self {
        Self { as_written: PhraseList::new(Vec::new()).into(), ..self.normalized() }
    }

    /// Whether it matches as a person reads.
    pub fn is_normalized(&self) -> bool {
        self.checks.is_normalized
    }

    /// Whether it has no check, and so passes every reply.
    pub fn is_empty(&self) -> bool {
        self.checks
            == Checks { is_normalized: self.is_normalized(), ..Self::new(&Map::default()).checks }
    }

    /// Whether this value of `formatting.emoji` or `formatting.tables` is one that a linter enforces.
    pub fn is_ban(policy: &Value) -> bool {
        *policy == Value::Bool(false) || matches!(policy.as_text(), Some("never" | "none"))
    }

    /// Whether this value of `x-voicemd.match` asks for matching as a person reads. A misspelt one
    /// does, so that a slip lets no forbidden phrase through.
    #[doc(hidden)]
    pub fn is_normalizing(mode: &Value) -> bool {
        *mode != Value::Null && mode.as_text() != Some("exact")
    }

    /// A text that the pattern of the rule `strict` rejects, and that of `lenient` does not. A rule
    /// without a usable pattern rejects nothing.
    pub fn contrast(strict: &Map, lenient: Option<&Map>) -> Contrast {
        let Some(strict) = Rule::new(strict) else { return Contrast::Impossible };
        let lenient = lenient.and_then(Rule::new);
        contrast::search(
            (&strict.pattern, strict.must_match),
            lenient.as_ref().map(|it| (&it.pattern, it.must_match)),
        )
    }

    /// Everything wrong with `text`.
    pub fn lint(&self, text: &str) -> Vec<Finding> {
        let checks = &self.checks;
        let finding = |(number, range): (usize, _)| {
            Finding::of_phrase(&checks.forbidden[number], text.get(range))
        };
        let mut findings = Vec::from_iter(self.phrases_in(text).into_iter().map(finding));
        if checks.no_emoji {
            let mut search = EmojiSearch::new(checks.is_normalized);
            search.feed(text, 0);
            findings.extend(search.found.map(|(_, emoji)| Finding::of_emoji(&emoji)));
        }
        if checks.no_tables && text.split('\n').any(is_table_row) {
            findings.push(Finding::of_table());
        }
        // Each word or sentence takes a byte at the least.
        let may_pass = |most: &u64| text.len() as u64 > *most;
        if let Some(most) = checks.max_words.filter(may_pass) {
            let mut words = Words::new(most, checks.is_normalized);
            words.feed(text, 0);
            findings.extend(Finding::of_count("words", words.count));
        }
        if let Some(most) = checks.max_sentences.filter(may_pass) {
            let mut sentences = Sentences::new(most, checks.is_normalized);
            sentences.feed(text, 0);
            findings.extend(Finding::of_count("sentences", sentences.count));
        }
        if checks.ascii_only && !text.is_ascii() {
            findings.extend(text.chars().find(|c| !c.is_ascii()).map(Finding::of_non_ascii));
        }
        findings.extend(rules::findings(&checks.rules, text));
        findings
    }

    /// Whether `text` has any forbidden phrase.
    #[doc(hidden)]
    pub fn forbids(&self, text: &str) -> bool {
        !self.phrases_in(text).is_empty()
    }

    /// A phrase that stands there as it is written is reported there, in either mode.
    fn phrases_in(&self, text: &str) -> Found {
        let mut found = self.as_written().find(text);
        // Only the slower search knows where in the original a phrase stands, and most replies have none.
        if let Some(list) = self.as_read()
            && list.find(&reading::as_read(text)).keys().any(|number| !found.contains_key(number))
        {
            let mut search = ReadSearch::new(list.for_pieces());
            search.feed(list.for_pieces(), text, 0);
            search.finish(list.for_pieces());
            for (number, range) in search.found() {
                found.entry(*number).or_insert(range.clone());
            }
        }
        found
    }

    fn as_written(&self) -> &PhraseList {
        let phrases = self.checks.forbidden.iter().map(|phrase| phrase.to_ascii_lowercase());
        self.as_written.get_or_init(|| PhraseList::new(phrases.enumerate().collect()))
    }

    /// None unless it matches as a person reads, and has something to match.
    fn as_read(&self) -> Option<&PhraseList> {
        let Checks { forbidden, is_normalized, .. } = &self.checks;
        let read =
            |(number, phrase): (usize, &Text)| Some((number, reading::phrase_as_read(phrase)?));
        let build = || PhraseList::new(forbidden.iter().enumerate().filter_map(read).collect());
        (*is_normalized && !forbidden.is_empty()).then(|| self.as_read.get_or_init(build))
    }

    pub(crate) fn phrases_as_written(&self) -> &Phrases {
        self.as_written().for_pieces()
    }

    pub(crate) fn phrases_as_read(&self) -> Option<&Phrases> {
        self.as_read().map(PhraseList::for_pieces)
    }
}

fn is_table_row(line: &str) -> bool {
    trim(line).strip_prefix('|').is_some_and(|rest| rest.ends_with('|'))
}
