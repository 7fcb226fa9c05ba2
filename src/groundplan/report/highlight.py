"""Cypher in pieces, each with what it is, for a page or a terminal to set apart."""

_LONGEST = 5_000  # the lexer backtracks


def cypher_pieces(query: str) -> list[tuple[str, str]]:
    """Each is a `keyword`, a `literal` or neither. Together they are the query, character for character."""
    from pygments.lexers.graph import CypherLexer
    from pygments.token import Keyword, Number, String

    names = {Keyword: "keyword", Number: "literal", String: "literal"}
    found = list(CypherLexer().get_tokens_unprocessed(query)) if len(query) <= _LONGEST else []
    if "".join(text for _, _, text in found) != query:
        return [("", query)]
    return [(next((names[each] for each in kind.split() if each in names), ""), text) for _, kind, text in found]
