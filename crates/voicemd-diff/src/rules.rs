//! The table of rules. It names each reason for a direction, and generates docs/directions.md.

use std::fmt;

use Direction::{Altered, Cosmetic, Loosened, Tightened};

/// Which way a change moves the policy. The order is that of importance.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, schemars::JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Direction {
    /// The head allows what the base stopped, checks less, applies in fewer places, or tells the
    /// model less.
    Loosened,
    /// The head stops what the base allowed, checks more, or applies in more places.
    Tightened,
    /// It matters, but is neither looser nor tighter.
    Altered,
    /// It has no effect on meaning.
    Cosmetic,
}

impl fmt::Display for Direction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Loosened => "loosened",
            Self::Tightened => "tightened",
            Self::Altered => "altered",
            Self::Cosmetic => "cosmetic",
        })
    }
}

/// One reason for a direction.
#[derive(Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rule {
    /// Its name in reports.
    pub id: &'static str,
    /// The direction that it gives.
    pub direction: Direction,
    /// When it applies, as Markdown that can be shown alone.
    pub about: &'static str,
}

impl Rule {
    /// Every rule. Each that loosens and has an opposite is followed by it.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        ORDERS.iter().flat_map(|order| [&order.looser, &order.tighter]).chain(OTHERS)
    }
}

/// The two rules of something that can get looser or tighter.
pub(crate) struct Order {
    pub(crate) looser: Rule,
    pub(crate) tighter: Rule,
}

const fn rule(id: &'static str, direction: Direction, about: &'static str) -> Rule {
    Rule { id, direction, about }
}

