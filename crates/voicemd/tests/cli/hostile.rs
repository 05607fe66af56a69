//! Commits from a stranger. Each command runs under a cap on its memory, and on its processor time.

use crate::sandbox::{CONTRACT, PROGRAM, Run, Sandbox};

/// The heap and the stacks, in KiB. The time only stops a command that would never end.
const CAPS: &str = "ulimit -d 100000; ulimit -t 60; export RAYON_NUM_THREADS=2";

impl Sandbox {
    fn capped(&self, args: &str) -> Run {
        self.stdin(&format!("{CAPS}; {PROGRAM} {args}")).run("sh", "")
    }

    fn shell(&self, script: &str) -> &Self {
        self.stdin(&format!("set -e; {script}")).run("sh", "").ends(0, "");
        self
    }

    /// Commits one more entry at the top, with no work tree. `script` sets `$entry` to its mode, type and id.
    fn graft(&self, name: &str, script: &str) -> &Self {
        self.shell(&format!(
            r#"{script}
            top=$( (git ls-tree HEAD | grep -v "{name}$" || true; printf '%s\t{name}\n' "$entry") | git mktree)
            git update-ref HEAD "$(git commit-tree -p HEAD -m Edit "$top")""#
        ))
    }
}

fn committed() -> Sandbox {
    Sandbox::repository().write("VOICE.md", CONTRACT).commit().clone()
}

fn with_settings(settings: &str) -> String {
    CONTRACT.replace("profiles:", &format!("{settings}\nprofiles:"))
}

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[test]
fn frontmatter_that_would_explode_is_refused() {
    let laughs =
        repeated(9, |it| format!("x-{}: &a{0} [{}]\n", it + 1, format!("*a{it},").repeat(9)));
    let long = "word ".repeat(180_000);
    for (settings, words) in [
        (format!("x-0: &a0 [ha]\n{laughs}"), "over 20000 values"),
        (
            format!("x-a: &a {long}\nx-b: &b [{}]\nx-c: [{}]", "*a,".repeat(45), "*b,".repeat(50)),
            "aliases repeat",
        ),
        (format!("x-a: {}{}", "[".repeat(100_000), "]".repeat(100_000)), "327 deep"),
        (
            format!("x-a: [{}]", format!("!t {},", "a".repeat(400)).repeat(1_000)),
            "tags are not allowed",
        ),
        (format!("extends: [{}]", repeated(19_000, |it| format!("n{it},"))), "`n0`"),
        (format!("identity:\n  ? x-{long}\n  : {{a: 1}}"), "over 2048 bytes"),
        (format!("rules: [{{id: {long}, flags: [a]}}]"), "over 2048 bytes"),
        ("extends: other.md".to_owned(), "runs in a circle"),
    ] {
        let place = committed();
        place
            .write("other.md", "---\nextends: VOICE.md\n---")
            .write("VOICE.md", with_settings(&settings));
        let run = place.capped("validate");
        assert!(run.ends(2, words).stderr.len() < 100_000);
        place.capped("diff").ends(1, words);
    }
}

#[test]
fn a_loop_of_links_is_named() {
    let place = committed();
    place.symlink("a/VOICE.md", "b").symlink("a/b", "VOICE.md");
    for command in ["validate --start a", "diff"] {
        place.capped(command).ends(0, "a/VOICE.md is not read: it is a link that leads to no file");
    }
    place.write("VOICE.md", with_settings("extends: a/b"));
    place.capped("diff").ends(1, "a loop of symbolic links");
}

