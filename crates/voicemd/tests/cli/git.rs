//! Git as people have it.

use crate::sandbox::{CONTRACT, Sandbox};

const BOTH: [&str; 2] = ["changed .", "changed app"];

#[test]
fn packed_objects_a_detached_head_and_a_subfolder() {
    let repo = Sandbox::repository().with_history();
    repo.git("gc --aggressive").git("switch --detach");
    assert_eq!(repo.listed("HEAD~1"), BOTH);
    assert_eq!(repo.at("app").listed("HEAD~1"), ["changed app"]);
    assert_eq!(repo.at("app").listed("HEAD~1 --path ../VOICE.md"), ["changed VOICE.md"]);
    assert_eq!(repo.at("..").listed("HEAD~1 --start repo"), BOTH);
    assert!(repo.refusal("--path ../elsewhere.md").contains("outside the repository"));
    assert!(repo.at("../plain").refusal("").contains("cannot open a Git repository"));
}

#[test]
fn a_linked_worktree_has_its_own_head_and_files() {
    let repo = Sandbox::repository().with_history();
    let linked = repo.git("worktree add --detach ../linked HEAD~1").at("../linked");
    assert!(linked.listed("").is_empty());
    assert_eq!(linked.listed("main"), BOTH);
}

#[test]
fn a_bare_repository_needs_two_revisions() {
    let bare = Sandbox::repository().with_history().clone_with("--bare");
    assert_eq!(bare.listed("HEAD~1 HEAD"), BOTH);
    assert_eq!(bare.listed("HEAD~1 HEAD --start app"), ["changed app"]);
    assert!(bare.refusal("HEAD~1").contains("voicemd diff HEAD~1 HEAD"));
}

#[test]
fn sha256_objects() {
    let repo = Sandbox::new().git("init --object-format=sha256").with_history();
    assert_eq!(repo.listed("HEAD~1"), BOTH);
    assert_eq!(
        repo.git("gc").report("--staged HEAD~1")["base"]["commit"].as_str().unwrap().len(),
        64
    );
}

#[test]
fn git_dir_makes_the_current_folder_the_work_tree() {
    let repo = Sandbox::repository().with_history();
    let elsewhere = repo
        .at("../elsewhere")
        .write("VOICE.md", repo.read("VOICE.md"))
        .env("GIT_DIR", repo.path(".git"));
    assert_eq!(elsewhere.listed(""), ["removed app"]);
}

#[cfg(unix)]
#[test]
fn a_pre_commit_hook_sees_what_is_being_committed() {
    let repo = Sandbox::repository().with_history();
    repo.hook(".git/hooks/pre-commit", "exec voicemd diff --staged --exit-code");
    for here in [repo.clone(), repo.git("worktree add --detach ../linked").at("../linked")] {
        // Both forms commit through a temporary index, which GIT_INDEX_FILE names.
        for form in ["--all", "app/VOICE.md"] {
            let run = here
                .write("app/VOICE.md", "Be curt.")
                .run("git", &format!("commit --message=Edit {form}"));
            assert!(run.code == 1 && run.stderr.contains("[-kind-]{+curt+}"), "{run}");
        }
        here.git("commit --allow-empty --message=Nothing");
    }
}

#[cfg(unix)]
#[test]
fn a_pre_receive_hook_sees_the_objects_of_the_push() {
    let repo = Sandbox::repository().with_history();
    repo.clone_with("--bare").hook(
        "hooks/pre-receive",
        "read -r old new _; exec voicemd diff \"$old\" \"$new\" --exit-code",
    );
    repo.write("app/VOICE.md", "Be curt.").commit();
    for (target, sign) in [("main", "[-kind-]{+curt+}"), ("main:new", "+ Be curt.")] {
        let run = repo.run("git", &format!("push ../clone {target}"));
        assert!(run.code == 1 && run.stderr.contains(sign), "{run}");
    }
}

