"""The one loop: draft, check, repair."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from vieraugen.core.findings import Finding, errors_in
from vieraugen.errors import BadReply

T = TypeVar("T")


@dataclass(frozen=True)
class Round(Generic[T]):
    """`draft` is None where the model's reply could not be read at all."""

    draft: T | None
    findings: tuple[Finding, ...]
    criticised: bool = False

    @property
    def errors(self) -> list[Finding]:
        return errors_in(self.findings)


@dataclass(frozen=True)
class Refined(Generic[T]):
    rounds: tuple[Round[T], ...]

    @property
    def best(self) -> Round[T]:
        """The round that passed; failing that, the earliest of those that came closest."""
        return min(self.rounds, key=lambda r: (r.draft is None, not r.criticised, len(r.errors)))

    @property
    def passed(self) -> bool:
        return not self.rounds[-1].errors


async def refine(
    draft: Callable[[Round[T] | None], Awaitable[T]],
    check: Callable[[T], Iterable[Finding]],
    critic: Callable[[T], Awaitable[Iterable[Finding]]] | None = None,
    *,
    repairs: int = 2,
    record: Callable[[Round[T]], None] | None = None,
) -> Refined[T]:
    """Drafts until no error is found, with at most `repairs` further tries.

    `draft` gets the round that failed, or None at first. The critic, which costs a model call,
    sees only drafts that the code checks let through.
    """
    rounds: list[Round[T]] = []
    for _ in range(repairs + 1):
        try:
            attempt = await draft(rounds[-1] if rounds else None)
        except BadReply as error:
            rounds.append(Round(None, (Finding("reply-form", "error", error.text),)))
        else:
            findings = tuple(check(attempt))
            if critic and not errors_in(findings):
                rounds.append(Round(attempt, (*findings, *await critic(attempt)), criticised=True))
            else:
                rounds.append(Round(attempt, findings))
        if record:
            record(rounds[-1])
        if not rounds[-1].errors:
            break
    return Refined(tuple(rounds))
