//! Settings that contradict each other.

use foldhash::HashSet;

use super::Scope;
use crate::Map;
use crate::diagnostic::Problem;
use crate::text::{fold, trim};

pub(super) fn check(scope: &Scope<'_>, out: &mut Vec<Problem>) {
    if let Some(activation) = scope.fresh_map("activation") {
        for lists in [["include", "exclude"], ["on_markers", "off_markers"]] {
            overlap("activation", activation, lists, |text| fold(trim(text)), out);
        }
    }
    if let Some(lexicon) = scope.fresh_map("lexicon") {
        overlap("lexicon", lexicon, ["preferred", "forbidden"], fold, out);
    }
    if let Some(language) = scope.fresh_map("language")
        && let Some(node) = language.get("default")
        && let Some(default) = node.as_text()
        && language.get("allowed").is_some_and(|allowed| allowed.as_list().is_some())
        && !language.texts("allowed").any(|allowed| allowed == default)
    {
        out.push(Problem::error(
            "language-not-allowed",
            node.origin,
            format!("the default language, `{default}`, is not in `language.allowed`"),
            format!("add `{default}` to `language.allowed`, or choose a default from that list"),
        ));
    }
}

/// Reports the items that two lists share once `normalize` has been applied.
pub(super) fn overlap(
    name: &str,
    section: &Map,
    [first, second]: [&str; 2],
    normalize: impl Fn(&str) -> String,
    out: &mut Vec<Problem>,
) {
    let known: HashSet<String> = section.texts(first).map(&normalize).collect();
    if known.is_empty() {
        return;
    }
    for item in section.items(second) {
        if let Some(text) = item.as_text().filter(|text| known.contains(&normalize(text))) {
            out.push(Problem::error(
                "in-both-lists",
                item.origin,
                format!("`{text}` is in both `{name}.{first}` and `{name}.{second}`"),
                "take it out of one; the other list may be inherited",
            ));
        }
    }
}
