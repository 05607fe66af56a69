//! The canonical JSON of a context (RFC 8785; specification, section 12.1).
//!
//! It is written straight from the values: going through a serializer buffers every object, which
//! would be most of the time that a diff takes. A property test holds it to an independent library.

use std::cmp::Ordering;
use std::fmt::Write;

use crate::diagnostic::Problem;
use crate::json::write_string;
use crate::limits::MAX_SAFE_INTEGER;
use crate::{Axis, Context, Error, Map, Node, Value};

pub(super) fn render(context: &Context) -> Result<String, Error> {
    let contract = context.contract();
    let size: usize = contract.sources().iter().map(|source| source.size).sum();
    let mut out = String::with_capacity(size + 256);
    write_context(&mut out, context).map_err(|UnsafeInteger(origin)| {
        let message =
            format!("this number is beyond ±{MAX_SAFE_INTEGER}, so the contract has no hash");
        contract.place(Problem::error("unsafe-integer", origin, message, "put it in quotes"))
    })?;
    Ok(out)
}

fn write_context(out: &mut String, context: &Context) -> Result<(), UnsafeInteger> {
    let selection = context.selection();
    out.push_str(r#"{"active":{"#);
    separated(out, [Axis::Audience, Axis::Profile, Axis::Surface, Axis::Tone], |out, axis| {
        write_string(out, axis.key());
        out.push(':');
        match selection.active.get(axis) {
            Some(name) => write_string(out, name),
            None => out.push_str("null"),
        }
        Ok(())
    })?;
    out.push_str(r#"},"contract":"#);
    write_map(out, &selection.data)?;
    out.push_str(r#","markdown_bodies":["#);
    separated(out, context.contract().bodies(), |out, source| {
        out.push_str(source.body_as_json());
        Ok(())
    })?;
    out.push_str("]}");
    Ok(())
}

/// A whole number that JSON readers would round, each in its own way.
struct UnsafeInteger(crate::Origin);

fn write_node(out: &mut String, node: &Node) -> Result<(), UnsafeInteger> {
    match &node.value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
        Value::Int(number) if number.unsigned_abs() <= MAX_SAFE_INTEGER as u64 => {
            _ = write!(out, "{number}")
        }
        Value::Float(number) if number.abs() <= MAX_SAFE_INTEGER as f64 => {
            out.push_str(ryu_js::Buffer::new().format_finite(*number));
        }
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) => {
            return Err(UnsafeInteger(node.origin));
        }
        Value::Text(text) => write_string(out, text),
        Value::List(items) => {
            out.push('[');
            separated(out, items.iter(), write_node)?;
            out.push(']');
        }
        Value::Map(map) => write_map(out, map)?,
    }
    Ok(())
}

fn write_map(out: &mut String, map: &Map) -> Result<(), UnsafeInteger> {
    let mut entries: Vec<_> = map.iter().collect();
    entries.sort_unstable_by(|(a, _), (b, _)| by_utf16(a, b));
    out.push('{');
    separated(out, entries, |out, (key, node)| {
        write_string(out, key);
        out.push(':');
        write_node(out, node)
    })?;
    out.push('}');
    Ok(())
}

fn by_utf16(a: &str, b: &str) -> Ordering {
    match a.bytes().zip(b.bytes()).find(|(x, y)| x != y) {
        None => a.len().cmp(&b.len()),
        // UTF-8 and UTF-16 disagree only on the order of U+E000 and above.
        Some((x, y)) if x.min(y) < 0xee => x.cmp(&y),
        Some(_) => a.encode_utf16().cmp(b.encode_utf16()),
    }
}

fn separated<T>(
    out: &mut String,
    items: impl IntoIterator<Item = T>,
    write: impl Fn(&mut String, T) -> Result<(), UnsafeInteger>,
) -> Result<(), UnsafeInteger> {
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.push(',');
        }
        write(out, item)?;
    }
    Ok(())
}
