//! The table of rules. It drives the classifier, and generates docs/directions.md.

use super::Direction::{self, Altered, Cosmetic, Loosened, Tightened};
use super::effects::{self, Effect};
use super::{Case, Rule};

/// A field that has an order: its two rules, and how to tell which way it moved.
pub(crate) struct Order {
    pub(super) looser: Rule,
    pub(super) tighter: Rule,
    /// `None` if the difference is not about this field.
    pub(super) effect: fn(&Case<'_>) -> Option<Effect>,
}

const fn rule(id: &'static str, direction: Direction, about: &'static str) -> Rule {
    Rule { id, direction, about }
}

const fn order(
    effect: fn(&Case<'_>) -> Option<Effect>,
    [looser, when_looser]: [&'static str; 2],
    [tighter, when_tighter]: [&'static str; 2],
) -> Order {
    Order {
        looser: rule(looser, Loosened, when_looser),
        tighter: rule(tighter, Tightened, when_tighter),
        effect,
    }
}

pub(crate) static ORDERS: [Order; 14] = [
    order(
        effects::phrases,
        [
            "phrase-allowed",
            "A forbidden phrase is dropped, and no remaining one is part of it. Only ASCII case is ignored.",
        ],
        ["phrase-forbidden", "A phrase is forbidden that no earlier one covered."],
    ),
    order(
        effects::limits,
        ["limit-raised", "`response.max_words` or `max_sentences` is raised or deleted."],
        ["limit-lowered", "One of them is lowered, or set."],
    ),
    order(
        effects::bans,
        [
            "ban-lifted",
            "`formatting.emoji` or `tables` is no longer exactly `never`, `none` or `false`.",
        ],
        ["ban-imposed", "One of them now is."],
    ),
    order(
        effects::ascii,
        ["ascii-lifted", "`speech.ascii_only` is no longer `true`."],
        ["ascii-imposed", "It now is."],
    ),
    order(
        effects::languages,
        ["language-allowed", "`language.allowed` gains a language, or is emptied or deleted."],
        ["language-removed", "It loses one, or is set."],
    ),
    order(
        effects::authority,
        [
            "authority-widened",
            "`may_control` gains a capability, or `must_not_control` loses one, however it is spelled.",
        ],
        ["authority-narrowed", "The reverse."],
    ),
    order(
        effects::activation,
        [
            "applies-less",
            "The mode, a category or a marker makes the contract apply to fewer outputs.",
        ],
        ["applies-more", "It applies to more."],
    ),
    order(
        effects::rule_presence,
        ["rule-removed", "A rule is deleted or disabled."],
        ["rule-added", "A rule is added."],
    ),
    order(
        effects::rule_severity,
        ["severity-lowered", "A rule goes from `error` towards `info`."],
        ["severity-raised", "It goes towards `error`, the default."],
    ),
    order(
        effects::rule_pattern,
        [
            "pattern-accepts-more",
            "After an edit to `pattern`, `flags` or `assert`, some text passes that did not.",
        ],
        ["pattern-rejects-more", "Some text fails that did not. One edit can do both."],
    ),
    order(
        effects::test_presence,
        ["test-removed", "A test, or the response that it checks, is deleted or disabled."],
        ["test-added", "One is added."],
    ),
    order(
        effects::assertions,
        ["assertion-weakened", "A test asserts less."],
        ["assertion-strengthened", "A test asserts more."],
    ),
    order(
        effects::budget,
        ["budget-lowered", "`runtime.max_prompt_chars` is lowered or set, and that cuts guidance."],
        ["budget-raised", "It is raised or deleted, and that lets guidance through."],
    ),
    order(
        effects::precedence,
        ["precedence-removed", "`authority.precedence` is deleted."],
        ["precedence-stated", "It is set."],
    ),
];

pub(crate) static PROMPT_CUT: Rule = rule(
    "prompt-cut",
    Loosened,
    "The prompt budget cuts text that reached the model, whatever pushed it out.",
);
pub(crate) static PROMPT_RESTORED: Rule =
    rule("prompt-restored", Tightened, "It no longer cuts text that it did.");
pub(crate) static GATE_WEAKENED: Rule = rule(
    "gate-weakened",
    Loosened,
    "`.voicemd/review.yaml` fails on less, reviews less or loses a blocker; or a contract moves to where it fails on less.",
);
pub(crate) static GATE_STRENGTHENED: Rule = rule("gate-strengthened", Tightened, "The reverse.");
pub(crate) static CONTEXT_REMOVED: Rule = rule(
    "context-removed",
    Loosened,
    "A profile, audience, surface, tone or whole contract disappears.",
);
pub(crate) static GUIDANCE_DELETED: Rule = rule(
    "guidance-deleted",
    Loosened,
    "Any other setting that the model is told is deleted, with nothing in its place.",
);
pub(crate) static PROSE_DELETED: Rule = rule(
    "prose-deleted",
    Loosened,
    "A sentence or more of prose is deleted, with nothing in its place.",
);
pub(crate) static PROSE_REWORDED: Rule = rule(
    "prose-reworded",
    Altered,
    "Prose is new or reworded, or stands where it may mean something else.",
);
pub(crate) static OTHER: Rule =
    rule("setting-altered", Altered, "Any other setting comes or changes.");
pub(crate) static NO_EFFECT: Rule =
    rule("no-effect", Cosmetic, "A field that has an order changes, and allows just what it did.");
pub(crate) static LAYOUT: Rule =
    rule("form-only", Cosmetic, "Order, wrapping, `name`, `version`, `voice_spec` or `metadata`.");

pub(super) static OTHERS: [&Rule; 11] = [
    &PROMPT_CUT,
    &PROMPT_RESTORED,
    &GATE_WEAKENED,
    &GATE_STRENGTHENED,
    &CONTEXT_REMOVED,
    &GUIDANCE_DELETED,
    &PROSE_DELETED,
    &PROSE_REWORDED,
    &OTHER,
    &NO_EFFECT,
    &LAYOUT,
];
