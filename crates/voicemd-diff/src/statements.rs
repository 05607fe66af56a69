//! A text as a list of statements, each with its scope.
//!
//! Every word of the text is in some statement. What frames other statements, such as a heading, a
//! lead-in or a tag, is a statement too.

mod builder;
mod marks;
mod outline;
mod sentences;

use std::ops::Range;

/// A sentence, a list item, a table cell or a line of an example.
#[derive(Debug)]
pub(crate) struct Statement {
    /// On one line, and without emphasis.
    pub(crate) text: String,
    /// Equal for two statements that differ only in layout.
    pub(crate) key: String,
    pub(crate) role: Role,
    /// Those of its block, counted from 0.
    pub(crate) lines: Range<u32>,
    /// Equal for the statements of one paragraph, item or row.
    pub(crate) block: usize,
    /// Its innermost link in [`Statements::links`].
    pub(crate) scope: Option<usize>,
    /// Whether it starts one of a row of numbered steps.
    pub(crate) is_step: bool,
    /// Whether it is in the scope of others.
    pub(crate) is_frame: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    Sentence,
    /// A sentence of a list item.
    Item,
    /// The first heading of a text, at the top level.
    Title,
    Heading,
    /// `Bad:`, or a setting's key.
    Label,
    /// The header of a table's column.
    Column,
    Cell,
    /// A line inside a fence.
    Code,
    Fence,
    Quote,
    Tag,
    /// A template's `if` or loop.
    Condition,
    /// `system:` or `user:`.
    Speaker,
    Comment,
    Strike,
}

impl Role {
    /// Whether what it encloses is no longer in force.
    pub(crate) fn is_dead(self) -> bool {
        matches!(self, Self::Comment | Self::Strike)
    }
}

/// One frame of a scope, and the scope around that.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// The index of the statement that is the frame.
    pub(crate) frame: usize,
    /// An earlier link.
    pub(crate) outer: Option<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Statements {
    /// In the order of the text.
    pub(crate) all: Vec<Statement>,
    pub(crate) links: Vec<Link>,
    /// Whether the text nests so deeply that some scopes are cut short.
    pub(crate) is_too_deep: bool,
}

impl Statements {
    /// The statements of some Markdown, under `labels`, the outermost first.
    pub(crate) fn read(text: &str, labels: &[String]) -> Self {
        outline::read(text, labels)
    }

    /// The indices of the frames around a statement, the innermost first.
    pub(crate) fn frames(&self, index: usize) -> impl Iterator<Item = usize> {
        let first = self.all[index].scope.map(|link| self.links[link]);
        std::iter::successors(first, |link| Some(self.links[link.outer?])).map(|link| link.frame)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each statement that frames no other, after its frames.
    fn scoped(text: &str) -> Vec<String> {
        let statements = Statements::read(text, &[]);
        let line = |index: usize| {
            let mut chain: Vec<_> =
                std::iter::once(index).chain(statements.frames(index)).collect();
            chain.reverse();
            chain.iter().map(|index| &*statements.all[*index].text).collect::<Vec<_>>().join(" > ")
        };
        (0..statements.all.len())
            .filter(|index| !statements.all[*index].is_frame)
            .map(line)
            .collect()
    }

    #[test]
    fn a_list_is_under_its_headings_its_lead_in_and_its_parent() {
        assert_eq!(
            scoped("# A\n\n## B\n\nNever say these.\n\n- One\n  - Two\n\n  Three.\n\nFour."),
            [
                "A > B > Never say these. > One > Two",
                "A > B > Never say these. > One > Three.",
                "A > B > Four."
            ]
        );
    }

    #[test]
    fn a_cell_is_under_its_column_and_the_first_cell_of_its_row() {
        assert_eq!(scoped("| Case | Say |\n| - | - |\n| Late | Sorry |"), ["Late > Say > Sorry"]);
    }

    #[test]
    fn tags_conditions_roles_and_comments_enclose() {
        assert_eq!(
            scoped(
                "user:\n<a>\n- One\n{{#if x}}Two.{{else}}Three.{{/if}}\n</a>\n\nFour ~~five~~ six."
            ),
            [
                "user: > <a> > One",
                "user: > <a> > {{#if x}} > Two.",
                "user: > <a> > {{else}} of {{#if x}} > Three.",
                "user: > ~~ > five",
                "user: > Four six."
            ]
        );
    }

    #[test]
    fn a_label_holds_until_the_next() {
        assert_eq!(
            scoped("**Good:** \"Sorry. My fault.\" Then wait.\nBad: \"No\"\nWorse: \"Go\""),
            [
                "Good: > \"Sorry. My fault.\"",
                "Good: > Then wait.",
                "Bad: > \"No\"",
                "Worse: > \"Go\""
            ]
        );
    }
}
