//! Evals: sends cases to a model under a contract, and checks what it says.
//!
//! Each job first yields its [`Question`]s. A [`Caller`] counts or asks them, and the job then makes
//! its result of the [`Answers`].

mod assertions;
mod cache;
mod caller;
mod compare;
mod corpus;
mod judge;
mod model;
mod opinion;
mod record;
pub mod render;
mod reply;
mod rubric;
mod run;
mod trial;

pub use caller::{Answers, Bill, Caller, Progress, Question};
pub use compare::{Comparison, Plan};
pub use corpus::Corpus;
pub use judge::{Judging, Verdicts};
pub use model::{Model, ModelOptions, Provider, Sampling};
pub use opinion::Consultation;
pub use rubric::Rubric;
pub use run::{Results, Run, Scores};
