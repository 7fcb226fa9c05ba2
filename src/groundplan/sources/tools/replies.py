"""Finds the rows in a service's JSON, and any sign that they are only the first page."""

import json
import re
from dataclasses import replace
from typing import Any

from groundplan.core.decoding import without_repeats
from groundplan.core.errors import SourceError
from groundplan.core.result import Result
from groundplan.core.words import did_you_mean
from groundplan.sources.tools.rows import as_result

_MORE = re.compile("(odata)?next(page)?(link|url|uri|token|cursor|offset)?|has(more|next)(page)?|continuationtoken")
_TOTAL = re.compile("total(count|results|items|records|elements|size)|odatacount")
_ABOUT_PAGES = re.compile("meta|links|paging|pagination|pageinfo|(response)?metadata")


def parsed(text: str) -> Any:
    """Raises ValueError."""
    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def rows_at(tool: str, reply: Any, path: str, most: int) -> Result:
    around = []
    for name in filter(None, path.split(".")):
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


def _says_more(fields: dict[str, Any], count: int) -> bool:
    for key, value in fields.items():
        name = re.sub("[^a-z]", "", key.lower())
        if _MORE.fullmatch(name) and value and value != "false":
            return True
        if _TOTAL.fullmatch(name) and type(value) is int and value > count:
            return True
        if _ABOUT_PAGES.fullmatch(name) and isinstance(value, dict) and _says_more(value, count):
            return True
    return False
