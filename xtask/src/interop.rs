//! Holds us to the Python reference: its vectors, its schema, its samples, and generated hierarchies.

mod activation;
mod differences;
mod generate;
mod jobs;
mod policy;
mod samples;
mod schema;
mod vectors;

use anyhow::{Result, ensure};

use crate::reference::Reference;
use crate::workspace::build;
use jobs::Rivals;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// How many hierarchies to generate
    #[arg(long, default_value_t = 1_000)]
    hierarchies: u64,

    /// The seed of the first
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// What one check found.
struct Tally {
    passed: usize,
    failures: Vec<String>,
}

impl FromIterator<Result<(), String>> for Tally {
    fn from_iter<I: IntoIterator<Item = Result<(), String>>>(results: I) -> Self {
        let (passed, failed): (Vec<_>, Vec<_>) = results.into_iter().partition(Result::is_ok);
        Self {
            passed: passed.len(),
            failures: failed.into_iter().filter_map(Result::err).collect(),
        }
    }
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let reference = Reference::install()?;
    let folder = tempfile::Builder::new().prefix("voicemd-interop-").tempdir()?;
    let scratch = folder.path().canonicalize()?;
    let rivals = Rivals { ours: build("dev")?, reference: &reference, scratch: &scratch };

    let mut failed = 0;
    let mut report = |name: &str, tally: Tally| {
        println!("{name}: {} passed, {} failed", tally.passed, tally.failures.len());
        tally.failures.iter().take(10).for_each(|failure| println!("\n{failure}\n"));
        failed += tally.failures.len() + usize::from(tally.passed == 0);
    };
    report("vectors", vectors::check(&reference)?);
    report("schema", schema::check(&reference)?);
    report("policy", policy::check(&rivals)?);
    report("activation", activation::check(&reference, &scratch)?);
    report("differences", differences::check(&rivals)?);
    report("samples", samples::check(&rivals)?);
    report(
        "hierarchies",
        generate::check(&rivals, options.seed..options.seed + options.hierarchies)?,
    );
    ensure!(
        failed == 0,
        "we differ from the reference; the files are in {}",
        folder.keep().display()
    );
    Ok(())
}
