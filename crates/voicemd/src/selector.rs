//! The flags that choose one of a contract's contexts.

use voicemd_core::{Axis, Selector};

#[derive(clap::Args)]
#[command(next_help_heading = "Selector")]
pub(crate) struct SelectorOptions {
    /// A profile that the contract defines
    #[arg(long, value_name = "NAME")]
    profile: Option<String>,

    /// An audience, in place of the profile's
    #[arg(long, value_name = "NAME")]
    audience: Option<String>,

    /// A surface, in place of the profile's
    #[arg(long, value_name = "NAME")]
    surface: Option<String>,

    /// A tone, in place of the profile's
    #[arg(long, value_name = "NAME")]
    tone: Option<String>,
}

impl SelectorOptions {
    pub(crate) fn selector(&self) -> Selector {
        Selector::from_fn(|axis| match axis {
            Axis::Profile => self.profile.as_deref(),
            Axis::Audience => self.audience.as_deref(),
            Axis::Surface => self.surface.as_deref(),
            Axis::Tone => self.tone.as_deref(),
        })
    }
}
