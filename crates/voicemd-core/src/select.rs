//! Applies a selector's overlays to a resolved contract (specification, section 11.11).

use crate::diagnostic::Problem;
use crate::merge::apply_overlay;
use crate::selector::is_blank_name;
use crate::{Axis, Map, Node, Selector, Value, normalize};

/// A contract's data under one selector, whether or not it is valid.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Selection {
    /// The names in force: those asked for, the `default` profile, and what the profile binds.
    pub active: Selector,
    /// The data, with those overlays applied.
    pub data: Map,
    /// An overlay that is text or a list where a mapping belongs. The reference lets it replace the
    /// whole contract, so prompts and hashes do the same, and a warning says so.
    pub(crate) wiped_by: Option<Problem>,
}

/// Why a selector could not be applied.
#[derive(Debug)]
pub(crate) enum Refusal {
    /// The name is not defined. It was asked for directly unless `bound_by` holds a profile's line.
    Unknown {
        axis: Axis,
        name: String,
        bound_by: Option<Box<Node>>,
    },
    Broken(Box<Problem>),
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::Broken(Box::new(problem))
    }
}

/// `has_aliases` says whether any overlay uses `default_language`.
pub(crate) fn select(
    data: &Map,
    asked: &Selector,
    has_aliases: bool,
) -> Result<Selection, Refusal> {
    if let Some((axis, _)) = asked.names().find(|(_, name)| is_blank_name(name)) {
        let help = format!("give a name, or leave out `--{axis}`");
        return Err(Problem::error(
            "blank-selector",
            None,
            format!("the {axis} name is blank"),
            help,
        )
        .into());
    }
    let profile_name = active_profile(data, asked);
    let profile = match profile_name {
        Some(name) => Some(mapping(member(data, Axis::Profile, name, None)?, "a profile")?),
        None => None,
    };
    let overrides = profile.and_then(|profile| profile.get("overrides"));
    let overrides = overrides.map(|node| mapping(node, "`overrides`")).transpose()?;

    let mut active = asked.clone().with(Axis::Profile, profile_name);
    let mut selected = data.clone();
    let mut wiped_by = None;
    for axis in Axis::VARIANTS {
        let binding = profile.and_then(|profile| profile.get(axis.key()));
        let binding = binding.filter(|node| asked.get(axis).is_none() && !node.is_null());
        if let Some(node) = binding {
            let name = node.as_text().filter(|name| !is_blank_name(name)).ok_or_else(|| {
                let help = format!("name one of the contract's {}", axis.section());
                Problem::error(
                    "bad-binding",
                    node.origin,
                    format!("this is not the name of a {axis}"),
                    help,
                )
            })?;
            active = active.with(axis, name);
        }
        let Some(name) = active.get(axis) else { continue };
        if let Some(problem) = wiped_by {
            return Err(Refusal::from(problem));
        }
        let overlay = member(&selected, axis, name, binding)?;
        match (mapping(overlay, &format_args!("the {axis} `{name}`")), &overlay.value) {
            (Ok(overlay), _) => {
                selected = apply_overlay(&selected, &normalize::before_applying(overlay)?);
            }
            (Err(problem), Value::Text(_) | Value::List(_)) => wiped_by = Some(problem),
            (Err(problem), _) => return Err(problem.into()),
        }
    }

    let overrides = overrides.map(normalize::before_applying).transpose()?;
    selected = match (overrides, &wiped_by) {
        (overrides, Some(_)) => overrides.unwrap_or_default(),
        (Some(overrides), None) => apply_overlay(&selected, &overrides),
        (None, None) => selected,
    };
    if has_aliases {
        normalize::after_selecting(&mut selected)?;
    }
    Ok(Selection { active, data: selected, wiped_by })
}

/// The names in force: those asked for, the `default` profile, and what the profile binds.
pub(crate) fn active(data: &Map, asked: &Selector) -> Selector {
    let profile_name = active_profile(data, asked);
    let profile = profile_name.and_then(|name| data.map("profiles")?.map(name));
    Axis::VARIANTS
        .into_iter()
        .fold(asked.clone().with(Axis::Profile, profile_name), |active, axis| {
            active.with(axis, asked.get(axis).or_else(|| profile?.text(axis.key())))
        })
}

/// Applies those of a selector's overlays that exist and are mappings, and skips the rest.
pub(crate) fn select_leniently(data: &Map, asked: &Selector) -> Selection {
    let active = active(data, asked);
    let overlays = active.overlays().filter_map(|(axis, name)| axis.overlay(data, name));
    let data = overlays.fold(data.clone(), |below, overlay| apply_overlay(&below, overlay));
    Selection { active, data, wiped_by: None }
}

/// Applies one audience, surface or tone with no profile, not even `default`.
pub(crate) fn select_alone(data: &Map, overlay: &Map, has_aliases: bool) -> Result<Map, Problem> {
    let mut selected = apply_overlay(data, &normalize::before_applying(overlay)?);
    if has_aliases {
        normalize::after_selecting(&mut selected)?;
    }
    Ok(selected)
}

fn active_profile<'a>(data: &Map, asked: &'a Selector) -> Option<&'a str> {
    asked.get(Axis::Profile).or_else(|| data.map("profiles")?.get("default").map(|_| "default"))
}

fn member<'a>(
    data: &'a Map,
    axis: Axis,
    name: &str,
    bound_by: Option<&Node>,
) -> Result<&'a Node, Refusal> {
    data.map(axis.section()).and_then(|members| members.get(name)).ok_or_else(|| Refusal::Unknown {
        axis,
        name: name.to_owned(),
        bound_by: bound_by.cloned().map(Box::new),
    })
}

fn mapping<'a>(
    node: &'a Node,
    what: &(impl std::fmt::Display + ?Sized),
) -> Result<&'a Map, Problem> {
    node.as_map().ok_or_else(|| {
        let help = "put its settings under it, or write `{}` if it has none";
        Problem::error(
            "overlay-not-a-mapping",
            node.origin,
            format!("{what} must be a mapping"),
            help,
        )
    })
}
