//! `voicemd diff --second-opinion`.

use std::ops::ControlFlow;

use voicemd_lab::eval::Consultation;
use voicemd_review::Review;

use crate::commands::eval::CallOptions;
use crate::failure::Failure;
use crate::terminal::Output;

// Without the flag, a model that is named would silently go unasked.
#[derive(clap::Args)]
#[command(
    next_help_heading = "A second opinion",
    mut_group("ModelFlags", |group| group.requires("second_opinion")),
    mut_group("PaceFlags", |group| group.requires("second_opinion")),
    mut_group("SecretOptions", |group| group.requires("second_opinion"))
)]
pub(super) struct SecondOpinionOptions {
    /// Ask the model that `eval` uses about each edit to prose. It may raise a verdict, and never lowers one
    #[arg(long)]
    second_opinion: bool,

    /// Send no response_format, for a server that refuses one
    #[arg(long, requires = "second_opinion")]
    no_response_format: bool,

    #[command(flatten)]
    calls: CallOptions,
}

impl SecondOpinionOptions {
    /// Adds the model's opinions to `review`, if they are asked for. A dry run prints its count, and breaks.
    pub(super) fn consult(
        &self,
        review: &mut Review,
        as_json: bool,
        out: &mut Output,
    ) -> Result<ControlFlow<()>, Failure> {
        if !self.second_opinion {
            return Ok(ControlFlow::Continue(()));
        }
        let model = self.calls.model(true)?;
        let contracts = review.changed_contracts()?;
        let consultation = Consultation::new(&review.report, &contracts, !self.no_response_format);
        let Some(answers) =
            self.calls.ask(model.as_ref(), consultation.questions(), as_json, out)?
        else {
            return Ok(ControlFlow::Break(()));
        };
        review.reconsider(consultation.opinions(answers)?)?;
        Ok(ControlFlow::Continue(()))
    }
}
