//! Gives each edit the reader's verdict on the statements in it.

use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use voicemd_core::{Source, Value};
use voicemd_text::shorten;

use super::edits::{self, Edit};
use super::files::{self, Filed, LineMap};
use crate::markdown::Document;
use crate::reader::{Comparison, Finding, Spot, Text, Verdict};
use crate::{Both, Cause, Change, Draft, Kind, Place, Side, rules};

/// The edits to some files, and what is in each.
pub(super) struct Judged {
    comparison: Comparison,
    entries: Vec<Entry>,
}

struct Entry {
    file: usize,
    /// With the rule for a change of layout.
    draft: Draft,
    /// The indices of its findings. With none, it is cosmetic.
    findings: Vec<usize>,
    /// For text that has moved, the frame that it has come under.
    entered: Option<String>,
    /// The change for the first contract that asked. Nearly always, the others get the same.
    first: OnceLock<(Option<Verdict>, Arc<Change>)>,
}

impl Judged {
    pub(super) fn new(
        sources: &[Both<Option<&Source>>],
        texts: Vec<Both<Arc<Text>>>,
        documents: &[Both<Document<'_>>],
    ) -> Self {
        let edits = files::edits(sources, documents);

        let touched = LineMap::new(documents, edits.iter().enumerate());
        let is_edited =
            touched.as_ref().map(|map| move |spot: &Spot| map.at(spot).next().is_some());
        let comparison =
            Comparison::new(texts, Both { base: &is_edited.base, head: &is_edited.head });

        let mut routes = Routes::new(without_false_pairs(edits, &comparison, &touched), documents);
        comparison.findings().enumerate().for_each(|(index, finding)| routes.add(index, finding));
        let frames = Vec::from_iter(comparison.findings().map(|finding| &finding.entered));
        let entry = |(Filed { edit, files }, findings): (Filed, Vec<usize>)| {
            let first = findings.first().filter(|_| edit.kind == Kind::ProseMoved);
            let entered = first.and_then(|index| frames[*index].clone());
            let (side, line) = edit.start();
            let (file, source) = match side {
                Side::Head => (files.head, sources[files.head].head?),
                Side::Base => (files.base, sources[files.base].base?),
            };
            let place = Place::new(source, source.body_line() + line);
            let Both { base: before, head: after } =
                edit.texts.map(|text| text.as_deref().map(Value::from));
            let cause = Cause::edit(place.clone(), side);
            let draft = Draft {
                kind: edit.kind,
                rule: &rules::LAYOUT,
                path: edit.path,
                before,
                after,
                source: place,
                cause,
            };
            Some(Entry { file, draft, findings, entered, first: OnceLock::new() })
        };
        let entries = routes.finish().into_iter().filter_map(entry).collect();
        Self { entries, comparison }
    }

    /// The changes for a contract that is made of the texts that `told` gives, each with its file.
    pub(super) fn changes<'a>(
        &self,
        told: impl FnOnce() -> Both<&'a [Arc<Text>]>,
    ) -> Vec<(usize, Arc<Change>)> {
        let told = if self.comparison.needs_the_rest() { told() } else { Both::default() };
        let verdicts: Vec<_> = self.comparison.verdicts(told).collect();
        let change = |entry: &Entry| {
            let verdict =
                Verdict::worst(entry.findings.iter().map(|index| verdicts[*index].clone()));
            let make = || {
                let rule = verdict.as_ref().map_or(&rules::LAYOUT, |verdict| verdict.rule);
                let reading = verdict.as_ref().map(|verdict| verdict.reading.clone());
                let entered = entry.entered.clone();
                Arc::new(Change {
                    reading,
                    entered,
                    ..Change::from(Draft { rule, ..entry.draft.clone() })
                })
            };
            let (first_verdict, first) = entry.first.get_or_init(|| (verdict.clone(), make()));
            (entry.file, if *first_verdict == verdict { first.clone() } else { make() })
        };
        self.entries.iter().map(change).collect()
    }
}

