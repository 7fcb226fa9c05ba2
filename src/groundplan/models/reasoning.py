"""Takes a model's reasoning out of its reply."""

import re

_TAGS = {
    **{f"<{name}>": f"</{name}>" for name in ("think", "thinking", "thought", "reason", "reasoning", "seed:think")},
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
    "<|begin_of_thought|>": "<|end_of_thought|>",
    "<|START_THINKING|>": "<|END_THINKING|>",
    "<|channel|>analysis<|message|>": "<|channel|>final<|message|>",
    "<|channel>thought": "<channel|>",
}
_OPENING = re.compile(rf"\s*({'|'.join(map(re.escape, _TAGS))})", re.IGNORECASE)
_CLOSING = re.compile("|".join(map(re.escape, _TAGS.values())), re.IGNORECASE)
_JSON_FIRST = re.compile(r'\s*(```\w*\s*)?\{\s*"')


def without_reasoning(text: str) -> str:
    """The opening tag may be missing, because a chat template wrote it. Reasoning that never closes is all there is."""
    while not _JSON_FIRST.match(text) and (closing := _CLOSING.search(text)):  # a tag inside JSON is data
        text = text[closing.end() :]
    return "" if _OPENING.match(text) else text.strip()


def json_after_reasoning(text: str) -> str:
    """Where a model forgot to close its reasoning, the reply is the JSON that ends it, if any does."""
    return text.strip() if text.rstrip("` \n").endswith("}") else ""
