//! Repositories that lack something. Each must work or say how to mend it; none may read as "no changes".

use voicemd_core::Sha256;

use crate::sandbox::{CONTRACT, Sandbox};

const BOTH: [&str; 2] = ["changed .", "changed app"];

/// Runs the Git command that the refusal names.
fn mend(repo: &Sandbox, args: &str) {
    let refusal = repo.refusal(args);
    let command = refusal.split('`').find_map(|part| part.strip_prefix("git "));
    repo.git(command.unwrap_or_else(|| panic!("{refusal}")));
}

#[test]
fn a_shallow_clone_without_the_base() {
    let clone = Sandbox::repository().with_history().clone_with("--depth=1");
    assert!(clone.listed("").is_empty());
    for args in ["HEAD^", "HEAD^!", "HEAD~2..HEAD"] {
        assert!(clone.refusal(args).contains("git fetch --unshallow"), "{args}");
    }
    mend(&clone, "HEAD~1");
    assert_eq!(clone.listed("HEAD~1"), BOTH);
}

#[test]
fn a_clone_of_one_branch_without_the_other() {
    for flags in ["--depth=1", "--single-branch"] {
        let repo = Sandbox::repository().with_history();
        repo.git("switch --create topic HEAD~1").write("app/VOICE.md", "Be curt.").commit();
        let clone = repo.clone_with(flags);
        mend(&clone, "origin/main...HEAD");
        assert_eq!(clone.listed("origin/main...HEAD"), ["changed app"]);
    }
}

#[test]
fn a_shallow_clone_without_the_merge_base() {
    let repo = Sandbox::repository().with_history();
    repo.git("switch --create topic HEAD~1").write("app/VOICE.md", "Be curt.").commit();
    let clone = repo.clone_with("--depth=1 --no-single-branch");
    mend(&clone, "origin/main...HEAD");
    assert_eq!(clone.listed("origin/main...HEAD"), ["changed app"]);
}

#[test]
fn a_shallow_clone_that_has_only_an_older_common_ancestor() {
    let repo = Sandbox::repository().with_history();
    repo.git("branch side HEAD~1").git("switch --create topic").commit().commit().commit().commit();
    repo.git("switch side").write("side.txt", "").commit().git("switch topic").git("merge side");
    let clone = repo.clone_with("--depth=3 --no-single-branch");
    assert_ne!(
        clone.git_output("merge-base origin/main HEAD"),
        repo.git_output("merge-base main topic")
    );
    mend(&clone, "origin/main...HEAD");
    assert!(clone.listed("origin/main...HEAD").is_empty());
}

#[test]
fn a_partial_clone_without_a_blob_or_a_tree() {
    for filter in ["blob:none", "tree:0"] {
        let clone = Sandbox::repository().with_history().clone_with(&format!("--filter={filter}"));
        mend(&clone, "HEAD~1");
        assert_eq!(clone.listed("HEAD~1"), BOTH);
    }
}

#[test]
fn an_lfs_pointer_is_read_through_or_refused() {
    let repo = Sandbox::repository();
    let id = Sha256::of(CONTRACT).to_string();
    let pointer = format!(
        "version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {}\n",
        CONTRACT.len()
    );
    repo.write("VOICE.md", pointer).commit().write("VOICE.md", CONTRACT);
    assert!(repo.refusal("").contains("git lfs fetch"));
    repo.write(&format!(".git/lfs/objects/{}/{}/{id}", &id[..2], &id[2..4]), CONTRACT);
    assert!(repo.listed("").is_empty());
    assert_eq!(repo.replace("VOICE.md", "50", "80").listed(""), ["changed ."]);
}

#[test]
fn a_reftable_repository() {
    let repo = Sandbox::new();
    if repo.run("git", "init --ref-format=reftable").code == 0 {
        mend(&repo.with_history(), "HEAD~1");
        assert_eq!(repo.at("../copy").listed("HEAD~1"), BOTH);
    } else {
        // Git before 2.45 cannot make one, but the setting is all that is looked at.
        repo.git("init")
            .with_history()
            .git("config core.repositoryFormatVersion 1")
            .git("config extensions.refStorage reftable");
    }
    assert!(repo.refusal("HEAD~1").contains("git refs migrate --ref-format=files"));
}

#[test]
fn a_corrupt_or_missing_object() {
    let repo = Sandbox::repository().with_history();
    let id = repo.git_output("rev-parse HEAD~1:VOICE.md");
    let object = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    std::fs::remove_file(repo.path(&object)).unwrap();
    assert!(repo.refusal("HEAD~1").contains("git fsck"));
    assert!(repo.write(&object, "garbage").refusal("HEAD~1").contains("git fsck"));
}

#[test]
fn an_index_in_conflict() {
    let repo = Sandbox::repository().with_history();
    repo.git("switch --create topic HEAD~1")
        .replace("VOICE.md", "50", "20")
        .commit()
        .run("git", "merge main");
    assert!(repo.refusal("--staged").contains("merge conflict in VOICE.md"));
    assert!(repo.voicemd("diff").stdout.contains("the file has a merge conflict"));
}

#[test]
fn a_tree_that_repeats_one_subtree_a_billion_times() {
    let repo = Sandbox::repository().with_history();
    let mut tree = repo.git_output("rev-parse HEAD:app");
    for _ in 0..9 {
        tree = repo
            .stdin(&(0..10).map(|name| format!("040000 tree {tree}\t{name}\n")).collect::<String>())
            .git_output("mktree");
    }
    assert!(repo.refusal(&format!("HEAD {tree}")).contains("more than 100000 contracts"));
}
