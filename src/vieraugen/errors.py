"""Errors that a person can act on. Each names the place, the cause and the way out."""

from vieraugen.texts import Text, say


class VieraugenError(Exception):
    """Made from a key of `texts.toml` and its values, or from a finished `Text`."""

    def __init__(self, message: str | Text, /, **values: object) -> None:
        self.text = message if isinstance(message, Text) else say(message, **values)
        super().__init__(self.text)


class BadInput(VieraugenError, ValueError):
    """What the user typed or uploaded cannot be used."""


class NotFound(VieraugenError, LookupError):
    """No such record."""


class Refused(VieraugenError):
    """The request is understood, but a rule forbids it."""


class StaleRevision(Refused):
    """The proposal is no longer the one that the person saw."""


class Forbidden(VieraugenError):
    """The person lacks the role. It is no `Refused`, so that no page shows itself in answer."""


class ModelError(VieraugenError):
    """The model, not the user, is at fault."""


class ModelBusy(ModelError):
    """A passing fault of the model's service: worth another try."""

    retry_after: float | None = None


class BadReply(ModelError):
    """The model answered, but not in the form that it was asked for."""
