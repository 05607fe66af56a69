//! Finds fields that the table does not have. They are kept, but are usually typing errors.

use voicemd_text::closest;

use super::{CONTRACT, Record, Shape, Trail, is_overlay_field};
use crate::diagnostic::Problem;
use crate::scope::Scope;
use crate::{Node, Value};

/// Reports each as a warning.
pub(crate) fn find(scope: &Scope<'_>, out: &mut Vec<Problem>) {
    fields(scope.fresh_sections(), &CONTRACT, |_| true, &Trail::Top, out);
}

fn fields<'a>(
    entries: impl Iterator<Item = (&'a str, &'a Node)>,
    record: &Record,
    is_allowed: fn(&str) -> bool,
    trail: &Trail<'_>,
    out: &mut Vec<Problem>,
) {
    for (key, node) in entries.filter(|(key, _)| !key.starts_with("x-")) {
        let trail = Trail::Key(trail, key);
        if let Some(field) = record.field(key).filter(|_| is_allowed(key)) {
            value(node, field.1, &trail, out);
            continue;
        }
        let known = record.fields.iter().map(|field| field.0).filter(|name| is_allowed(name));
        let help = match closest(key, known) {
            Some(name) => format!("did you mean `{name}`? A field of your own starts with `x-`"),
            None => format!("if it is a field of your own, name it `x-{key}`"),
        };
        let problem = Problem::warning(
            "unknown-field",
            node.origin,
            format!("`{trail}` is not a known field"),
            help,
        );
        out.push(Problem { key: Some(key.into()), ..problem }.about(trail));
    }
}

fn value(node: &Node, shape: &Shape, trail: &Trail<'_>, out: &mut Vec<Problem>) {
    match (shape.unnamed(), &node.value) {
        (Shape::Record(record), Value::Map(map)) => {
            fields(map.iter(), record, |_| true, trail, out)
        }
        (Shape::Overlay, Value::Map(map)) => {
            fields(map.iter(), &CONTRACT, is_overlay_field, trail, out)
        }
        (Shape::Members(of), Value::Map(map)) => {
            for (name, member) in map.iter() {
                value(member, of, &Trail::Key(trail, name), out);
            }
        }
        (Shape::List(of), Value::List(items)) => {
            for (index, item) in items.iter().enumerate() {
                value(item, of, &Trail::Item(trail, index, item), out);
            }
        }
        _ => {}
    }
}
