"""A client for the VoiceMD sidecar and registry. It needs only the standard library."""

from .asgi import VoiceMiddleware
from .client import Activation, Finding, Lint, Prompt, Registry, Selector, Sidecar
from .transport import VoiceError

__all__ = [
    "Activation",
    "Finding",
    "Lint",
    "Prompt",
    "Registry",
    "Selector",
    "Sidecar",
    "VoiceError",
    "VoiceMiddleware",
]
