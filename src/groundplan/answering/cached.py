"""Says what of an answer came from a cache. It is added after a model has written, so no prompt holds its times."""

from collections.abc import Iterator
from datetime import UTC

from groundplan.answering.writer import Writer
from groundplan.core.run import Run
from groundplan.core.words import listing

_MOST_NAMED = 5


def write_cached(writer: Writer, run: Run) -> None:
    if said := list(cache_sentences(run)):
        writer.say("")
        writer.say(" ".join(said))


def cache_sentences(run: Run) -> Iterator[str]:
    if run.plan_cached:
        yield "The model's plan came from a cache, and was run and checked again."
    kept = {each.step: each.cached for each in run.latest_evidence if each.cached}
    if same := [step for step, cached in kept.items() if cached.unchanged]:
        yield f"The rows of {_steps(same)} came from a cache, and their source has not changed since they were read."
    if aged := {step: cached.at for step, cached in kept.items() if not cached.unchanged}:
        when = f"{min(aged.values()).astimezone(UTC):%Y-%m-%d %H:%M} UTC{' or later' * (len(aged) > 1)}"
        yield f"The rows of {_steps(list(aged))} came from a cache: they were read at {when}, and may have changed."


def _steps(names: list[str]) -> str:
    return f"step{'s' * (len(names) > 1)} {listing(sorted(names), most=_MOST_NAMED)}"
