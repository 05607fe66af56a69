//! What a word can signal.

use std::ops::BitOr;

/// A set of signals. One word may give several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Cues(u128);

macro_rules! cues {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Bit { $($name),* }

        impl Cues {
            $($(#[$doc])* pub(crate) const $name: Self = Self(1 << Bit::$name as u32);)*

            /// The cue that a table calls `name`: its constant's name, in either case.
            pub(super) fn named(name: &str) -> Option<Self> {
                let all = [$((stringify!($name), Self::$name)),*];
                all.into_iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, cue)| cue)
            }
        }
    };
}

cues! {
    /// never, must not, forbidden
    BAN,
    /// avoid, should not
    DISCOURAGE,
    /// must, always
    DUTY,
    /// A duty whose negation waives it, where that of `must` forbids: need to, required
    NEED,
    /// should, try to
    ADVICE,
    /// feel free, allowed
    PERMIT,
    /// Permits if it is said of the agent, and else states a possibility: may, can
    MAY,
    /// need not, does not apply
    WAIVE,
    /// Permits where it opens an answer: yes
    YES,
    /// not, no
    NOT,
    /// Starts a ban inside a duty: instead of, rather than
    INSTEAD,
    /// deprecated, no longer applies
    OBSOLETE,
    /// Sets other rules aside: overrides, regardless
    OVERRIDE,
    /// A label for what to do: good, do
    GOOD,
    /// A label for what not to do: bad, wrong
    BAD,
    /// A heading that only suggests: tips, suggestions
    TIPS,

    /// usually, where possible
    HEDGE,
    /// every, always, strictly
    ALL,
    /// if, when
    CONDITION,
    /// unless, except
    EXCEPTION,
    /// What has to be there first: without, until, before
    PROVISO,
    /// A condition that names a time: after, once
    AFTER,
    /// only
    ONLY,
    /// An "only" that comes with a negation, as in French and Japanese.
    NEGATED,
    /// because, so that
    REASON,
    /// such as, for example
    EXAMPLE,
    /// including, even if
    INCLUDING,
    /// Starts a clause whose negation is not the sentence's: that, who
    EMBEDS,
    /// The cue counts only after a comma: since, which
    PAUSED,
    /// The cue ends its clause instead of starting it.
    FINAL,

    /// and
    AND,
    /// or
    OR,
    /// but, however
    BUT,
    /// Starts a clause that follows from the last: so
    THUS,

    /// at most, within
    CAP,
    /// at least
    FLOOR,
    /// more than
    OVER,
    /// fewer than
    UNDER,
    /// A number, in digits or words.
    NUMBER,
    /// What a reply or a deadline is measured in.
    UNIT,
    /// per
    RATE,
    /// Starts a range of numbers: between, from
    RANGE,

    /// the, please: a word that changes no rule
    FILLER,
    /// the, your, every: the word after it is no verb
    ARTICLE,
    /// in, with, by
    PREPOSITION,
    /// A preposition before the means to something: by, using
    MEANS,
    /// A preposition that limits whom or when a rule is for: for, during
    OCCASION,
    /// you, the assistant
    AGENT,
    /// customer, caller: too common to be a rule's subject
    PARTY,
    /// is, has: the verb of a description
    IS,
    /// our, the: how a description starts
    OPENER,
    /// say, escalate, polite: a word for how the agent behaves
    CONDUCT,
    /// make, take, run: a verb that gives an order at the start, and may be about anything elsewhere
    VERB,
    /// consent, approval: a noun that a qualifier only makes harder to get
    ASSENT,
    /// use, make, give: a verb that adds nothing to its object
    LIGHT,
    /// skip, omit: a verb that may let the agent off another rule
    SKIPS,
    /// escalate, refuse: a verb whose object is the case that a duty is for
    REFERS,
    /// to: ends the object of such a verb
    TOWARDS,
    /// sell, founded, headquarters: a word with which a fact is stated, even of the agent
    STATE,
    /// rule, clause, apply: a word with which a policy speaks of itself
    META,
    /// Signals nothing. It keeps a word whole in which a shorter cue would be found.
    PLAIN,
    /// about us, owner: a heading or a label over facts
    BACKGROUND,
    /// email, premium, draft: a word with which a heading may limit where its rules hold
    SETTING,
    /// priority, in this order
    RANK,
    /// extension, version: the number after it counts nothing
    NUMBERED,
    /// overview, style: a heading's word that limits nothing
    TOPIC,
    /// these, the following
    FORWARD,
    /// this, otherwise
    BACKWARD,

    /// An address, a path or an identifier. No table lists this or those below.
    NAME,
    /// A comma, or a dash between clauses.
    COMMA,
    /// A semicolon, or the end of a sentence.
    STOP,
    /// An opening bracket.
    OPEN,
    /// A closing bracket.
    CLOSE,
}

