//! Measures us beside Git and the Python reference, in one run, and holds the ratios to targets.

mod audit;
mod contract;
mod diff;
mod fixtures;
mod fleet;
mod history;
mod labelled;
mod load;
mod nginx;
mod pins;
mod python;
mod reading;
mod row;
mod timing;
mod verify;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::reference::Reference;
use crate::workspace::{build_as_installed, build_as_released};
use row::Row;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Run only the benchmarks with these names
    #[arg(value_parser = BENCHMARKS.map(|(name, _)| name))]
    names: Vec<String>,

    /// Keep the repositories, to profile in
    #[arg(long)]
    keep: bool,
}

struct Bench {
    ours: PathBuf,
    /// The same program, as `cargo install` builds it.
    installed: PathBuf,
    reference: Reference,
}

/// Our time, and the other program's.
type Times = [std::time::Duration; 2];
type Benchmark = fn(&Bench, &Path) -> Result<Vec<Row>>;

const BENCHMARKS: [(&str, Benchmark); 19] = [
    ("compile", contract::compile),
    ("lint", contract::lint),
    ("python", python::rows),
    ("one-contract", diff::one_contract),
    ("root-edit", diff::root_edit),
    ("small-root", diff::small_root),
    ("locks", diff::locks),
    ("leaf-edit", diff::leaf_edit),
    ("work-tree", diff::work_tree),
    ("prose", diff::prose),
    ("reading", reading::rows),
    ("log", history::log),
    ("which", history::which),
    ("pins", pins::rows),
    ("search", pins::search),
    ("audit", audit::rows),
    ("verify", verify::rows),
    ("services", load::rows),
    ("fleet", fleet::rows),
];

pub(crate) fn run(options: &Options) -> Result<()> {
    let folder = tempfile::Builder::new()
        .prefix("voicemd-bench-")
        .disable_cleanup(options.keep)
        .tempdir()?;
    for program in ["voicemd", "verify-release"] {
        std::fs::copy(build_as_released(program)?, folder.path().join(program))?;
    }
    let [ours, installed] = ["voicemd", "voicemd-installed"].map(|name| folder.path().join(name));
    std::fs::copy(build_as_installed()?, &installed)?;
    let bench = Bench { ours, installed, reference: Reference::install()? };
    println!("{}", row::HEADER);
    let mut missed = 0;
    for (name, measure) in BENCHMARKS {
        if options.names.is_empty() || options.names.iter().any(|it| it == name) {
            for row in measure(&bench, &folder.path().join(name))? {
                println!("{row}");
                missed += usize::from(!row.is_met());
            }
        }
    }
    if options.keep {
        eprintln!("The repositories are in {}", folder.path().display());
    }
    ensure!(missed == 0, "{missed} of the targets were missed");
    Ok(())
}
