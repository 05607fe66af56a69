//! The two sides of a comparison.

/// One of the two things compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    /// The older.
    Base,
    /// The newer.
    Head,
}

/// The same thing on each side.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Both<T> {
    /// The older side's.
    pub base: T,
    /// The newer side's.
    pub head: T,
}

impl<T> Both<T> {
    /// Borrows each.
    pub fn as_ref(&self) -> Both<&T> {
        Both { base: &self.base, head: &self.head }
    }

    /// Converts each. Two cores share the work where it `is_long` enough to pay for a thread.
    pub(crate) fn map_at_once<U: Send>(self, is_long: bool, each: impl Fn(T) -> U + Sync) -> Both<U>
    where
        T: Send,
    {
        if !is_long {
            return self.map(each);
        }
        // A thread of its own: rayon would take up other contracts while it waits, and those may wait for this.
        std::thread::scope(|scope| {
            let base = scope.spawn(|| each(self.base));
            let head = each(self.head);
            Both {
                base: base.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
                head,
            }
        })
    }

    /// Converts each, the base first.
    pub fn map<U>(self, mut each: impl FnMut(T) -> U) -> Both<U> {
        Both { base: each(self.base), head: each(self.head) }
    }

    /// The same, and stops at an error.
    pub fn try_map<U, E>(self, mut each: impl FnMut(T) -> Result<U, E>) -> Result<Both<U>, E> {
        Ok(Both { base: each(self.base)?, head: each(self.head)? })
    }

    /// Pairs each with the same side of `other`.
    pub fn zip<U>(self, other: Both<U>) -> Both<(T, U)> {
        Both { base: (self.base, other.base), head: (self.head, other.head) }
    }

    /// Whether `holds` is true of either.
    pub fn any(self, mut holds: impl FnMut(T) -> bool) -> bool {
        holds(self.base) || holds(self.head)
    }

    /// The base, then the head.
    pub fn each(self) -> [T; 2] {
        [self.base, self.head]
    }
}
