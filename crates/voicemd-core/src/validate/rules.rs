//! Rule patterns must be portable-safe-v1, and few enough to run.

use super::Scope;
use crate::diagnostic::Problem;
use crate::limits::{MAX_PATTERN_CHARS, MAX_PATTERN_RULES, MAX_TOTAL_PATTERN_CHARS};
use crate::pattern::Pattern;

pub(super) fn check(scope: &Scope<'_>, out: &mut Vec<Problem>) {
    if !scope.is_fresh("rules") {
        return;
    }
    let (mut count, mut characters) = (0, 0);
    for rule in scope.data.enabled("rules") {
        let Some((node, pattern)) =
            rule.get("pattern").and_then(|node| Some((node, node.as_text()?)))
        else {
            continue;
        };
        count += 1;
        characters += pattern.chars().count();
        let schema_accepts = pattern.is_ascii() && pattern.len() <= MAX_PATTERN_CHARS;
        if schema_accepts && let Err(error) = Pattern::parse(pattern, []) {
            let id = rule.text("id").unwrap_or_default();
            let message = format!("the pattern of rule `{id}` {}", error.cause);
            out.push(Problem::error("bad-pattern", node.origin, message, error.cure));
        }
    }
    let origin = scope.data.get("rules").map(|rules| rules.origin);
    let help = "move plain phrases to `lexicon.forbidden`, which has no such limit";
    if count > MAX_PATTERN_RULES {
        let message = format!("{count} rules have a pattern; the limit is {MAX_PATTERN_RULES}");
        out.push(Problem::error("too-many-patterns", origin, message, help));
    }
    if characters > MAX_TOTAL_PATTERN_CHARS {
        let message = format!(
            "the patterns have {characters} characters; the limit is {MAX_TOTAL_PATTERN_CHARS}"
        );
        out.push(Problem::error("patterns-too-long", origin, message, help));
    }
}
