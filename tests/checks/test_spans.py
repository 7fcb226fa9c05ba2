from hypothesis import given, settings
from hypothesis import strategies as st
from sqlglot import exp
from support import ENGINES

from groundplan.sql.parse import parse
from groundplan.sql.spans import written

FORMS = [
    "({} + {})",
    "({} /* ) */ /\n{})",
    "CASE WHEN {} IS NOT NULL THEN {} ELSE NULL END",
    "CAST(coalesce({}, {}) AS INTEGER)",
    "(NOT {} BETWEEN 1 AND {})",
    "({} NOT IN (SELECT {} FROM u WHERE TRUE))",
    "nullif(MAX({}) OVER (), -{})",
]
LEAVES = st.sampled_from(["a", 't."b c"', "1.5", "'it''s'", "$p", '$s."x y"', "COUNT(*)"])
EXPRESSIONS = st.recursive(
    LEAVES, lambda inner: st.builds(str.format, st.sampled_from(FORMS), inner, inner), max_leaves=6
)


@settings(max_examples=150)
@given(part=EXPRESSIONS, other=EXPRESSIONS, dialect=st.sampled_from(ENGINES))
def test_an_expression_is_found_as_it_was_written(part, other, dialect):
    query = parse(f"SELECT {other} AS x, abs({part}) FROM t WHERE {other}", dialect)
    assert written(query, query.tree.expressions[1].this) == part
    for window in query.tree.find_all(exp.Window):
        assert written(query, window).endswith("OVER ()")
