"""Keeps a tool's secrets out of what it returns: a service may well quote the request that it got."""

import base64
import json
import os
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from groundplan.core.catalog import MASK
from groundplan.core.result import Result
from groundplan.core.words import name_parts
from groundplan.sources.tools.settings import ToolSettings

_CREDENTIAL = re.compile(
    r"auth(orization)?|cookie|credentials?|(api)?key|pass(word)?|pwd|secret|sig(nature)?|\w*token|\w*hook"
)
_SHORTEST = 6  # anything shorter turns up in data by chance


class Secrets:
    def __init__(self, settings: ToolSettings, variables: Collection[str]) -> None:
        """`variables` are those that the configuration takes from the environment."""
        service, mcp = settings.http or settings.mcp, settings.mcp
        url = urlsplit((service.url if service else None) or "")
        named = [*(service.headers if service else {}).items(), *(mcp.env if mcp else {}).items()]
        named += parse_qsl(url.query)
        # The configuration was filled in as it was read, so a ${NAME} is known only by its value.
        found = [*_from_environment(variables, (value for _, value in named)).values()]
        # One in a path or a command is as often a word that the data has too, so there its name must tell.
        others = _from_environment(variables, [url.geturl(), *(mcp.command if mcp else ())])
        found += [value.split()[-1] for name, value in (*named, *others.items()) if _is_secret(name) and value.strip()]
        if url.password:
            login = f"{unquote(url.username or '')}:{unquote(url.password)}"
            found += [unquote(url.password), base64.b64encode(login.encode()).decode()]
        self._in_data = _pattern(found)
        self._in_errors = _pattern([*found, *others.values(), url.path])

    def hide(self, value: Any) -> Any:
        if self._in_data is None:
            return value
        if isinstance(value, dict):
            return {self.hide(name): self.hide(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(self.hide, value))
        return self._in_data.sub(MASK, value) if isinstance(value, str) else value

    def hide_in(self, result: Result) -> Result:
        return replace(result, columns=self.hide(result.columns), rows=self.hide(result.rows))

    def hide_in_error(self, text: str) -> str:
        return self._in_errors.sub(MASK, text) if self._in_errors else text


def origin(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def _from_environment(variables: Collection[str], texts: Iterable[str]) -> dict[str, str]:
    whole = "\n".join(texts)
    return {name: value.strip() for name, value in os.environ.items() if name in variables and value.strip() in whole}


def _is_secret(name: str) -> bool:
    return any(map(_CREDENTIAL.fullmatch, name_parts(name)))


def _pattern(secrets: Iterable[str]) -> re.Pattern[str] | None:
    forms = {form for secret in secrets if len(secret) >= _SHORTEST for form in _spellings(secret)}
    return re.compile("|".join(map(re.escape, sorted(forms, key=len, reverse=True)))) if forms else None


def _spellings(secret: str) -> Iterator[str]:
    escaped = json.dumps(secret)[1:-1]
    yield from (secret, escaped, escaped.replace("/", r"\/"))
    yield from (quote(secret, safe=safe, errors="replace") for safe in ("", ":", "/"))