#[test]
fn a_huge_object_is_never_inflated() {
    const ZEROS: &str =
        "head -c 200000000 /dev/zero | git -c core.compression=1 hash-object -w --stdin";
    let place = committed();
    place.graft("VOICE.md", &format!(r#"entry="100644 blob $({ZEROS})""#));
    place.shell("truncate -s 1G VOICE.md").capped("validate").ends(2, "the limit is 1048576");
    place.capped("diff HEAD~1 HEAD").ends(1, "has 200000000 bytes");
    place.graft("folder", &format!(r#"entry="040000 tree $({ZEROS} -t tree --literally)""#));
    place.capped("diff HEAD~1 HEAD").ends(2, "has 200000000 bytes; the limit is");
}

#[test]
fn a_search_of_history_does_not_pass_over_an_unsound_tree() {
    let unknown = "0123456789abcdef".repeat(4);
    for (names, words) in [("..", "an entry named"), ("twin twin", "two entries of one name")] {
        let place = committed();
        let unsound = format!(
            r#"id=$(printf "100644 blob $(git rev-parse HEAD:VOICE.md)\t%s\n" {names} | git mktree)
            entry="040000 tree $id""#
        );
        let sound = r#"entry="040000 tree $(git mktree </dev/null)""#;
        place.graft("notes", sound).graft("notes", &unsound).graft("notes", sound);
        place.capped(&format!("which {unknown}")).ends(2, words);
    }
}

#[test]
fn a_subtree_that_repeats_a_billion_times_is_read_once() {
    for (leaf, code, words) in
        [("VOICE.md", 2, "more than 100000 contracts"), ("other", 0, "No changes")]
    {
        let bomb = format!(
            r#"id=$(printf '100644 blob %s\t{leaf}\n' $(git rev-parse HEAD:VOICE.md) | git mktree)
            for level in $(seq 9); do id=$(printf "040000 tree $id\t%s\n" $(seq 10) | git mktree); done
            entry="040000 tree $id""#
        );
        committed().graft("bomb", &bomb).capped("diff HEAD~1 HEAD").ends(code, words);
    }
}

#[test]
fn a_large_file_in_thousands_of_places_is_not_held_thousands_of_times() {
    const BLOB: &str = "id=$(yes '# A comment' | head -c 1000000 | git hash-object -w --stdin)";
    let place = committed();
    let folders = r#"id=$(printf '100644 blob %s\tVOICE.md\n' $id | git mktree)
        entry="040000 tree $(printf "040000 tree $id\t%s\n" $(seq 9000) | git mktree)""#;
    place
        .graft("base", &format!("{BLOB}; {folders}"))
        .graft("other", "entry=$(git ls-tree HEAD VOICE.md | cut -f1)");
    let roomier = CAPS.replace("100000", "400000");
    place
        .stdin(&format!("{roomier}; {PROGRAM} diff HEAD~1 HEAD"))
        .run("sh", "")
        .ends(2, "256 MiB of sources");

    let place = committed();
    let approvals = r#"id=$(printf "100644 blob $id\t%s.yaml\n" $(seq 9000) | git mktree)
        entry="040000 tree $(printf '040000 tree %s\tapprovals\n' $id | git mktree)""#;
    place
        .replace("VOICE.md", "50", "80")
        .commit()
        .graft(".voicemd", &format!("{BLOB}; {approvals}"));
    place.capped("diff HEAD~2 HEAD --fail-on any").ends(2, "the approvals that came and went");
}

#[test]
fn a_search_for_further_paths_does_not_stop_short_in_silence() {
    let place = committed();
    place.write(".voicemd/review.yaml", "paths: ['**/AGENTS.md']").commit();
    let bomb = r#"id=$(printf '100644 blob %s\tAGENTS.md\n' $(git rev-parse HEAD:VOICE.md) | git mktree)
        for level in $(seq 30); do id=$(printf "040000 tree $id\t%s\n" 1 2 | git mktree); done
        entry="040000 tree $id""#;
    place.graft("bomb", bomb).capped("diff HEAD~1 HEAD").ends(2, "to match `**/AGENTS.md` against");
}

#[test]
fn a_corrupt_object_is_an_error() {
    for object in ["HEAD:VOICE.md", "HEAD^{tree}", "HEAD"] {
        let place = committed();
        let id =
            place.write("VOICE.md", "Other.").commit().git_output(&format!("rev-parse {object}"));
        let file = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
        place.shell(&format!("chmod u+w {file}; truncate -s 14 {file}"));
        place.capped("diff HEAD~1 HEAD").ends(2, "help: ");
    }
}

#[test]
fn a_change_that_reaches_too_far_is_refused() {
    let place = committed();
    let profiles = repeated(250, |it| format!("  p{it}: {{}}\n"));
    let traits = format!("identity: {{traits: [{}]}}", repeated(9_000, |it| format!("t{it},")));
    place.write(
        "VOICE.md",
        with_settings(&traits).replace("  spoken", &format!("{profiles}  spoken")),
    );
    place.capped("diff").ends(2, "in one contract, the changes times the contexts");
}

#[test]
fn one_line_of_half_a_million_words_is_compared() {
    let line = |step: usize| repeated(500_000, |it| format!("{} ", it * it / step % 7));
    let place = committed();
    place.write("VOICE.md", line(3)).commit().write("VOICE.md", line(11));
    place.capped("diff").ends(0, "1 unclear");
}

#[test]
fn what_is_within_the_limits_but_awkward_ends() {
    let rules = |end: &str| {
        let rule = |it| {
            format!(
                "  - {{id: r{it}, pattern: 'a{}{end}', assert: must_not_match}}\n",
                ".".repeat(400 + it)
            )
        };
        with_settings(&format!("rules:\n{}", repeated(2, rule)))
    };
    let place = committed();
    place.write("VOICE.md", rules("b")).commit().write("VOICE.md", rules("[bc]"));
    place.capped("diff").ends(0, "rules[r1].pattern");

    let tones = repeated(3_000, |it| format!("  t{it}{}: {{}}\n", "x".repeat(200)));
    let profiles = repeated(3_000, |it| format!("  p{it}: {{tone: none}}\n"));
    place.write(
        "VOICE.md",
        with_settings(&format!("tones:\n{tones}")).replace("  spoken: {}", &profiles),
    );
    place.capped("validate").ends(1, "the tone `none` is not defined");

    let nested = format!("{}1{}", "[".repeat(60), "]".repeat(60));
    place.write("in.json", format!(r#"{{"name": "Odo", "speech_patterns": {{"a": {nested}}}}}"#));
    place.capped("import in.json 2>/dev/full").ends(0, "name: Odo");
}

#[test]
fn no_commit_puts_a_secret_or_an_outside_file_into_a_report() {
    let place = committed();
    place
        .write("../outside.md", "hunter2")
        .write(".env", "A=hunter2")
        .write(".env.d/VOICE.md", "hunter2");
    place.write(".voicemd/review.yaml", "fail_on: any\npaths: ['**', '.env']").commit();
    place.write(".env", "A=hunter3").symlink("linked/VOICE.md", "../.env");
    place.symlink("away/VOICE.md", "../../outside.md").symlink("up", "..");
    place.symlink("absolute/VOICE.md", place.path("../outside.md").to_str().unwrap());
    place
        .symlink(".voicemd/approvals/a.yaml", "../../.env")
        .symlink("config/VOICE.md", "../.git/config");
    for (index, target) in
        ["../.env", "../.ENV", "../../outside.md", "../up/outside.md", "../.git/config"]
            .iter()
            .enumerate()
    {
        place.write(&format!("{index}/VOICE.md"), format!("---\nextends: {target}\n---"));
    }
    place.commit();
    for sides in ["HEAD~1", "HEAD~1 HEAD", "HEAD~1 --staged", "HEAD HEAD~1"] {
        for format in ["text --verbose", "markdown", "json", "github", "sarif"] {
            let said =
                place.voicemd(&format!("diff {sides} --format {format}")).ends(1, "").to_string();
            assert!(!said.contains("hunter") && !said.contains("filemode"), "{said}");
        }
    }
}
