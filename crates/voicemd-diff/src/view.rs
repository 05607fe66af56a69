//! One side of a comparison: one tree, or contracts that are each read in a tree of their own.

use std::path::{Path, PathBuf};

use voicemd_core::{Hierarchy, SourceTree, TreeError};

use crate::Both;

/// One hierarchy on each side.
pub type Trees<'a> = Both<&'a Hierarchy<'a>>;
/// The two sides.
pub type Views<'a> = Both<&'a View<'a>>;

/// The index of the tree that answers for a path, if any does.
type Locate<'a> = Box<dyn Fn(&Path) -> Result<Option<usize>, TreeError> + Sync + 'a>;

/// Contracts that are each read in a tree of their own, as a channel's are.
pub struct Pins<'a> {
    /// The names of the contracts.
    pub names: Vec<PathBuf>,
    /// The trees.
    pub trees: Vec<&'a dyn SourceTree>,
    /// Which of those answers for a path.
    pub locate: Locate<'a>,
}

/// One side of a comparison.
pub struct View<'a> {
    /// With pins, it answers for what none of them does.
    pub(crate) own: Hierarchy<'a>,
    pub(crate) pins: Option<Pins<'a>>,
    at_pins: Vec<Hierarchy<'a>>,
}

impl<'a> View<'a> {
    /// A side that reads `own`, but for what `pins` hold. Make the other side's hierarchy
    /// [`beside`](Hierarchy::beside) this one, so that the files they share are parsed once.
    pub fn new(own: Hierarchy<'a>, pins: Option<Pins<'a>>) -> Self {
        let trees = pins.iter().flat_map(|pins| &pins.trees);
        let at_pins = trees.map(|tree| own.beside(*tree)).collect();
        Self { own, pins, at_pins }
    }

    /// The index of the pinned tree that answers for `path`.
    pub(crate) fn pin_for(&self, path: &Path) -> Result<Option<usize>, TreeError> {
        self.pins.as_ref().map_or(Ok(None), |pins| (pins.locate)(path))
    }

    /// One of the pinned trees, or the side's own.
    pub fn tree_at(&self, pin: Option<usize>) -> &Hierarchy<'a> {
        pin.map_or(&self.own, |index| &self.at_pins[index])
    }

    pub(crate) fn tree_for(&self, path: &Path) -> Result<&Hierarchy<'a>, TreeError> {
        Ok(self.tree_at(self.pin_for(path)?))
    }
}
