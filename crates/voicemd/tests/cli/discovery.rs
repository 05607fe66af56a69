//! Which files apply on a disk.

use insta::assert_snapshot;

use crate::sandbox::Sandbox;

fn project() -> Sandbox {
    let here = Sandbox::new();
    here.write("../VOICE.md", "Outside.")
        .write("../home/.config/voicemd/VOICE.md", "Mine.")
        .write(".git/HEAD", "");
    here.write("VOICE.md", "Top.")
        .write("app/VOICE.md", "App.")
        .write("app/package.json", "{}")
        .at("app")
}

fn found(here: &Sandbox, flags: &str) -> Vec<String> {
    serde_json::from_str(
        &here.voicemd(&format!("discover --json {flags}")).stdout.replace("$TOP/", ""),
    )
    .unwrap()
}

#[test]
fn the_global_file_comes_first_and_the_root_ends_the_search() {
    assert_eq!(
        found(&project(), ""),
        ["home/.config/voicemd/VOICE.md", "repo/VOICE.md", "repo/app/VOICE.md"]
    );
    assert_eq!(found(&project(), "--no-global --start .."), ["repo/VOICE.md"]);
}

#[test]
fn variables_steer_the_search_and_flags_beat_them() {
    let here = project().env("VOICE_MD_HOME", "nowhere");
    assert_eq!(found(&here.env("VOICE_MD_ROOT", "."), ""), ["repo/app/VOICE.md"]);
    let listed = here.env("VOICE_MD", std::env::join_paths(["VOICE.md", "../VOICE.md"]).unwrap());
    assert_eq!(found(&listed, ""), ["repo/app/VOICE.md", "repo/VOICE.md"]);
    assert_eq!(found(&listed, "--path ../../VOICE.md"), ["VOICE.md"]);
    assert_eq!(here.env("VOICE_MD_ROOT", ".").voicemd("discover --start ..").code, 2);
}

#[test]
fn a_miss_points_at_files_that_discovery_does_not_reach() {
    let here = Sandbox::repository().write("docs/VOICE.md", "Hi.").clone();
    assert_snapshot!(format!("{}{}", here.voicemd("discover"), here.voicemd("compile")), @"
    No VOICE.md found.
    [stderr]
    warning: there are files that discovery does not reach
     |
     = help: discovery looks only upwards, for exactly VOICE.md; use `--path FILE` for docs/VOICE.md
    [exit 1]
    [stderr]
    error: no VOICE.md applies to $TOP/repo
     |
     = help: discovery looks only upwards, for exactly VOICE.md; use `--path FILE` for docs/VOICE.md
    [exit 2]
    ");
}

#[cfg(unix)]
#[test]
fn a_link_cannot_widen_the_root() {
    let here = project();
    here.symlink("VOICE.override.md", "../../VOICE.md").symlink("../out", "../home");
    for command in ["compile", "compile --start ../out"] {
        let run = here.voicemd(command);
        assert!(run.code == 2 && run.stderr.contains("outside the root"), "{run}");
    }
}
