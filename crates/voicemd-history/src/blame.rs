//! Each value of a context, with the commit that last changed it.

use serde::Serialize;
use voicemd_core::{Map, Node, Selector, Value};
use voicemd_diff::delta::{self, Delta};
use voicemd_diff::follow::follow;
use voicemd_diff::markdown::outline;
use voicemd_diff::{DataEntry, KeyPath, Kind, Place, Step, data_entries};
use voicemd_git::History;
use voicemd_review::{Change, Error, Request};

use crate::log::{LogEntry, walk, watch};

/// Every value in force in one context, and every section of its prose.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Blame {
    /// The folder or file that was asked for.
    pub contract: String,
    /// The selector.
    pub selector: Selector,
    /// The values.
    pub values: Vec<Setting>,
    /// Whether a shallow clone hides older commits.
    pub truncated: bool,
}

/// One value, one item of a list, or one section of prose.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Setting {
    /// Its key path, or `body > Heading`.
    pub path: String,
    /// The value; none for prose.
    pub value: Option<Value>,
    /// Where it is set.
    pub source: Place,
    /// The commit that last changed it in this context; none if that is beyond a shallow clone.
    pub commit: Option<String>,
    /// That commit's author.
    pub author: Option<String>,
    /// That commit's date.
    pub date: Option<String>,
}

/// The blame of the context that `request` names, at the tip of the walks that `history` starts.
pub fn blame(
    history: impl Fn() -> Result<History, voicemd_git::Error>,
    request: &Request,
) -> Result<Blame, Error> {
    let mut request = request.clone();
    request.ungated = true;
    let request = &request;
    let (contract, _) = watch(&history()?.tip(), &request.scope())?;
    let mut log = walk(history()?, request, follow)?;
    let contract = contract.ok_or_else(|| voicemd_diff::Error::NoContract {
        start: request.start.clone(),
        strays: Vec::new(),
    })?;
    let context = contract.select(&request.selector)?;
    // What a selector had from the start is as old as it was under no selector.
    if let Some(born) =
        log.commits.last().filter(|_| !request.selector.is_empty() && !log.truncated)
    {
        let mut plain = request.clone();
        plain.selector = Selector::default();
        let older = walk(history()?, &plain, follow)?
            .commits
            .into_iter()
            .skip_while(|it| it.commit != born.commit);
        let older: Vec<_> = older.collect();
        log.commits.extend(older);
    }
    let born = log.commits.last().filter(|_| !log.truncated);
    let setting = |path, value, source, is_about: &dyn Fn(&Change) -> bool| {
        let entry = log.commits.iter().find(|entry| entry.changes.iter().any(is_about)).or(born);
        let field = |pick: fn(&LogEntry) -> &String| entry.map(pick).cloned();
        Setting {
            path,
            value,
            source,
            commit: field(|it| &it.commit),
            author: field(|it| &it.author),
            date: field(|it| &it.date),
        }
    };

    let mut values = Vec::new();
    for leaf in leaves(
        KeyPath::default(),
        delta::between_selected(&Map::default(), &context.selection().data),
    ) {
        let Some((node, source)) =
            leaf.after.as_ref().and_then(|it| Some((it, contract.source_of(it.origin)?)))
        else {
            continue;
        };
        let is_about = |change: &Change| match change.steps().0.last() {
            _ if change.after.is_none()
                || matches!(change.kind, Kind::Reordered | Kind::PromptRestored) =>
            {
                false
            }
            Some(_) if *change.steps() == leaf.path => {
                leaf.item().is_none_or(|item| change.after.as_ref() == Some(item))
            }
            Some(_) => leaf.path.0.starts_with(&change.steps().0),
            None => false,
        };
        values.push(setting(
            leaf.path.to_string(),
            Some(node.value.clone()),
            Place::new(source, node.origin.line),
            &is_about,
        ));
    }
    for source in contract.bodies() {
        let lines = Vec::from_iter(source.body().lines());
        for entry in data_entries(source) {
            let index = entry.line.saturating_sub(source.body_line());
            let written = lines.get(index as usize).copied();
            let is_about = |change: &Change| alters(change, &entry, written.unwrap_or_default());
            let place = Place::new(source, entry.line);
            values.push(setting(entry.path.clone(), entry.value.cloned(), place, &is_about));
        }
        let markdown = source.structure().map_or(source, |structure| &structure.markdown);
        for (path, line) in outline(markdown.body()) {
            let place = Place::new(source, markdown.body_line() + line);
            // A file that has moved since is known by being none of the others.
            let is_other = |file: &str| {
                contract
                    .sources()
                    .iter()
                    .any(|it| it.path() != source.path() && *it.path() == *file)
            };
            let is_about = |it: &Change| {
                it.path == path && it.kind != Kind::ProseRewrapped && !is_other(&it.source.file)
            };
            values.push(setting(path.clone(), None, place, &is_about));
        }
    }
    Ok(Blame { contract: log.contract, selector: log.selector, values, truncated: log.truncated })
}

/// Whether a change is to this entry of a document, which starts on a line that reads `written`.
fn alters(change: &Change, entry: &DataEntry<'_>, written: &str) -> bool {
    if !change.is_in_document || change.kind == Kind::ProseRewrapped {
        return false;
    }
    let (changed, own) = (&change.steps().0, &entry.steps.0);
    if changed.starts_with(own) {
        return true;
    }
    if change.kind == Kind::TextChanged {
        // That commit's data did not parse, and was compared by line.
        let lines = change.after.as_ref().and_then(Value::as_text).unwrap_or_default();
        return lines.lines().any(|line| line.trim() == written.trim());
    }
    own.starts_with(changed)
        && matches!(change.kind, Kind::ValueAdded | Kind::ItemAdded | Kind::ValueChanged)
}

/// The same, with each item that has an id opened into its fields.
fn leaves(above: KeyPath, deltas: Vec<Delta>) -> Vec<Delta> {
    let open = |mut delta: Delta| {
        delta.path.0.splice(0..0, above.0.iter().cloned());
        match (delta.path.0.last(), delta.after.as_ref().and_then(|it: &Node| it.as_map())) {
            (Some(Step::Id(_)), Some(item)) => {
                let fields = delta::between(&Map::default(), item)
                    .into_iter()
                    .filter(|it| it.path.name(0) != "id");
                leaves(delta.path.clone(), fields.collect())
            }
            _ => vec![delta],
        }
    };
    deltas.into_iter().flat_map(open).collect()
}
