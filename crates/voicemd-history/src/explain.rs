//! Every file, line and overlay that has a say in one value.

use serde::Serialize;
use voicemd_core::{Context, Selector, Value};
use voicemd_diff::delta::Delta;
use voicemd_diff::mention::{self, Verb};
use voicemd_diff::{KeyPath, Kind, Place, Step, overlay_path};
use voicemd_review::Error;

/// How one value of a context comes about.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Explanation {
    /// Its key path.
    pub path: String,
    /// The names in force.
    pub selector: Selector,
    /// The value in force; none if it has been deleted.
    pub value: Option<Value>,
    /// What each layer says, broad to specific.
    pub steps: Vec<Statement>,
}

/// What one layer says about a value.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Statement {
    /// Where.
    pub source: Place,
    /// In which overlay, such as `surfaces.spoken`.
    pub overlay: Option<String>,
    /// `sets`, `adds` (to a list or a mapping), `deletes` or `disables`.
    pub action: &'static str,
    /// What it sets or adds.
    pub value: Option<Value>,
    /// Whether a later layer replaces or deletes it.
    pub masked: bool,
}

/// How the value at `path`, such as `rules[no-refunds].severity`, comes about in `context`.
pub fn explain(context: &Context, path: &str) -> Result<Explanation, Error> {
    let selection = context.selection();
    let mut steps = KeyPath::parse(path);
    steps.0.retain(|step| *step != Step::Id("".into()));
    let probe = Delta { kind: Kind::ValueChanged, path: steps, before: None, after: None };
    let unknown = || Error::UnknownKey(path.to_owned());
    let last = probe
        .path
        .0
        .len()
        .checked_sub(1)
        .map(|depth| probe.path.name(depth))
        .ok_or_else(unknown)?;

    let mut steps: Vec<Statement> = Vec::new();
    for (layer, word) in mention::all(context.contract(), &selection.active, &probe) {
        let grows = word.node.as_map().is_some()
            || word.node.as_list().is_some()
                && (matches!(last, "rules" | "tests" | "examples")
                    || layer.appends_to(probe.path.name(0), probe.path.name(1)));
        let action = match word.verb {
            Verb::Sets if grows && steps.last().is_some_and(|it| it.value.is_some()) => "adds",
            Verb::Sets => "sets",
            Verb::Disables => "disables",
            Verb::Nulls | Verb::Replaces => "deletes",
        };
        steps.iter_mut().for_each(|earlier| earlier.masked |= action != "adds");
        steps.push(Statement {
            source: Place::new(layer.source, word.node.origin.line),
            overlay: layer.overlay.map(|(axis, name)| overlay_path(&(axis, name.to_owned()))),
            action,
            value: (word.verb == Verb::Sets).then(|| word.node.value.clone()),
            masked: false,
        });
    }
    let in_force =
        mention::in_map(&selection.data, &probe, false).filter(|word| word.verb == Verb::Sets);
    if let Some((node, source)) =
        in_force.and_then(|it| Some((it.node, context.contract().source_of(it.node.origin)?)))
        && steps.is_empty()
    {
        // It is set under an older spelling.
        let (source, value) = (Place::new(source, node.origin.line), Some(node.value.clone()));
        steps.push(Statement { source, overlay: None, action: "sets", value, masked: false });
    }
    if steps.iter().all(|step| step.value.is_none()) {
        return Err(unknown());
    }
    let value = in_force.map(|word| word.node.value.clone());
    Ok(Explanation {
        path: probe.path.to_string(),
        selector: selection.active.clone(),
        value,
        steps,
    })
}
