//! The edits of several files, as one list.

use voicemd_core::{RepoPath, Source};

use super::edits::{self, Edit};
use crate::align::Matching;
use crate::markdown::Document;
use crate::reader::Spot;
use crate::{Both, Kind};

/// An edit, and the file that it is in on each side.
pub(super) struct Filed {
    pub(super) edit: Edit,
    pub(super) files: Both<usize>,
}

impl Filed {
    pub(super) fn new(edit: Edit, file: usize) -> Self {
        Self { edit, files: Both { base: file, head: file } }
    }
}

pub(super) fn edits(
    sources: &[Both<Option<&Source>>],
    documents: &[Both<Document<'_>>],
) -> Vec<Filed> {
    let of_file = |(file, documents): (usize, &Both<Document<'_>>)| {
        edits::between(documents.as_ref()).into_iter().map(move |edit| Filed::new(edit, file))
    };
    let mut found: Vec<_> = documents.iter().enumerate().flat_map(of_file).collect();

    // Text that left one file and entered another has moved.
    let mut matching = Matching::new(found.len(), found.len());
    if sources.len() > 1 {
        let content = |index: usize, is_added: bool| {
            let edit = &found[index].edit;
            edit.content.as_deref().filter(|_| edit.texts.head.is_some() == is_added)
        };
        matching.by_key(|old| content(old, false), |new| content(new, true));
    }
    for (old, new) in matching.pairs() {
        let (from, file) = (found[old].edit.clone(), found[old].files.base);
        let name = sources[file].base.map(|source| RepoPath::of(source.path()).to_string());
        let Filed { edit, files } = &mut found[new];
        let is_section = edit.kind == Kind::SectionAdded;
        edit.kind = if is_section { Kind::SectionMoved } else { Kind::ProseMoved };
        edit.texts.base = Some(format!("{} in {}", from.path, name.unwrap_or_default()));
        if is_section {
            edit.texts.head = Some(edit.path.clone());
        }
        (edit.lines.base, files.base) = (from.lines.base, file);
    }
    let has_moved = matching.forward.iter().map(Option::is_some);
    found.into_iter().zip(has_moved).filter_map(|(edit, has)| (!has).then_some(edit)).collect()
}

/// For each line of each file of one side, the edit that has it.
pub(super) struct LineMap(Vec<Vec<Option<usize>>>);

impl LineMap {
    /// Where edits overlap, the later one has the line.
    pub(super) fn new<'a>(
        documents: &[Both<Document<'_>>],
        edits: impl Iterator<Item = (usize, &'a Filed)>,
    ) -> Both<Self> {
        let blank = |document: &Document<'_>| vec![None; document.text.lines().count()];
        let (base, head) =
            documents.iter().map(|pair| (blank(&pair.base), blank(&pair.head))).unzip();
        let mut maps = Both { base: Self(base), head: Self(head) };
        for (index, Filed { edit, files }) in edits {
            let sides = Both { base: &mut maps.base, head: &mut maps.head }
                .zip(*files)
                .zip(edit.lines.as_ref());
            for ((map, file), stretches) in sides.each() {
                for lines in stretches {
                    let own =
                        map.0[file].iter_mut().take(lines.end as usize).skip(lines.start as usize);
                    own.for_each(|line| *line = Some(index));
                }
            }
        }
        maps
    }

    pub(super) fn at(&self, Spot { text, lines }: &Spot) -> impl Iterator<Item = usize> + use<'_> {
        let all = &self.0[*text];
        let end = all.len().min(lines.end as usize);
        all[end.min(lines.start as usize)..end].iter().flatten().copied()
    }
}
