import pytest
from voicemd import BundleError, Guard, compile_voice, load_bundle


@pytest.fixture
def commit(project, run):
    """`policy` is a bundle of a channel, signed by the keys a and b, and not by c."""
    (project / ".voicemd").mkdir()
    (project / ".voicemd/review.yaml").write_text("fail_on: unclear\n")
    run("git add .voicemd")
    run("git commit --quiet --message Gate")
    for key in "abc":
        run(f"openssl genpkey -algorithm ed25519 -out {key}.pem")
        run(f"openssl pkey -in {key}.pem -pubout -out {key}.pub")
    run("voicemd promote prod --reason Launch")
    run("voicemd bundle @prod --out policy --sign-key a.pem --sign-key b.pem")
    return run("git rev-parse voicemd/channels")


def test_a_bundle_that_verifies_gives_its_contract(commit):
    keys = ["a.pub", "b.pub", "c.pub"]
    contract = load_bundle(
        "policy", keys=keys, threshold=2, require_approved=True, source_revision=commit
    )
    assert (contract.name, contract.approved) == ("Shop", True)
    assert compile_voice(contract, profile="spoken") == compile_voice(profile="spoken")
    assert Guard(contract).check("We guarantee it.")
    assert load_bundle("policy").approved is None
    assert load_bundle("policy", source_root=".", channel="prod").approved


def test_each_requirement_can_refuse_it(commit):
    for required, cause in [
        ({"keys": ["a.pub", "c.pub"]}, "does not verify"),
        ({"keys": ["a.pub", "c.pub"], "threshold": 2}, "does not verify"),
        ({"keys": "a.pub", "threshold": 0}, "threshold"),
        ({"keys": []}, "keys is empty"),
        ({"keys": "a.pem"}, "is not an Ed25519"),
        ({"require_approved": True}, "approved|key"),
        ({"source_revision": "1" * 40}, "does not verify"),
        ({"channel": "staging"}, "does not verify"),
        ({"only": "no-such-file"}, "no-such-file|does not verify"),
        ({"contract": "apps"}, "no contract `apps`"),
    ]:
        with pytest.raises(BundleError, match=cause):
            load_bundle("policy", **required)


def test_an_edited_bundle_is_refused(commit, project):
    for file in (project / "policy").rglob("*.md"):
        file.write_text(file.read_text().replace("we guarantee", "we promise"))
    with pytest.raises(BundleError, match="does not verify"):
        load_bundle("policy", keys="a.pub")
