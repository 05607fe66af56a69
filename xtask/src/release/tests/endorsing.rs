//! Rebuilders vouch for a release, and their word counts towards a threshold.

use super::*;

const SUFFIX: &str = ".endorsement.intoto.jsonl";

/// The shared release with the endorsements of two rebuilders, and the public keys of three.
static ENDORSED: LazyLock<(Files, Vec<PublicKey>)> = LazyLock::new(|| {
    let (folder, release) = (TempDir::new().unwrap(), lay_out(&MADE.files));
    let keys = ["a", "b", "c"].map(|name| fixture::keys(folder.path(), name).unwrap());
    let clone = folder.path().join("clone");
    MADE.repository.git(&["clone", ".", clone.to_str().unwrap()]).unwrap();
    let sign_key = vec![keys[0][0].clone(), keys[1][0].clone()];
    run_in(&clone, &Options { check: Some(release.path().into()), sign_key, ..Options::default() })
        .unwrap();
    (
        read(release.path()),
        keys.iter().map(|[_, public]| PublicKey::read(public).unwrap()).collect(),
    )
});

fn publisher() -> PublicKey {
    PublicKey::read(&MADE.keys[1]).unwrap()
}

/// Requires the publisher, and so many keys in all.
fn with_threshold(files: &Files, threshold: usize) -> Verification {
    verified(lay_out(files).path(), |request| {
        (request.publishers, request.keys) = (vec![publisher()], ENDORSED.1.clone());
        request.threshold = Some(threshold);
    })
}

#[test]
fn the_publisher_and_two_of_three_rebuilders() {
    let (files, rebuilders) = &*ENDORSED;
    let mut release = files.clone();
    release.retain(|name, _| !name.ends_with(SUFFIX));
    assert!(release == MADE.files && files.len() == release.len() + 2);

    let verification = with_threshold(files, 3);
    assert_eq!(problems(&verification), "");
    assert_eq!(verification.signers, [publisher().id()]);
    assert_eq!(verification.endorsed_by, [rebuilders[0].id(), rebuilders[1].id()]);
    let too_few = with_threshold(files, 4);
    assert_has(&problems(&too_few), "3 of the 4 keys, and needs 4");
    assert_has(&problems(&too_few), "has neither signed");
    assert_eq!(too_few.endorsed_by, []);
    assert_eq!(problems(&verified(lay_out(files).path(), with_key)), "");
}

#[test]
fn a_damaged_endorsement_does_not_stop_the_next_rebuilder() {
    let mut files = ENDORSED.0.clone();
    files.insert(format!("cut{SUFFIX}"), b"{".into());
    let folder = lay_out(&files);
    let options = Options { check: Some(folder.path().into()), ..Options::default() };
    run_in(&MADE.repository.top, &options).unwrap();
}

#[test]
fn a_rebuilder_is_no_publisher() {
    let (files, rebuilders) = &*ENDORSED;
    let ask = |ask: &dyn Fn(&mut VerifyRequest)| problems(&verified(lay_out(files).path(), ask));
    assert_has(
        &ask(&|request| request.key = Some(rebuilders[0].clone())),
        "only endorsed the release",
    );
    let as_publisher = |request: &mut VerifyRequest| {
        (request.publishers, request.keys) = (vec![rebuilders[0].clone()], vec![publisher()]);
        request.threshold = Some(1);
    };
    assert_has(&ask(&as_publisher), "only endorsed the release");
    let as_second_signer =
        |request: &mut VerifyRequest| request.keys = vec![publisher(), rebuilders[0].clone()];
    assert_has(&ask(&as_second_signer), "only endorsed the release");
    assert_eq!(
        ask(&|request| (request.keys, request.threshold) = (rebuilders.clone(), Some(2))),
        ""
    );
}

#[test]
fn a_copied_edited_or_foreign_endorsement_does_not_count() {
    let (files, _) = &*ENDORSED;
    let names = Vec::from_iter(files.keys().filter(|name| name.ends_with(SUFFIX)));
    let with_second = |content: Vec<u8>| {
        let mut files = files.clone();
        files.insert(names[1].clone(), content);
        problems(&with_threshold(&files, 3))
    };
    assert_has(&with_second(files[names[0]].clone()), "2 of the 4 keys");
    let mut forged = json(&files[names[1]]);
    forged["signatures"][0]["sig"] = json(&files[names[0]])["signatures"][0]["sig"].clone();
    for words in ["2 of the 4 keys", "does not hold; download it again"] {
        assert_has(&with_second(forged.to_string().into()), words);
    }
    assert_has(
        &with_second(files["PROVENANCE.intoto.jsonl"].clone()),
        "no endorsement of this release",
    );

    let mut other = tampering::forge(|_, info, _| info.project = "Other".into());
    other.extend(names.iter().map(|name| ((*name).clone(), files[*name].clone())));
    let verification = verified(lay_out(&other).path(), |request| {
        (request.keys, request.threshold) = (ENDORSED.1.clone(), Some(1));
    });
    assert_has(&problems(&verification), "no endorsement of this release");
}

#[test]
fn what_does_not_rebuild_is_not_endorsed() {
    let forged =
        tampering::forge(|_, info, _| info.c_library.as_mut().unwrap().version = "1.0".into());
    let folder = lay_out(&forged);
    let (check, sign_key) = (Some(folder.path().into()), vec![MADE.keys[0].clone()]);
    run_in(&MADE.repository.top, &Options { check, sign_key, ..Options::default() }).unwrap_err();
    assert!(read(folder.path()) == forged);
}
