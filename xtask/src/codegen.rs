//! Writes the files that are generated from the code.

use anyhow::{Result, ensure};

use crate::workspace::{read, root, write};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Change nothing, and fail if a file is out of date
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    let files = [
        ("schema/voice.schema.json", voicemd_core::json_schema()),
        ("schema/registry.openapi.json", voicemd_registry::registry_openapi()),
        ("schema/sidecar.openapi.json", voicemd_registry::sidecar_openapi()),
        ("docs/directions.md", directions()),
    ];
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
    run(&Options { check: true }).unwrap();
}
