//! Gives an unquoted YAML scalar its type, by the JSON schema of YAML 1.2.

use crate::Value;
use crate::limits::MAX_INTEGER_DIGITS;

/// The value that `text` spells, or why JSON has none for it.
pub(super) fn resolve(text: &str) -> Result<Value, &'static str> {
    const NOT_FINITE: &str = "JSON has no infinite or undefined numbers";
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    Ok(match text {
        "null" => Value::Null,
        "true" => Value::Bool(true),
        "false" => Value::Bool(false),
        ".nan" | ".NaN" | ".NAN" => return Err(NOT_FINITE),
        _ if matches!(unsigned, ".inf" | ".Inf" | ".INF") => return Err(NOT_FINITE),
        _ => match after_integer(text) {
            Some("") if unsigned.len() > MAX_INTEGER_DIGITS => {
                return Err("this number is too long");
            }
            Some("") => text.parse().map_or_else(|_| Value::BigInt(text.into()), Value::Int),
            Some(rest) if is_fraction_and_exponent(rest) => {
                let number = text.parse().ok().filter(|number: &f64| number.is_finite());
                Value::Float(number.ok_or(NOT_FINITE)?)
            }
            _ => text.into(),
        },
    })
}

/// What follows a leading JSON integer.
fn after_integer(text: &str) -> Option<&str> {
    let digits = text.strip_prefix('-').unwrap_or(text);
    digits.strip_prefix('0').or_else(|| after_digits(digits))
}

fn is_fraction_and_exponent(text: &str) -> bool {
    let after_fraction = text.strip_prefix('.').map_or(Some(text), after_digits);
    after_fraction.is_some_and(|rest| match rest.strip_prefix(['e', 'E']) {
        Some(power) => after_digits(power.strip_prefix(['+', '-']).unwrap_or(power)) == Some(""),
        None => rest.is_empty(),
    })
}

fn after_digits(text: &str) -> Option<&str> {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (rest.len() < text.len()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_json_spellings_are_typed() {
        assert_eq!(resolve("-0"), Ok(Value::Int(0)));
        assert_eq!(resolve("1e3"), Ok(Value::Float(1000.0)));
        assert_eq!(resolve("-2.5E-1"), Ok(Value::Float(-0.25)));
        assert_eq!(
            resolve("99999999999999999999"),
            Ok(Value::BigInt("99999999999999999999".into()))
        );
        for text in [
            "yes", "off", "~", "Null", "TRUE", "012", "1_000", "1:20", "+1", "1.", ".5", "0x1f",
            "1e",
        ] {
            assert_eq!(resolve(text), Ok(text.into()));
        }
    }

    #[test]
    fn non_finite_numbers_are_refused() {
        for text in [".inf", "-.INF", "+.Inf", ".nan", "1e999"] {
            assert!(resolve(text).is_err(), "{text}");
        }
    }
}
