"""The differences between two results of a search. Scores and ranks are none, nor are passages that had no bearing."""

from collections.abc import Callable, Iterator, Sequence

from groundplan.core.replay import Difference
from groundplan.core.run import Evidence, Passage
from groundplan.workspace.replay.recall import words_of


def compare_passages(
    before: Evidence, after: Evidence, bears: Callable[[Passage], bool], is_held: Callable[[Passage], bool]
) -> Iterator[Difference]:
    """`is_held` says whether a passage that the search no longer finds is still in its document."""

    def difference(what: str, old: object, new: object, passage: Passage) -> Difference:
        return Difference(step=after.step, what=what, before=old, after=new, level="data", row=passage.place)

    then, now = ({words_of(each): each for each in side.passages} for side in (before, after))
    if before.query != after.query:
        yield Difference(
            step=after.step, what="the text searched for", before=before.query, after=after.query, level="data"
        )
    known = {each.origin for each in before.passages}  # what else these documents hold, they held then
    new = [each for key, each in now.items() if key not in then and each.origin not in known]
    for key, old in then.items():
        if again := now.get(key):
            if bool(again.lapsed) != bool(old.lapsed) and bears(old):
                yield difference(
                    f"the standing of {old.place}", old.lapsed or "in force", again.lapsed or "in force", old
                )
        elif not is_held(old):
            if edited := _successor(old, new):
                new.remove(edited)
            if bears(old) or (edited and bears(edited)):
                what = f"the passage {old.place}{'' if edited else ' was removed or rewritten'}"
                yield difference(what, old.text, edited and edited.text, old)
    yield from (difference(f"the passage {each.place} is new", None, each.text, each) for each in new if bears(each))


def _successor(old: Passage, new: Sequence[Passage]) -> Passage | None:
    """The passage of the same document that stands in its place."""
    own = [each for each in new if each.origin[:2] == old.origin[:2] and each.headings == old.headings]
    return max(own, key=lambda each: len({*each.text.split()} & {*old.text.split()}), default=None)
