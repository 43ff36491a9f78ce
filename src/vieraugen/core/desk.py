"""What a desk hands to the office, and the office's index of all that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vieraugen.core.actions import AnyAction
from vieraugen.core.context import Context
from vieraugen.core.preferences import Preferences
from vieraugen.core.roles import OFFICE, SHARED
from vieraugen.core.shares import Share
from vieraugen.core.tools import FunctionTool, Tool
from vieraugen.errors import NotFound

if TYPE_CHECKING:
    from vieraugen.core.steps import Step

GENERAL_AGENT = "general_agent"
F = TypeVar("F", bound=Callable[..., Any])
JobHandler = Callable[[Context, str], None]


@dataclass
class Desk:
    """A desk's `desk.py` makes one, named `desk`.

    `plans` are examples for the supervisor of requests that need several tools. `planned_only`
    names agents that run only if the supervisor read that wish in the person's own request: no
    other agent can hand on to them. One worker calls each `periodic` function about once a minute.
    `demo` fills an empty home, and `suggestions` are keys of requests that an empty chat offers.
    `steps` are the desk's part of a new firm's checklist.
    People hold their roles in the desk's name, unless it is a `service` that all desks share.
    `phrasings` is a file of further labelled requests, by which the supervisor's choice is checked.
    `shares` say what it holds about a person, and erase it.
    """

    name: str
    tools: list[Tool] = field(default_factory=list)
    actions: list[AnyAction] = field(default_factory=list)
    preferences: list[type[Preferences]] = field(default_factory=list)
    jobs: dict[str, JobHandler] = field(default_factory=dict)
    plans: dict[str, list[str]] = field(default_factory=dict)
    phrasings: Path | None = None
    planned_only: list[str] = field(default_factory=list)
    periodic: list[Callable[[Context], None]] = field(default_factory=list)
    demo: Callable[[Context], None] | None = None
    suggestions: list[str] = field(default_factory=list)
    steps: list["Step"] = field(default_factory=list)
    service: bool = False
    shares: list[Share] = field(default_factory=list)

    @property
    def area(self) -> str:
        return OFFICE if self.service and self.name not in SHARED else self.name

    def tool(
        self,
        *,
        agent: str,
        examples: Mapping[str, Mapping[str, Any]],
        name: str | None = None,
        general: bool = False,
    ) -> Callable[[F], F]:
        """Makes a function a tool. `examples` maps requests to their arguments."""

        def register(function: F) -> F:
            self.tools.append(FunctionTool(function, agent, examples, name, general))
            return function

        return register


class Registry:
    """`load` is called on first use: importing all desks would double a short command's time."""

    def __init__(self, load: Callable[[], list[Desk]]) -> None:
        self._load = load

    @cached_property
    def desks(self) -> list[Desk]:
        return self._load()

    @cached_property
    def tools(self) -> dict[str, Tool]:
        return {tool.name: tool for desk in self.desks for tool in desk.tools}

    @cached_property
    def actions(self) -> dict[str, AnyAction]:
        return {action.name: action for desk in self.desks for action in desk.actions}

    @cached_property
    def preferences(self) -> dict[str, type[Preferences]]:
        return {kind.key: kind for desk in self.desks for kind in desk.preferences}

    @cached_property
    def jobs(self) -> dict[str, JobHandler]:
        return {name: _within(d.area, job) for d in self.desks for name, job in d.jobs.items()}

    @cached_property
    def planned_only(self) -> set[str]:
        return {agent for desk in self.desks for agent in desk.planned_only}

    @cached_property
    def areas(self) -> list[str]:
        return [*(desk.name for desk in self.desks if not desk.service), OFFICE]

    @cached_property
    def _area_of(self) -> dict[str, str]:
        of_tools = {tool.name: desk.area for desk in self.desks for tool in desk.tools}
        return of_tools | {action.name: d.area for d in self.desks for action in d.actions}

    def area_of(self, name: str) -> str:
        """Of a tool or an action."""
        return self._area_of[name if name in self.tools else self.action(name).name]

    def area_of_settings(self, section: str) -> str:
        """A service's settings, which hold the firm's passwords, are the office's."""
        owners = (d for d in self.desks if any(kind.key == section for kind in d.preferences))
        return next((desk.name for desk in owners if not desk.service), OFFICE)

    def visible_settings(self, ctx: Context) -> list[str]:
        sections = self.preferences
        return [key for key in sections if ctx.may(self.area_of_settings(key), "administer")]

    def visible_actions(self, ctx: Context) -> list[str]:
        """Those whose cards the person may see. Desks share `mail.send`: see `Proposal.area`."""
        return [name for name in self.actions if ctx.may(self.area_of(name), "view")]

    def action(self, name: str) -> AnyAction:
        if name not in self.actions:
            raise NotFound("action.unknown", name=name, known=", ".join(sorted(self.actions)))
        return self.actions[name]


def _within(area: str, job: JobHandler) -> JobHandler:
    return lambda ctx, argument: job(ctx.within(area), argument)
