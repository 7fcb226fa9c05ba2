"""Cypher in pieces, each with what it is, for a page or a terminal to set apart."""

_LONGEST = 5_000  # the lexer backtracks


def cypher_pieces(query: str) -> list[tuple[str, str]]:
    """Each is a `keyword`, a `literal` or neither. Together they are the query, character for character."""
    from pygments.lexers.graph import CypherLexer
    from pygments.token import Keyword, Number, String

    found = list(CypherLexer().get_tokens_unprocessed(query)) if len(query) <= _LONGEST else []
    if "".join(text for _, _, text in found) != query:
        return [("", query)]
    return [
        ("keyword" if kind in Keyword else "literal" if kind in String or kind in Number else "", text)
        for _, kind, text in found
    ]