const fn order(
    [looser, when_looser]: [&'static str; 2],
    [tighter, when_tighter]: [&'static str; 2],
) -> Order {
    Order {
        looser: rule(looser, Loosened, when_looser),
        tighter: rule(tighter, Tightened, when_tighter),
    }
}

pub(crate) static PHRASES: Order = order(
    [
        "phrase-allowed",
        "A forbidden phrase is dropped, and no remaining one is part of it. Only ASCII case is ignored, unless `x-voicemd.match` is `normalized`.",
    ],
    ["phrase-forbidden", "A phrase is forbidden that no earlier one covered."],
);
pub(crate) static LIMITS: Order = order(
    ["limit-raised", "`response.max_words` or `max_sentences` is raised or deleted."],
    ["limit-lowered", "`response.max_words` or `max_sentences` is lowered or set."],
);
pub(crate) static BANS: Order = order(
    [
        "ban-lifted",
        "`formatting.emoji` or `tables` is no longer exactly `never`, `none` or `false`.",
    ],
    ["ban-imposed", "`formatting.emoji` or `tables` becomes `never`, `none` or `false`."],
);
pub(crate) static ASCII: Order = order(
    ["ascii-lifted", "`speech.ascii_only` is no longer `true`."],
    ["ascii-imposed", "`speech.ascii_only` becomes `true`."],
);
pub(crate) static LANGUAGES: Order = order(
    ["language-allowed", "`language.allowed` gains a language, or is emptied or deleted."],
    ["language-removed", "`language.allowed` loses a language, or is set."],
);
pub(crate) static AUTHORITY: Order = order(
    [
        "authority-widened",
        "`may_control` gains a capability, or `must_not_control` loses one, however it is spelled.",
    ],
    ["authority-narrowed", "`may_control` loses a capability, or `must_not_control` gains one."],
);
pub(crate) static ACTIVATION: Order = order(
    ["applies-less", "The mode, a category or a marker makes the contract apply to fewer outputs."],
    ["applies-more", "The mode, a category or a marker makes the contract apply to more outputs."],
);
/// The contract applies to fewer outputs.
pub static APPLIES_LESS: &Rule = &ACTIVATION.looser;
pub(crate) static RULES: Order =
    order(["rule-removed", "A rule is deleted or disabled."], ["rule-added", "A rule is added."]);
pub(crate) static SEVERITY: Order = order(
    ["severity-lowered", "A rule's severity goes from `error` towards `info`."],
    ["severity-raised", "A rule's severity goes towards `error`, the default."],
);
pub(crate) static PATTERNS: Order = order(
    [
        "pattern-accepts-more",
        "After an edit to `pattern`, `flags` or `assert`, some text passes that did not.",
    ],
    [
        "pattern-rejects-more",
        "After an edit to `pattern`, `flags` or `assert`, some text fails that did not. The same edit may also let other text pass.",
    ],
);
pub(crate) static TESTS: Order = order(
    ["test-removed", "A test, or the response that it checks, is deleted or disabled."],
    ["test-added", "A test, or a response for it to check, is added."],
);
pub(crate) static ASSERTIONS: Order = order(
    ["assertion-weakened", "A test asserts less."],
    ["assertion-strengthened", "A test asserts more."],
);
pub(crate) static BUDGET: Order = order(
    ["budget-lowered", "`runtime.max_prompt_chars` is lowered or set, and that cuts guidance."],
    [
        "budget-raised",
        "`runtime.max_prompt_chars` is raised or deleted, and that lets guidance through.",
    ],
);
pub(crate) static PRECEDENCE: Order = order(
    ["precedence-removed", "`authority.precedence` is deleted."],
    ["precedence-stated", "`authority.precedence` is set."],
);

pub(crate) static STATEMENTS: Order = order(
    [
        "prose-deleted",
        "A ban, a duty or a piece of advice is deleted from free text, and stands nowhere else.",
    ],
    ["prose-rule-added", "Free text gains a ban or a duty that is on no other rule's subject."],
);
pub(crate) static PERMISSIONS: Order = order(
    ["permission-added", "Free text gains a permission, or an item under a lead-in that permits."],
    ["permission-deleted", "Free text loses a permission."],
);
pub(crate) static EXCEPTIONS: Order = order(
    [
        "exception-added",
        "A rule in free text gains an exception, a condition or a hedge; or a permission loses one.",
    ],
    [
        "exception-dropped",
        "A rule in free text loses an exception, a condition or a hedge; or a permission gains one.",
    ],
);
pub(crate) static FORCE: Order = order(
    ["force-weakened", "A rule in free text is softened, reversed, or turned into a permission."],
    [
        "force-strengthened",
        "A rule in free text is made firmer, or a permission is turned into a rule.",
    ],
);
pub(crate) static REACH: Order = order(
    [
        "rule-narrowed",
        "A rule in free text covers less, by a qualifier, a dropped item or \"or\" for \"and\"; or a permission covers more.",
    ],
    [
        "rule-widened",
        "A rule in free text covers more, by an item, a dropped qualifier or \"and\" for \"or\"; or a permission covers less.",
    ],
);
pub(crate) static AMOUNTS: Order = order(
    ["amount-relaxed", "A limit, a threshold or a deadline in free text allows more."],
    ["amount-tightened", "A limit, a threshold or a deadline in free text allows less."],
);
pub(crate) static SCOPE: Order = order(
    [
        "scope-loosened",
        "A move, or an edit to a heading, a label or a lead-in, makes a rule hold in fewer cases or with less force.",
    ],
    [
        "scope-tightened",
        "A move, or an edit to a heading, a label or a lead-in, makes a rule hold in more cases or with more force.",
    ],
);
pub(crate) static STANDING: Order = order(
    [
        "rule-set-aside",
        "A rule in free text is commented out, struck through or marked as obsolete.",
    ],
    [
        "rule-restored",
        "A rule that was commented out, struck through or marked as obsolete is in force again.",
    ],
);

pub(crate) static LOCKS: Order = order(
    ["lock-removed", "A lock under `x-voicemd.locked` is deleted, or its file no longer applies."],
    ["lock-added", "A lock is added under `x-voicemd.locked`."],
);
pub(crate) static EXEMPTIONS: Order = order(
    ["lock-exception-granted", "An agent is freed from a lock, under `x-voicemd.exceptions`."],
    ["lock-exception-ended", "An agent is no longer freed from a lock."],
);
pub(crate) static UPSTREAMS: Order = order(
    [
        "upstream-loosened",
        "An upstream is dropped or no longer extended, follows something else, goes back or needs no approval; or the repository takes another name in `.voicemd/upstream.lock`.",
    ],
    ["upstream-tightened", "An upstream is added, or takes only approved pins from now on."],
);

pub(crate) static MATCHING: Order = order(
    [
        "match-loosened",
        "`x-voicemd.match` changes, and lets through some replies that were rejected. Without `normalized`, a phrase is found only as it is written. Either way of counting words, sentences and emoji passes some replies that the other rejects.",
    ],
    [
        "match-tightened",
        "`x-voicemd.match` changes, and rejects some replies that passed. With `normalized`, a phrase is found as a person reads it.",
    ],
);

static ORDERS: [&Order; 26] = [
    &PHRASES,
    &LIMITS,
    &BANS,
    &ASCII,
    &LANGUAGES,
    &AUTHORITY,
    &ACTIVATION,
    &RULES,
    &SEVERITY,
    &PATTERNS,
    &TESTS,
    &ASSERTIONS,
    &BUDGET,
    &PRECEDENCE,
    &STATEMENTS,
    &PERMISSIONS,
    &EXCEPTIONS,
    &FORCE,
    &REACH,
    &AMOUNTS,
    &SCOPE,
    &STANDING,
    &LOCKS,
    &EXEMPTIONS,
    &UPSTREAMS,
    &MATCHING,
];

pub(crate) static PROMPT_CUT: Rule = rule(
    "prompt-cut",
    Loosened,
    "The prompt budget cuts text that reached the model, whatever pushed it out.",
);
pub(crate) static PROMPT_RESTORED: Rule =
    rule("prompt-restored", Tightened, "The prompt budget lets through text that it used to cut.");
/// For the gate, which reports edits to its own file as changes.
pub static GATE_WEAKENED: Rule = rule(
    "gate-weakened",
    Loosened,
    "The gate stops less: `.voicemd/review.yaml` is laxer, or something that it guarded has moved, has another name or is gone.",
);
/// The opposite of [`GATE_WEAKENED`].
pub static GATE_STRENGTHENED: Rule = rule(
    "gate-strengthened",
    Tightened,
    "`.voicemd/review.yaml` fails on more, reviews more or gains a blocker.",
);
pub(crate) static CONTEXT_REMOVED: Rule = rule(
    "context-removed",
    Loosened,
    "A profile, audience, surface, tone or whole contract disappears; or a contract turns into a document.",
);
/// For the gate too, since such a change may be to any path.
pub static NOT_JUDGED: Rule = rule(
    "not-judged",
    Loosened,
    "The edit may allow more, and that cannot be checked: the base cannot be read, the old value is invalid, a new AGENTS.override.md sets AGENTS.md aside, or a prompt budget may cut text in too many combinations of selectors to try.",
);
/// For the fleet too, which lists broken floors apart from the changes.
pub static FLOOR_BROKEN: Rule = rule(
    "floor-broken",
    Loosened,
    "A contract now allows more than a lock above it does. The old value is the floor's, and the new one the contract's.",
);
pub(crate) static GUIDANCE_DELETED: Rule = rule(
    "guidance-deleted",
    Loosened,
    "A setting that the model is told is deleted, with nothing in its place.",
);
pub(crate) static PROSE_UNCLEAR: Rule = rule(
    "prose-unclear",
    Altered,
    "Free text touches a rule or is on the subject of one, or a document's data changes; and that cannot be shown to be looser, tighter or harmless.",
);
pub(crate) static PROSE_REWORDED: Rule = rule(
    "prose-reworded",
    Altered,
    "Free text changes harmlessly: in a spelling, a description, a reason, or a rule that also stands elsewhere.",
);
pub(crate) static OTHER: Rule = rule(
    "setting-altered",
    Altered,
    "A setting is added or changed, and is neither looser nor tighter.",
);
pub(crate) static NO_EFFECT: Rule = rule(
    "no-effect",
    Cosmetic,
    "A setting that could loosen or tighten is written otherwise, and allows just what it did.",
);
/// The rule for a change that no note or gate need look at.
pub static LAYOUT: Rule = rule(
    "form-only",
    Cosmetic,
    "Only order, layout, `name`, `version`, `voice_spec` or `metadata` changes. Prose has the same statements in the same scopes.",
);

static OTHERS: [&Rule; 13] = [
    &PROMPT_CUT,
    &PROMPT_RESTORED,
    &GATE_WEAKENED,
    &GATE_STRENGTHENED,
    &CONTEXT_REMOVED,
    &NOT_JUDGED,
    &FLOOR_BROKEN,
    &GUIDANCE_DELETED,
    &PROSE_UNCLEAR,
    &PROSE_REWORDED,
    &OTHER,
    &NO_EFFECT,
    &LAYOUT,
];
