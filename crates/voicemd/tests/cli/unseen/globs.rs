//! Globs under `paths` whose wildcards lead through links and submodules.

use super::without_ban;
use crate::sandbox::{CONTRACT, Sandbox};

const POLICY: &str = ".voicemd/review.yaml";
const SKILLS: &str = "skills/*/SKILL.md";

fn listing(glob: &str) -> Sandbox {
    let repo = Sandbox::repository();
    repo.write(POLICY, format!("fail_on: unclear\npaths: ['{glob}']"));
    repo.write("skills/a/SKILL.md", "Be kind.").commit();
    repo
}

#[test]
fn a_wildcard_matches_through_a_link() {
    for glob in [SKILLS, "skills/**", "skills/**/SKILL.md", "s*/?/*.md"] {
        let repo = listing(glob);
        repo.write("v/b/SKILL.md", CONTRACT).commit().symlink("skills/b", "../v/b");
        assert_eq!(repo.listed(""), ["added skills/b/SKILL.md"], "{glob}");
        repo.commit().voicemd("bundle HEAD --out ../out").ends(0, "2 contracts");
        repo.write("v/b/SKILL.md", without_ban()).loses_the_ban("", &["skills/b/SKILL.md"]);
        repo.commit().loses_the_ban("HEAD~1 HEAD", &["skills/b/SKILL.md"]);
        assert_eq!(repo.git("rm skills/b").listed("--staged"), ["removed skills/b/SKILL.md"]);
    }
}

#[test]
fn a_wildcard_matches_in_a_submodule() {
    let repo = listing("*/SKILL.md");
    repo.with_submodule("b", "SKILL.md").commit();
    repo.voicemd("bundle HEAD --out ../out").ends(0, "1 contract");
    repo.at("b").write("SKILL.md", without_ban());
    repo.loses_the_ban("", &["b/SKILL.md"]);
    repo.at("b").commit();
    repo.commit().loses_the_ban("HEAD~1 HEAD", &["b/SKILL.md"]);
}

#[test]
fn an_unfetched_submodule_is_refused_where_it_could_matter() {
    let repo = listing(SKILLS);
    repo.bump("skills/a/vendor", "1").done("bundle HEAD --out ../out");
    repo.bump("skills/b", "1").bump("skills/b", "2");
    assert!(repo.refusal("HEAD~1 HEAD --fail-on never").contains("could match there"));
    repo.voicemd("diff HEAD HEAD").ends(0, "submodule skills/b");
    assert_eq!(repo.voicemd("bundle HEAD --out ../second").code, 2);
    repo.write(POLICY, format!("fail_on: any\npaths: ['{SKILLS}']\nignore: [skills/b]")).commit();
    repo.bump("skills/b", "3").done("diff HEAD~1 HEAD");
}

#[test]
fn a_link_out_of_the_repository_is_refused_until_it_is_mended() {
    for glob in ["skills/*/*.md", "skills/b/*.md"] {
        let repo = listing(glob);
        repo.write("VOICE.md", CONTRACT).commit().symlink("skills/b", "../../elsewhere");
        assert!(repo.refusal("").contains("`skills/b` leads out of the repository"));
        repo.commit().voicemd("diff").ends(0, "were not checked");
        assert_eq!(repo.voicemd("bundle HEAD --out ../out").code, 2);
        assert!(repo.relink("skills/b", "../../other").refusal("").contains("leads out"));
        repo.git("rm --force skills/b").done("diff");
    }
}

#[test]
fn circles_of_links_end_and_repetition_is_bounded() {
    let repo = listing("skills/**/SKILL.md");
    repo.write("skills/a/SKILL.md", CONTRACT);
    repo.symlink("skills/a/self", ".").symlink("skills/a/up", "..").commit();
    repo.write("skills/a/SKILL.md", without_ban()).loses_the_ban("", &["skills/a/SKILL.md"]);
    for level in 0..20 {
        for name in ["left", "right"] {
            repo.symlink(&format!("skills/{level}/{name}"), &format!("../{}", level + 1));
        }
    }
    assert!(repo.commit().refusal("HEAD HEAD").contains("folders to match"));
}
