//! Finds each section's other self, through moves and renames.

use std::collections::BTreeMap;
use std::convert::Infallible;

use crate::Both;
use crate::align::{Fingerprint, Matching, align};
use crate::markdown::{Document, Section};
use crate::words::content_words;

/// The surest signs come first, and each sees only what the earlier ones left.
pub(super) fn pair(documents: Both<&Document<'_>>) -> Matching {
    let Both { base, head } = documents.map(|document| &document.sections);
    let contents = documents.map(|it| it.sections.iter().map(Section::content).collect::<Vec<_>>());
    let old_content = |old: usize| Some(&contents.base[old]).filter(|text| !text.is_empty());
    let new_content = |new: usize| Some(&contents.head[new]).filter(|text| !text.is_empty());

    let mut matching = Matching::new(base.len(), head.len());
    matching.join(0, 0);
    matching.by_key(
        |old| Some((&base[old].path, &contents.base[old])),
        |new| Some((&head[new].path, &contents.head[new])),
    );
    matching.by_key(
        |old| Some((&base[old].title, old_content(old)?)),
        |new| Some((&head[new].title, new_content(new)?)),
    );
    matching.by_key(|old| Some(&base[old].path), |new| Some(&head[new].path));
    matching.by_key(old_content, new_content);
    matching.by_key(|old| Some(&base[old].title), |new| Some(&head[new].title));
    let print = |text: &str| Ok::<_, Infallible>(Fingerprint::of(content_words(text)));
    let Ok(_) = matching.by_likeness(
        50,
        |old| print(&contents.base[old]),
        |new| print(&contents.head[new]),
    );

    // A heading with no text of its own is known by its subsections.
    for old in (1..base.len()).rev() {
        if let Some(new) = matching.forward[old] {
            matching.join(base[old].parent, head[new].parent);
        }
    }

    // What is left stands in the other's place if both follow the same section, at the same level.
    let anchors = |partners: &[Option<usize>], name: fn(usize, usize) -> usize| -> Vec<usize> {
        let lasting = |last: &mut usize, (index, partner): (usize, &Option<usize>)| {
            *last = partner.map_or(*last, |partner| name(index, partner));
            Some(*last)
        };
        partners.iter().enumerate().scan(0, lasting).collect()
    };
    let (olds, news) =
        (anchors(&matching.forward, |_, new| new), anchors(&matching.backward, |new, _| new));
    matching
        .by_key(|old| Some((olds[old], base[old].level)), |new| Some((news[new], head[new].level)));
    matching
}

/// How a section has moved.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shift {
    None,
    AmongSiblings,
    ToAnotherParent,
}

/// The shift of each section of the head. A subsection that went along with its parent has none.
pub(super) fn shifts(documents: Both<&Document<'_>>, matching: &Matching) -> Vec<Shift> {
    let lasting_parent =
        |sections: &[Section<'_>], partners: &[Option<usize>], mut index: usize| loop {
            index = sections[index].parent;
            if partners[index].is_some() {
                return index;
            }
        };
    let mut shifts = vec![Shift::None; matching.backward.len()];
    let mut families: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (old, new) in matching.pairs().skip(1) {
        let parent = lasting_parent(&documents.head.sections, &matching.backward, new);
        if matching.forward[lasting_parent(&documents.base.sections, &matching.forward, old)]
            == Some(parent)
        {
            families.entry(parent).or_default().push(new);
        } else {
            shifts[new] = Shift::ToAnotherParent;
        }
    }
    for as_they_were in families.values() {
        let mut as_they_are = as_they_were.clone();
        as_they_are.sort_unstable();
        for run in align(as_they_were, &as_they_are).into_iter().filter(|run| !run.is_equal) {
            as_they_are[run.after].iter().for_each(|new| shifts[*new] = Shift::AmongSiblings);
        }
    }
    shifts
}
