//! Compares Markdown by section, then by paragraph, list item or table row.

mod edits;
mod sections;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use voicemd_core::{RepoPath, Sha256, Source, Value};

use crate::align::{Fingerprint, Matching};
use crate::markdown::Document;
use crate::{Both, Cause, Change, Draft, Kind, Mechanism, Place, Rule, Side, rules, words};
use edits::Edit;

/// The differences between two versions of one body.
type Edits = Arc<OnceLock<Vec<(Edit, Arc<Change>)>>>;

/// Compares the Markdown of stacks of files, be they contracts or other documents. A body that many contracts inherit is compared once.
#[derive(Default)]
pub(crate) struct ProseDiffer {
    /// By the digests of the two sources.
    known: Mutex<HashMap<Both<Option<Sha256>>, Edits>>,
}

impl ProseDiffer {
    /// `absence` says why the head lacks a source of the base.
    pub(crate) fn changes(
        &self,
        stacks: Both<&[Arc<Source>]>,
        absence: &dyn Fn(&Source) -> Mechanism,
    ) -> Vec<Arc<Change>> {
        let bodies = stacks.map(|stack| {
            Vec::from_iter(stack.iter().map(Arc::as_ref).filter(|source| !source.body().is_empty()))
        });
        if read_the_same(&bodies) {
            return Vec::new();
        }
        let matching = pair_bodies(&bodies);
        let pairs = (matching.backward.iter().zip(&bodies.head))
            .map(|(old, new)| Both { base: old.map(|old| bodies.base[old]), head: Some(*new) })
            .chain(
                matching
                    .lone_before()
                    .into_iter()
                    .map(|old| Both { base: Some(bodies.base[old]), head: None }),
            )
            .filter(|pair| pair.base.map(Source::body) != pair.head.map(Source::body));
        let files: Vec<_> = pairs.map(|pair| (pair, self.edits(pair))).collect();

        let mut found = Vec::new();
        for (pair, edits) in &files {
            let mechanism =
                pair.base.filter(|_| pair.head.is_none()).map_or(Mechanism::Edited, absence);
            found.extend(edits.get().into_iter().flatten().map(
                |(edit, change)| match &mechanism {
                    Mechanism::Edited => (edit, change.clone()),
                    mechanism => {
                        let cause = Cause { mechanism: mechanism.clone(), ..change.cause.clone() };
                        (edit, Arc::new(Change { cause, ..(**change).clone() }))
                    }
                },
            ));
        }
        let mut changes = join_moves_between_files(found);
        changes.extend(reordered_files(stacks, &bodies, &matching).map(Arc::new));
        changes
    }

    fn edits(&self, pair: Both<Option<&Source>>) -> Edits {
        let key = pair.map(|source| source.map(Source::digest));
        let slot = self
            .known
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(key)
            .or_default()
            .clone();
        slot.get_or_init(|| {
            let documents = pair.map(|source| Document::parse(source.map_or("", Source::body)));
            let first_lines = pair.map(|source| source.map_or(1, Source::body_line));
            let mut known = HashMap::default();
            let change = |edit: Edit| {
                let sources = pair.zip(first_lines);
                let (source, first_line) =
                    if edit.side == Side::Head { sources.head } else { sources.base };
                let place = Place::new(source?, first_line + edit.line);
                let change = Change::from(Draft {
                    kind: edit.kind,
                    rule: rule_for(&edit),
                    path: edit.path.clone(),
                    before: edit.before.as_deref().map(Value::from),
                    after: edit.after.as_deref().map(Value::from),
                    cause: Cause::edit(place.clone(), edit.side),
                    source: place,
                });
                // A report holds an edit once, however often it recurs.
                Some((edit, known.entry(change.id).or_insert_with(|| Arc::new(change)).clone()))
            };
            edits::between(documents.as_ref()).into_iter().filter_map(change).collect()
        });
        slot
    }
}

