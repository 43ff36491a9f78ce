"""Verdicts on many files, with two Saxon processes at work while the next files are read."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

from vieraugen.desks.invoicing.receiving.examine import Verdict, judge, open_invoice, unreadable
from vieraugen.desks.invoicing.rules.check import SHARED_SAXON
from vieraugen.desks.invoicing.rules.saxon import Saxon
from vieraugen.errors import BadInput
from vieraugen.services.extract import read_file

_FILES_AHEAD, _BYTES_AHEAD = 100, 4_000_000


def examine_files(paths: Iterable[Path], kosit: Path | None = None) -> Iterator[Verdict]:
    """In the order given. Each rule set stays with one process, so it is compiled only once."""
    waiting: deque[tuple[Future[Verdict], int]] = deque()
    second = Saxon()
    with closing(second.child), ThreadPoolExecutor(2) as usual, ThreadPoolExecutor(2) as other:
        for path in paths:
            try:
                content = read_file(path)
                xml, container = open_invoice(str(path), content)
            except BadInput as error:
                waiting.append((usual.submit(unreadable, str(path), error), 0))
            else:
                is_usual = xml and xml.syntax == "cii" and xml.profile != "extended"
                pool, saxon = (usual, SHARED_SAXON) if is_usual else (other, second)
                verdict = pool.submit(judge, str(path), xml, container, kosit, saxon)
                waiting.append((verdict, len(content)))
            while len(waiting) > _FILES_AHEAD or sum(size for _, size in waiting) > _BYTES_AHEAD:
                yield waiting.popleft()[0].result()
        yield from (verdict.result() for verdict, _ in waiting)
