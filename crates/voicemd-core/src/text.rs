//! The specification's several ideas of white space, words and letter case, and phrasing for messages.

/// Trims the four characters that the specification trims from bodies and prompts.
pub(crate) fn trim_body(text: &str) -> &str {
    text.trim_matches(is_body_space)
}

pub(crate) fn is_body_space(c: char) -> bool {
    matches!(c, ' ' | '\t' | '\n' | '\r')
}

/// White space to the reference's linter: Unicode's, and the four ASCII separators.
pub(crate) fn is_space(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\x1c'..='\x1f')
}

pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// Full Unicode case folding.
pub fn fold(text: &str) -> String {
    if text.is_ascii() { text.to_ascii_lowercase() } else { caseless::default_case_fold_str(text) }
}

/// Runs of anything but ASCII controls, spaces and punctuation.
pub fn count_words(text: &str) -> usize {
    let mut in_word = false;
    let mut count = 0;
    for byte in text.bytes() {
        let is_word = byte.is_ascii_alphanumeric() || byte >= 0x7f;
        count += usize::from(is_word && !in_word);
        in_word = is_word;
    }
    count
}

/// The known name that `name` is most likely a typing error for.
pub fn closest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let name = name.to_lowercase();
    known
        .filter(|candidate| candidate.len().max(name.len()) <= 64)
        .map(|candidate| (strsim::osa_distance(&name, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= name.len() / 4 + 1 && *distance < name.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, candidate)| candidate)
}

pub(crate) fn quoted_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted: Vec<_> = names.into_iter().map(|name| format!("`{}`", name.as_ref())).collect();
    quoted.join(", ")
}

/// `text` as one word of a command that the user will paste into a shell.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty()
        && !text.starts_with('~')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:~=@".contains(c));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

/// Whether YAML holds `c` only as an escape.
pub fn needs_yaml_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Compact JSON as YAML, which it is once a few more characters have been escaped.
pub fn json_as_yaml(json: &serde_json::Value) -> String {
    let escape = |c: char| match needs_yaml_escape(c) {
        true => format!("\\u{:04x}", u32::from(c)),
        false => c.to_string(),
    };
    json.to_string().chars().map(escape).collect()
}
