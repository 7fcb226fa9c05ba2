"""Holds what the configuration says of a source against the source's catalog."""

from collections.abc import Callable, Iterator, Mapping

from groundplan.core.catalog import Catalog, Conventions, Table
from groundplan.core.errors import ConfigError, RunError
from groundplan.core.words import did_you_mean
from groundplan.policy.access import Access
from groundplan.policy.columns import named_in, unknown_among
from groundplan.policy.meaning import with_meaning
from groundplan.policy.roles import Grant, Role
from groundplan.policy.sight import bypass_by
from groundplan.policy.views import personal_in
from groundplan.sql.conventions import verified


def with_terms(source: str, found: Catalog, access: Access) -> Catalog:
    """The catalog with its conventions, meaning and personal columns. Raises ConfigError for a name that it lacks.

    A misspelt name can give away the real one, so only the owner is told which.
    """
    try:
        return _with_terms(source, found, access)
    except ConfigError:
        if access.is_owner:
            raise
        raise ConfigError(
            f"The configuration does not fit the source {source}. `groundplan sources` tells the owner how."
        ) from None


def faults_of(
    roles: Mapping[str, Role],
    source: str,
    whole: Catalog,
    is_exposed: Callable[[str], object],
    rule_for: Callable[[Table, str, Catalog], object],
) -> Iterator[str]:
    """What is wrong with any role's grant on the source."""
    for name, grant in ((name, role.sources[source]) for name, role in roles.items() if source in role.sources):
        lacking = [table for table in grant.tables if table != "*" and whole.find(table) is None]
        for unknown in dict.fromkeys([*lacking, *_unknown_in(grant, whole)]):
            yield f"The role {name} names {unknown}, which the source does not have.{_hint(unknown, whole)}"
        for view in (each for each in whole.tables if grant.includes(each.name) and is_exposed(each.name)):
            if bypass := bypass_by(view, grant, whole):
                yield f"The role {name} cannot read {view.name}. {bypass}"
        for table, condition in grant.rows.items():
            try:
                if found := whole.find(table):
                    rule_for(found, condition, whole)
            except RunError as error:
                yield f"The role {name} has a row rule for {table} that is not valid. {error}"


def _hint(name: str, whole: Catalog) -> str:
    columns = (f"{table.name}.{column}" for table in whole.tables for column in table.column_names)
    return did_you_mean(name, [*whole.names, *columns], or_list=False)


def _unknown_in(grant: Grant, whole: Catalog) -> list[str]:
    """Its restrictions that would restrict nothing."""
    tables = [table for table in grant.rows if whole.find(table) is None]
    return tables + unknown_among((*grant.mask, *grant.hide), whole)


def _with_terms(source: str, found: Catalog, access: Access) -> Catalog:
    terms = access.terms
    named = [*(terms.expose or ()), *terms.conventions]
    named += [archive for stated in terms.conventions.values() for archive in stated.archive or ()]
    unknown = [name for name in named if found.find(name) is None] + unknown_among(terms.personal, found)
    if unknown := unknown + [name for grant in access.grants for name in _unknown_in(grant, found)]:
        hint = _hint(unknown[0], found)
        raise ConfigError(f"The configuration names {unknown[0]}, which the source {source} does not have.{hint}")
    stated = {found[name].name: verified(each, found[name]) for name, each in terms.conventions.items()}
    found = with_meaning(found, terms)
    if not (stated or terms.personal):
        return found
    return found.holding(_marked(table, stated, access, found) for table in found.tables)


def _marked(table: Table, stated: Mapping[str, Conventions], access: Access, found: Catalog) -> Table:
    personal = personal_in(table, access.terms.personal, found)
    columns = tuple(c.model_copy(update={"personal": True}) if c.name in personal else c for c in table.columns)
    conventions = stated.get(table.name, Conventions())
    for name, parent in stated.items() if not (conventions.live or conventions.sentinels) else ():
        # `sql.conventions` has an archive follow its table, but cannot on columns that the caller does not see.
        is_narrowed = any(named_in((*g.hide, *g.mask), each) for g in access.grants for each in (found[name], table))
        if is_narrowed and table.name.lower() in map(str.lower, parent.archive or ()):
            sentinels = {column: values for column, values in parent.sentinels.items() if column in table.column_names}
            conventions = conventions.model_copy(update={"live": parent.live, "sentinels": sentinels})
    return table.model_copy(update={"columns": columns, "conventions": conventions})
