//! How long to wait for a remote.

use std::time::Duration;

/// How long Git may be silent while it talks to a remote.
#[derive(Clone, Copy)]
pub struct Patience {
    /// After this long, Git is stopped.
    pub limit: Duration,
    /// Is told the remote's name and the limit, once the wait has become noticeable.
    pub on_delay: fn(&str, Duration),
}

impl Patience {
    /// The limit, unless another is given.
    pub const DEFAULT_SECONDS: u64 = 60;
}

impl Default for Patience {
    fn default() -> Self {
        Self { limit: Duration::from_secs(Self::DEFAULT_SECONDS), on_delay: |_, _| {} }
    }
}
