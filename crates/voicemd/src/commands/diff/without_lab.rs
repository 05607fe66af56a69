//! Stands in for `--second-opinion` where its cargo feature is off.

use std::ops::ControlFlow;

use voicemd_review::Review;

use crate::failure::Failure;
use crate::terminal::Output;

#[derive(clap::Args)]
#[command(next_help_heading = "A second opinion")]
pub(super) struct SecondOpinionOptions {
    // It takes the flags after it, so that the user reads what is missing, and not that one is unknown.
    /// Needs the cargo feature `lab`, which this build lacks
    #[arg(long, num_args = 0.., allow_hyphen_values = true, value_name = "FLAG")]
    second_opinion: Option<Vec<String>>,
}

impl SecondOpinionOptions {
    pub(super) fn consult(
        &self,
        _: &mut Review,
        _: bool,
        _: &mut Output,
    ) -> Result<ControlFlow<()>, Failure> {
        match self.second_opinion {
            None => Ok(ControlFlow::Continue(())),
            Some(_) => Err(Failure::new(
                "`--second-opinion` needs the cargo feature `lab`, which this build lacks",
                "install it again with `--features lab`, or without `--no-default-features`",
            )),
        }
    }
}
