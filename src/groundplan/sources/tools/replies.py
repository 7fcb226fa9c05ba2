"""Finds the rows in a service's JSON, and any sign that it has failed or given only the first page."""

import json
import re
from dataclasses import replace
from decimal import Decimal
from typing import Any

from groundplan.core.decoding import without_repeats
from groundplan.core.errors import QueryError, SourceError
from groundplan.core.result import Result
from groundplan.core.words import did_you_mean
from groundplan.sources.tools.rows import as_result

_MORE = re.compile("(odata)?next(page)?(link|url|uri|token|cursor|offset)?|has(more|next)(page)?|continuationtoken")
_TOTAL = re.compile("total(count|results|items|records|elements|size)|odatacount")
_PAGES = re.compile("(total|num)pages|pagecount|lastpage")
_OF_AN_ERROR = re.compile("errors?|ok|success|status|code|message|details?|data", re.IGNORECASE)
_ABOUT_PAGES = re.compile("meta|links|paging|pagination|pageinfo|(response)?metadata")


class Reported(QueryError):
    """The service itself says that the call failed."""


def parsed(text: str) -> Any:
    """Raises ValueError."""
    try:
        return json.loads(text, object_pairs_hook=without_repeats, parse_float=_number)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _number(text: str) -> float | Decimal:
    return float(text) if len(text) < 16 or Decimal(repr(float(text))) == Decimal(text) else Decimal(text)


def rows_at(tool: str, reply: Any, path: str, most: int) -> Result:
    around = []
    if not path and isinstance(reply, dict) and all(map(_OF_AN_ERROR.fullmatch, reply)):
        _refuse_an_error(tool, reply)
    for name in filter(None, path.split(".")):
        _refuse_an_error(tool, reply)
        if not isinstance(reply, dict) or name not in reply:
            hint = did_you_mean(name, reply if isinstance(reply, dict) else ())
            raise SourceError(f"The reply of the tool {tool} has no {path}, where its `rows` should be.{hint}")
        around.append(reply)
        reply = reply[name]
    result = as_result(tool, reply, most)
    # With no `rows`, a page is one row that holds a list.
    lists = [each for each in (reply.values() if isinstance(reply, dict) else [reply]) if isinstance(each, list)]
    around += [reply] if isinstance(reply, dict) else []
    has_more = bool(lists) and any(_says_more(each, max(map(len, lists))) for each in around)
    return replace(result, truncated=result.truncated or has_more)


def _refuse_an_error(tool: str, envelope: Any) -> None:
    """Many services report one with the status 200, beside no rows or only some."""
    for name, value in envelope.items() if isinstance(envelope, dict) else ():
        is_error = name.lower() in ("error", "errors") and value and type(value) is not int
        if is_error or (name.lower() in ("ok", "success") and value is False):
            said = {key: each for key, each in envelope.items() if key != "data" and _OF_AN_ERROR.fullmatch(key)}
            raise Reported(f"The tool {tool} reports an error: {json.dumps(said, ensure_ascii=False, default=str)}")


def _says_more(fields: dict[str, Any], count: int) -> bool:
    named = {re.sub("[^a-z]", "", key.lower()): value for key, value in fields.items()}
    page = next((value for name in ("page", "currentpage") if type(value := named.get(name)) is int), 1)
    for name, value in named.items():
        if _PAGES.fullmatch(name) and type(value) is int and value > max(page, 1):
            return True
        if _MORE.fullmatch(name) and value and value != "false":
            return True
        if _TOTAL.fullmatch(name) and type(value) is int and value > count:
            return True
        if _ABOUT_PAGES.fullmatch(name) and isinstance(value, dict) and _says_more(value, count):
            return True
    return False
