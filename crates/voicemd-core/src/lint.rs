//! Checks a reply against the parts of a context that a program can enforce.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use aho_corasick::AhoCorasick;

use crate::limits::{MAX_PATTERN_INPUT_CHARS, MAX_PATTERN_WORK};
use crate::normalize::count;
use crate::pattern::Pattern;
use crate::pattern::contrast::{self, Contrast};
use crate::text::{count_words, is_space, trim};
use crate::{Map, Text, Value};

/// One thing wrong with a reply. Its fields and wording are those of the reference.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// A rule's id, or the key of a setting such as `lexicon.forbidden`.
    pub rule_id: String,
    /// `info`, `warning` or `error`.
    pub severity: &'static str,
    /// What is wrong.
    pub message: String,
    /// The offending text, where there is one.
    pub evidence: Option<String>,
}

impl Finding {
    /// Whether this finding fails a lint.
    pub fn is_error(&self) -> bool {
        self.severity == "error"
    }

    fn error(rule_id: &str, message: impl Into<String>, evidence: Option<&str>) -> Self {
        Self {
            rule_id: rule_id.to_owned(),
            severity: "error",
            message: message.into(),
            evidence: evidence.map(str::to_owned),
        }
    }
}

/// A context's checks, ready for any number of replies. Equal linters give equal findings.
#[derive(Debug)]
pub struct Linter {
    checks: Checks,
    /// Finds all the forbidden phrases in one pass.
    phrases: OnceLock<Option<AhoCorasick>>,
}

#[derive(Debug, PartialEq)]
struct Checks {
    forbidden: Vec<Text>,
    no_emoji: bool,
    no_tables: bool,
    max_words: Option<u64>,
    max_sentences: Option<u64>,
    ascii_only: bool,
    rules: Vec<Rule>,
}

#[derive(Debug, PartialEq)]
struct Rule {
    pattern: Pattern,
    length: usize,
    must_match: bool,
    finding: Finding,
}

impl PartialEq for Linter {
    fn eq(&self, other: &Self) -> bool {
        self.checks == other.checks
    }
}

impl Linter {
    /// `data` must have passed validation.
    pub(crate) fn new(data: &Map) -> Self {
        let is_banned = |key| {
            data.map("formatting").and_then(|it| it.get(key)).is_some_and(|it| Self::is_ban(it))
        };
        let limit = |key| count(data.map("response")?, key);
        let forbidden =
            data.map("lexicon").into_iter().flat_map(|lexicon| lexicon.texts("forbidden"));
        let checks = Checks {
            forbidden: forbidden.map(Text::from).collect(),
            no_emoji: is_banned("emoji"),
            no_tables: is_banned("tables"),
            max_words: limit("max_words"),
            max_sentences: limit("max_sentences"),
            ascii_only: data.map("speech").is_some_and(|speech| speech.is_true("ascii_only")),
            rules: data.enabled("rules").filter_map(Rule::new).collect(),
        };
        Self { checks, phrases: OnceLock::new() }
    }

    /// Whether it has no check, and so passes every reply.
    pub fn is_empty(&self) -> bool {
        *self == Self::new(&Map::default())
    }

    /// Whether this value of `formatting.emoji` or `formatting.tables` is one that a linter enforces.
    pub fn is_ban(policy: &Value) -> bool {
        *policy == Value::Bool(false) || matches!(policy.as_text(), Some("never" | "none"))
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
        let mut findings = self.forbidden_phrases(text);
        let first = |wanted: fn(char) -> bool| text.matches(wanted).next();
        if checks.no_emoji
            && let Some(emoji) = first(is_emoji)
        {
            findings.push(Finding::error("formatting.emoji", "Emoji are disabled", Some(emoji)));
        }
        if checks.no_tables && text.split('\n').any(is_table_row) {
            let finding = Finding::error("formatting.tables", "Markdown tables are disabled", None);
            findings.push(Finding { severity: "warning", ..finding });
        }
        let limits = [
            (checks.max_words, "words", count_words as fn(&str) -> usize),
            (checks.max_sentences, "sentences", count_sentences),
        ];
        for (limit, unit, count) in limits {
            if let Some((most, found)) = limit.map(|most| (most, count(text) as u64))
                && found > most
            {
                let message = format!("Response has {found} {unit}; maximum is {most}");
                findings.push(Finding::error(&format!("response.max_{unit}"), message, None));
            }
        }
        if checks.ascii_only
            && let Some(found) = first(|c| !c.is_ascii())
        {
            findings.push(Finding::error(
                "speech.ascii_only",
                "Output contains non-ASCII text",
                Some(found),
            ));
        }
        if !checks.rules.is_empty() {
            findings.extend(self.broken_rules(text));
        }
        findings
    }

