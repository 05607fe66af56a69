//! Random commits, held to what the program finds on the disk in a checkout of each.

use std::collections::BTreeMap;
use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use voicemd_core::{Axis, Discovery, DiskTree, Linter, Selector};

use super::with_budget;
use crate::sandbox::Sandbox;

/// `sub` is a submodule.
const FOLDERS: [&str; 7] = [".", "a", "a/x", "b", "b/x", "sub", "sub/x"];
/// Those that can be moved, or give way to a link.
const MOVABLE: [&str; 5] = ["a", "a/x", "b", "c", "d"];
const SHARED: [&str; 3] = ["shared.md", "sub/shared.md", "sub/x/shared.md"];

#[derive(Clone, Debug)]
enum Edit {
    Own(&'static str, Text),
    Shared(&'static str, Text),
    Delete(&'static str),
    Extend(&'static str, &'static str),
    LinkFile(&'static str, &'static str),
    LinkFolder(&'static str, &'static str),
    Move(&'static str, &'static str),
    Marker(&'static str),
    Unrelated,
}

#[derive(Clone, Debug)]
struct Text {
    budget: usize,
    depth: usize,
    ban: &'static str,
}

impl Text {
    fn contract(&self) -> String {
        with_budget(self.budget, self.depth).replace("we guarantee", self.ban)
    }
}

fn edit() -> impl Strategy<Value = Edit> {
    let text = || {
        (select(&[900, 1200, 5000][..]), select(&[12, 30][..]), select(&["we vow", "act now"][..]))
            .prop_map(|(budget, depth, ban)| Text { budget, depth, ban })
    };
    let (folder, movable, shared) =
        (|| select(&FOLDERS[..]), || select(&MOVABLE[..]), || select(&SHARED[..]));
    prop_oneof![
        3 => (folder(), text()).prop_map(|(at, text)| Edit::Own(at, text)),
        3 => (shared(), text()).prop_map(|(at, text)| Edit::Shared(at, text)),
        1 => select(&FOLDERS[1..]).prop_map(Edit::Delete),
        1 => (movable(), shared()).prop_map(|(at, file)| Edit::Extend(at, file)),
        1 => (movable(), shared()).prop_map(|(at, file)| Edit::LinkFile(at, file)),
        4 => (movable(), folder()).prop_map(|(at, to)| Edit::LinkFolder(at, to)),
        1 => (movable(), movable()).prop_map(|(from, to)| Edit::Move(from, to)),
        1 => movable().prop_map(Edit::Marker),
        1 => Just(Edit::Unrelated),
    ]
}

/// `target`, which starts at the top, as it is named from `folder`.
fn from(folder: &str, target: &str) -> String {
    "../".repeat(folder.split('/').filter(|part| *part != ".").count()) + target
}

impl Sandbox {
    /// An edit that has no real folder to be made in is left out.
    fn apply(&self, edit: &Edit) {
        let is_real = |folder: &str| {
            let path = self.path(folder);
            path.canonicalize().is_ok_and(|real| real == path)
        };
        let parent = |path: &'static str| path.rsplit_once('/').map_or(".", |(above, _)| above);
        let vacate = |folder: &str| {
            let file = format!("{folder}/VOICE.md");
            _ = fs::remove_file(self.path(&file));
            file
        };
        match *edit {
            Edit::Own(at, ref text) if is_real(at) => _ = self.write(&vacate(at), text.contract()),
            Edit::Shared(at, ref text) => _ = self.write(at, text.contract()),
            Edit::Delete(at) if is_real(at) => _ = vacate(at),
            Edit::Extend(at, file) if is_real(at) => {
                self.write(&vacate(at), format!("---\nextends: {}\n---\n", from(at, file)));
            }
            Edit::LinkFile(at, file) if is_real(at) => {
                _ = self.symlink(&vacate(at), &from(at, file))
            }
            Edit::LinkFolder(at, to) if is_real(parent(at)) => {
                _ = self.relink(at, &from(parent(at), to))
            }
            Edit::Move(old, new) if is_real(parent(old)) && is_real(parent(new)) => {
                _ = fs::rename(self.path(old), self.path(new));
            }
            Edit::Marker(at) if is_real(at) => _ = self.write(&format!("{at}/.voicemd-root"), ""),
            _ => _ = self.write("notes.txt", self.read("notes.txt") + "."),
        }
    }

    fn commit_both(&self) {
        self.at("sub").git("add --all").run("git", "commit --message=Edit");
        self.commit();
    }

    /// What an agent gets in each folder, links included, under each selector. It is nothing where
    /// the contract is refused.
    fn policies(&self) -> BTreeMap<String, Vec<Option<(String, Linter)>>> {
        let engineer = Selector::default().with(Axis::Audience, "engineer");
        let selectors = [Selector::default(), engineer.with(Axis::Surface, "phone")];
        let tops = FOLDERS.iter().chain(&MOVABLE);
        let folders = tops.flat_map(|top| [top.to_string(), format!("{top}/x")]);
        let policy = |folder: String| {
            let contract = Discovery::new(self.path(&folder)).load(&DiskTree).ok();
            let under = |selector| {
                let context = contract.as_ref()?.select(selector).ok()?;
                Some((context.prompt(), context.linter()))
            };
            (folder, selectors.iter().map(under).collect())
        };
        folders.filter(|folder| self.path(folder).is_dir()).map(policy).collect()
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 16,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_policy_that_differs_between_checkouts_is_never_no_changes(
        commits in prop::collection::vec(prop::collection::vec(edit(), 1..3), 8),
    ) {
        let repo = Sandbox::repository();
        let first = Text { budget: 5000, depth: 12, ban: "we guarantee" }.contract();
        repo.at("sub").git("init");
        for folder in FOLDERS {
            repo.write(&format!("{folder}/notes.txt"), folder);
        }
        for file in SHARED.into_iter().chain(["VOICE.md"]) {
            repo.write(file, &first);
        }
        repo.write("a/VOICE.md", "---\nextends: ../sub/shared.md\n---\n")
            .write("b/x/VOICE.md", "Never quote a price.")
            .symlink("c", "b")
            .commit_both();

        let mut before = repo.policies();
        for edits in &commits {
            edits.iter().for_each(|edit| repo.apply(edit));
            let of_work_tree = repo.voicemd("diff --format=json");
            repo.commit_both();
            let after = repo.policies();
            let differs = |folder: &&String| after.get(*folder).is_some_and(|new| *new != before[*folder]);
            let changed: Vec<_> = before.keys().filter(differs).collect();
            for run in [of_work_tree, repo.voicemd("diff --format=json HEAD~1 HEAD")] {
                // Every object is at hand, so there is no excuse for an exit status of 2.
                prop_assert!(run.code < 2, "{run}");
                let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
                let mut changes = report["changes"].as_array().unwrap().iter();
                let is_told = run.code == 1 || changes.any(|it| it["direction"] != "cosmetic");
                prop_assert!(is_told || changed.is_empty(), "{edits:?} changed {changed:?}\n{run}");
            }
            before = after;
        }
    }
}
