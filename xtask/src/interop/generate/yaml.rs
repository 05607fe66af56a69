//! Writes data as YAML, in every style that people use.

use serde_json::{Map, Value};

use super::dice::Dice;

/// Lines that the YAML subset, or YAML itself, refuses; and some that only look as if it would.
const ODD_LINES: [&str; 25] = [
    "x-odd: !!str tagged",
    "x-odd: ! bare",
    "x-odd: 1\nx-odd: 2",
    "x-base: &base {a: 1}\nx-odd: {<<: *base}",
    "x-odd: <<",
    "x-odd: [why?]",
    ": no key",
    "# hidden\u{2028}text",
    "x-odd: &loop [*loop]",
    "x-odd: *nowhere",
    "x-one: &twice 1\nx-two: &twice 2",
    "x-odd: .inf",
    "x-odd: 1e999",
    "x-odd: {1: one}",
    "x-odd: {[a]: one}",
    "x-odd: \"\\ud83d\\ude00\"",
    "x-odd: [unclosed",
    "x-odd: a: b",
    "x-odd: bell\u{7}",
    "x-odd:\n\t- tab",
    "x-odd: \"close\"# comment",
    "x-odd: {a:[1], b: [-]}",
    "x-odd: [\n  1,\n]",
    "x-odd: \"one\u{2028}two\u{85} three\"",
    "x-odd: 123456789012345678901234567890",
];

pub(super) fn frontmatter(dice: &mut Dice, data: &Map<String, Value>) -> String {
    let mut writer = Writer { dice, anchors: Vec::new() };
    let mut text = writer.block_map(data, 0);
    if writer.dice.chance(3) {
        text = format!("{}\n{text}", writer.dice.pick(&ODD_LINES));
    }
    text
}

struct Writer<'a> {
    dice: &'a mut Dice,
    /// Each value that has an anchor, named by its index.
    anchors: Vec<String>,
}

impl Writer<'_> {
    fn block_map(&mut self, map: &Map<String, Value>, indent: usize) -> String {
        let entry = |(key, value): (&String, &Value)| {
            let comment = if self.dice.chance(5) { "\n# a comment: here\n" } else { "" };
            format!(
                "{comment}{:indent$}{}:{}\n",
                "",
                self.string(key),
                self.block_value(value, indent)
            )
        };
        map.iter().map(entry).collect()
    }

    /// What follows a key's colon or an item's dash.
    fn block_value(&mut self, value: &Value, indent: usize) -> String {
        let inner = indent + self.dice.pick(&[1, 2, 2, 4]);
        let below = |text: String| format!("\n{}", text.strip_suffix('\n').unwrap_or(&text));
        match value {
            Value::Object(map) if !map.is_empty() && self.dice.chance(75) => {
                below(self.block_map(map, inner))
            }
            Value::Array(items) if !items.is_empty() && self.dice.chance(60) => below(
                items
                    .iter()
                    .map(|item| format!("{:inner$}-{}\n", "", self.block_value(item, inner)))
                    .collect(),
            ),
            Value::String(text) if text.is_empty() && self.dice.chance(50) => String::new(),
            // These change the text a little, as they would for a person; both programs read the same.
            Value::String(text)
                if is_printable(text)
                    && text.trim().contains([' ', '\n'])
                    && self.dice.chance(40) =>
            {
                let header = self.dice.pick(&["|", "|-", "|+", ">", ">-"]);
                let lines = text.trim_start().replace(" by ", " by\n");
                format!(
                    " {header}{}",
                    lines
                        .split('\n')
                        .map(|line| format!("\n{:inner$}{line}", ""))
                        .collect::<String>()
                )
            }
            _ => {
                format!(" {}{}", self.flow(value), if self.dice.chance(5) { "  # why" } else { "" })
            }
        }
    }

    fn flow(&mut self, value: &Value) -> String {
        let identity = value.to_string();
        if let Some(index) =
            self.anchors.iter().position(|it| *it == identity).filter(|_| self.dice.chance(60))
        {
            return format!("*a{index} ");
        }
        let text = match value {
            Value::String(text) => self.string(text),
            Value::Array(items) => {
                format!("[{}]", items.iter().map(|it| self.flow(it)).collect::<Vec<_>>().join(", "))
            }
            Value::Object(map) => {
                let entries = map
                    .iter()
                    .map(|(key, value)| format!("{}: {}", self.string(key), self.flow(value)));
                format!("{{{}}}", entries.collect::<Vec<_>>().join(", "))
            }
            _ => value.to_string(),
        };
        if !self.dice.chance(8) {
            return text;
        }
        self.anchors.push(identity);
        format!("&a{} {text}", self.anchors.len() - 1)
    }

    fn string(&mut self, text: &str) -> String {
        let is_word = |c: char| c.is_alphanumeric() || " _-.'~".contains(c);
        let is_plain = text.chars().all(is_word)
            && text.starts_with(|c: char| c.is_alphabetic() || c == '~')
            && !text.ends_with(' ')
            && text != "null";
        if is_plain && self.dice.chance(80) || matches!(text, "012" | "2026-01-01") {
            return text.to_owned();
        }
        if is_printable(text) && !text.contains('\n') && self.dice.chance(50) {
            return format!("'{}'", text.replace('\'', "''"));
        }
        let escape = |c: char| match c {
            '"' | '\\' => format!("\\{c}"),
            _ if !is_printable(&c.to_string()) || c == '\n' || self.dice.chance(2) => {
                format!("\\U{:08x}", u32::from(c))
            }
            _ => c.to_string(),
        };
        format!("\"{}\"", text.chars().map(escape).collect::<String>())
    }
}

fn is_printable(text: &str) -> bool {
    !text.contains(|c: char| {
        c.is_control() && !"\n\t".contains(c) || matches!(c, '\u{2028}' | '\u{feff}')
    })
}
