//! Query strings, held to the parameters that their route declares. A misspelled one would
//! otherwise get the answer to another question.

use serde_json::{Value, json};
use voicemd_core::{CompileOptions, Format, Selector};
use voicemd_git::Time;

const MAX_TEXT_CHARS: usize = 1_024;

#[derive(Clone, Copy)]
pub(crate) struct Parameter {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) kind: Kind,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Text,
    RequiredText,
    /// From the first to the second.
    Number(u64, u64),
    Flag,
    /// A date, or a date and a time.
    Time,
    OneOf(&'static [&'static str]),
}

pub(crate) const fn parameter(name: &'static str, kind: Kind, about: &'static str) -> Parameter {
    Parameter { name, about, kind }
}

pub(crate) const SELECTOR: &[Parameter] = &[
    parameter("profile", Kind::Text, "A profile that the contract defines."),
    parameter("audience", Kind::Text, "An audience, in place of the profile's."),
    parameter("surface", Kind::Text, "A surface, in place of the profile's."),
    parameter("tone", Kind::Text, "A tone, in place of the profile's."),
];

pub(crate) const COMPILE: &[Parameter] = &[
    parameter(
        "format",
        Kind::OneOf(&Format::NAMES),
        "What `prompt` holds, as for `voicemd compile`.",
    ),
    parameter("compact", Kind::Flag, "Make a shorter prompt, of key=value lines."),
    parameter(
        "max_chars",
        Kind::Number(256, (1 << 53) - 1),
        "Cut the prompt at this many characters.",
    ),
];

impl Kind {
    pub(crate) fn schema(self) -> Value {
        match self {
            Self::Text | Self::RequiredText => {
                json!({"type": "string", "minLength": 1, "maxLength": MAX_TEXT_CHARS})
            }
            Self::Number(least, most) => {
                json!({"type": "integer", "minimum": least, "maximum": most})
            }
            Self::Flag => json!({"type": "boolean"}),
            Self::Time => {
                json!({"type": "string", "anyOf": [{"format": "date"}, {"format": "date-time"}]})
            }
            Self::OneOf(words) => json!({"type": "string", "enum": words}),
        }
    }

    /// What `value` should be, if it is not.
    fn refuse(self, value: &str) -> Option<String> {
        match self {
            Self::Text | Self::RequiredText => (!(1..=MAX_TEXT_CHARS)
                .contains(&value.chars().count()))
            .then(|| format!("from 1 to {MAX_TEXT_CHARS} characters")),
            Self::Number(least, most) => {
                let number = value.parse().ok().filter(|_| !value.starts_with('+'));
                number
                    .is_none_or(|it| !(least..=most).contains(&it))
                    .then(|| format!("a whole number from {least} to {most}"))
            }
            Self::Flag => Self::OneOf(&["true", "false"]).refuse(value),
            Self::Time => value.parse::<Time>().is_err().then(|| {
                "a time such as 2026-03-01 or 2026-03-01T14:30:00Z; in a URL, `+` is %2B".into()
            }),
            Self::OneOf(words) => {
                (!words.contains(&value)).then(|| format!("one of {}", words.join(", ")))
            }
        }
    }
}

/// The parameters that were given, in the order in which the route declares them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Query(Vec<(&'static str, String)>);

impl Query {
    pub(crate) fn parse(text: &str, declared: &[&[Parameter]]) -> Result<Self, String> {
        Self::by_name(text, declared)?.checked(declared)
    }

