//! Builds a text that proves a change, and holds it to the real linter on both sides.

use voicemd_core::{Contrast, Finding, Linter, Map, Value};

use super::Case;
use crate::locks::{EXTENSION, MATCH, is_normalized};
use crate::{Both, Direction, Rule, Side, Witness};

const MAX_CHARS: usize = 4_096;
const MAX_PHRASES_TRIED: usize = 8;

/// `linters` gives nothing where a side is invalid.
pub(crate) fn witness<'a>(
    case: &Case<'_>,
    rule: &Rule,
    linters: impl FnOnce() -> Option<Both<&'a Linter>>,
) -> Option<Witness> {
    let flagged_by = match rule.direction {
        Direction::Loosened => Side::Base,
        Direction::Tightened => Side::Head,
        _ => return None,
    };
    let (rule_id, candidates) = candidates(case, flagged_by)?;
    let (strict, lenient) = by_strictness(linters()?, flagged_by);
    let check = |text: String| {
        let others = lenient.lint(&text);
        let is_own = |it: &Finding| {
            it.rule_id == rule_id
                && others.iter().all(|o| (&o.rule_id, o.severity) != (&rule_id, it.severity))
        };
        let finding = strict.lint(&text).into_iter().find(is_own)?;
        Some(Witness {
            text,
            flagged_by,
            finding,
            passes_other_side: !others.iter().any(Finding::is_error),
        })
    };
    let mut proofs =
        candidates.into_iter().filter(|text| text.chars().count() <= MAX_CHARS).filter_map(check);
    let first = proofs.next()?;
    if first.passes_other_side {
        Some(first)
    } else {
        proofs.find(|it| it.passes_other_side).or(Some(first))
    }
}

fn by_strictness<T>(Both { base, head }: Both<T>, strict: Side) -> (T, T) {
    if strict == Side::Base { (base, head) } else { (head, base) }
}

/// The id of the finding, and texts that should raise it, the most natural first.
fn candidates(case: &Case<'_>, strict: Side) -> Option<(String, Vec<String>)> {
    let (value, _) = by_strictness(case.values(), strict);
    let texts = |texts: &[&str]| texts.iter().map(|text| (*text).to_owned()).collect();
    let one_too_many = |units: &[&str]| {
        let count = value?.as_count().filter(|count| *count < MAX_CHARS as u64)? as usize + 1;
        Some(units.iter().map(|unit| vec![*unit; count].join(" ")).collect())
    };
    let candidates = match case.path() {
        ["lexicon", "forbidden", ..] => {
            let phrase = value.and_then(Value::as_text)?;
            vec![format!("Well, {phrase}."), phrase.to_owned()]
        }
        [EXTENSION, MATCH, ..] => {
            let (data, _) = by_strictness(case.data, strict);
            if !is_normalized(data) {
                return miscounted(data);
            }
            let phrases =
                data.map("lexicon")?.items("forbidden").iter().filter_map(|item| item.as_text());
            let emphasized = phrases.take(MAX_PHRASES_TRIED).filter_map(|phrase| {
                let (last, _) = phrase.char_indices().next_back()?;
                let (plain, bold) =
                    phrase.split_at(phrase.rfind(' ').map_or(last, |space| space + 1));
                Some(format!("Well, {plain}**{bold}**."))
            });
            return Some(("lexicon.forbidden".to_owned(), emphasized.collect()));
        }
        ["response", "max_words", ..] => one_too_many(&["word", "a", "z", "0"])?,
        ["response", "max_sentences", ..] => one_too_many(&["Yes.", "A.", ".", "?"])?,
        ["formatting", "emoji", ..] => texts(&["Done 🙂", "🙂", "☀"]),
        ["formatting", "tables", ..] => texts(&["| plan | price |", "||"]),
        ["speech", "ascii_only", ..] => texts(&["Meet me at the café.", "é", "ā"]),
        ["rules", id, field, _] => {
            let (rule, other) = by_strictness(case.holder(), strict);
            // A change of severity shows on a text that breaks the rule on both sides.
            let found = [other.filter(|_| field != "severity"), None]
                .map(|other| case.contrasts.between(rule, other));
            let found = found
                .into_iter()
                .filter_map(|it| if let Contrast::Found(text) = it { Some(text) } else { None });
            return Some((id.to_owned(), found.collect()));
        }
        _ => return None,
    };
    Some((case.delta.path.to_string(), candidates))
}

/// A check of `data`, and a text that fails it by the specification's way of counting alone.
fn miscounted(data: &Map) -> Option<(String, Vec<String>)> {
    let limit = |key| {
        let most = data.map("response")?.get(key)?.as_count()?;
        (1..MAX_CHARS as u64).contains(&most).then_some(most as usize)
    };
    let (check, text) = match (limit("max_sentences"), limit("max_words")) {
        (Some(most), _) => ("response.max_sentences", format!("{}Go.", "B. ".repeat(most))),
        (_, Some(most)) => ("response.max_words", format!("can't{}", " word".repeat(most - 1))),
        _ => ("formatting.emoji", "Done ✓".to_owned()),
    };
    Some((check.to_owned(), vec![text]))
}
