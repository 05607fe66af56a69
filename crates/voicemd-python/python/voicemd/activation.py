"""Decides whether a contract applies to one output."""

from dataclasses import dataclass

from ._prepared import select
from .model import ResolvedVoiceContract

# Programs compare these, so they are the reference's. The keys are the core's stable names.
_REASONS = {
    "exact_output": "exact output required",
    "off": "contract activation is off",
    "excluded": "excluded output kind: {}",
    "off_marker": "explicit off marker",
    "always": "always mode",
    "selected": "explicit selection",
    "not_selected": "explicit mode",
    "included": "human-facing output kind: {}",
    "not_included": "output kind is not human-facing: {}",
}


@dataclass(frozen=True)
class ActivationDecision:
    """Whether to apply the contract, why, and its `activation.mode`."""

    apply: bool
    reason: str
    mode: str


def decide_activation(
    contract: ResolvedVoiceContract,
    output_kind: str,
    *,
    exact_output: bool = False,
    enabled: bool = True,
    explicit: bool = False,
    marker_text: str | None = None,
    profile: str | None = None,
    audience: str | None = None,
    surface: str | None = None,
    tone: str | None = None,
) -> ActivationDecision:
    """`output_kind` is such as `chat` or `code`; `marker_text` is searched for such as `@voice`."""
    context = select(contract, (profile, audience, surface, tone)).native
    applies, reason, mode = context.activation(
        output_kind, marker_text or "", bool(explicit), bool(exact_output)
    )
    if not enabled:
        return ActivationDecision(False, "disabled by application", mode)
    return ActivationDecision(
        applies, _REASONS[reason].format(output_kind.strip().casefold()), mode
    )


def should_apply_voice(
    contract: ResolvedVoiceContract,
    output_kind: str,
    *,
    exact_output: bool = False,
    enabled: bool = True,
    explicit: bool = False,
    marker_text: str | None = None,
    profile: str | None = None,
    audience: str | None = None,
    surface: str | None = None,
    tone: str | None = None,
) -> bool:
    """The `apply` of `decide_activation`."""
    return decide_activation(
        contract,
        output_kind,
        exact_output=exact_output,
        enabled=enabled,
        explicit=explicit,
        marker_text=marker_text,
        profile=profile,
        audience=audience,
        surface=surface,
        tone=tone,
    ).apply
