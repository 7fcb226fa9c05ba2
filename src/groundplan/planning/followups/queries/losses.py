"""Checks that no word which the data has was taken for a courtesy, as OK might be where it is a state."""

from groundplan.planning.followups.english import end_of
from groundplan.planning.followups.fragment import Fragment
from groundplan.planning.followups.queries.question import Mistakable, Question
from groundplan.planning.rules.linking.link import Link


def check_nothing_is_lost(old: Question, fragment: Fragment) -> None:
    """A column counts only as the last word: elsewhere, as in "make it 5" or "rank on", it is plainly a verb."""
    if fragment.text == fragment.said[: end_of(fragment.said)] or (fragment.form == "question" and not fragment.leans):
        return
    reader = old.reader(f"{fragment.said} please")  # "OK, TX" alone would be taken for shouting
    named = (link for link in reader.links if link.entity and link.doubt <= 0 and link.items)
    places = {link: (reader.tokens[link.start].start, reader.tokens[link.end - 1].end) for link in named}
    lost = {link: place for link, place in places.items() if fragment.passes_over(*place)}
    kept = {_column(link) for link in places if link not in lost}
    for link, (start, end) in lost.items():
        is_set_off = not start and fragment.said[end : end + 1] in (",", ".", "!") and _column(link) not in kept
        if not is_set_off if link.items[0].tag == "COND" else end == end_of(fragment.said):
            raise Mistakable(fragment.said[start:end])


def _column(link: Link) -> object:
    return getattr(link.items[0].value, "cell", None)
