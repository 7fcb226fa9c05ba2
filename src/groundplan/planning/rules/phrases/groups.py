"""What figures are grouped by: "by region and channel", "monthly"."""

from groundplan.planning.rules.intent import Misread
from groundplan.planning.rules.items import Item, Items
from groundplan.planning.rules.phrases.rewriting import Passes

passes = Passes()


@passes.rule("@verb|have|THING by THING|FIELD COND?")
def by_whom(verb: Item, noun: Item, test: Item | None) -> Items | None:
    """There is no group in "placed by customers in Oslo"."""
    is_agent = (verb.value == "verb" or verb.verb) and (noun.plural or test) and noun.countable
    return [verb, Item("in"), noun, *filter(None, [test])] if is_agent else None


@passes.rule("@by|per|EVERY THING|FIELD|UNIT?")
def by_group(word: Item, noun: Item | None) -> Item | Items | None:
    if word.tag == "per" and word.value:
        raise Misread
    if word.tag == "EVERY":
        return [Item("GROUP", word.but(tag="UNIT", joint="EVERY")), *filter(None, [noun])]
    is_agent = word.words[:1] == ("by",) and (len(word.words) > 1 or bool(noun and noun.where))
    is_agent |= word.words == ("across",) and bool(noun and noun.tag == "THING")
    return Item("GROUP", noun.but(joint=word.tag)) if noun and not noun.verb and not is_agent else None


@passes.rule("GROUP and|comma by|each? GROUP|THING|FIELD|UNIT !of|COND|MEASURE")
def and_by(group: Item, noun: Item) -> Items | None:
    if noun.kind == "number" or group.value.joint == "EVERY":
        return None
    return [group, noun if noun.tag == "GROUP" else Item("GROUP", noun.but(joint=group.value.joint))]
