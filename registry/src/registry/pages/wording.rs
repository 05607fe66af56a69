//! Plain names for settings and selectors, for readers who have never seen the YAML.

use voicemd_core::{Axis, Selector};
use voicemd_review::Change;
use voicemd_text::capitalized;

/// By the start of a key path. The first that fits is taken.
const SETTINGS: &[(&str, &str)] = &[
    ("response.max_words", "Longest reply"),
    ("response.max_sentences", "Most sentences in a reply"),
    ("response.conclusion_first", "Giving the conclusion first"),
    ("response", "How to reply"),
    ("lexicon.forbidden", "Forbidden phrases"),
    ("lexicon.preferred", "Preferred words"),
    ("lexicon.replacements", "Words to replace"),
    ("lexicon.pronunciations", "Pronunciations"),
    ("lexicon", "Choice of words"),
    ("formatting.emoji", "Emoji"),
    ("formatting.tables", "Tables"),
    ("formatting", "Layout"),
    ("speech.ascii_only", "Plain Latin characters only"),
    ("speech", "Speech"),
    ("language.allowed", "Allowed languages"),
    ("language.default", "Usual language"),
    ("language", "Language"),
    ("authority.may_control", "What this policy may decide"),
    ("authority.must_not_control", "What this policy must not decide"),
    ("authority.precedence", "What overrides this policy"),
    ("activation", "When this policy applies"),
    ("identity", "Character"),
    ("epistemics", "Certainty and evidence"),
    ("interaction", "Dealing with the user"),
    ("runtime.max_prompt_chars", "Longest prompt"),
    ("runtime", "How the prompt is delivered"),
    ("rules", "Rule"),
    ("tests", "Test"),
    ("examples", "Example"),
    ("profiles", "Profile"),
    ("audiences", "Audience"),
    ("surfaces", "Way of delivery"),
    ("tones", "Tone"),
    ("x-voicemd.locked", "Locked settings"),
    ("x-voicemd.exceptions", "Exceptions to locks"),
    ("x-voicemd.match", "How replies are checked"),
    ("review.fail_on", "What the gate holds"),
    ("review.approvers", "Who may approve"),
    ("review", "The gate"),
    ("name", "Name"),
    ("version", "Version"),
    ("voice_spec", "Version of the format"),
    ("kind", "Kind of file"),
    ("metadata", "Notes"),
];

/// Such as "Longest reply" for `response.max_words`. A path with no plain name stays as it is.
pub(super) fn setting(path: &str) -> String {
    if path == "body" {
        return "Written guidance".to_owned();
    } else if let Some(headings) = path.strip_prefix("body > ") {
        return format!("Guidance under “{headings}”");
    }
    let named = SETTINGS.iter().find_map(|(start, name)| {
        let rest = path.strip_prefix(start)?;
        (rest.is_empty() || rest.starts_with(['.', '['])).then_some((name, rest))
    });
    match named {
        Some((name, "")) => (*name).to_owned(),
        Some((name, rest)) => {
            let steps = rest.split(['.', '[', ']']).filter(|step| !step.is_empty());
            format!("{name}: {}", Vec::from_iter(steps).join(", ").replace('_', " "))
        }
        None => capitalized(path),
    }
}

/// Such as "when spoken".
pub(super) fn under(axis: Axis, name: &str) -> String {
    match axis {
        Axis::Surface | Axis::Profile if name == "spoken" => "when spoken".to_owned(),
        Axis::Surface => format!("on {name}"),
        Axis::Audience => format!("for {name}"),
        _ => format!("with the {axis} {name}"),
    }
}

/// Such as "for children, when spoken".
pub(super) fn case(selector: &Selector) -> String {
    let mut parts = Vec::from_iter(selector.names().map(|(axis, name)| under(axis, name)));
    parts.dedup();
    if parts.is_empty() { "by default".to_owned() } else { parts.join(", ") }
}

/// The cases that these selectors stand for, each once.
pub(super) fn cases<'a>(selectors: impl IntoIterator<Item = &'a Selector>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    selectors.into_iter().map(case).filter(|case| seen.insert(case.clone())).collect()
}

/// Such as "Longest reply, when spoken", for a change to `path` or to something in it.
pub(super) fn subject(path: &str, change: &Change) -> String {
    let overlay =
        change.cause.overlay.iter().map(|(axis, name)| format!(", {}", under(*axis, name)));
    let name = if change.is_in_document { path.to_owned() } else { setting(path) };
    name + &String::from_iter(overlay)
}

#[test]
fn a_path_gets_the_name_of_its_longest_known_start() {
    let paths = ["response.max_words", "response.max_words_x", "rules[no-rates].severity", "names"];
    assert_eq!(
        paths.map(setting),
        ["Longest reply", "How to reply: max words x", "Rule: no-rates, severity", "Names"]
    );
}
