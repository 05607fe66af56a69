//! What one side makes of one selector, and how two such sides differ.

use std::cell::OnceCell;

use voicemd_core::{Context, Contract, Diagnostic, Prompt, Selection, Selector, Sha256};

use crate::{Both, Status};

/// A context whose prompt is rendered at most once, and only if it is asked for.
pub(super) struct Compiled {
    pub(super) context: Context,
    prompt: OnceCell<Prompt>,
}

impl Compiled {
    pub(super) fn new(context: Context) -> Self {
        Self { context, prompt: OnceCell::new() }
    }

    pub(super) fn prompt(&self) -> &Prompt {
        self.prompt.get_or_init(|| self.context.budgeted_prompt())
    }
}

pub(super) enum State {
    /// There is no contract, or it does not define the selector.
    Absent,
    Valid(Compiled, Sha256),
    /// With the hash, if `compile` still accepts this one selector.
    Invalid(Selection, Option<Sha256>, Vec<Diagnostic>),
}

impl State {
    pub(super) fn of(contract: Option<&Contract>, selector: &Selector) -> Self {
        let Some(contract) = contract.filter(|it| it.defines(selector) || !it.errors().is_empty())
        else {
            return Self::Absent;
        };
        let errors = contract.errors();
        let compiled =
            contract.select(selector).and_then(|context| Ok((context.sha256()?, context)));
        match compiled {
            Ok((hash, context)) if errors.is_empty() => Self::Valid(Compiled::new(context), hash),
            Ok((hash, _)) => Self::Invalid(contract.preview(selector), Some(hash), errors.to_vec()),
            Err(error) if errors.is_empty() => {
                Self::Invalid(contract.preview(selector), None, error.into_diagnostics())
            }
            Err(_) => Self::Invalid(contract.preview(selector), None, errors.to_vec()),
        }
    }

    pub(super) fn hash(&self) -> Option<Sha256> {
        match self {
            Self::Absent => None,
            Self::Valid(_, hash) => Some(*hash),
            Self::Invalid(_, hash, _) => *hash,
        }
    }

    pub(super) fn compiled(&self) -> Option<&Compiled> {
        if let Self::Valid(compiled, _) = self { Some(compiled) } else { None }
    }

    pub(super) fn selection(&self) -> Option<&Selection> {
        match self {
            Self::Absent => None,
            Self::Valid(compiled, _) => Some(compiled.context.selection()),
            Self::Invalid(selection, ..) => Some(selection),
        }
    }
}

/// `None` if the context is unchanged.
pub(super) fn status(states: Both<&State>) -> Option<Status> {
    Some(match (states.base, states.head) {
        (State::Absent, State::Absent) => return None,
        (_, State::Invalid(..)) => Status::Invalid,
        (_, State::Absent) => Status::Removed,
        (State::Absent, _) => Status::Added,
        (State::Invalid(..), _) => Status::Repaired,
        (State::Valid(old, old_hash), State::Valid(new, new_hash)) => {
            match (old_hash == new_hash, old.prompt().sent() == new.prompt().sent()) {
                (true, true) => return None,
                (true, false) => Status::Reordered,
                (false, true) if old.context.linter() == new.context.linter() => Status::Inert,
                (false, _) => Status::Changed,
            }
        }
    })
}