    /// For a page. Forms send their empty fields too, and mail programs add names of their own, so both
    /// count as absent. What is wrong with the rest is left out, and the first such fault is told.
    pub(crate) fn of_form(text: &str, declared: &[&[Parameter]]) -> (Self, Option<String>) {
        let given: Vec<_> = form_urlencoded::parse(text.as_bytes()).collect();
        let (mut query, mut faults) = (Self::default(), Vec::new());
        for &Parameter { name, kind, .. } in declared.iter().copied().flatten() {
            let values = given.iter().filter(|(own, value)| own == name && !value.is_empty());
            let mut values = values.map(|(_, value)| value);
            match values.next() {
                Some(value) if values.any(|other| other != value) => {
                    faults.push(format!("`{name}` may be given only once"))
                }
                Some(value) if let Some(due) = kind.refuse(value) => {
                    faults.push(format!("`{name}` must be {due}"))
                }
                value => query.0.extend(value.map(|value| (name, value.to_string()))),
            }
        }
        (query, faults.into_iter().next())
    }

    /// The first half of `parse`: each name is declared, and is given once.
    pub(crate) fn by_name(text: &str, declared: &[&[Parameter]]) -> Result<Self, String> {
        let declared = || declared.iter().copied().flatten();
        let given: Vec<_> = form_urlencoded::parse(text.as_bytes()).collect();
        if let Some((name, _)) = given.iter().find(|(name, _)| declared().all(|it| it.name != name))
        {
            let known: Vec<_> = declared().map(|it| it.name).collect();
            let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
            return Err(format!("there is no parameter `{name:.100}`; this route takes {known}"));
        }
        let mut query = Self::default();
        for &Parameter { name, .. } in declared() {
            let mut values =
                given.iter().filter(|(given, _)| given == name).map(|(_, value)| value);
            query.0.extend(values.next().map(|value| (name, value.to_string())));
            if values.next().is_some() {
                return Err(format!("`{name}` may be given only once"));
            }
        }
        Ok(query)
    }

    /// The second half: each value is of its kind.
    pub(crate) fn checked(self, declared: &[&[Parameter]]) -> Result<Self, String> {
        for &Parameter { name, kind, .. } in declared.iter().copied().flatten() {
            match self.text(name) {
                Some(value) if let Some(due) = kind.refuse(value) => {
                    return Err(format!("`{name}` must be {due}"));
                }
                None if matches!(kind, Kind::RequiredText) => {
                    return Err(format!("`{name}` is required"));
                }
                _ => {}
            }
        }
        Ok(self)
    }

    pub(crate) fn text(&self, name: &str) -> Option<&str> {
        self.0.iter().find(|(given, _)| *given == name).map(|(_, value)| value.as_str())
    }

    pub(crate) fn number(&self, name: &str) -> Option<usize> {
        self.text(name)?.parse().ok()
    }

    pub(crate) fn flag(&self, name: &str) -> bool {
        self.text(name) == Some("true")
    }

    pub(crate) fn selector(&self) -> Selector {
        Selector::from_fn(|axis| self.text(axis.key()))
    }

    pub(crate) fn compile_options(&self) -> CompileOptions {
        let mut options = CompileOptions::default();
        options.format = self.text("format").and_then(Format::named).unwrap_or_default();
        (options.compact, options.max_chars) = (self.flag("compact"), self.number("max_chars"));
        options
    }

    /// This query, with `name` set.
    pub(crate) fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        match self.0.iter_mut().find(|(given, _)| *given == name) {
            Some((_, old)) => *old = value.to_string(),
            None => self.0.push((name, value.to_string())),
        }
        self
    }

    pub(crate) fn with_selector(self, selector: &Selector) -> Self {
        selector.names().fold(self, |query, (axis, name)| query.with(axis.key(), name))
    }

    pub(crate) fn without(mut self, name: &str) -> Self {
        self.0.retain(|(given, _)| *given != name);
        self
    }

    /// `path`, with this query.
    pub(crate) fn url(&self, path: &str) -> String {
        if self.0.is_empty() {
            return path.to_owned();
        }
        let size: usize = self.0.iter().map(|(name, value)| name.len() + 2 * value.len()).sum();
        let mut url = String::with_capacity(path.len() + size);
        url.extend([path, "?"]);
        form_urlencoded::Serializer::for_suffix(url, path.len() + 1).extend_pairs(&self.0).finish()
    }
}
