//! Writes the files that are generated from the code.

mod cli;

use anyhow::{Result, ensure};

use crate::workspace::{build, read, root, write};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Change nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    update(options, [("docs/cli.md", cli::reference(&build()?)?)])?;
    update(options, from_libraries())
}

fn from_libraries() -> [(&'static str, String); 4] {
    [
        ("schema/voice.schema.json", voicemd_core::json_schema()),
        ("schema/registry.openapi.json", voicemd_registry::registry_openapi()),
        ("schema/sidecar.openapi.json", voicemd_registry::sidecar_openapi()),
        ("docs/directions.md", directions()),
    ]
}

fn update(
    options: &Options,
    files: impl IntoIterator<Item = (&'static str, String)>,
) -> Result<()> {
    for (name, content) in files {
        let path = root().join(name);
        if read(&path).ok().as_ref() != Some(&content) {
            ensure!(!options.check, "{name} is out of date; run `cargo xtask codegen`");
            write(&path, content)?;
            println!("wrote {name}");
        }
    }
    Ok(())
}

fn directions() -> String {
    let row = |rule: &voicemd_review::Rule| {
        format!("| `{}` | {} | {} |\n", rule.id, rule.direction, rule.about)
    };
    include_str!("../templates/directions.md").to_owned()
        + &voicemd_review::Rule::all().map(row).collect::<String>()
}

#[test]
fn generated_files_are_up_to_date() {
    update(&Options { check: true }, from_libraries()).unwrap();
}
