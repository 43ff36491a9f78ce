"""The phases of a crisis, and the steps between them that are legal."""

from enum import StrEnum

from vieraugen.texts import Text, say


class Phase(StrEnum):
    NORMAL_OPERATION = "NORMAL_OPERATION"
    SUSPICIOUS_ACTIVITY = "SUSPICIOUS_ACTIVITY"
    INITIAL_INCIDENT = "INITIAL_INCIDENT"
    ESCALATION_CRISIS = "ESCALATION_CRISIS"
    CONTAINMENT = "CONTAINMENT"
    RECOVERY = "RECOVERY"

    @property
    def text(self) -> Text:
        return say(f"choice.{self.value}")


_STEPS = {
    Phase.NORMAL_OPERATION: (Phase.SUSPICIOUS_ACTIVITY, Phase.INITIAL_INCIDENT),
    Phase.SUSPICIOUS_ACTIVITY: (Phase.INITIAL_INCIDENT, Phase.NORMAL_OPERATION),
    Phase.INITIAL_INCIDENT: (Phase.ESCALATION_CRISIS, Phase.CONTAINMENT),
    Phase.ESCALATION_CRISIS: (Phase.CONTAINMENT,),
    Phase.CONTAINMENT: (Phase.RECOVERY, Phase.ESCALATION_CRISIS),
    Phase.RECOVERY: (Phase.NORMAL_OPERATION,),
}


def next_phases(phase: Phase) -> tuple[Phase, ...]:
    """A phase may also repeat."""
    return (phase, *_STEPS[phase])
