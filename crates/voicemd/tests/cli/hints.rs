//! The libraries know no flags, so the program must add each to the right problem.

use crate::sandbox::{CONTRACT, Sandbox};

#[test]
fn a_problem_with_a_contract_says_what_to_type() {
    Sandbox::new().voicemd("compile").ends(2, "create one with `voicemd init`");
    let here = Sandbox::repository();
    here.write("VOICE.md", "Be brief.").write("a/VOICE.md", "Be kind.").commit();
    for (args, status, words) in [
        ("compile --tone warm", 2, "it defines no tones; leave out `--tone`"),
        ("compile --max-chars 9", 2, "raise `--max-chars`"),
        ("compile --path b.md", 2, "check the path given with `--path` or in VOICE_MD"),
        ("validate", 0, "add frontmatter; `voicemd init --mode full` shows how"),
        ("doctor", 0, "add frontmatter; `voicemd init --mode full` shows how"),
        ("diff --path a", 2, "name a folder with `--start DIR`"),
        ("diff --start VOICE.md", 2, "name a file with `--path FILE`"),
    ] {
        here.voicemd(args).ends(status, words);
    }
    here.env("VOICE_MD_ROOT", "b").voicemd("compile").ends(2, "check the path in VOICE_MD_ROOT");
    here.env("VOICE_MD_ROOT", "a").voicemd("compile").ends(2, "or unset VOICE_MD_ROOT");
}

#[test]
fn a_refused_install_or_import_says_what_to_type() {
    let here = Sandbox::new();
    here.write("VOICE.md", CONTRACT).write(".aider.voice.yml", "Mine.").write("cast.json", "{}");
    here.write("brand.md", "---\nname: Shop\n---\n");
    for (args, words) in [
        ("install --root b", "name the top of the project with `--root DIR`"),
        ("install --target aider", "leave out its target with `--target`"),
        ("import VOICE.md", "check it with `voicemd validate`"),
        ("import brand.md", "add `--from efeonce`"),
        ("import cast.json", "; with `--from npc`, a `name` is enough"),
        ("import cast.json --from efeonce", "leave out `--from`"),
    ] {
        here.voicemd(args).ends(2, words);
    }
}

#[test]
fn a_warning_in_a_report_has_its_code_and_says_what_to_type() {
    let section = |key: &str, from: usize| {
        let members =
            (from..from + 20).map(|n| format!("n{n}: {{response: {{max_words: {n}}}}}, "));
        format!("{key}: {{{}}}\n", members.collect::<String>())
    };
    let sections = section("audiences", 100) + &section("surfaces", 200) + &section("tones", 300);
    let text = format!("---\nvoice_spec: '0.1'\nkind: VoiceContract\nname: Shop\n{sections}---\n");
    let repo = Sandbox::repository();
    repo.write("VOICE.md", text).commit().replace("VOICE.md", "{response: {max_words: 300}}", "{}");

    let report = repo.report("");
    assert_eq!(report["warnings"][0]["code"], "too-many-combinations");
    assert!(report["warnings"][0]["help"].as_str().unwrap().contains("`--audience`"));
    repo.voicemd("diff").ends(0, "`--audience`");
}
