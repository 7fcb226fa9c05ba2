"""The scripts and styles, under an address that changes when they do, so that a browser asks for each once."""

from functools import cache
from hashlib import sha256
from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

from groundplan.report.pages import stylesheet

router = APIRouter()
# Not from `mimetypes`, which on Windows may call a script plain text.
_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@cache
def _assets() -> dict[str, bytes]:
    own = (each for each in (files(__package__) / "static").iterdir() if PurePath(each.name).suffix in _TYPES)
    return {each.name: each.read_bytes() for each in own} | {"report.css": stylesheet("sections.css").encode()}


@cache
def _edition() -> str:
    return sha256(b"".join(content for _, content in sorted(_assets().items()))).hexdigest()[:12]


def asset_url(name: str) -> str:
    return f"/static/{_edition()}/{name}"


@router.get("/static/{edition}/{name}")
async def asset(edition: str, name: str) -> Response:
    if name not in _assets():
        raise HTTPException(404)
    keep = "public, max-age=31536000, immutable" if edition == _edition() else "no-store"
    return Response(_assets()[name], media_type=_TYPES[PurePath(name).suffix], headers={"Cache-Control": keep})
