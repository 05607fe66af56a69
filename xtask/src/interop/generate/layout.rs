//! Lays generated sources out on disk: folders, overrides, `extends`, links, markers and a global file.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value, json};
use voicemd_core::CANDIDATES;

use super::dice::Dice;
use super::{contract, yaml};
use crate::interop::jobs::Job;
use crate::workspace::write;

const FOLDERS: [&str; 4] = ["apps", "고객 지원", "v1.2", "team"];
const BAD_EXTENDS: [&str; 7] =
    ["missing.md", "https://example.com/VOICE.md", ".env.md", ".", "VOICE.md", "/", "loop.md"];

/// Builds one hierarchy in `sandbox`, and returns a job with the flags and variables that find it.
pub(super) fn build(dice: &mut Dice, sandbox: &Path) -> Result<Job> {
    let project = sandbox.join("project");
    let marker = dice.pick(&[
        ".voicemd-root",
        ".git/HEAD",
        ".git/HEAD",
        ".hg/store",
        "package.json",
        "notes.txt",
    ]);
    write(&project.join(marker), "")?;
    write(&sandbox.join("outside.md"), "Outside the project.")?;

    let mut folder = project.clone();
    let mut files = Vec::new();
    let is_plain = dice.chance(6);
    for depth in 0..=dice.below(4) {
        if depth > 0 {
            folder.push(dice.pick(&FOLDERS));
        }
        std::fs::create_dir_all(&folder)?;
        let is_root = depth > 0 && dice.chance(7);
        if is_root {
            write(&folder.join(dice.pick(&[".voicemd-root", ".svn/entries", "go.mod"])), "")?;
        }
        for _ in 0..if depth == 0 { 1 } else { dice.pick(&[0, 1, 1, 1, 2]) } {
            let file =
                folder.join(if dice.chance(65) { CANDIDATES[1] } else { dice.pick(&CANDIDATES) });
            let data = (!is_plain && (depth == 0 || dice.chance(85)))
                .then(|| contract::source(dice, depth == 0 || is_root));
            place(dice, &file, data, sandbox)?;
            files.push(file.display().to_string());
        }
    }

    let mut job = Job::new(&folder, &[]);
    job.env.insert("HOME", sandbox.join("home").display().to_string());
    if dice.chance(15) {
        let home = sandbox.join(dice.pick(&["home/.config/voicemd", "elsewhere"]));
        let data = contract::source(dice, false);
        place(dice, &home.join("VOICE.md"), Some(data), sandbox)?;
        job.env.extend(
            home.ends_with("elsewhere").then(|| ("VOICE_MD_HOME", "~/../elsewhere".to_owned())),
        );
        std::fs::create_dir_all(sandbox.join("home"))?;
        job.args.extend(dice.chance(25).then(|| "--no-global".to_owned()));
    }
    match dice.below(20) {
        0 | 1 => job.args.extend(files.iter().map(|file| format!("--path={file}"))),
        2 => drop(job.env.insert("VOICE_MD", files.join(dice.pick(&[":", " : ", "::"])))),
        3 => drop(job.env.insert(
            "VOICE_MD_ROOT",
            dice.pick(&[sandbox, &folder, &sandbox.join("home")]).display().to_string(),
        )),
        4 => job
            .args
            .push(format!("--start={}", dice.pick(&["..", "missing", "VOICE.md", "missing/.."]))),
        5 => {
            let link = dice.pick(&[sandbox, &project]).join("shortcut");
            symlink(dice.pick(&[sandbox, &folder, &folder]), &link)?;
            job.args.push(format!("--start={}", link.display()));
        }
        _ => {}
    }
    Ok(job)
}

/// Writes a source at `file`, or a link to one, and whatever it extends.
fn place(
    dice: &mut Dice,
    file: &Path,
    mut data: Option<Map<String, Value>>,
    sandbox: &Path,
) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    if let Some(data) = data.as_mut().filter(|_| dice.chance(25)) {
        let mut paths = Vec::new();
        for name in dice.several(&["shared/brand.md", "./legal.md"], 2) {
            let mut base = contract::source(dice, false);
            // Two branches that meet again.
            if dice.chance(50) {
                write(&folder.join("common.md"), "Said once.")?;
                base.insert(
                    "extends".into(),
                    json!(if name.starts_with("shared") { "../common.md" } else { "common.md" }),
                );
            }
            write(&folder.join(name), text(dice, Some(base)))?;
            paths.push(name.to_owned());
        }
        if dice.chance(12) {
            write(&folder.join(".env.md"), "SECRET=1")?;
            symlink(Path::new("loop.md"), &folder.join("loop.md"))?;
            let outside = sandbox.join("outside.md").display().to_string();
            paths.push(if dice.chance(25) { outside } else { dice.pick(&BAD_EXTENDS).to_owned() });
        }
        data.insert(
            "extends".into(),
            if paths.len() == 1 && dice.chance(50) { json!(paths[0]) } else { json!(paths) },
        );
    }
    _ = std::fs::remove_file(file);
    if !dice.chance(5) {
        return write(file, text(dice, data));
    }
    write(&folder.join("linked.md"), text(dice, data))?;
    symlink(
        dice.pick(&[
            Path::new("linked.md"),
            Path::new("./linked.md"),
            Path::new("gone.md"),
            &sandbox.join("outside.md"),
        ]),
        file,
    )
}

fn text(dice: &mut Dice, data: Option<Map<String, Value>>) -> Vec<u8> {
    let body: Vec<_> = (0..dice.below(4)).map(|_| dice.text()).collect();
    let body = body.join(dice.pick(&["\n", "\n\n", "  \n\n\n"]));
    let mut text = match data {
        None => body,
        Some(data) => {
            let opening = if dice.chance(1) { dice.pick(&["\n---\n", "--- \n"]) } else { "---\n" };
            let closing =
                if dice.chance(1) { dice.pick(&["--- \n", "...\n", "---"]) } else { "---\n" };
            format!("{opening}{}{closing}{body}", yaml::frontmatter(dice, &data))
        }
    };
    if dice.chance(15) {
        text = text.replace('\n', dice.pick(&["\r\n", "\r\n", "\r"]));
    }
    let mark: &[u8] = match dice.below(200) {
        0 => b"\xe9",
        1..15 => b"\xef\xbb\xbf",
        _ => b"",
    };
    [mark, text.as_bytes()].concat()
}

fn symlink(target: &Path, link: &Path) -> Result<()> {
    _ = std::fs::remove_file(link);
    #[cfg(unix)]
    std::os::unix::fs::symlink(target, link)?;
    #[cfg(windows)]
    std::os::windows::fs::symlink_file(target, link)?;
    Ok(())
}
