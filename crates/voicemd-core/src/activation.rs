//! Decides whether a context applies to one output (specification, section 10).

use crate::Map;
use crate::text::{fold, trim};

/// The default of `activation.on_markers`.
pub const ON_MARKERS: [&str; 2] = ["@voice", "voice:on"];
/// The default of `activation.off_markers`.
pub const OFF_MARKERS: [&str; 2] = ["@no-voice", "voice:off"];

const FOR_PEOPLE: [&str; 10] = [
    "chat",
    "message",
    "email",
    "document",
    "report",
    "summary",
    "explanation",
    "ui_copy",
    "spoken",
    "speech",
];
const FOR_MACHINES: [&str; 12] = [
    "code",
    "patch",
    "diff",
    "json",
    "xml",
    "yaml",
    "sql",
    "tool_call",
    "tool_result",
    "structured_data",
    "exact_quote",
    "raw_data",
];

/// Something that an agent is about to produce.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Output<'a> {
    /// Its category, such as `chat`, `spoken`, `code` or `tool_call`.
    pub category: &'a str,
    /// The request, in which markers such as `@voice` and `@no-voice` are looked for.
    pub request: &'a str,
    /// The application asks for the contract, as an on-marker would.
    pub is_selected: bool,
    /// It must come out exactly as given.
    pub is_exact: bool,
}

impl<'a> Output<'a> {
    /// An ordinary output of this category.
    pub fn new(category: &'a str) -> Self {
        Self { category, request: "", is_selected: false, is_exact: false }
    }
}

/// Whether the contract applies, and why. The first that holds, in this order, decides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Activation {
    /// No: the output must be exact.
    ExactOutput,
    /// No: `activation.mode` is `off`.
    Off,
    /// No: the category is for machines, or in `activation.exclude`.
    Excluded,
    /// No: the request has an off-marker.
    OffMarker,
    /// Yes: `activation.mode` is `always`.
    Always,
    /// Yes: the application or an on-marker asks for it.
    Selected,
    /// No: `activation.mode` is `explicit`, and nothing asks for it.
    NotSelected,
    /// Yes: the category is for people, or in `activation.include`.
    Included,
    /// No: the category is not known to be for people.
    NotIncluded,
}

impl Activation {
    /// Its stable name, such as `off_marker`.
    pub fn name(self) -> &'static str {
        match self {
            Self::ExactOutput => "exact_output",
            Self::Off => "off",
            Self::Excluded => "excluded",
            Self::OffMarker => "off_marker",
            Self::Always => "always",
            Self::Selected => "selected",
            Self::NotSelected => "not_selected",
            Self::Included => "included",
            Self::NotIncluded => "not_included",
        }
    }

    /// Whether the contract applies.
    pub fn applies(self) -> bool {
        matches!(self, Self::Always | Self::Selected | Self::Included)
    }
}

impl Output<'_> {
    /// Whether a contract applies to this output, given its selected data.
    pub fn activation(self, data: &Map) -> Activation {
        let settings = data.map("activation").cloned().unwrap_or_default();
        let category = fold(trim(self.category));
        let is_in = |key, always: &[&str]| {
            always.contains(&category.as_str())
                || terms(&settings, key).any(|term| term == category)
        };
        let request = fold(self.request);
        let is_marked = |key, defaults: [&str; 2]| match settings.get(key) {
            Some(_) => terms(&settings, key).any(|marker| has_marker(&request, &marker)),
            None => defaults.iter().any(|marker| has_marker(&request, marker)),
        };
        match settings.text("mode") {
            _ if self.is_exact => Activation::ExactOutput,
            Some("off") => Activation::Off,
            _ if is_in("exclude", &FOR_MACHINES) => Activation::Excluded,
            _ if is_marked("off_markers", OFF_MARKERS) => Activation::OffMarker,
            Some("always") => Activation::Always,
            _ if self.is_selected || is_marked("on_markers", ON_MARKERS) => Activation::Selected,
            Some("explicit") => Activation::NotSelected,
            _ if is_in("include", &FOR_PEOPLE) => Activation::Included,
            _ => Activation::NotIncluded,
        }
    }
}

fn terms<'a>(settings: &'a Map, key: &str) -> impl Iterator<Item = String> + use<'a> {
    settings.texts(key).map(|term| fold(trim(term))).filter(|term| !term.is_empty())
}

/// A marker counts only as a word of its own, so `@voice` is not found in `@voicemail`.
fn has_marker(request: &str, marker: &str) -> bool {
    let joins = |c: char| c.is_alphanumeric() || "_@:+-".contains(c);
    request.char_indices().any(|(start, _)| {
        let (before, rest) = request.split_at(start);
        rest.strip_prefix(marker)
            .is_some_and(|after| !before.ends_with(joins) && !after.starts_with(joins))
    })
}
