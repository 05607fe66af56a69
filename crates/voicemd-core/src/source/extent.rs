//! Where each key and value ends. Only diagnostics ask, so values do not carry it.

use foldhash::HashMap;
use granit_parser::{Event, Marker, Parser, ScalarStyle, StructureStyle};

use super::dialect;

/// From the line and column where something starts to those just after its end.
pub(super) type Extents = HashMap<(u32, u32), (u32, u32)>;

/// The extents of scalars, aliases and bracketed collections, up to the first syntax error.
pub(super) fn of(yaml: &str, first_line: u32) -> Extents {
    let place = |marker: Marker| {
        (first_line + marker.line().saturating_sub(1) as u32, marker.col() as u32 + 1)
    };
    let mut extents = Extents::default();
    // For each open collection, the place of its bracket if it has one.
    let mut brackets = Vec::new();
    let yaml = dialect::prepare(yaml);
    let events = Parser::new_from_str_with_options(&yaml, dialect::options());
    for (event, span) in events.map_while(Result::ok) {
        let start = match event {
            Event::Scalar { style: ScalarStyle::Plain { implicit: true, .. }, .. } => None,
            Event::Scalar { .. } | Event::Alias { .. } => Some(span.start),
            Event::SequenceStart { style, .. } | Event::MappingStart { style, .. } => {
                brackets.push(matches!(style, StructureStyle::Flow).then_some(span.start));
                None
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => brackets.pop().flatten(),
            _ => None,
        };
        if let Some(start) = start {
            extents.entry(place(start)).or_insert(place(span.end));
        }
    }
    extents
}
