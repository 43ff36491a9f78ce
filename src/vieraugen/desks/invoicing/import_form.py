"""What the import pages share: the file, and how its columns and values are to be read."""

from collections.abc import Callable, Sequence

from fastapi import Request, Response
from starlette.datastructures import FormData, UploadFile

from vieraugen.desks.invoicing.uploads import LARGEST_BYTES
from vieraugen.errors import BadInput
from vieraugen.services.tables import Conventions, Field, Upload, parse_map
from vieraugen.surfaces.web.shell import render

_UNSENT = FormData()


class ImportForm:
    def __init__(self, fields: Sequence[Field], posted: FormData = _UNSENT) -> None:
        self.field_names = ", ".join(field.name for field in fields)
        self._posted = posted

    def text(self, name: str) -> str:
        return str(self._posted.get(name, "")).strip()

    def file(self) -> Upload:
        sent = self._posted.get("file")
        if not isinstance(sent, UploadFile) or not sent.filename:
            raise BadInput("import_form.no_file")
        return Upload(sent.filename, sent.file.read(LARGEST_BYTES + 1))

    @property
    def mapping(self) -> dict[str, str]:
        return parse_map(filter(str.strip, self.text("map").splitlines()))

    @property
    def conventions(self) -> Conventions:
        match self.text("conventions"):
            case "de":
                return Conventions("comma", "day-first")
            case "gb":
                return Conventions("point", "day-first")
            case "us":
                return Conventions("point", "month-first")
        return Conventions()

    def page(
        self,
        request: Request,
        template: str,
        run: Callable[[], object] | None = None,
        **values: object,
    ) -> Response:
        """The form, below what `run` has imported or why it refused."""
        try:
            done, problem = run() if run else None, None
        except BadInput as error:
            done, problem = None, error.text
        status = 422 if problem else 200
        return render(request, template, status, form=self, done=done, problem=problem, **values)