fn rule_for(edit: &Edit) -> &'static Rule {
    match edit {
        Edit { is_cosmetic: true, .. } => &rules::LAYOUT,
        Edit { deletes: true, .. } => &rules::PROSE_DELETED,
        _ => &rules::PROSE_REWORDED,
    }
}

/// Whether the model is given the same text, however it is cut into files.
fn read_the_same(bodies: &Both<Vec<&Source>>) -> bool {
    let texts =
        bodies.as_ref().map(|sources| sources.iter().map(|it| it.body()).collect::<Vec<_>>());
    let length = |texts: &[&str]| texts.iter().map(|text| text.len() + 2).sum::<usize>();
    texts.base == texts.head
        || length(&texts.base) == length(&texts.head)
            && texts.base.join("\n\n") == texts.head.join("\n\n")
}

fn pair_bodies(bodies: &Both<Vec<&Source>>) -> Matching {
    let Both { base, head } = bodies;
    let mut matching = Matching::new(base.len(), head.len());
    matching.by_key(|old| Some(base[old].path()), |new| Some(head[new].path()));
    matching.by_key(|old| Some(base[old].body()), |new| Some(head[new].body()));
    let print = |source: &Source| {
        Ok::<_, std::convert::Infallible>(Fingerprint::of(words::content_words(source.body())))
    };
    let Ok(_) = matching.by_likeness(50, |old| print(base[old]), |new| print(head[new]));
    matching
}

/// Text that left one file and entered another has moved.
fn join_moves_between_files(found: Vec<(&Edit, Arc<Change>)>) -> Vec<Arc<Change>> {
    let key = |index: usize, side| {
        let (edit, _) = &found[index];
        edit.content.as_deref().filter(|_| edit.side == side)
    };
    let mut matching = Matching::new(found.len(), found.len());
    if found.iter().any(|(_, change)| change.source.file != found[0].1.source.file) {
        matching.by_key(|old| key(old, Side::Base), |new| key(new, Side::Head));
    }
    let change = |index: usize| {
        let (_, change) = &found[index];
        let Some(old) = matching.backward[index].map(|old| &found[old].1) else {
            return change.clone();
        };
        let is_section = change.kind == Kind::SectionAdded;
        Arc::new(Change::from(Draft {
            kind: if is_section { Kind::SectionMoved } else { Kind::ProseMoved },
            rule: if is_section || old.path == change.path {
                &rules::LAYOUT
            } else {
                &rules::PROSE_REWORDED
            },
            path: change.path.clone(),
            before: Some(format!("{} in {}", old.path, old.source.file).as_str().into()),
            after: if is_section {
                Some(change.path.as_str().into())
            } else {
                change.after.clone()
            },
            source: change.source.clone(),
            cause: change.cause.clone(),
        }))
    };
    matching.lone_before().into_iter().map(change).collect()
}

/// The prompt tells the model that later bodies override earlier ones, so their order matters.
fn reordered_files(
    stacks: Both<&[Arc<Source>]>,
    bodies: &Both<Vec<&Source>>,
    matching: &Matching,
) -> Option<Change> {
    if matching.pairs().map(|(_, new)| new).is_sorted() {
        return None;
    }
    let order = bodies
        .as_ref()
        .map(|all| all.iter().map(|it| RepoPath::of(it.path())).collect::<Vec<_>>().join(", "));
    let is_edited =
        |source: &&Arc<Source>| stacks.base.iter().all(|old| !old.has_same_text(source));
    let extends =
        |source: &Arc<Source>| Some(Place::new(source, source.data()?.get("extends")?.origin.line));
    let last = bodies.head.last()?;
    let place = stacks.head.iter().filter(is_edited).find_map(extends);
    let place = place.unwrap_or_else(|| Place::new(last, last.body_line()));
    Some(Change::from(Draft {
        kind: Kind::Reordered,
        rule: &rules::PROSE_REWORDED,
        path: "body".to_owned(),
        before: Some(order.base.as_str().into()),
        after: Some(order.head.as_str().into()),
        cause: Cause::edit(place.clone(), Side::Head),
        source: place,
    }))
}
