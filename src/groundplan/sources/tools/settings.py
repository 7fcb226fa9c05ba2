"""A tool's entry in the configuration."""

import re
from datetime import timedelta
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qs, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, JsonValue, StrictBool, field_validator, model_validator

from groundplan.core.model import Model, OneOrMany
from groundplan.core.result import to_json
from groundplan.core.tools import PYTHON, ToolKind
from groundplan.sources.settings import Age
from groundplan.sources.steady import RetrySettings

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")
_WAYS = ("function", "plugin", "http", "mcp")


def _url(url: str) -> str:
    """No message quotes it, since it may hold a secret."""
    try:
        parts = urlsplit(url := url.strip())
        if PLACEHOLDER.search(parts.netloc):
            raise KeyError
        is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except KeyError:
        raise ValueError("a {placeholder} may stand only in the path or the query, never in the host") from None
    except ValueError:
        is_whole = False
    if not is_whole or re.search(r"[\x00-\x1f#]", url):
        raise ValueError("must be a URL such as https://host/path, with no #fragment")
    return url


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or not re.fullmatch(r"[ -~]*", value.strip()):
            raise ValueError(f"the header {name} must be one line of ASCII")
    return {name: value.strip() for name, value in headers.items()}


_Text = Annotated[str, BeforeValidator(lambda given: given if given is None else str(to_json(given)))]
_Url = Annotated[str, AfterValidator(_url)]
_Headers = Annotated[dict[str, _Text], AfterValidator(_headers)]


class Parameter(Model):
    type: Literal["string", "integer", "number", "boolean", "date", "list", "object"] = "string"
    description: str = ""
    default: Annotated[JsonValue, BeforeValidator(to_json)] = None
    required: StrictBool = True
    """Unless it has a default."""


class HttpSettings(Model):
    url: _Url = Field(repr=False)
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"] = "GET"
    headers: _Headers = Field({}, repr=False)
    parameters: dict[str, Parameter] = {}
    """Those that the URL has no place for go in the query or, with POST, PUT and PATCH, in a JSON body."""
    rows: str = ""
    """Where the rows are in the reply, such as data.items."""

    @field_validator("method", mode="before")
    @classmethod
    def _in_any_case(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @field_validator("parameters", mode="before")
    @classmethod
    def _type_alone(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        return {name: {"type": each} if isinstance(each, str) else each or {} for name, each in given.items()}

    @model_validator(mode="after")
    def _places_agree(self) -> Self:
        placed = PLACEHOLDER.findall(self.url)
        for name in placed:
            if (each := self.parameters.get(name)) is None:
                raise ValueError(f"the URL has {{{name}}}, which is not among the parameters")
            if each.type in ("list", "object") or not (each.required or each.default is not None):
                raise ValueError(f"{name} stands in the URL, so it must be one value, and required or with a default")
        for name in parse_qs(urlsplit(self.url).query, keep_blank_values=True).keys() & self.parameters.keys():
            if name not in placed:
                raise ValueError(f"the URL fixes {name}, so it cannot be a parameter too")
        if not self.has_body and any(each.type == "object" for each in self.parameters.values()):
            raise ValueError(f"a {self.method} has no body, so no parameter can be an object")
        return self

    @property
    def has_body(self) -> bool:
        return self.method not in ("GET", "DELETE")


class McpSettings(Model):
    command: tuple[_Text, ...] = Field((), repr=False)
    """The program and its arguments. No shell reads them."""
    env: dict[str, _Text] = Field({}, repr=False)
    url: _Url | None = Field(None, repr=False)
    headers: _Headers = Field({}, repr=False)
    tool: str | None = None
    """The server's name for it. Default: the entry's."""
    rows: str = ""

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if bool(self.command) == bool(self.url):
            raise ValueError("an MCP server needs either a `command` or a `url`")
        if self.headers if self.command else self.env:
            raise ValueError("`env` goes with a command, and `headers` with a url")
        return self


class ToolSettings(Model):
    function: str | None = None
    plugin: str | None = None
    http: HttpSettings | None = None
    mcp: McpSettings | None = None
    description: str = ""
    columns: OneOrMany | None = Field(None, min_length=1)
    """The only ones that are kept. They also name those of a reply with no rows."""
    seconds: float | None = Field(None, gt=0, le=86_400)
    side_effects: StrictBool | None = None
    retry: RetrySettings = RetrySettings()
    cache_age: Age = Field(None, gt=timedelta())
    """How long a call's rows are kept. Default: not at all."""
    remote: StrictBool | None = None
    """Whether what it is given leaves the organisation. Default: for `http` and `mcp`."""
    remote_models: StrictBool = True
    """Whether anything of it may be sent to a remote model."""

    @field_validator("function")
    @classmethod
    def _names_a_function(cls, function: str | None) -> str | None:
        if function is not None and not re.fullmatch(r"(.+\.py|[\w.]+):[\w.]+", function):
            raise ValueError("write it as file.py:name, or package.module:name")
        return function

    @model_validator(mode="after")
    def _only_reads_are_kept(self) -> Self:
        if self.cache_age and self.has_side_effects:
            raise ValueError("a tool with side effects cannot have a cache_age")
        return self

    @property
    def kind(self) -> ToolKind:
        return "http" if self.http else "mcp" if self.mcp else "function" if self.function or self.plugin else "python"

    @property
    def has_side_effects(self) -> bool:
        usual = self.http.method != "GET" if self.http else self.mcp is not None
        return usual if self.side_effects is None else self.side_effects


def _entries(given: Any) -> Any:
    """`python:` needs nothing after it."""
    return {name: {} if each is None else each for name, each in given.items()} if isinstance(given, dict) else given


def _well_named(tools: dict[str, ToolSettings]) -> dict[str, ToolSettings]:
    for name, each in tools.items():
        if not re.fullmatch(r"\w[\w.-]{0,63}", name):
            raise ValueError(f"the tool {name!r} must be named in at most 64 letters, digits, _, - and .")
        if name == PYTHON and not each.model_fields_set <= {"description", "seconds"}:
            raise ValueError("python is built in, and takes only `description` and `seconds`")
        if name != PYTHON and sum(getattr(each, way) is not None for way in _WAYS) != 1:
            raise ValueError(f"the tool {name} needs exactly one of `function`, `plugin`, `http` and `mcp`")
    return tools


ToolEntries = Annotated[dict[str, ToolSettings], BeforeValidator(_entries), AfterValidator(_well_named)]
