//! Bundles that several keys sign.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox};

/// With the keys a, b and c; `../both` is signed by a and b, and `../last` by b alone.
fn signed() -> Sandbox {
    let repo = Sandbox::repository().with_history();
    for key in ["a", "b", "c"] {
        repo.run("openssl", &format!("genpkey -algorithm ed25519 -out ../{key}.pem")).ends(0, "");
        repo.run("openssl", &format!("pkey -in ../{key}.pem -pubout -out ../{key}.pub"))
            .ends(0, "");
    }
    repo.voicemd("bundle --out ../both --sign-key ../a.pem --sign-key ../b.pem").ends(0, " and ");
    repo.voicemd("bundle --out ../last --sign-key ../b.pem").ends(0, "");
    repo
}

fn verify(repo: &Sandbox, bundle: &str, keys: &str) -> (Run, Value) {
    let flags: String = keys.chars().map(|key| format!(" --key ../{key}.pub")).collect();
    let run = repo.run(env!("CARGO_BIN_EXE_verify-release"), &format!("../{bundle} --json{flags}"));
    let report = serde_json::from_str(&run.stdout).unwrap();
    (run, report)
}

#[test]
fn every_key_signs_and_every_key_that_is_asked_for_must_have() {
    let repo = signed();
    let signers = |bundle, keys| {
        let (run, report) = verify(&repo, bundle, keys);
        assert_eq!(report["signed_by"], report["signers"][0]);
        (run.code, report["signers"].as_array().unwrap().len())
    };
    let of_both = ["a", "b", "ab", "ba", "aa", "cab", "abc"].map(|keys| signers("both", keys));
    assert_eq!(of_both, [(0, 1), (0, 1), (0, 2), (0, 2), (0, 1), (1, 0), (1, 0)]);
    assert_eq!(["b", "ab", "ba"].map(|keys| signers("last", keys)), [(0, 1), (1, 0), (1, 0)]);

    let id = verify(&repo, "both", "a").1["signed_by"].as_str().unwrap().to_owned();
    verify(&repo, "last", "ab").0.ends(1, &format!("not this key, {id:.12}"));
}

#[test]
fn a_key_signs_once_and_none_is_passed_over() {
    let repo = signed();
    repo.voicemd("bundle --out ../twice --sign-key ../b.pem --sign-key ../b.pem").ends(0, "");
    repo.run("diff", "-r ../twice ../last").ends(0, "");
    repo.voicemd("bundle --out ../new --sign-key ../gone.pem --sign-key ../b.pem")
        .ends(2, "gone.pem");
    assert!(!repo.path("../new").exists());
}

#[test]
fn the_sidecar_requires_every_key_and_every_channel() {
    let (repo, keys) = (signed(), "--key ../a.pub --key ../b.pub");
    assert_eq!(repo.serve(&format!("serve --bundle ../both {keys}")).get("/health").status, 200);
    repo.voicemd(&format!("serve --port 0 --bundle ../last {keys}")).ends(2, "not this key");
    repo.done("promote staging --reason A").done("bundle @staging --out ../staging");
    let run = repo.voicemd("serve --port 0 --bundle ../staging --channel prod --channel staging");
    run.ends(2, "no bundle is of several channels");
}
