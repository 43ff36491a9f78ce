"""Stored documents, served so that none can run as a page of ours."""

from urllib.parse import quote

from fastapi import APIRouter, Response

from vieraugen.services import documents
from vieraugen.surfaces.web.shell import Ctx

router = APIRouter()
_SHOWN_IN_THE_BROWSER = ("application/pdf", "image/png", "image/jpeg", "image/gif", "image/webp")


def file_response(name: str, media_type: str, content: bytes) -> Response:
    shown = media_type in _SHOWN_IN_THE_BROWSER
    disposition = "inline" if shown else "attachment"
    quoted = quote(documents.safe_name(name))
    headers = {
        "Content-Disposition": f"{disposition}; filename*=UTF-8''{quoted}",
        "Content-Security-Policy": "default-src 'none'; frame-ancestors 'self'",
    }
    return Response(content, 200, headers, media_type if shown else "application/octet-stream")


@router.get("/files/{id}")
def stored_file(ctx: Ctx, id: int) -> Response:
    with ctx.store.read() as db:
        documents.require_visible(ctx, db, id)
        document = documents.load(db, id)
    return file_response(document.name, document.media_type, document.content)
