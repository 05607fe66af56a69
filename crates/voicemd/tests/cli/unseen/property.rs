//! Random commits, held to what the program finds on the disk in a checkout of each.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::Value;
use voicemd_core::{Axis, Discovery, DiskTree, Linter, Selector};

use super::with_budget;
use crate::sandbox::{Run, Sandbox};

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

impl Edit {
    /// Whether it opens a way into the submodule, as a link to the top also does.
    fn leads_into_submodule(&self) -> bool {
        match self {
            Self::Extend(_, to) | Self::LinkFile(_, to) | Self::LinkFolder(_, to) => {
                to.starts_with("sub") || *to == "."
            }
            _ => false,
        }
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

    /// Commits what is staged in the submodule, and then all the rest. Says whether that is a bump.
    fn commit_both(&self) -> bool {
        let is_bump = self.at("sub").run("git", "commit --message=Edit").code == 0;
        self.commit();
        is_bump
    }

    fn checkout(&self) -> Checkout {
        let engineer = Selector::default().with(Axis::Audience, "engineer");
        let selectors = [Selector::default(), engineer.with(Axis::Surface, "phone")];
        let tops = FOLDERS.iter().chain(&MOVABLE);
        let names = tops.flat_map(|top| [top.to_string(), format!("{top}/x")]);
        let folder = |name: String| {
            let contract = Discovery::new(self.path(&name)).load(&DiskTree).ok();
            let under = |selector| {
                let context = contract.as_ref()?.select(selector).ok()?;
                // A prompt quotes its budget, but only what that cuts is policy.
                let prompt = context.prompt();
                let lines = prompt.lines().filter(|line| !line.starts_with("- max prompt chars"));
                Some((lines.collect::<Vec<_>>().join("\n"), context.linter()))
            };
            let real = self.path(&name).canonicalize().unwrap();
            let real = real.strip_prefix(self.path("")).unwrap().to_owned();
            (from_top(&name), Folder { real, policy: selectors.iter().map(under).collect() })
        };
        names.filter(|name| self.path(name).is_dir()).map(folder).collect()
    }
}

/// Each folder, links included, by its name. The top's is empty.
type Checkout = BTreeMap<PathBuf, Folder>;

struct Folder {
    /// Where its name leads.
    real: PathBuf,
    /// What an agent gets there under each selector. It is nothing where the contract is refused.
    policy: Vec<Option<(String, Linter)>>,
}

fn from_top(name: &str) -> PathBuf {
    Path::new(name).strip_prefix(".").unwrap_or(Path::new(name)).to_owned()
}

/// The contracts, by either name, of which the report lists a change that has an effect.
fn told(run: &Run) -> BTreeSet<PathBuf> {
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let all = |key: &str| report[key].as_array().unwrap().iter();
    // Another order is cosmetic, and yet makes another prompt.
    let alters_a_prompt =
        |change: &Value| change["direction"] != "cosmetic" || change["kind"] == "reordered";
    let matters = |id: &Value| all("changes").any(|it| it["id"] == *id && alters_a_prompt(it));
    let contexts = all("contexts").filter(|context| {
        let is_edit =
            ["changed", "inert", "reordered"].iter().any(|word| context["status"] == *word);
        !is_edit || context["changes"].as_array().unwrap().iter().any(matters)
    });
    let names = contexts.flat_map(|context| [&context["contract"], &context["renamed_from"]]);
    let moved = all("moves").flat_map(|names| [&names["from"], &names["to"]]);
    names.chain(moved).filter_map(Value::as_str).map(from_top).collect()
}

/// The folders whose policy differs, and for which the report has nothing.
///
/// A contract speaks for a folder if it is at or above it, by its name or by where that leads, and
/// has the folder's own policy on each side that has the folder.
fn untold<'a>(sides: [&'a Checkout; 2], run: &Run) -> BTreeSet<&'a PathBuf> {
    let told = told(run);
    let is_untold = |name: &&PathBuf| {
        let folders = sides.map(|side| side.get(*name));
        let is_alike = |other: &Path| {
            let mut present =
                sides.iter().zip(folders).filter_map(|(side, own)| Some((side, own?)));
            present.all(|(side, own)| side.get(other).is_some_and(|it| it.policy == own.policy))
        };
        let is_news = match folders {
            [Some(old), Some(new)] => old.policy != new.policy,
            // One that comes or goes is no news if it only inherits, or if a link above it came or
            // went, and gave a second name to a folder that is checked under its first.
            [Some(lone), None] | [None, Some(lone)] => {
                let parent = name.parent().unwrap();
                let has_lone_parent = sides.iter().any(|side| !side.contains_key(parent));
                let is_second_name = has_lone_parent && lone.real != **name;
                !is_second_name && !is_alike(parent)
            }
            [None, None] => unreachable!(),
        };
        let reals = folders.into_iter().flatten().map(|folder| &folder.real);
        let mut above = reals.chain([*name]).flat_map(|path| path.ancestors());
        is_news && !above.any(|contract| told.contains(contract) && is_alike(contract))
    };
    sides.into_iter().flat_map(BTreeMap::keys).filter(is_untold).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 12,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_policy_that_differs_between_checkouts_is_never_no_changes(
        commits in prop::collection::vec(prop::collection::vec(edit(), 1..3), 8),
        shared in select(&SHARED[..2]),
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
        repo.write("a/VOICE.md", format!("---\nextends: ../{shared}\n---\n"))
            .write("b/x/VOICE.md", "Never quote a price.")
            .symlink("c", "b");
        repo.at("sub").git("add --all");
        repo.commit_both();

        let (mut checkouts, mut needs_submodule) = (vec![repo.checkout()], Vec::new());
        let mut is_read_from = shared.starts_with("sub");
        for edits in &commits {
            edits.iter().for_each(|edit| repo.apply(edit));
            repo.at("sub").git("add --all");
            let of_work_tree = repo.voicemd("diff --format=json");
            let is_bump = repo.commit_both();
            is_read_from |= edits.iter().any(Edit::leads_into_submodule);
            needs_submodule.push(is_bump || is_read_from);
            let after = repo.checkout();
            for run in [of_work_tree, repo.voicemd("diff --format=json HEAD~1 HEAD")] {
                // Every object is at hand, so there is no excuse for an exit status of 2.
                prop_assert!(run.code < 2, "{run}");
                let untold = untold([checkouts.last().unwrap(), &after], &run);
                prop_assert!(untold.is_empty(), "{edits:?} changed {untold:?}\n{run}");
            }
            checkouts.push(after);
        }

        let plain = repo.clone_with("");
        for (step, edits) in commits.iter().enumerate() {
            let head = format!("HEAD~{}", commits.len() - 1 - step);
            let run = plain.voicemd(&format!("diff --format=json --fail-on any {head}~1 {head}"));
            if run.code == 2 {
                let says_to_fetch = run.stderr.contains("git submodule update");
                prop_assert!(needs_submodule[step] && says_to_fetch, "{edits:?}\n{run}");
            } else {
                let untold = untold([&checkouts[step], &checkouts[step + 1]], &run);
                prop_assert!(untold.is_empty(), "{edits:?} changed {untold:?} in a clone\n{run}");
            }
        }
    }
}
