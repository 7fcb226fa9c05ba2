"""A row rule on a graph: a condition in Cypher that names the properties of its label or type bare."""

import re

from groundplan.core.catalog import Catalog, Table
from groundplan.core.errors import QueryError
from groundplan.cypher import tree as t
from groundplan.cypher.outlook import Outlook
from groundplan.cypher.parse import parse_condition
from groundplan.cypher.translation import check_rule


def rule_for(table: Table, condition: str, whole: Catalog) -> t.Expression:
    """Raises RunError, with the reason, if it is no condition on that label or type."""
    rule = parse_condition(condition)
    if any(isinstance(part, t.Path) for part in rule.walk()):
        raise QueryError("A rule on a graph can test only its own properties, and cannot follow a relationship.")
    for reference in (each.reference for each in rule.find_all(t.Parameter)):
        if reference.name.lower() != "user" or not reference.column:
            raise QueryError(f"Write {reference} as $user.{reference.column or reference.name}.")
    for text in (each.value for each in rule.find_all(t.Literal) if isinstance(each.value, str)):
        if re.match(r"\$user\.\w", text):
            raise QueryError(f"Write {text} without quotes.")
    for part in rule.find_all(t.Property):
        if isinstance(part.subject, t.Variable) and part.subject.name not in table.column_names:
            raise QueryError(f"Write {part.subject.name}.{part.key} as {part.key}.")
    check_rule(rule, table.name, Outlook(table.dialect, whole, whole))
    return rule
