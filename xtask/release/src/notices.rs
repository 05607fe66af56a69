//! The licences of all that is linked into the programs, as one text.

use std::collections::BTreeMap;
use std::fs;

use anyhow::Result;

use crate::crates::Crates;
use crate::{Plan, sbom};

pub(crate) fn write(plan: &Plan, crates: &Crates) -> Result<String> {
    // Most crates have the same few texts, so each stands once, under all who use it.
    let mut users = BTreeMap::<String, Vec<String>>::new();
    let mut add = |label: String, licence: &str, texts: Vec<String>| {
        for text in if texts.is_empty() { standard_texts(licence) } else { texts } {
            let text = text.replace("\r\n", "\n").trim_matches('\n').to_owned();
            users.entry(text).or_default().push(format!("{label}: {licence}"));
        }
    };
    for library in sbom::system_libraries(plan) {
        add(
            format!("{} {}", library.name, library.version_info),
            &library.license_declared,
            Vec::new(),
        );
    }
    for (package, _) in crates.all().filter(|(it, is_linked)| *is_linked && it.source.is_some()) {
        add(
            format!("{} {}", package.name, package.version),
            &sbom::licence(package)?,
            own_texts(package)?,
        );
    }
    let rule = "=".repeat(79);
    let section = |(text, users): (&String, &Vec<String>)| {
        format!("\n{rule}\n{}\n{rule}\n\n{text}\n", users.join("\n"))
    };
    Ok(format!(
        "These programs contain the works named below. To link them with another version of one,\n\
         build them from the source archive of this release.\n{}",
        users.iter().map(section).collect::<String>()
    ))
}

fn own_texts(package: &cargo_metadata::Package) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in fs::read_dir(package.manifest_path.with_file_name(""))? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().to_uppercase();
        let is_notice = ["COPYING", "COPYRIGHT", "LICEN", "NOTICE", "UNLICENSE"]
            .iter()
            .any(|it| name.starts_with(it));
        if is_notice && entry.file_type()?.is_file() {
            texts.push(String::from_utf8_lossy(&fs::read(entry.path())?).into_owned());
        }
    }
    Ok(texts)
}

/// SPDX's text of each licence and exception that `expression` names.
fn standard_texts(expression: &str) -> Vec<String> {
    let text = |word| {
        let exception = || spdx::exception_id(word).map(|it| it.text());
        spdx::license_id(word).map(|it| it.text()).or_else(exception).map(str::to_owned)
    };
    expression.split([' ', '(', ')']).filter_map(text).collect()
}
