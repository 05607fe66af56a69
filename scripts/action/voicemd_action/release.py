"""Gets the program from the signed release of this very source, or says why there is none."""

import http.client
import io
import tarfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path

from . import provenance, source, store
from .job import ReviewError
from .provenance import BadRelease

KEY = source.TOP / "release/public.pem"
# The seconds to wait before each attempt at a download.
PAUSES = (0, 0.5, 2)


class NoRelease(Exception):
    """Why the program must be built."""


def download(url: str) -> bytes | None:
    """None if there is no such file. Any other failure does not show that there is no release."""
    for pause in PAUSES:
        time.sleep(pause)
        try:
            with urllib.request.urlopen(url, timeout=30) as response:
                return bytes(response.read(store.MAX_BYTES))
        except (OSError, ValueError, http.client.HTTPException) as error:
            if isinstance(error, urllib.error.HTTPError) and error.code == 404:
                return None
            failure = error
    raise ReviewError(
        f"cannot download {url}: {failure}. Run the job again; or set `releases` "
        "(VOICEMD_RELEASES on GitLab) to a mirror, or to `none` to build from source."
    )


def members(archive: bytes) -> Iterator[tuple[str, bytes]]:
    """Each file of an archive, by its path below the archive's one folder."""
    with tarfile.open(fileobj=io.BytesIO(archive), mode="r:gz") as tar:
        for member in tar:
            if member.isfile() and (file := tar.extractfile(member)):
                yield member.name.partition("/")[2], file.read()


def checked_program(read: Callable[[str], bytes | None]) -> tuple[bytes, dict[str, bytes]]:
    """The program, and the files that prove it. Each is read once, so none can change unseen."""
    version, target = source.version(), source.target()
    provenance_name = f"{target}-PROVENANCE.intoto.jsonl"
    envelope = read(provenance_name)
    if envelope is None:
        raise NoRelease(f"there is no release v{version} for {target}")
    digests = provenance.signed_digests(envelope, KEY)
    proof = {provenance_name: envelope}

    def signed_file(name: str) -> bytes:
        content = read(name)
        if content is None:
            raise BadRelease(f"it lacks {name}")
        if source.sha256(content) != digests.get(name):
            raise BadRelease(f"{name} is not the file that was signed")
        proof[name] = content
        return content

    source_archive = signed_file(f"voicemd-{version}-source.tar.gz")
    released = {path: source.sha256(content) for path, content in members(source_archive)}
    if differences := released.items() ^ source.files().items():
        raise NoRelease(
            f"the release v{version} is of other source, as {min(differences)[0]} shows. "
            "To download it, use the commit of its tag"
        )
    for path, content in members(signed_file(f"voicemd-{target}.tar.gz")):
        if path == source.PROGRAM:
            return content, proof
    raise BadRelease(f"its archive has no {source.PROGRAM}")


def program(releases: str, cache: Path) -> bytes:
    """`releases` is the address under which each tag has a folder."""
    if releases == "none":
        raise NoRelease("the address of the releases is `none`")
    if not releases.startswith(("https://", "http://")):
        raise ReviewError(
            "`releases` (VOICEMD_RELEASES on GitLab) must be an http(s) address, or `none`."
        )
    if not KEY.is_file():
        raise NoRelease("this commit of it has no release/public.pem to check a release with")
    if not provenance.can_check():
        raise NoRelease("a release cannot be checked without OpenSSL 3. Put one on the PATH")

    tag = f"v{source.version()}"
    folder = cache / tag
    try:
        content, _ = checked_program(lambda name: store.read(folder / name))
        print(f"Using the cached release {tag}, whose signature and source were checked again.")
        return content
    except NoRelease:
        pass  # Nothing of this source is cached yet.
    except BadRelease as error:
        print(f"Ignoring the cached release {tag}: {error}.")

    url = f"{releases.rstrip('/')}/{tag}"
    try:
        content, proof = checked_program(lambda name: download(f"{url}/{name}"))
    except BadRelease as error:
        raise ReviewError(
            f"the release at {url} fails its check, and was not run: {error}. "
            "Run the job again, and tell its publisher if it stays so."
        ) from error
    store.keep(folder, proof)
    print(f"Downloaded the release {tag}, and checked its signature and source.")
    return content
