//! Quoting for a shell, and for YAML.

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