/// Text that merely stands where other text stood is no rewording of it.
fn without_false_pairs(
    edits: Vec<Filed>,
    comparison: &Comparison,
    touched: &Both<LineMap>,
) -> Vec<Filed> {
    let mut kinds: HashMap<usize, Both<bool>> = HashMap::default();
    let mut reworded = HashSet::default();
    for Finding { spots, .. } in comparison.findings() {
        let at = touched
            .as_ref()
            .zip(spots.as_ref())
            .map(|(map, spots)| Vec::from_iter(spots.iter().flat_map(|spot| map.at(spot))));
        at.base.iter().for_each(|index| kinds.entry(*index).or_default().base = true);
        at.head.iter().for_each(|index| kinds.entry(*index).or_default().head = true);
        reworded.extend(at.base.into_iter().filter(|index| at.head.contains(index)));
    }
    let mut kept = Vec::with_capacity(edits.len());
    for (index, filed) in edits.into_iter().enumerate() {
        let differs_on_both_sides = kinds.get(&index).is_some_and(|sides| sides.base && sides.head);
        if filed.edit.is_guess && differs_on_both_sides && !reworded.contains(&index) {
            kept.extend(filed.edit.halves().map(|half| Filed::new(half, filed.files.head)));
        } else {
            kept.push(filed);
        }
    }
    kept
}

/// Which findings belong to which edit.
struct Routes<'a> {
    documents: &'a [Both<Document<'a>>],
    lines: Vec<Both<Vec<&'a str>>>,
    edits: Vec<(Filed, Vec<usize>)>,
    /// The lines of all edits but changes of wrapping.
    map: Both<LineMap>,
    /// The edits that only the reader saw, by the side, file and line at which they are shown.
    unseen: HashMap<(Side, usize, u32), usize>,
}

