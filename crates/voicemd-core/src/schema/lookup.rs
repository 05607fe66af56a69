//! Follows a key path through the table.

use super::{CONTRACT, Shape};

/// The index of the first step that the specification has no field for, and the fields that it does have
/// there. A step is a key, or `None` for an item of a list.
pub fn unknown_step<'a>(
    steps: impl IntoIterator<Item = Option<&'a str>>,
) -> Option<(usize, Vec<&'static str>)> {
    let mut shape = &Shape::Overlay;
    for (index, step) in steps.into_iter().enumerate() {
        let record = match (shape.unnamed(), step) {
            (Shape::Any | Shape::Object, _) => return None,
            (Shape::List(inner) | Shape::Set(inner), None)
            | (Shape::Dictionary(inner) | Shape::Members(inner), Some(_)) => {
                shape = inner;
                continue;
            }
            (Shape::Overlay, _) => &CONTRACT,
            (Shape::Record(record), _) => record,
            _ => return Some((index, Vec::new())),
        };
        match step.and_then(|key| record.field(key)) {
            Some(field) => shape = field.1,
            None => return Some((index, record.fields.iter().map(|field| field.0).collect())),
        }
    }
    None
}
