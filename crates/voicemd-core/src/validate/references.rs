//! Profiles and tests may name only what the contract defines, and not too much of it.

use voicemd_text::closest;

use super::Scope;
use crate::diagnostic::Problem;
use crate::limits::{MAX_DIAGNOSTICS, MAX_SELECTABLE_CONTEXTS};
use crate::text::quoted_list;
use crate::{Axis, Map, Origin, json};

pub(super) fn check(scope: &Scope<'_>, out: &mut Vec<Problem>) {
    if !scope.is_fresh("tests") && !Axis::ALL.iter().any(|axis| scope.is_fresh(axis.section())) {
        return;
    }
    let data = scope.data;
    let profiles = data.map("profiles").into_iter().flat_map(Map::iter);
    let profiles =
        profiles.filter_map(|(_, profile)| Some((profile.as_map()?, &Axis::VARIANTS[..])));
    let cases = data.enabled("tests").map(|case| (case, &Axis::ALL[..]));
    let enough = out.len() + MAX_DIAGNOSTICS;
    for (holder, axes) in profiles.chain(cases) {
        for &axis in axes {
            if out.len() < enough
                && let Some(node) = holder.get(axis.key())
                && let Some(name) = node.as_text()
                && data.map(axis.section()).is_none_or(|members| members.get(name).is_none())
            {
                out.push(undefined(data, axis, name, Some(node.origin)));
            }
        }
    }

    let count = selectable_contexts(data);
    if count > MAX_SELECTABLE_CONTEXTS {
        let sections = Axis::ALL.iter().filter_map(|axis| data.get(axis.section()));
        let largest = sections.max_by_key(|section| section.as_map().map(Map::len));
        out.push(Problem::error(
            "too-many-contexts",
            largest.map(|section| section.origin),
            format!(
                "the contract declares {count} contexts; the limit is {MAX_SELECTABLE_CONTEXTS}"
            ),
            "each profile, audience, surface, tone and test with a selector counts: move some to \
             the folders that use them",
        ));
    }
}

pub(super) fn selectable_contexts(data: &Map) -> usize {
    let selects = |case: &&Map| {
        Axis::ALL.iter().any(|axis| case.get(axis.key()).is_some_and(|name| !name.is_null()))
    };
    let members = Axis::ALL.iter().filter_map(|axis| data.map(axis.section())).map(Map::len);
    members.sum::<usize>() + data.enabled("tests").filter(selects).count()
}

pub(super) fn undefined(data: &Map, axis: Axis, name: &str, origin: Option<Origin>) -> Problem {
    let section = axis.section();
    let is_plain = name.starts_with(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
    let key = if is_plain { name.to_owned() } else { json::inline(&name.into()) };
    let help = match (data.get(section), closest(name, axis.names(data))) {
        (None, _) => format!("add this line to the frontmatter: `{section}: {{{key}: {{}}}}`"),
        (Some(_), Some(guess)) => {
            format!("did you mean `{guess}`? Otherwise add `{key}: {{}}` under `{section}`")
        }
        (Some(_), None) if axis.names(data).next().is_some() => {
            format!(
                "add `{key}: {{}}` under `{section}`, or use one of {}",
                quoted_list(axis.names(data).take(20))
            )
        }
        (Some(_), None) => format!("add `{key}: {{}}` under `{section}`"),
    };
    Problem::error("undefined-name", origin, format!("the {axis} `{name}` is not defined"), help)
}
