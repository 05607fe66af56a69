//! Forbidden phrases and protected terms.

use serde_json::{Value, json};
use voicemd_core::{Diagnostic, Sha256};

use super::{extend, keyed};
use crate::import::draft::{Draft, Fields, Reach, mapping, take, text, texts};

/// Patterns have neither `\b` nor `|`, so a word is found by the ASCII space or mark on each side.
const EDGE: &str = r"[\n -/:-@]";
/// Fewer and shorter than the specification allows, to leave room for the user's own.
const MAX_PATTERNS: usize = 100;
const MAX_PATTERN_CHARS: usize = 150;

pub(super) fn import(draft: &mut Draft, mut lexicon: Fields) -> Result<(), Diagnostic> {
    let terms = keyed(&mut lexicon, "protected_terms", "term")?;
    let right_forms: Vec<_> = terms
        .iter()
        .flat_map(|(term, fields)| right_forms(term, fields))
        .map(str::to_ascii_lowercase)
        .collect();
    for (phrase, fields) in keyed(&mut lexicon, "forbidden", "phrase")? {
        let is_in_term = right_forms.iter().any(|it| it.contains(&phrase.to_ascii_lowercase()));
        forbid(draft, phrase, fields, is_in_term);
    }
    terms.into_iter().for_each(|(term, fields)| protect(draft, &term, fields));
    extend(draft, "lexicon", "lexicon", lexicon);
    Ok(())
}

fn right_forms<'a>(term: &'a str, fields: &'a Fields) -> [&'a str; 2] {
    [term, fields.get("first_mention").and_then(Value::as_str).unwrap_or_default()]
}

fn forbid(draft: &mut Draft, phrase: String, mut fields: Fields, is_in_term: bool) {
    // A linter cannot tell whether the exception holds, so it may only warn.
    if let Some(exception) = take(&mut fields, "exception", text) {
        let check = check(draft, literal(&phrase), json!({"flags": ["i"], "severity": "warning"}));
        let reach = reach(&check);
        let instruction = format!("Do not write \"{phrase}\", with this exception: {exception}");
        draft.rule(&format!("avoid {phrase}"), instruction, check);
        draft.note("lexicon.forbidden[], with an exception", "rules[avoid-*], as a warning", reach);
    } else if is_in_term {
        // `lexicon.forbidden` would find "oops" in "Loops".
        let check = check(draft, whole_word(&phrase), json!({"flags": ["i"]}));
        let reach = reach(&check);
        draft.rule(&format!("avoid {phrase}"), format!("Do not write \"{phrase}\"."), check);
        draft.note(
            &format!("lexicon.forbidden[{phrase}], which is part of a protected term"),
            &format!("rules[avoid-*]{}", caveat(reach)),
            reach,
        );
    } else {
        draft.push(&["lexicon", "forbidden"], json!(phrase));
        draft.note("lexicon.forbidden[].phrase", "lexicon.forbidden", Reach::Linter);
    }
    for (key, value) in fields {
        let place = format!("x-forbidden-{key}");
        match draft.at(&["lexicon", &place, &phrase]) {
            absent @ Value::Null => *absent = value,
            first => *first = json!([first, value]),
        }
        draft.note(
            &format!("lexicon.forbidden[].{key}"),
            &format!("lexicon.{place}"),
            Reach::Prompt,
        );
    }
}

/// `lexicon.forbidden` ignores case, and so would reject the term itself.
fn protect(draft: &mut Draft, term: &str, mut fields: Fields) {
    let variants = take(&mut fields, "never", texts).unwrap_or_default();
    let right = right_forms(term, &fields);
    let severity =
        if fields.contains_key("context") { json!({"severity": "warning"}) } else { json!({}) };
    for variant in variants {
        let is_part_of_right = right.iter().any(|it| it.contains(&variant));
        let pattern = whole_word(&variant).filter(|_| !is_part_of_right);
        let check = check(draft, pattern, severity.clone());
        let reach = reach(&check);
        // Wrong forms may differ only in case, and an id by position would shift when one goes.
        let mark = Sha256::of(&variant).to_string();
        draft.rule(
            &format!("term {term} {mark:.4}"),
            format!("Write \"{term}\", never \"{variant}\"."),
            check,
        );
        draft.note(
            "lexicon.protected_terms[].never",
            &format!("rules[term-*]{}", caveat(reach)),
            reach,
        );
    }
    let entry: Fields = [("term".into(), json!(term))].into_iter().chain(fields).collect();
    let entry = if entry.len() == 1 { json!(term) } else { entry.into() };
    draft.push(&["lexicon", "x-protected_terms"], entry);
    draft.note("lexicon.protected_terms[].*", "lexicon.x-protected_terms", Reach::Prompt);
}

/// The fields with which a rule is enforced; none if it cannot be.
fn check(draft: &Draft, pattern: Option<String>, more: Value) -> Fields {
    let has_room = draft.rules().filter(|it| it.get("pattern").is_some()).count() < MAX_PATTERNS;
    let Some(pattern) = pattern.filter(|it| has_room && it.len() <= MAX_PATTERN_CHARS) else {
        return Fields::new();
    };
    let own = [("pattern".into(), json!(pattern)), ("assert".into(), json!("must_not_match"))];
    own.into_iter().chain(mapping(&more).unwrap_or_default()).collect()
}

fn reach(check: &Fields) -> Reach {
    if check.is_empty() { Reach::Prompt } else { Reach::Linter }
}

fn caveat(reach: Reach) -> &'static str {
    match reach {
        Reach::Linter => ", but missed as a reply's very first or last word",
        _ => ", where no pattern fits",
    }
}

fn whole_word(text: &str) -> Option<String> {
    literal(text).map(|it| format!("{EDGE}{it}{EDGE}"))
}

/// The pattern for exactly this text. There is none for a character beyond U+00FF.
fn literal(text: &str) -> Option<String> {
    let escape = |c: char| match u8::try_from(c).ok()? {
        byte if br"\.^$*+?{}[]()|".contains(&byte) => Some(format!("\\{c}")),
        b' '..=b'~' => Some(c.to_string()),
        byte => Some(format!("\\x{byte:02x}")),
    };
    text.chars().map(escape).collect()
}
