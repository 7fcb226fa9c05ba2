"""A seeded graph, roles on it, the part of it that each user may see, and seeded queries."""

import json
import random

from cypher_model import Entity, Model

ENDS = {
    "KNOWS": [("Person", "Person"), ("Person", "Spy"), ("Spy", "Person")],
    "WORKS": [("Person", "Firm"), ("Spy", "Firm")],
    "OWNS": [("Firm", "Firm")],
    "BRIBES": [("Person", "Person")],
}
LABELS = ["Person", "Firm", "Spy"]
OPEN = ["Person", "Firm", "KNOWS", "WORKS", "OWNS"]
RULES = {
    "region = $user.region": lambda own: own.get("region") == "north",
    "region IN ($user.regions)": lambda own: own.get("region") in ("north", "east"),
    "w < 3": lambda own: own.get("w", 9) < 3,
}
GRANTS = {
    "open": {"tables": OPEN, "hide": ["Person.pay"], "mask": ["*.mail", "KNOWS.w"]},
    "north": {"tables": OPEN, "rows": {"Person": "region = $user.region", "KNOWS": "w < 3"}},
    "wide": {
        "tables": "*",
        "rows": {"Firm": "region IN ($user.regions)"},
        "hide": ["Spy.mail"],
        "mask": ["Person.pay"],
    },
    "firms": {"tables": ["Firm", "OWNS", "Spy", "KNOWS"], "mask": ["Firm.name"]},
}
USERS = {"a": ["open"], "b": ["north"], "c": ["wide"], "d": ["open", "north"], "e": ["north", "firms"]}


def settings():
    attributes = {"region": "north", "regions": ["north", "east"]}
    return {
        "roles": {name: {"g": grant} for name, grant in GRANTS.items()},
        "users": {name: {"roles": roles, "attributes": attributes} for name, roles in USERS.items()},
    }


def whole_graph(seed, doubled=False):
    """With `doubled`, some nodes have two labels."""
    rng, nodes, relationships = random.Random(seed), [], []
    for label, at in ((label, at) for label, count in zip(LABELS, (7, 4, 2), strict=True) for at in range(count)):
        own = {
            "region": ("north", "south", "north", "east")[at % 4],
            "pay": rng.randrange(5),
            "mail": f"{label[0]}{at}@x",
            "tags": rng.sample("abc", rng.randrange(1, 3)),
        }
        own = {key: value for key, value in own.items() if at == 0 or rng.random() < 0.85}
        nodes.append(Entity([label], {"id": len(nodes), "name": f"{label[0]}{at}", **own}))
    for name, (start, end) in ((name, pair) for name, pairs in ENDS.items() for pair in pairs):
        pairs = [(a, b) for a in nodes for b in nodes if a is not b and (a.labels, b.labels) == ([start], [end])]
        for a, b in [pairs[0], *rng.sample(pairs, 7 if start == end == "Person" else 3)]:
            relationships.append(Entity([name], {"id": len(relationships), "w": len(relationships) % 5}, a, b))
    for node in nodes[2:5:2] if doubled else ():
        node.labels.append("Spy")
    return Model(nodes, relationships)


def part_for(user, whole):
    """Worked out apart from the product: each cell that any one role shows."""
    grants = [GRANTS[role] for role in USERS[user]]

    def shows(grant, entity):
        is_granted = grant["tables"] == "*" or set(entity.labels) <= set(grant["tables"])
        rules = (RULES[rule] for label, rule in grant.get("rows", {}).items() if label in entity.labels)
        ends = [entity.start, entity.end] if entity.start else []
        return is_granted and all(rule(entity.properties) for rule in rules) and all(shows(grant, end) for end in ends)

    def lists(grant, setting, entity, key):
        related = {label for each in whole.nodes if {*each.labels} & {*entity.labels} for label in each.labels}
        return any(f"{owner}.{key}" in grant.get(setting, ()) for owner in ("*", *entity.labels, *related))

    def copy(entity, *ends):
        own = {}
        for key in ("id", "w") if ends else ("id", "name", "region", "pay", "mail", "tags"):
            if any(shows(g, entity) and not any(lists(g, s, entity, key) for s in ("hide", "mask")) for g in grants):
                own |= {key: entity.properties[key]} if key in entity.properties else {}
            elif key in ("name", "mail") and not all(lists(g, "hide", entity, key) for g in grants):
                own[key] = "***"
        return Entity(entity.labels, own, *ends)

    nodes = {node: copy(node) for node in whole.nodes if any(shows(grant, node) for grant in grants)}
    seen = (each for each in whole.relationships if any(shows(grant, each) for grant in grants))
    return Model([*nodes.values()], [copy(each, nodes[each.start], nodes[each.end]) for each in seen])


