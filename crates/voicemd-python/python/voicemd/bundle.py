"""Loads a contract from a bundle, once that verifies."""

from collections.abc import Iterable
from dataclasses import dataclass

from . import _native
from .contract import fill
from .discovery import StrPath, absolute, absolute_paths
from .errors import BundleError
from .model import ResolvedVoiceContract, SourceDocument


@dataclass
class BundledVoiceContract(ResolvedVoiceContract):
    """`approved` is None if the bundle does not say, or no key or clone stands behind its yes."""

    approved: bool | None = None


def load_bundle(
    folder: StrPath,
    contract: str = ".",
    *,
    keys: StrPath | Iterable[StrPath] | None = None,
    threshold: int | None = None,
    require_approved: bool = False,
    source_revision: str | None = None,
    source_root: StrPath | None = None,
    channel: str | None = None,
    only: Iterable[str] = (),
) -> BundledVoiceContract:
    """Makes the checks of `verify-release`, and raises `BundleError` unless all pass.

    `keys` are files of public keys. Each must have signed, or `threshold` of them. With None, the
    bundle is shown to be whole, but not who made it.
    """
    files = [] if keys is None else absolute_paths(keys)
    if keys is not None and not files:
        # A pattern that matched no file must not switch the check off.
        raise BundleError("keys is empty; give a public key, or None to check no signature")
    if threshold is not None and not 1 <= threshold <= len(files):
        raise BundleError(f"the threshold is {threshold}; give one from 1 to the number of keys")
    required: dict[str, object] = {
        "keys": files,
        "threshold": threshold,
        "require_approved": bool(require_approved),
        "source_revision": source_revision,
        "source_root": None if source_root is None else absolute(source_root),
        "channel": channel,
        "only": [only] if isinstance(only, str) else list(only),
    }
    native, approved = _native.open_bundle(absolute(folder), contract, required)
    sources = [
        SourceDocument(path, metadata, body, 100 * index, "bundle")
        for index, (path, metadata, body) in enumerate(native.sources())
    ]
    bundled = BundledVoiceContract({}, sources=sources, approved=approved)
    fill(bundled, native)
    return bundled