    fn forbidden_phrases(&self, text: &str) -> Vec<Finding> {
        /// Up to this many phrases, in a text this short, the automaton costs more than it saves.
        const SMALL: (usize, usize) = (64, 4_096);
        let phrases = &self.checks.forbidden;
        let automaton = || {
            let phrases = phrases.iter().map(|phrase| phrase.as_bytes());
            AhoCorasick::builder().ascii_case_insensitive(true).build(phrases).ok()
        };
        let is_large = phrases.len() > SMALL.0 || text.len() > SMALL.1;
        // Where each phrase that occurs does so first.
        let mut starts = BTreeMap::new();
        match is_large.then(|| self.phrases.get_or_init(automaton)) {
            Some(Some(automaton)) => {
                for found in automaton.find_overlapping_iter(text) {
                    starts.entry(found.pattern().as_usize()).or_insert(found.start());
                }
            }
            _ => {
                let folded = text.to_ascii_lowercase();
                let find = |phrase: &Text| folded.find(&phrase.to_ascii_lowercase());
                starts.extend(
                    phrases.iter().enumerate().filter_map(|(index, it)| Some((index, find(it)?))),
                );
            }
        }
        (starts.into_iter().map(|(index, start)| (&*phrases[index], start)))
            .map(|(phrase, start)| {
                let evidence = text.get(start..start + phrase.len());
                Finding::error(
                    "lexicon.forbidden",
                    format!("Forbidden phrase found: {phrase}"),
                    evidence,
                )
            })
            .collect()
    }

    fn broken_rules(&self, text: &str) -> Vec<Finding> {
        let rules = &self.checks.rules;
        let length = text.chars().count();
        if length > MAX_PATTERN_INPUT_CHARS {
            let message =
                format!("Regex rules are not evaluated above {MAX_PATTERN_INPUT_CHARS} characters");
            return vec![Finding::error("runtime.regex_input_limit", message, None)];
        }
        if length * rules.iter().map(|rule| rule.length).sum::<usize>() > MAX_PATTERN_WORK {
            let message = "Regex evaluation exceeds the aggregate work limit";
            return vec![Finding::error("runtime.regex_work_limit", message, None)];
        }
        let text = text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n");
        let check = |rule: &Rule| {
            let evidence = rule.pattern.find(&text).map(|range| text[range].to_owned());
            (evidence.is_some() != rule.must_match)
                .then(|| Finding { evidence, ..rule.finding.clone() })
        };
        rules.iter().filter_map(check).collect()
    }
}

impl Rule {
    fn new(rule: &Map) -> Option<Self> {
        let pattern = rule.text("pattern")?;
        let filled = |key| rule.text(key).filter(|text| !text.is_empty());
        let message = filled("message").or(filled("instruction")).unwrap_or("Rule violated");
        let severity = match rule.text("severity") {
            Some("info") => "info",
            Some("warning") => "warning",
            _ => "error",
        };
        Some(Self {
            pattern: Pattern::parse(pattern, rule.texts("flags")).ok()?,
            length: pattern.len(),
            must_match: rule.text("assert") == Some("must_match"),
            finding: Finding { severity, ..Finding::error(rule.text("id")?, message, None) },
        })
    }
}

fn is_emoji(c: char) -> bool {
    matches!(c, '\u{1f300}'..='\u{1faff}' | '\u{2600}'..='\u{27bf}')
}

fn is_table_row(line: &str) -> bool {
    trim(line).strip_prefix('|').is_some_and(|rest| rest.ends_with('|'))
}

/// A sentence ends at `.`, `!` or `?` before white space, and at the end of the text.
fn count_sentences(text: &str) -> usize {
    let text = trim(text);
    let stops = text.match_indices(['.', '!', '?']);
    let breaks = stops.filter(|(index, _)| text[index + 1..].starts_with(is_space)).count();
    breaks + usize::from(!text.is_empty())
}