def script(graph):
    def inside(entity):
        return (
            f":{':'.join(entity.labels)} {{{', '.join(f'{k}: {json.dumps(v)}' for k, v in entity.properties.items())}}}"
        )

    names = {node: f"n{at}" for at, node in enumerate(graph.nodes)}
    nodes = [f"({name}{inside(node)})" for node, name in names.items()]
    arrows = [f"({names[each.start]})-[{inside(each)}]->({names[each.end]})" for each in graph.relationships]
    return f"CREATE {', '.join(nodes + arrows)}"


def canonical(rows):
    """With no order that a query leaves open, and no property that is NULL."""

    def of(value):
        if isinstance(value, dict):
            return sorted((key, of(item)) for key, item in value.items() if item is not None)
        if isinstance(value, list | tuple):
            return sorted(map(of, value), key=repr)
        return round(float(value), 6) if type(value) in (int, float) else value

    return sorted(([of(cell) for cell in row] for row in rows), key=repr)


class Queries:
    def __init__(self, seed):
        self.rng = random.Random(seed)

    def pick(self, *choices):
        return self.rng.choice(choices)

    def __call__(self):
        self.nodes, self.arrows, self.paths, self.count = [], [], [], 0
        text = f"MATCH {self.match()}"
        for _ in range(self.pick(0, 0, 1, 1, 2)):
            text += f" {self.pick(self.further, self.further, self.narrowed, self.gathered)()}"
        values = [self.value() for _ in range(self.pick(1, 2, 3))]
        if self.rng.random() < 0.35:
            totals = [f"count(DISTINCT {self.node()})", f"sum({self.number()})", f"collect({self.text()})", "count(*)"]
            keys = [self.pick(self.text, self.number, self.node)() for _ in range(self.pick(0, 1, 2))]
            values = [*keys, *self.rng.sample([*totals, f"max({self.text()})", f"collect({self.node()})"], 2)]
        distinct = "DISTINCT " * (self.rng.random() < 0.15 and not any("[" in v or "keys" in v for v in values))
        return f"{text} RETURN {distinct}{', '.join(f'{value} AS c{at}' for at, value in enumerate(values))}"

    def name(self, kind):
        self.count += 1
        kind.append(f"v{self.count}")
        return kind[-1]

    def node(self):
        return self.pick(*self.nodes)

    def path(self, named=True):
        def node(first):
            if first and self.nodes and self.rng.random() < 0.85:
                return f"({self.node()})"
            label = self.pick("", "", "", ":Person", ":Person", ":Firm", ":Person|Firm", ":Person|Spy")
            return f"({self.name(self.nodes)}{label}{self.pick(*[''] * 9, ' {pay: 2}')})"

        text = node(True)
        for _ in range(self.pick(0, 1, 1, 1, 1, 2) or len(self.nodes) > 1 or not named):
            hops = self.pick("", "", "", "", "*1..2", "*0..2", "*2..3")
            inside = f"{'' if hops else self.name(self.arrows)}{self.pick('', ':KNOWS', ':KNOWS', ':WORKS|OWNS')}{hops}"
            text += self.pick("-[{}]->", "-[{}]->", "<-[{}]-", "-[{}]-").format(inside) + node(False)
        return f"{self.name(self.paths)} = {text}" if named and "[" in text and self.rng.random() < 0.3 else text

    def match(self, named=True):
        return self.path(named) + (f" WHERE {self.test(named)}" if self.rng.random() < 0.6 else "")

    def further(self):
        return f"{self.pick('', 'OPTIONAL ')}MATCH {self.match()}"

    def narrowed(self):
        self.nodes, self.arrows, self.paths = [kept := self.node()], [], []
        order = self.pick(
            "", f" ORDER BY {kept}.pay DESC, {kept}.id LIMIT 3", f" ORDER BY {kept}.mail, {kept}.id SKIP 1"
        )
        return f"WITH {self.pick('', 'DISTINCT ')}{kept}{order}" + self.pick("", f" WHERE {self.test()}")

    def gathered(self):
        text = f"UNWIND nodes({self.pick(*self.paths)})" if self.paths else None
        if not text:
            text = f"WITH collect({self.node()}) AS every UNWIND every"
            self.nodes, self.arrows = [], []
        return f"{text} AS {self.name(self.nodes)}"

    def subquery(self, kind):
        before = [*self.nodes], [*self.arrows]
        text = f"{kind} {{ MATCH {self.match(named=False)} }}"
        self.nodes, self.arrows = before
        return text

    def text(self):
        node = self.node()
        own = f"{node}.{self.pick('name', 'mail', 'region')}"
        return self.pick(
            own,
            own,
            own,
            f"{node}['mail']",
            f"toUpper({own})",
            f"{own} + {node}.name",
            f"{node}.tags[1]",
            f"replace({own}, 'P', 'Q')",
        )

    def number(self):
        own = (
            f"{self.pick(*self.arrows)}.w"
            if self.arrows and self.pick(0, 1)
            else f"{self.node()}.{self.pick('pay', 'id')}"
        )
        return self.pick(own, own, own, f"coalesce({own}, 1)", f"CASE WHEN {own} <> 0 THEN 12 / {own} ELSE 0.5 END")

    def test(self, deep=True):
        tests = [
            lambda: f"{self.number()} {self.pick('<', '>=', '=', '<>')} {self.pick('2', self.number())}",
            lambda: (
                f"{self.text()} " + self.pick("= 'P1@x'", "= '***'", "IS NULL", "STARTS WITH 'P'", "IN ['north', 'F1']")
            ),
            lambda: self.pick(f"{self.node()}:Person", f"'a' IN {self.node()}.tags", f"{self.node()} <> {self.node()}"),
            lambda: f"({self.test(False)} {self.pick('AND', 'OR')} NOT {self.test(False)})",
        ]
        if deep:
            tests += [lambda: self.pick("", "NOT ") + self.subquery("EXISTS"), lambda: f"{self.subquery('COUNT')} < 2"]
            tests += [lambda: f"all(x IN nodes({self.pick(*self.paths)}) WHERE x.pay > 0)"] * bool(self.paths)
        return self.pick(*tests)()

    def value(self):
        node = self.node()
        wholes = [
            node,
            f"keys({node})",
            f"properties({node})",
            f"{node} {{.*}}",
            f"{node} {{.mail}}",
            f"labels({node})",
        ]
        wholes += [f"[x IN {node}.tags WHERE x > 'a' | x + '!']", f"{node}.tags[..1]"]
        for arrow in self.arrows[-1:]:
            wholes += [arrow, f"type({arrow})"]
        for path in self.paths[-1:]:
            wholes += [path, f"length({path})", f"[x IN nodes({path}) WHERE x.id > 1 | x.mail]"] * 2
            wholes += [f"reduce(s = 0, x IN relationships({path}) | s + x.w)", f"nodes({path})[1].mail"] * 2
        makers = (self.text, self.number, self.test, lambda: self.subquery("COUNT"), *[lambda: self.pick(*wholes)] * 3)
        return self.pick(*makers)()
