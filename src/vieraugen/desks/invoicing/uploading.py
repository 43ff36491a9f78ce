"""Several files from one form, of which some may be refused."""

from collections.abc import Callable
from typing import TypeVar

from starlette.datastructures import FormData, UploadFile

from vieraugen.errors import BadInput
from vieraugen.services.extract import LARGEST_FILE
from vieraugen.texts import Text, say

T = TypeVar("T")


def each_upload(form: FormData, take: Callable[[str, bytes], T]) -> tuple[list[T], list[Text]]:
    """What `take` made of each file, and why any was refused."""
    taken, problems = [], []
    for file in form.getlist("files"):
        if isinstance(file, UploadFile) and file.filename:
            try:
                taken.append(take(file.filename, file.file.read(LARGEST_FILE + 1)))
            except BadInput as error:
                problems.append(say("bill.not_filed", file=file.filename, cause=error.text))
    return taken, problems if taken or problems else [say("bill.choose_a_file")]
