"""Several files from one form, of which some may be refused."""

from collections.abc import Callable
from typing import TypeVar

from starlette.datastructures import FormData

from vieraugen.errors import BadInput
from vieraugen.services.extract import LARGEST_FILE
from vieraugen.surfaces.web.progress import Progress
from vieraugen.surfaces.web.uploads import each_file
from vieraugen.texts import Text, say

T = TypeVar("T")


def each_upload(
    form: FormData, progress: Progress, take: Callable[[str, bytes], T]
) -> tuple[list[T], list[Text]]:
    """What `take` made of each file, and why any was refused."""
    taken, problems = [], []
    for name, content in each_file(form, LARGEST_FILE, progress):
        try:
            taken.append(take(name, content))
        except BadInput as error:
            problems.append(say("bill.not_filed", file=name, cause=error.text))
    return taken, problems if taken or problems else [say("bill.choose_a_file")]
