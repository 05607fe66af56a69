//! A contract decides how things are said, and may claim nothing else (specification, section 11.1).

use super::Scope;
use super::conflicts::overlap;
use crate::diagnostic::Problem;
use crate::text::{fold, quoted_list, trim};

/// What no contract may control, each with the other names that it goes by.
const PROTECTED: [(&str, &[&str]); 9] = [
    ("facts", &["fact", "source_truth", "factual_truth"]),
    ("safety", &["safety_policy", "policy"]),
    (
        "legal_compliance",
        &[
            "legal",
            "compliance",
            "legal_or_compliance_requirements",
            "legal_regulatory_or_compliance_obligations",
        ],
    ),
    (
        "permissions",
        &["permission", "approval_requirements", "permissions_or_approval_requirements"],
    ),
    (
        "tools",
        &[
            "tool_selection",
            "tool_availability",
            "tool_availability_selection_parameters_or_side_effects",
        ],
    ),
    ("secrets", &["access_to_secrets"]),
    ("hidden_reasoning", &[]),
    ("exact_quotations", &["exact_quotes"]),
    (
        "required_output_schemas",
        &["schemas", "required_schemas", "required_machine_readable_schemas"],
    ),
];

pub(super) fn check(scope: &Scope<'_>, strict: bool, out: &mut Vec<Problem>) {
    if !scope.is_fresh("authority") {
        return;
    }
    let node = scope.data.get("authority");
    let absent = crate::Map::default();
    let Some(authority) = node.map_or(Some(&absent), |node| node.as_map()) else { return };

    for item in authority.items("may_control") {
        let name = item.as_text().map(capability).unwrap_or_default();
        if PROTECTED.iter().any(|(protected, _)| *protected == name) {
            let message = format!("a contract may not control {}", name.replace('_', " "));
            out.push(Problem::error(
                "protected-capability",
                item.origin,
                message,
                "move it to `authority.must_not_control`",
            ));
        }
    }
    overlap("authority", authority, ["may_control", "must_not_control"], capability, out);
    if !strict {
        return;
    }

    let origin = node.or(scope.data.get("voice_spec")).map(|node| node.origin);
    let declared: Vec<String> = authority.texts("must_not_control").map(capability).collect();
    let missing: Vec<_> = PROTECTED
        .iter()
        .map(|(name, _)| name)
        .filter(|name| !declared.iter().any(|it| it == *name))
        .collect();
    if !missing.is_empty() {
        out.push(Problem::error(
            "incomplete-authority",
            origin,
            "strict: `authority.must_not_control` does not name all that is out of bounds",
            format!("add {}", quoted_list(missing)),
        ));
    }
    if authority.text("precedence").is_none_or(|text| trim(text).is_empty()) {
        out.push(Problem::error(
            "missing-precedence",
            origin,
            "strict: `authority.precedence` is missing",
            "add a sentence there on what wins over this contract",
        ));
    }
}

/// The canonical name of an item of `authority`, however it is spelled.
pub fn capability(text: &str) -> String {
    let folded = fold(text);
    let words = folded.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = words.collect::<Vec<_>>().join("_");
    let protected = PROTECTED.iter().find(|(_, aliases)| aliases.contains(&name.as_str()));
    protected.map_or(name, |(canonical, _)| (*canonical).to_owned())
}
