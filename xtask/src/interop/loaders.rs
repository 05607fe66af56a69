//! Our three lite loaders, beside the reference's.

use std::process::Command;

use anyhow::{Result, ensure};

use super::Tally;
use super::jobs::Rivals;
use crate::workspace::{output, root, write};

const FILES: [(&str, &str); 14] = [
    ("outside/VOICE.md", "Outside."),
    ("top/.git/HEAD", ""),
    ("top/.env.local", "SECRET=1"),
    ("top/VOICE.md", "\n  Top,\r\n\r\nwith CRLF. \t\r\n"),
    ("top/a b/VOICE.md", "Shadowed."),
    ("top/a b/VOICE.override.md", "Né $HOME `id` %s \\n"),
    ("top/a b/c/.voice/VOICE.md", "---\nname: x\n---\nDeep.\n\n\n"),
    ("top/a b/c/d/VOICE.md", ""),
    ("top/a b/c/d/e/package.json", "{}"),
    ("top/cut/.voicemd-root", ""),
    ("top/cut/on/VOICE.md", "Cut off."),
    ("plain/go.mod", ""),
    ("plain/VOICE.md", "Plain."),
    ("plain/in/file.txt", ""),
];
const LINKS: [(&str, &str); 6] = [
    ("top/inside/VOICE.md", "../cut/on/VOICE.md"),
    ("top/escape/VOICE.md", "../../outside/VOICE.md"),
    ("top/secret/VOICE.md", "../.env.local"),
    ("top/dangling/VOICE.md", "gone"),
    ("top/away", "../plain"),
    ("top/near", "a b/c"),
];
const STARTS: [&str; 15] = [
    "top",
    "top/a b",
    "top/a b/c/d/e",
    "top/cut",
    "top/cut/on",
    "top/inside",
    "top/escape",
    "top/secret",
    "top/dangling",
    "top/away",
    "top/near",
    "top/gone",
    "plain/in",
    "plain/in/file.txt",
    "outside",
];

pub(super) fn check(rivals: &Rivals<'_>) -> Result<Tally> {
    let top = rivals.scratch.join("loaders");
    FILES.iter().try_for_each(|(path, text)| write(&top.join(path), text))?;
    for (path, target) in LINKS {
        std::fs::create_dir_all(top.join(path).parent().unwrap_or(&top))?;
        output(Command::new("ln").args(["-s", target]).arg(top.join(path)))?;
    }
    let ours =
        [("python3", "voice_loader.py"), ("node", "load-voice.mjs"), ("sh", "load-voice.sh")];
    let mut results = Vec::new();
    for (start, named_root) in
        STARTS.map(|it| (it, "")).into_iter().chain([("top/a b/c", "top/a b"), ("plain", "top")])
    {
        let run = |program: &str, script| {
            let done = Command::new(program)
                .current_dir(&top)
                .env("VOICE_MD_ROOT", named_root)
                .arg(script)
                .arg(start)
                .output()?;
            anyhow::Ok((done.status.code(), String::from_utf8(done.stdout)?))
        };
        let expected = run("python3", rivals.reference.source("lite/voice_loader.py"))?;
        results.extend(ours.map(|(program, name)| {
            let found = run(program, root().join("scripts/lite").join(name))?;
            ensure!(found == expected, "{name} {start}: {found:?}, and the reference {expected:?}");
            Ok(())
        }));
    }
    Ok(Tally::of(results))
}
