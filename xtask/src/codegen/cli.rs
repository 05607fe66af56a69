//! The command-line reference, from what each command says of itself.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use crate::workspace::output;

const PROGRAMS: [&str; 3] = ["voicemd", "verify-release", "voicemd-azure"];

/// `program` is the path of one of them.
pub(super) fn reference(program: &Path) -> Result<String> {
    let mut helps = Vec::new();
    for name in PROGRAMS {
        collect(&program.with_file_name(name), name, &mut helps)?;
    }
    let mut page = "# Command-line reference\n\n\
        `cargo xtask codegen` writes this page from the programs' help. A group of flags that \
        several commands\nshare is shown at the first. `voicemd manual --out DIR` writes man pages \
        and shell completions.\n"
        .to_owned();
    let mut shown: Vec<(&str, &str)> = Vec::new();
    for (command, help) in &helps {
        let paragraphs = help.trim_end().split("\n\n").map(|paragraph| {
            let heading = paragraph.split_once(":\n  ").filter(|it| it.1.contains("  --"));
            match (heading, shown.iter().find(|(known, _)| *known == paragraph)) {
                (Some((heading, _)), Some((_, first))) => format!("{heading}: as for {first}"),
                _ => {
                    shown.push((paragraph, command));
                    paragraph.to_owned()
                }
            }
        });
        let text = paragraphs.collect::<Vec<_>>().join("\n\n");
        page += &format!("\n## {command}\n\n```text\n{text}\n```\n");
    }
    Ok(page)
}

/// Adds the help of `command`, and of each command under it.
fn collect(program: &Path, command: &str, helps: &mut Vec<(String, String)>) -> Result<()> {
    let mut asking = Command::new(program);
    let help = output(asking.env("COLUMNS", "120").args(command.split(' ').skip(1)).arg("-h"))?;
    helps.push((command.to_owned(), help.clone()));
    let listed = help.split_once("Commands:\n").and_then(|it| it.1.split("\n\n").next());
    let names = listed.unwrap_or_default().lines().filter_map(|it| it.get(2..)?.split(' ').next());
    let mut names = names.filter(|name| !matches!(*name, "" | "help"));
    names.try_for_each(|name| collect(program, &format!("{command} {name}"), helps))
}
