//! Rewrites the spellings that the specification treats as equal: `80.0` for a count, and
//! `default_language` for `language.default`.

use std::sync::Arc;

use crate::diagnostic::Problem;
use crate::{Axis, Map, Node, Value};

pub(crate) const LANGUAGE_ALIAS: &str = "default_language";
const COUNTS: [(&str, &str); 3] =
    [("response", "max_words"), ("response", "max_sentences"), ("runtime", "max_prompt_chars")];

pub(crate) fn count(map: &Map, key: &str) -> Option<u64> {
    map.get(key)?.as_count()
}

/// The contract itself and every overlay in it, however deep.
pub(crate) fn scopes(data: &Map) -> Vec<&Map> {
    let mut scopes = vec![data];
    let mut next = 0;
    while let Some(&scope) = scopes.get(next) {
        next += 1;
        for axis in Axis::ALL {
            let members = scope.map(axis.section()).into_iter().flat_map(Map::iter);
            scopes.extend(members.filter_map(|(_, member)| axis.overlay_of(member)));
        }
    }
    scopes
}

/// Visits every overlay. It unshares them, so look through [`scopes`] first for a reason to.
fn edit_overlays(
    scope: &mut Map,
    edit: &mut impl FnMut(&mut Map) -> Result<(), Problem>,
) -> Result<(), Problem> {
    for axis in Axis::ALL {
        let Some(members) = map_mut(scope, axis.section()) else { continue };
        for member in members.iter_mut().filter_map(|member| member.value.as_map_mut()) {
            let overlay =
                if axis == Axis::Profile { map_mut(member, "overrides") } else { Some(member) };
            if let Some(overlay) = overlay {
                edit(overlay)?;
                edit_overlays(overlay, edit)?;
            }
        }
    }
    Ok(())
}

/// Normalizes merged sources. Overlays keep their aliases, which must first take part in a merge.
pub(crate) fn after_merging(data: &mut Map) -> Result<(), Problem> {
    if scopes(data).into_iter().any(has_float_count) {
        round_counts(data);
        edit_overlays(data, &mut |overlay| {
            round_counts(overlay);
            Ok(())
        })?;
    }
    resolve_alias(data, false)
}

/// Turns an overlay's `default_language: null` into the tombstone that it stands for.
pub(crate) fn before_applying(overlay: &Map) -> Result<Map, Problem> {
    let mut overlay = overlay.clone();
    if overlay.get(LANGUAGE_ALIAS).is_some_and(|alias| alias.is_null()) {
        match overlay.get("language") {
            Some(language) if language.is_null() => overlay.remove(LANGUAGE_ALIAS),
            _ => resolve_alias(&mut overlay, true)?,
        }
    }
    Ok(overlay)
}

/// Resolves the aliases that are left once a selector has been applied.
pub(crate) fn after_selecting(data: &mut Map) -> Result<(), Problem> {
    resolve_alias(data, false)?;
    edit_overlays(data, &mut |overlay| resolve_alias(overlay, true))
}

fn resolve_alias(scope: &mut Map, in_overlay: bool) -> Result<(), Problem> {
    let applies = |alias: &&Node| alias.as_text().is_some() || in_overlay && alias.is_null();
    let Some(alias) = scope.get(LANGUAGE_ALIAS).filter(applies).cloned() else { return Ok(()) };
    let conflict = |message| {
        Problem::error(
            "language-alias-conflict",
            alias.origin,
            message,
            "delete `default_language`, and set `language.default`",
        )
    };
    let mut language = match scope.get("language") {
        Some(language) if !language.is_null() => language.clone(),
        _ => Node { value: Value::Map(Map::default()), origin: alias.origin },
    };
    let Some(settings) = language.value.as_map_mut() else {
        return Err(conflict("`default_language` needs `language` to be a mapping"));
    };
    match settings.get("default") {
        None => settings.insert("default", alias.clone()),
        Some(default) if default.value == alias.value => {}
        Some(_) => return Err(conflict("`default_language` conflicts with `language.default`")),
    }
    scope.insert("language", language);
    scope.remove(LANGUAGE_ALIAS);
    Ok(())
}

fn has_float_count(scope: &Map) -> bool {
    let is_float = |map: Option<&Map>, key| {
        map.and_then(|map| map.get(key)).is_some_and(|node| matches!(node.value, Value::Float(_)))
    };
    COUNTS.iter().any(|(section, key)| is_float(scope.map(section), *key))
        || (scope.items("tests").iter()).any(|case| {
            is_float(case.as_map().and_then(|case| case.map("assertions")), "max_words")
        })
}

fn round_counts(scope: &mut Map) {
    let round = |map: Option<&mut Map>, key| {
        if let Some(node) = map.and_then(|map| map.get_mut(key))
            && let Some(count) = node.as_count()
        {
            node.value = Value::Int(count as i64);
        }
    };
    for (section, key) in COUNTS {
        round(map_mut(scope, section), key);
    }
    if let Some(Node { value: Value::List(cases), .. }) = scope.get_mut("tests") {
        for case in Arc::make_mut(cases).iter_mut().filter_map(|case| case.value.as_map_mut()) {
            round(map_mut(case, "assertions"), "max_words");
        }
    }
}

fn map_mut<'a>(map: &'a mut Map, key: &str) -> Option<&'a mut Map> {
    map.get_mut(key)?.value.as_map_mut()
}
