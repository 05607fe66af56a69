//! Compares the Markdown of stacks of files. Lines say what was edited, and the reader what that means.

mod edits;
mod files;
mod judged;
pub(crate) mod relocation;
mod sections;

use std::cell::OnceCell;
use std::sync::Arc;

use voicemd_core::{RepoPath, Sha256, Source};

use crate::align::{Fingerprint, Matching};
use crate::markdown::Document;
use crate::memo::Memo;
use crate::reader::{Text, Verdict};
use crate::{Both, Cause, Change, Draft, Kind, Mechanism, Place, Side, words};
use judged::Judged;

/// From this many bytes on, the two sides of a body are read at the same time.
const LONG_BODY: usize = 8_000;

/// What many contracts inherit is read and compared once.
#[derive(Default)]
pub(crate) struct ProseDiffer {
    texts: Memo<Option<Sha256>, Arc<Text>>,
    /// By the digests of the sources whose bodies differ.
    compared: Memo<Vec<Both<Option<Sha256>>>, Arc<Judged>>,
}

impl ProseDiffer {
    /// `absence` says why the head lacks a source of the base, and `settings` gives the other text
    /// that the model is told.
    pub(crate) fn changes(
        &self,
        stacks: Both<&[Arc<Source>]>,
        absence: &dyn Fn(&Source) -> Mechanism,
        settings: &dyn Fn() -> Both<Option<Arc<Text>>>,
    ) -> Vec<Arc<Change>> {
        let bodies = stacks.map(|stack| {
            Vec::from_iter(stack.iter().map(Arc::as_ref).filter(|source| !source.body().is_empty()))
        });
        if read_the_same(&bodies) {
            return Vec::new();
        }
        let matching = pair_bodies(&bodies);
        let kept = (matching.backward.iter().zip(&bodies.head))
            .map(|(old, new)| Both { base: old.map(|old| bodies.base[old]), head: Some(*new) });
        let gone = matching.lone_before().into_iter();
        let pairs: Vec<_> = kept
            .chain(gone.map(|old| Both { base: Some(bodies.base[old]), head: None }))
            .filter(|pair| pair.base.map(Source::body) != pair.head.map(Source::body))
            .collect();

        let digests = pairs.iter().map(|pair| pair.map(|source| source.map(Source::digest)));
        let judged = self.compared.get(digests.collect(), || {
            let read = |pair: &Both<Option<_>>| {
                let bodies = pair.map(|source| source.map_or("", Source::body));
                let is_long = !bodies.any(|body| body.len() < LONG_BODY);
                let read = pair.zip(bodies).map_at_once(is_long, |(source, body)| {
                    (self.text(source), Document::parse(body))
                });
                (
                    Both { base: read.base.0, head: read.head.0 },
                    Both { base: read.base.1, head: read.head.1 },
                )
            };
            let (texts, documents): (_, Vec<_>) = pairs.iter().map(read).unzip();
            Arc::new(Judged::new(&pairs, texts, &documents))
        });
        let contract = OnceCell::new();
        let all_that_is_told = || {
            let told =
                |(stack, settings)| Vec::from_iter(self.texts(stack).chain::<Option<_>>(settings));
            contract.get_or_init(|| stacks.zip(settings()).map(told)).as_ref().map(Vec::as_slice)
        };
        let with_cause = |(file, change): (usize, Arc<Change>)| {
            let gone = pairs[file].base.filter(|_| pairs[file].head.is_none());
            match gone.map_or(Mechanism::Edited, absence) {
                Mechanism::Edited => change,
                mechanism => {
                    let cause = Cause { mechanism, ..change.cause.clone() };
                    Arc::new(Change { cause, ..(*change).clone() })
                }
            }
        };
        let mut changes: Vec<_> =
            judged.changes(all_that_is_told).into_iter().map(with_cause).collect();
        changes.extend(reordered_files(stacks, &bodies, &matching).map(Arc::new));
        changes
    }

    /// The bodies of a stack of files.
    pub(crate) fn texts(&self, stack: &[Arc<Source>]) -> impl Iterator<Item = Arc<Text>> {
        stack
            .iter()
            .filter(|source| !source.body().is_empty())
            .map(|source| self.text(Some(source)))
    }

    fn text(&self, source: Option<&Source>) -> Arc<Text> {
        let read = || Arc::new(Text::new(source.map_or("", Source::body), &[]));
        self.texts.get(source.map(Source::digest), read)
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
    let verdict = Verdict::unclear("the files stand in another order, and later text wins");
    let draft = Draft {
        kind: Kind::Reordered,
        rule: verdict.rule,
        path: "body".to_owned(),
        before: Some(order.base.as_str().into()),
        after: Some(order.head.as_str().into()),
        cause: Cause::edit(place.clone(), Side::Head),
        source: place,
    };
    Some(Change::from(draft).with_reading(verdict.reading))
}
