//! Reads the command line. A flag's last value replaces its earlier ones, but never in silence:
//! `--profile a --profile b` looks like a check of both.

use clap::{Arg, ArgAction, ArgMatches, Command, Parser};
use voicemd_core::Diagnostic;

use crate::terminal;

/// Exits on a request for help, and on a mistake.
pub(crate) fn parse<Program: Parser>() -> Program {
    // Nearly always nothing is repeated, and this one reading is all that it takes.
    if let Ok(mut matches) = Program::command().args_override_self(false).try_get_matches()
        && let Ok(program) = Program::from_arg_matches_mut(&mut matches)
    {
        return program;
    }
    let program = Program::parse();
    let mut command = Program::command();
    command.build();
    if let Ok(matches) = keeping_every_value(command.clone()).try_get_matches() {
        terminal::report(&warnings(&command, &matches));
    }
    program
}

fn takes_one_value(flag: &Arg) -> bool {
    !flag.is_positional() && matches!(flag.get_action(), ArgAction::Set)
}

fn keeping_every_value(command: Command) -> Command {
    command
        .mut_args(|flag| if takes_one_value(&flag) { flag.action(ArgAction::Append) } else { flag })
        .mut_subcommands(keeping_every_value)
}

/// One for each flag that loses a value. None shows the values, which may be secret.
fn warnings(command: &Command, matches: &ArgMatches) -> Vec<Diagnostic> {
    let has_several_values = |flag: &&Arg| {
        let given = matches.get_raw_occurrences(flag.get_id().as_str()).into_iter().flatten();
        let values: Vec<Vec<_>> = given.map(Iterator::collect).collect();
        values.iter().any(|value| *value != values[0])
    };
    let warn = |name: &str| {
        Diagnostic::warning(
            format!("`--{name}` is given more than once, and only its last value counts"),
            "give it once; to check each value, run the command once for each",
        )
    };
    let flags = command.get_arguments().filter(|flag| takes_one_value(flag));
    let mut found: Vec<_> =
        flags.filter(has_several_values).filter_map(Arg::get_long).map(warn).collect();
    if let Some((name, matches)) = matches.subcommand()
        && let Some(command) = command.find_subcommand(name)
    {
        found.extend(warnings(command, matches));
    }
    found
}
