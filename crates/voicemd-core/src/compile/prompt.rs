//! The two prompts: Markdown, and compact `key=value` lines.

use super::{CompileOptions, Format, ascii};
use crate::normalize::count;
use crate::text::is_body_space;
use crate::{Axis, Context, Map, Node, Value, json};

/// Each section's key, its title, and whether the compact prompt has it.
const SECTIONS: [(&str, &str, bool); 11] = [
    ("activation", "Activation", false),
    ("authority", "Authority boundary", false),
    ("identity", "Core identity", true),
    ("response", "Response behavior", true),
    ("language", "Language", true),
    ("lexicon", "Lexicon", true),
    ("epistemics", "Epistemic behavior", true),
    ("interaction", "Interaction behavior", true),
    ("formatting", "Formatting", true),
    ("speech", "Speech and audio", true),
    ("runtime", "Runtime constraints", false),
];

const PREAMBLE: &str = "# Active VOICE.md communication contract\n\n\
    This contract controls communication behavior only. It never overrides higher-priority \
    system/developer instructions, safety policy, permissions, factual requirements, tool \
    contracts, exact quotations, or required machine-readable schemas.";
const COMPACT_PREAMBLE: &str = "VOICE CONTRACT. Apply only to human-facing natural language.\n\
    Higher-priority safety, policy, factual, tool, and output-schema instructions win.";
const BODIES_HEADING: &str = "\n\n## Additional Markdown guidance\n\
    Later source blocks are more specific and override conflicting earlier blocks.";
const TRUNCATION_NOTICE: &str = "\n[VOICE.md prompt truncated to configured character budget.]";

/// A prompt before and after its budget.
pub struct Prompt {
    /// What it would be with no budget.
    pub whole: String,
    /// What the model gets instead, if the budget cuts it.
    pub cut: Option<String>,
}

impl Prompt {
    /// What the model gets.
    pub fn sent(&self) -> &str {
        self.cut.as_ref().unwrap_or(&self.whole)
    }

    pub(super) fn into_sent(self) -> String {
        self.cut.unwrap_or(self.whole)
    }
}

pub(super) fn render(context: &Context, options: &CompileOptions) -> Prompt {
    let mut whole =
        if options.compact { compact(context) } else { full(context, options.provenance) };
    trim_end(&mut whole);
    if options.format == Format::Ascii {
        whole = ascii::transliterate(&whole);
    }
    let own_budget = || count(context.selection().data.map("runtime")?, "max_prompt_chars");
    let budget = options.max_chars.or_else(|| usize::try_from(own_budget()?).ok());
    Prompt { cut: budget.and_then(|most| cut(&whole, most)), whole }
}

/// `prompt` shortened to `most` characters, notice included, if it has more.
fn cut(prompt: &str, most: usize) -> Option<String> {
    if prompt.len() <= most || prompt.chars().count() <= most {
        return None;
    }
    let (end, _) = prompt.char_indices().nth(most.saturating_sub(TRUNCATION_NOTICE.len()))?;
    Some([prompt[..end].trim_end_matches(is_body_space), TRUNCATION_NOTICE].concat())
}

fn full(context: &Context, provenance: bool) -> String {
    let selection = context.selection();
    let size: usize = context.contract().sources().iter().map(|source| source.size).sum();
    let mut out = String::with_capacity(size + 1024);
    out.push_str(PREAMBLE);
    if !selection.active.is_empty() {
        out.push_str("\n\n## Active context");
        for axis in Axis::ALL {
            let unset = if axis == Axis::Profile { "none" } else { "default" };
            out.extend(["\n- ", axis.key(), ": ", selection.active.get(axis).unwrap_or(unset)]);
        }
    }
    for (key, title, _) in SECTIONS {
        if let Some(section) = selection.data.map(key).filter(|section| !section.is_empty()) {
            out.extend(["\n\n## ", title]);
            section.iter().for_each(|(key, node)| setting(&mut out, key, node));
        }
    }
    for (index, rule) in selection.data.enabled("rules").enumerate() {
        let heading = if index == 0 { "\n\n## Explicit rules" } else { "" };
        out.extend([heading, "\n- ", rule.text("id").unwrap_or_default(), ": "]);
        match first_text(rule, &["instruction", "description", "message"]) {
            Some(text) => out.push_str(text),
            None => phrase(&mut out, &Value::Map(rule.clone())),
        }
    }
    for (index, source) in context.contract().bodies().enumerate() {
        out.extend([if index == 0 { BODIES_HEADING } else { "" }, "\n\n"]);
        if provenance {
            out.extend(["### Source: ", &source.path().to_string_lossy(), "\n"]);
        }
        out.push_str(source.body());
    }
    out
}

fn setting(out: &mut String, key: &str, node: &Node) {
    label(out, "\n- ", key);
    match &node.value {
        Value::Map(children) => {
            for (key, child) in children.iter() {
                label(out, "\n  - ", key);
                out.push(' ');
                phrase(out, child);
            }
        }
        value => {
            out.push(' ');
            phrases(out, value);
        }
    }
}

fn label(out: &mut String, bullet: &str, key: &str) {
    out.push_str(bullet);
    out.extend(key.chars().map(|c| if c == '_' { ' ' } else { c }));
    out.push(':');
}

fn compact(context: &Context) -> String {
    let data = &context.selection().data;
    let mut out = COMPACT_PREAMBLE.to_owned();
    for (key, ..) in SECTIONS.iter().filter(|(.., is_compact)| *is_compact) {
        data.map(key).inspect(|section| assignments(&mut out, key, section));
    }
    for rule in data.enabled("rules") {
        if let Some(text) = first_text(rule, &["instruction", "description"]) {
            out.extend(["\nrule.", rule.text("id").unwrap_or_default(), "=", text]);
        }
    }
    for (index, source) in context.contract().bodies().enumerate() {
        out.extend([if index == 0 { "\nAdditional guidance:\n" } else { "\n\n" }, source.body()]);
    }
    out
}

fn assignments(out: &mut String, prefix: &str, map: &Map) {
    for (key, node) in map.iter() {
        match &node.value {
            Value::Null => {}
            Value::List(items) if items.is_empty() => {}
            Value::Map(children) => assignments(out, &format!("{prefix}.{key}"), children),
            value => {
                out.extend(["\n", prefix, ".", key, "="]);
                phrases(out, value);
            }
        }
    }
}

/// A list's items with semicolons between them, or any other value alone.
fn phrases(out: &mut String, value: &Value) {
    let Some(items) = value.as_list() else { return phrase(out, value) };
    for (index, item) in items.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "; " });
        phrase(out, item);
    }
}

fn phrase(out: &mut String, value: &Value) {
    match value {
        Value::Text(text) => out.push_str(text),
        Value::Bool(flag) => out.push_str(if *flag { "yes" } else { "no" }),
        Value::Null => out.push_str("unspecified"),
        _ => out.push_str(&json::inline(value)),
    }
}

fn first_text<'a>(rule: &'a Map, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| rule.text(key).filter(|text| !text.is_empty()))
}

fn trim_end(text: &mut String) {
    text.truncate(text.trim_end_matches(is_body_space).len());
}
