//! The answer of a command that could do its job.

/// What a command concluded, as an exit status.
pub(crate) enum Verdict {
    Fine = 0,
    Negative = 1,
}

impl Verdict {
    pub(crate) fn negative_if(is_negative: bool) -> Self {
        if is_negative { Self::Negative } else { Self::Fine }
    }
}
