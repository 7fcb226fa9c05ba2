"""E-mail addresses. They are read outwards from each @, so that long words cost nothing."""

import re
from collections.abc import Iterator

# Chinese and Japanese put no space between an address and its sentence, so a change of script ends the address.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_LETTER = rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff])"  # \w leaves out combining marks
_LABEL = rf"(?:{_LETTER}|[{_UNSPACED}-]){{1,63}}+"
_DOMAIN = re.compile(
    rf"@(?:{_LABEL}\.){{1,8}}(?P<top>xn--[a-z\d-]{{2,59}}|(?:(?!\d){_LETTER}){{2,24}}+|[{_UNSPACED}]{{2,6}})"
)
_LOCAL_BACKWARDS = re.compile(
    rf"(?:{_LETTER}|[_+-])(?:{_LETTER}|[_.%+-]|(?:''?|&)(?={_LETTER}))*+|[{_UNSPACED}]{{1,16}}"
)
_NOT_ITS_START = re.compile(r"(?:[NE]'|(?i:like|select|in|or|and|then|else)'|.*\.\.)?[.%+-]*")
_FILE_TYPES = frozenset(("png", "jpg", "jpeg", "gif", "svg", "webp", "js", "css", "json", "csv", "pdf", "txt"))
_LONGEST_LOCAL = 128  # twice the standard's limit, which generated addresses do not keep


def emails(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for domain in _DOMAIN.finditer(text):
        at = domain.start()
        local = _LOCAL_BACKWARDS.match(text[max(done, at - _LONGEST_LOCAL) : at][::-1])
        if not local or domain["top"].lower() in _FILE_TYPES:
            continue
        start = at - local.end()
        if lead := _NOT_ITS_START.match(text, start, at):
            start = lead.end()
        if start < at:
            done = domain.end()
            yield start, done