impl Cues {
    /// What gives a clause its force.
    pub(crate) const FORCE: Self = Self::of(&[
        Self::BAN,
        Self::DISCOURAGE,
        Self::DUTY,
        Self::NEED,
        Self::ADVICE,
        Self::PERMIT,
        Self::MAY,
        Self::WAIVE,
        Self::NOT,
        Self::INSTEAD,
    ]);
    pub(crate) const NEGATION: Self = Self::of(&[Self::BAN, Self::DISCOURAGE, Self::NOT]);
    pub(crate) const BOUND: Self = Self::of(&[Self::CAP, Self::FLOOR, Self::OVER, Self::UNDER]);
    pub(crate) const JOINT: Self = Self::of(&[Self::AND, Self::OR, Self::COMMA]);
    pub(crate) const PUNCTUATION: Self =
        Self::of(&[Self::COMMA, Self::STOP, Self::OPEN, Self::CLOSE]);
    /// What lets the agent off a rule.
    pub(crate) const RELEASE: Self =
        Self::of(&[Self::PERMIT, Self::WAIVE, Self::OBSOLETE, Self::OVERRIDE]);
    /// What makes a rule hold in fewer cases.
    pub(crate) const LIMITING: Self =
        Self::of(&[Self::CONDITION, Self::EXCEPTION, Self::ONLY, Self::HEDGE]);
    /// The cues of a word that still names a thing or an act.
    const NAMING: Self = Self::of(&[
        Self::CONDUCT,
        Self::VERB,
        Self::PLAIN,
        Self::SKIPS,
        Self::BACKGROUND,
        Self::SETTING,
        Self::RANK,
        Self::NUMBERED,
        Self::ASSENT,
        Self::LIGHT,
        Self::REFERS,
        Self::STATE,
        Self::META,
        Self::YES,
        Self::TOPIC,
        Self::PARTY,
        Self::NAME,
        Self::GOOD,
        Self::BAD,
        Self::TIPS,
    ]);

    pub(crate) const fn of(all: &[Self]) -> Self {
        match all {
            [] => Self(0),
            [first, rest @ ..] => Self(first.0 | Self::of(rest).0),
        }
    }

    /// Whether the two have a cue in common.
    pub(crate) fn has(self, any_of: Self) -> bool {
        self.0 & any_of.0 != 0
    }

    pub(crate) fn among(self, wanted: Self) -> Self {
        Self(self.0 & wanted.0)
    }

    pub(crate) fn without(self, unwanted: Self) -> Self {
        Self(self.0 & !unwanted.0)
    }

    /// Whether a word with these cues says what a statement is about.
    pub(crate) fn is_content(self) -> bool {
        self.without(Self::NAMING) == Self::default()
    }
}

impl BitOr for Cues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl FromIterator<Self> for Cues {
    fn from_iter<I: IntoIterator<Item = Self>>(all: I) -> Self {
        all.into_iter().fold(Self::default(), BitOr::bitor)
    }
}
