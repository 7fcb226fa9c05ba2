"""What a caller's access comes to on one graph: the labels and types that they see, and what each role shows."""

from collections.abc import Iterator, Sequence

from groundplan.core.catalog import Catalog, Conventions, Table
from groundplan.core.errors import ConfigError, Denied, RunError
from groundplan.cypher import tree as t
from groundplan.cypher.outline import reads_clock
from groundplan.cypher.outlook import Outlook, Share
from groundplan.cypher.rules import rule_for
from groundplan.policy.access import Access
from groundplan.policy.columns import named_in
from groundplan.policy.extent import Extent, granted
from groundplan.policy.roles import Grant
from groundplan.policy.terms import with_terms


class GraphScope(Extent):
    def __init__(self, source: str, found: Catalog, access: Access) -> None:
        _refuse_what_is_for_tables(source, access)
        whole = with_terms(source, found, access)
        self._stored = {table.name: table for table in whole.tables}
        tables, self._refusals = granted(whole, access), dict[str, str]()
        self._shares = [(grant, self._share(grant, tables, whole, access)) for grant in access.grants]
        readable = {name for _, share in self._shares for name in share.tables}
        refusals = {name: why for name, why in self._refusals.items() if name not in readable}
        labels = {table.name for table in tables if not table.ends}
        # A type of which no relationship can be seen would pass for a label.
        seen = [
            each
            for table in tables
            if (each := self._described(table, labels, refusals, access)).ends or not table.ends
        ]
        seen = list(_as_kept(seen))
        super().__init__(whole, seen, access)
        shares = tuple(share for _, share in self._shares)
        is_all = len(seen) == len(whole.tables) and any(
            len(share.tables) == len(self._stored) and not (share.rules or share.withheld) for share in shares
        )
        # On a server, a label may be newer than the catalog.
        is_open = access.sees_all and access.terms.expose is None
        is_whole = is_open or (is_all and all(table.dialect == "ladybug" for table in whole.tables))
        self.shares, self.refusals = None if is_whole else shares, refusals

    def outlook(self, dialect: str) -> Outlook:
        return Outlook(dialect, self.catalog, self.whole, self.shares, self._access.attributes, self.refusals)

    @property
    def fingerprint(self) -> str:
        return self._access.digest

    @property
    def moves_with_time(self) -> bool:
        return any(reads_clock(rule) for _, share in self._shares for rule in share.rules.values())

    def _share(self, grant: Grant, tables: Sequence[Table], whole: Catalog, access: Access) -> Share:
        names, rules = set(), {}
        for table in (table for table in tables if grant.includes(table.name)):
            try:
                if rule := _rule(grant, table, whole, access):
                    rules[table.name] = rule
                names.add(table.name)
            except Denied as refusal:
                self._refusals.setdefault(table.name, str(refusal))
        entries = (*grant.hide, *grant.mask)
        anywhere = {entry[2:].lower() for entry in entries if entry.startswith("*.")}
        withheld = {table.name: anywhere | {*map(str.lower, self._named(entries, table))} for table in whole.tables}
        return Share(frozenset(names), rules, {name: frozenset(keys) for name, keys in withheld.items() if keys})

    def _named(self, entries: Sequence[str], table: Table) -> set[str]:
        """A node with two labels has one set of properties, so what is said of either holds of both."""
        return {name for each in (table.name, *table.also) for name in named_in(entries, self._stored[each])}

    def _described(self, table: Table, labels: set[str], refusals: dict[str, str], access: Access) -> Table:
        own = [(grant, share) for grant, share in self._shares if table.name in share.tables]
        grants = [grant for grant, _ in own] or [grant for grant in access.grants if grant.includes(table.name)]
        personal, columns = self._named(access.terms.personal, table), []
        hidden = set.intersection(*(self._named(grant.hide, table) for grant in grants))
        withheld = [self._named((*grant.hide, *grant.mask), table) for grant in grants]
        wholly = [keys for (_, share), keys in zip(own, withheld, strict=False) if self._has_all(share, table)]
        for column in (column for column in table.columns if column.name not in hidden):
            is_masked = any(column.name in keys for keys in withheld) and all(column.name in keys for keys in wholly)
            columns.append(column.model_copy(update={"masked": is_masked, "personal": column.name in personal}))
        plain = {column.name for column in columns if not column.masked}
        ends = [pair for pair in table.ends if labels.issuperset(pair)]
        changes: dict[str, object] = {
            "columns": tuple(columns),
            "ends": tuple(pair for pair in ends if any(all(map(grant.includes, pair)) for grant in grants)),
            "also": tuple(name for name in table.also if name in labels),
            "problem": refusals.get(table.name, table.problem),
        }
        if table.problem and not access.sees_all:
            changes["problem"] = f"{table.name} cannot be read. The workspace's owner can see why."
        if not wholly or len(plain) < len(table.columns):
            changes |= {
                "key": table.key if plain.issuperset(table.key) else (),
                "filtered": not wholly,
                "narrowed": len(plain) < len(table.columns),
                "notices": (),  # what is said about how it was loaded may quote any of its values
                "doubts": (),
            }
        return table.model_copy(update=changes)

    def _has_all(self, share: Share, table: Table) -> bool:
        ends = (self._stored[label] for pair in table.ends for label in pair)
        return all(map(share.has_all_of, (table, *ends)))


def _as_kept(seen: Sequence[Table]) -> Iterator[Table]:
    """On ladybug, a label whose nodes are kept under others shows no more than those do."""
    tables = {table.name: table for table in seen}
    lost = {table.name for table in seen if table.reads and tables.keys().isdisjoint(table.reads)}
    for table in (table for table in seen if table.name not in lost):
        homes, columns = [tables[name] for name in table.reads if name in tables], []
        for name in table.column_names if homes else ():
            kept = [home.column(name) for home in homes if name in home.column_names]
            if len({each.type for each in kept}) == 1:  # with more, a query must name the home to read it
                marks = {mark: any(getattr(each, mark) for each in kept) for mark in ("masked", "personal")}
                columns.append(kept[0].model_copy(update=marks))
        changes: dict[str, object] = {"also": tuple(name for name in table.also if name not in lost)}
        if homes:
            changes["columns"] = tuple(columns)
        if any(home.narrowed for home in homes):
            plain = {column.name for column in columns if not column.masked}
            changes |= {"key": table.key if plain.issuperset(table.key) else (), "narrowed": True, "notices": ()}
        yield table.model_copy(update=changes)


def _rule(grant: Grant, table: Table, whole: Catalog, access: Access) -> t.Expression | None:
    if (condition := grant.rule(table.name)) is None:
        return None
    try:
        rule = rule_for(table, condition, whole)
    except RunError:
        raise Denied(f"The row rule for {table.name} is not a valid condition on its properties.") from None
    for missing in (each for each in rule.find_all(t.Parameter) if each.key not in access.attributes):
        raise Denied(f"Reading {table.name} needs the attribute {missing.reference}, which this user does not have.")
    return None if rule == t.Literal(True) else rule


def _refuse_what_is_for_tables(source: str, access: Access) -> None:
    terms = access.terms
    stated = {
        "joins": terms.joins or terms.imported,
        "metrics and filters": any(each.metrics or each.filters for each in terms.meanings.values()),
        "archive, live and sentinels": any(each != Conventions() for each in terms.conventions.values()),
    }
    for what in (what for what, is_stated in stated.items() if is_stated):
        raise ConfigError(f"The source {source} is a graph, and {what} are for tables. Leave them out.")