impl<'a> Routes<'a> {
    fn new(edits: Vec<Filed>, documents: &'a [Both<Document<'a>>]) -> Self {
        let of_kind = |is_wanted: fn(Kind) -> bool| {
            edits.iter().enumerate().filter(move |(_, filed)| is_wanted(filed.edit.kind))
        };
        // A section that moved takes in the edits within it, which must stay visible.
        let whole_sections = of_kind(|kind| kind == Kind::SectionMoved);
        let others = of_kind(|kind| !matches!(kind, Kind::SectionMoved | Kind::ProseRewrapped));
        let map = LineMap::new(documents, whole_sections.chain(others));
        let lines = documents
            .iter()
            .map(|pair| pair.as_ref().map(|document| document.text.lines().collect()))
            .collect();
        let edits = edits.into_iter().map(|edit| (edit, Vec::new())).collect();
        Self { documents, lines, edits, map, unseen: HashMap::default() }
    }

    /// The edits at some spots.
    fn at(&self, spots: &Both<Vec<Spot>>, is_wanted: impl Fn(Kind) -> bool) -> Vec<usize> {
        let sides = self.map.as_ref().zip(spots.as_ref()).each();
        let all =
            sides.into_iter().flat_map(|(map, spots)| spots.iter().flat_map(|spot| map.at(spot)));
        let mut found: Vec<_> =
            all.filter(|index| is_wanted(self.edits[*index].0.edit.kind)).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// A finding belongs to the edit of its own lines. If there is none, and its scope has changed, it
    /// belongs to the edit of the frame that came or went.
    fn add(&mut self, index: usize, finding: &Finding) {
        let is_move = finding.frames.is_some();
        let mut targets = self.at(&finding.spots, |kind| is_move || kind != Kind::SectionMoved);
        if let Some(frames) = finding.frames.as_ref().filter(|_| targets.is_empty()) {
            targets = self.at(frames, |kind| kind != Kind::ProseMoved);
        }
        if targets.is_empty() {
            targets.push(self.unseen_edit(finding));
        }
        for target in targets {
            let (Filed { edit, files }, findings) = &mut self.edits[target];
            let is_plain_move = edit.kind == Kind::ProseMoved && files.base == files.head;
            if let (true, [], Some(from), Some(left)) =
                (is_plain_move, &findings[..], &mut edit.texts.base, &finding.left)
            {
                from.extend([" > ", &shorten(left, 60)]);
            }
            findings.push(index);
        }
    }

    /// Makes an edit for what a comparison of lines took for layout, or did not see at all.
    fn unseen_edit(&mut self, finding: &Finding) -> usize {
        let spots = finding.spots.as_ref().map(|spots| spots.first());
        let Some(shown) = spots.head.or(spots.base) else {
            unreachable!("a finding stands somewhere")
        };
        let files = spots.map(|spot| spot.unwrap_or(shown).text);
        let side = if spots.head.is_some() { Side::Head } else { Side::Base };
        let key = (side, shown.text, shown.lines.start);
        if let Some(known) = self.unseen.get(&key) {
            return *known;
        }
        let documents =
            Both { base: &self.documents[files.base].base, head: &self.documents[files.head].head };
        let paths =
            documents.zip(spots).map(|(document, spot)| Some(document.path_at(spot?.lines.start)));
        let lines = Both { base: &self.lines[files.base].base, head: &self.lines[files.head].head };
        let mut texts = lines.zip(spots).map(|(all, spot)| {
            let own = all.iter().take(spot?.lines.end as usize).skip(spot?.lines.start as usize);
            Some(Vec::from_iter(own.copied()).join("\n").trim().to_owned())
        });
        let kind = match (spots.base, spots.head) {
            _ if finding.frames.is_some() => Kind::ProseMoved,
            (None, _) => Kind::ProseAdded,
            (_, None) => Kind::ProseRemoved,
            _ => Kind::ProseChanged,
        };
        if kind == Kind::ProseMoved {
            texts.base = paths.base.map(str::to_owned);
        }
        let lines = spots.map(|spot| Vec::from_iter(spot.map(|spot| spot.lines.clone())));
        let path = paths.head.or(paths.base).unwrap_or_default();
        let edit = Edit::new(kind, path, texts.as_ref().map(Option::as_deref), lines);
        self.edits.push((Filed { edit, files }, Vec::new()));
        self.unseen.insert(key, self.edits.len() - 1);
        self.edits.len() - 1
    }

    /// The edits with their findings. Text that came or went with no statement in it, such as a line
    /// across the page or the bullets of a split paragraph, is one change of layout for each file.
    fn finish(self) -> Vec<(Filed, Vec<usize>)> {
        let mut kept: Vec<(Filed, Vec<usize>)> = Vec::new();
        let mut layout: HashMap<usize, usize> = HashMap::default();
        for (mut filed, findings) in self.edits {
            let Edit { kind, lines, .. } = &filed.edit;
            let is_told = |lines: &std::ops::Range<u32>| {
                self.unseen.contains_key(&(Side::Head, filed.files.head, lines.start))
            };
            if *kind == Kind::ProseRewrapped && lines.head.iter().all(is_told) {
                continue;
            }
            if findings.is_empty()
                && matches!(kind, Kind::ProseAdded | Kind::ProseRemoved | Kind::ProseChanged)
            {
                filed.edit.kind = Kind::ProseRewrapped;
                let first = *layout.entry(filed.files.head).or_insert(kept.len());
                if let Some((first, _)) = kept.get_mut(first) {
                    first.edit.absorb(filed.edit);
                    continue;
                }
            }
            kept.push((filed, findings));
        }
        let edited: HashSet<usize> =
            kept.iter().flat_map(|(filed, _)| filed.files.each()).collect();
        for (file, documents) in
            self.documents.iter().enumerate().filter(|(file, _)| !edited.contains(file))
        {
            kept.push((Filed::new(edits::layout_only(documents.as_ref()), file), Vec::new()));
        }
        kept
    }
}
