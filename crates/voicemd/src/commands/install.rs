//! `voicemd install` and `voicemd uninstall`.

use std::io::Write;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use voicemd_adapters::{Mode, Plan, Target};
use voicemd_core::{Diagnostic, Discovery, DiskTree};
use voicemd_text::printable;

use super::Verdict;
use crate::failure::Failure;
use crate::files::{self, expand_home};
use crate::interrupt;
use crate::terminal::{self, Output};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd install --target claude --target cursor --mode always")]
pub(crate) struct Install {
    /// When an agent applies the contract
    #[arg(long, value_enum, default_value = "auto")]
    mode: ModeName,

    #[command(flatten)]
    options: Uninstall,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModeName {
    /// When it judges that it writes for people
    Auto,
    /// Before all that it writes for people
    Always,
    /// Only when the user calls the skill
    Explicit,
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  voicemd uninstall --target cursor")]
pub(crate) struct Uninstall {
    /// The top of the project
    #[arg(long, value_name = "DIR", default_value = ".")]
    root: PathBuf,

    /// A harness; repeat it for several
    #[arg(long, default_value = "all", value_parser = targets())]
    target: Vec<Targets>,

    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Clone)]
struct Targets(Vec<Target>);

fn targets() -> impl TypedValueParser<Value = Targets> {
    let names = std::iter::once("all".to_owned()).chain(Target::ALL.map(|it| it.to_string()));
    let named = |name: String| {
        Target::ALL.into_iter().filter(|it| name == "all" || it.to_string() == name).collect()
    };
    PossibleValuesParser::new(names).map(move |name| Targets(named(name)))
}

impl Install {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        let mode = match self.mode {
            ModeName::Auto => Mode::Auto,
            ModeName::Always => Mode::Always,
            ModeName::Explicit => Mode::Explicit,
        };
        self.options.reconcile(Some(mode), out)?;
        if !expand_home(&self.options.root).join("VOICE.md").is_file() {
            terminal::report(&[Diagnostic::warning(
                "the top of this project has no VOICE.md",
                "run `voicemd init`; Aider, and Claude in always mode, load only a file of that name",
            )]);
        }
        if self.options.targets().contains(&Target::Aider) {
            let cure =
                "start it with `aider --config .aider.voice.yml`; the contract then always applies";
            terminal::report(&[Diagnostic::warning(
                "Aider does not find .aider.voice.yml by itself, in any mode",
                cure,
            )]);
        }
        Ok(Verdict::Fine)
    }
}

impl Uninstall {
    pub(super) fn run(self, out: &mut Output) -> Result<Verdict, Failure> {
        self.reconcile(None, out).map(|()| Verdict::Fine)
    }

    fn targets(&self) -> Vec<Target> {
        self.target.iter().flat_map(|it| it.0.clone()).collect()
    }

    fn reconcile(&self, mode: Option<Mode>, out: &mut Output) -> Result<(), Failure> {
        let plan = Plan::new(&expand_home(&self.root), &self.targets(), mode)?;
        let root = files::destination(&self.root)?;
        if let Ok(top) = Discovery::new(&root).project_root(&DiskTree)
            && top != root
        {
            terminal::report(&[Diagnostic::warning(
                format!("{} is not the top of its project, where `doctor` looks", root.display()),
                format!("unless you mean this folder alone, run it in {}", top.display()),
            )]);
        }
        if mode.is_some() {
            terminal::report(plan.warnings());
        }
        if self.dry_run {
            terminal::note("This is a dry run: nothing was changed.");
        } else {
            interrupt::after(|| plan.apply())?;
        }
        Ok(plan.outcomes().try_for_each(|(path, it)| {
            writeln!(out, "{it}: {}", printable(&path.to_string_lossy()))
        })?)
    }
}