#[test]
fn a_sparse_checkout_has_the_files_that_are_not_on_disk() {
    for flags in ["--no-sparse-index", "--sparse-index"] {
        let repo = Sandbox::repository()
            .write("app/deep/VOICE.md", "Deep.")
            .write("src/lib.rs", "")
            .with_history();
        repo.git(&format!("sparse-checkout set {flags} src"));
        assert!(!repo.path("app").exists());
        assert!(repo.listed("").is_empty() && repo.listed("--staged").is_empty());
        for args in ["HEAD~1", "--staged HEAD~1"] {
            assert_eq!(repo.listed(args), ["changed .", "changed app", "changed app/deep"]);
        }
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_inside_the_tree_and_never_out_of_it() {
    let repo = Sandbox::repository().with_history();
    repo.write("shared/voice.txt", "One.")
        .symlink("linked/VOICE.md", "../alias/voice.txt")
        .symlink("alias", "shared")
        .commit();
    repo.write("shared/voice.txt", "Two.");
    assert_eq!(repo.listed(""), ["changed linked"]);
    assert_eq!(
        repo.commit().clone_with("--config=core.symlinks=false").listed("HEAD~1"),
        ["changed linked"]
    );

    assert_eq!(repo.listed("HEAD~3 --start alias"), ["changed ."]);
    repo.git("mv shared/voice.txt shared/moved.txt");
    assert!(
        repo.voicemd("diff").stdout.contains("linked/VOICE.md is a link to ../alias/voice.txt")
    );

    repo.write("../secret.md", "Outside.").symlink("out/VOICE.md", "../../secret.md");
    for args in ["diff", "diff HEAD~1 HEAD"] {
        let run = repo.voicemd(args);
        assert!(
            run.code == 1 && run.stdout.contains("leads out") && !run.stdout.contains("Outside."),
            "{run}"
        );
        repo.commit();
    }
}

#[test]
fn a_first_commit() {
    let repo = Sandbox::repository().write("VOICE.md", CONTRACT).clone();
    assert_eq!(repo.listed(""), ["added ."]);
    assert_eq!(repo.git("add .").listed("--staged"), ["added ."]);
    let refusal = repo.commit().refusal("HEAD~1");
    let empty_tree = refusal.trim_end().trim_end_matches('`').rsplit(' ').next().unwrap();
    assert_eq!(repo.listed(empty_tree), ["added ."]);
}

#[cfg(unix)]
#[test]
fn no_other_program_runs_and_nothing_is_written() {
    let repo = Sandbox::repository().with_history();
    repo.hook("../bin/git", "echo > \"$HOME/../ran\"")
        .write(".gitattributes", "*.md filter=f diff=d");
    repo.git("config filter.f.clean git")
        .git("config diff.d.textconv git")
        .git("config core.fsmonitor git");
    let index = std::fs::read(repo.path(".git/index")).unwrap();
    assert_eq!(
        repo.at("../home").at("../repo").env("PATH", repo.path("../bin")).listed("HEAD~1"),
        BOTH
    );
    assert!(!repo.path("../ran").exists());
    assert_eq!(std::fs::read(repo.path(".git/index")).unwrap(), index);
}

#[cfg(unix)]
#[test]
fn a_root_marker_on_the_disk_counts_whatever_kind_of_file_it_is() {
    for make in ["touch", "mkdir", "mkfifo"] {
        let repo = Sandbox::repository();
        repo.write("VOICE.md", CONTRACT).write("team/VOICE.md", "Be brief.").commit();
        repo.voicemd("diff --fail-on loosened").ends(0, "No changes");
        repo.run(make, "team/.voicemd-root").ends(0, "");
        repo.voicemd("diff --fail-on loosened").ends(1, "loosened");
    }
}

#[cfg(unix)]
#[test]
fn only_a_real_repository_hides_an_untracked_contract() {
    for (script, code) in [
        ("git init", 0),
        ("git init --separate-git-dir ../../elsewhere", 0),
        ("git init --ref-format=reftable || git init", 0),
        ("mkdir .git", 1),
        ("touch .git", 1),
        ("git init && : >.git/HEAD", 1),
    ] {
        let repo = Sandbox::repository();
        repo.write("VOICE.md", CONTRACT)
            .commit()
            .write("new/VOICE.md", CONTRACT.replace("50", "900"));
        repo.at("new").stdin(script).run("sh", "").ends(0, "");
        assert_eq!(
            repo.git_output("status --short --untracked-files=all").contains("new/VOICE.md"),
            code == 1
        );
        repo.voicemd("diff --fail-on loosened").ends(code, "");
    }
}
