"""Runs XSLT 3 in a child process: from any thread, each stylesheet compiled once."""

from collections.abc import Callable

from vieraugen.services.children.child import Child


class Saxon:
    def __init__(self) -> None:
        self.child = Child(f"{__package__}.saxon_process", idle_seconds=120, large_mb=150)
        self._compiled_by: dict[str, int | None] = {}

    def prepare(self, name: str, stylesheet: Callable[[], str]) -> None:
        """Compiles now what `transform` will soon need, by running it on an empty document."""
        with self.child.calling() as call:
            if self._compiled_by.get(name) != self.child.pid:
                self._compiled_by[name] = self.child.pid
                call(name, stylesheet(), "<nothing/>")

    def transform(self, name: str, stylesheet: Callable[[], str], xml: str) -> str:
        """`stylesheet` is called only if the child has not compiled `name` yet.

        Raises `CallFailed` if it meets a value that it cannot compute with.
        """
        with self.child.calling() as call:
            is_compiled = self._compiled_by.get(name) == self.child.pid
            output = call(name, None, xml) if is_compiled else None
            if output is None:
                self._compiled_by[name] = self.child.pid
                output = call(name, stylesheet(), xml)
        return str(output)
