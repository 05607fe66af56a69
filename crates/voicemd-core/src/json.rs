//! JSON as the reference writes it: keys sorted, and floats as Python prints them.

use std::fmt::Write;

use crate::{Node, Value};

/// A value on one line, as it appears inside a prompt.
pub(crate) fn inline(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, None);
    out
}

/// A value with one member on each line.
pub(crate) fn indented(value: &Value) -> String {
    let mut out = String::new();
    write_value(&mut out, value, Some(0));
    out
}

/// `depth` is the indentation level, or `None` to stay on one line.
fn write_value(out: &mut String, value: &Value, depth: Option<usize>) {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(flag) => _ = write!(out, "{flag}"),
        Value::Int(number) => _ = write!(out, "{number}"),
        Value::BigInt(digits) => out.push_str(digits),
        Value::Float(number) => out.push_str(&python_float(*number)),
        Value::Text(text) => write_string(out, text),
        Value::List(items) => {
            write_members(out, ['[', ']'], items.iter().map(|it| (None, it)), depth)
        }
        Value::Map(map) => {
            let mut entries: Vec<_> = map.iter().map(|(key, node)| (Some(key), node)).collect();
            entries.sort_unstable_by_key(|(key, _)| *key);
            write_members(out, ['{', '}'], entries.into_iter(), depth);
        }
    }
}

fn write_members<'a>(
    out: &mut String,
    [open, close]: [char; 2],
    members: impl ExactSizeIterator<Item = (Option<&'a str>, &'a Node)>,
    depth: Option<usize>,
) {
    let new_line = |out: &mut String, depth: usize| _ = write!(out, "\n{:1$}", "", depth * 2);
    let outer = depth.filter(|_| members.len() > 0);
    let inner = outer.map(|depth| depth + 1);
    out.push(open);
    for (index, (key, node)) in members.enumerate() {
        if index > 0 {
            out.push_str(if inner.is_some() { "," } else { ", " });
        }
        inner.inspect(|depth| new_line(out, *depth));
        if let Some(key) = key {
            write_string(out, key);
            out.push_str(": ");
        }
        write_value(out, node, inner);
    }
    outer.inspect(|depth| new_line(out, *depth));
    out.push(close);
}

/// Python and RFC 8785 escape strings alike.
pub(crate) fn write_string(out: &mut String, mut text: &str) {
    out.push('"');
    while let Some(index) = first_escape(text.as_bytes()) {
        out.push_str(&text[..index]);
        match text.as_bytes()[index] {
            b'"' => out.push_str("\\\""),
            b'\\' => out.push_str("\\\\"),
            b'\n' => out.push_str("\\n"),
            b'\r' => out.push_str("\\r"),
            b'\t' => out.push_str("\\t"),
            0x08 => out.push_str("\\b"),
            0x0c => out.push_str("\\f"),
            control => _ = write!(out, "\\u{control:04x}"),
        }
        text = &text[index + 1..];
    }
    out.push_str(text);
    out.push('"');
}

fn first_escape(bytes: &[u8]) -> Option<usize> {
    const LANE: usize = 16;
    let needs_escape = |byte: &u8| (*byte < 0x20) | (*byte == b'"') | (*byte == b'\\');
    // A test of a whole lane with no early exit compiles to vector instructions.
    let is_clean =
        |lane: &&[u8; LANE]| !lane.iter().fold(false, |any, byte| any | needs_escape(byte));
    let clean = bytes.as_chunks().0.iter().take_while(is_clean).count() * LANE;
    bytes[clean..].iter().position(needs_escape).map(|index| clean + index)
}

/// The shortest digits that read back as `number`, laid out by Python's rules.
fn python_float(number: f64) -> String {
    let sign = if number.is_sign_negative() { "-" } else { "" };
    let mut buffer = ryu_js::Buffer::new();
    let shortest = buffer.format_finite(number.abs());
    if number == 0.0 || (1e-4..1e16).contains(&number.abs()) {
        return format!("{sign}{shortest}{}", if shortest.contains('.') { "" } else { ".0" });
    }
    let (mantissa, power) = shortest.split_once('e').unwrap_or((shortest, "0"));
    let point = mantissa.find('.').unwrap_or(mantissa.len());
    let padded = mantissa.replace('.', "");
    let digits = padded.trim_start_matches('0');
    let power =
        power.parse().unwrap_or(0) + point as i32 - (padded.len() - digits.len()) as i32 - 1;
    let (first, rest) = digits.trim_end_matches('0').split_at(1);
    format!("{sign}{first}{}{rest}e{power:+03}", if rest.is_empty() { "" } else { "." })
}

#[cfg(test)]
mod tests {
    use super::python_float;

    #[test]
    fn floats_print_as_in_python() {
        for (number, text) in [
            (1000.0, "1000.0"),
            (-0.0, "-0.0"),
            (0.0001, "0.0001"),
            (0.00001, "1e-05"),
            (-1.25e-7, "-1.25e-07"),
            (9999999999999998.0, "9999999999999998.0"),
            (1e16, "1e+16"),
            (1.5e20, "1.5e+20"),
            (1.5e300, "1.5e+300"),
            (5e-324, "5e-324"),
        ] {
            assert_eq!(python_float(number), text);
        }
    }
}
