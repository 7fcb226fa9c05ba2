"""The tools. Their names, arguments and docstrings are what a model reads."""

from typing import TYPE_CHECKING, Annotated, Any

from mcp.types import CallToolResult
from pydantic import Field

from groundplan.core.errors import GroundplanError
from groundplan.core.guide import CatalogMatches, Overview, TableGuides
from groundplan.core.paging import fitting, page, shown
from groundplan.core.plan import MAX_QUERY, Depth, Plan
from groundplan.core.words import clipped, counted
from groundplan.interfaces.mcp import runs
from groundplan.interfaces.mcp.calls import Call, Perform, answer
from groundplan.interfaces.mcp.evidence import Window, quotes
from groundplan.interfaces.mcp.results import Playbook, Playbooks, Quotes, RunResult, Verdicts
from groundplan.interfaces.mcp.teaching import PLAN

if TYPE_CHECKING:
    from groundplan.workspace.agent import Agent

Name = Annotated[str, Field(min_length=1, max_length=300)]
Words = Annotated[str, Field(min_length=1, max_length=MAX_QUERY)]
Offset = Annotated[int, Field(ge=0, description="How many to pass over, as `shown` says.")]
AsOf = Annotated[Name | None, Field(description="The run's date, as YYYY-MM-DD. Default: describe_catalog's `as_of`.")]
_FOR_A_PAGE, _LONGEST_TEXT, _FEW_PLAYBOOKS = 20_000, 4000, 10


class Tools:
    def __init__(self, perform: Perform) -> None:
        self._perform = perform

    async def describe_catalog(
        self, call: Call, source: Name | None = None, offset: Offset = 0
    ) -> Annotated[CallToolResult, Overview]:
        """Start here. Lists the sources that this user may read, with each one's dialect, freshness, business rules,
        tables or graph patterns, and documents' titles; then the tools that a plan may call, and the playbooks. A
        large catalog is cut: name a `source` to list its tables, or use search_catalog."""

        def work(agent: "Agent") -> Overview:
            books = [] if source or offset else list(agent.playbooks().values())
            named = [f"{each.name}: {clipped(each.asks[0], 200)}" for each in books[:_FEW_PLAYBOOKS]]
            named += [f"and {len(books) - len(named):,} more, in list_playbooks"] * (len(books) > len(named))
            update = {"caveats": [runs.SEES_LESS] * agent.sees_less, "as_of": agent.as_of, "playbooks": named}
            return agent.catalog.overview(source, offset).model_copy(update=update)

        return await answer(self._perform, call, work)

    async def describe_tables(
        self,
        call: Call,
        tables: Annotated[
            list[Name], Field(min_length=1, max_length=10, description="Each `table` or `source.table`; a label too.")
        ],
        offset: Annotated[int, Field(ge=0, description="For a table of over 100 columns, as `shown` says.")] = 0,
    ) -> Annotated[CallToolResult, TableGuides]:
        """Shows tables in depth: columns with their values, ranges and NULLs, keys, joins (many -> one), meanings,
        conventions, and the source's dialect and business rules. Follow the rules, and spell values as the data does.
        Where a `metric` or a `filter` defines a term of the question, copy its SQL."""
        return await answer(self._perform, call, lambda agent: agent.catalog.tables(tables, offset))

    async def search_catalog(self, call: Call, query: Words) -> Annotated[CallToolResult, CatalogMatches]:
        """Finds the tables, labels and tools that a question or a few words need, by names, meanings and stored values,
        best first. `values` says which column holds a thing and how it is spelt there. To look one up, give just a
        part of it."""
        return await answer(self._perform, call, lambda agent: agent.catalog.search(query))

    async def search_documents(
        self,
        call: Call,
        query: Words,
        k: Annotated[int | None, Field(ge=1, le=20, description="How many passages. Usually 5.")] = None,
        depth: Annotated[Depth | None, Field(description="multihop also follows names and references.")] = None,
    ) -> Annotated[CallToolResult, Quotes]:
        """Finds the nearest passages in the documents, which may not answer the query. It records no run: to cite or
        verify a passage, or to compute with a value in it, put a `search` step in a plan."""

        def work(agent: "Agent") -> Quotes:
            found, notices = agent.search(query, k=k, depth=depth)
            taken = quotes(agent, found, Window(len(found), _FOR_A_PAGE, _LONGEST_TEXT))
            cut = f"the best {len(taken)} of {counted(len(found), 'passage')}" if len(taken) < len(found) else None
            return Quotes(caveats=[runs.SEES_LESS] * agent.sees_less + notices[:10], shown=cut, passages=taken)

        return await answer(self._perform, call, work)

    async def list_playbooks(
        self, call: Call, name: Name | None = None, offset: Offset = 0
    ) -> Annotated[CallToolResult, Playbooks]:
        """Lists the reviewed plans that this user may use, with the questions that they answer and their parameters.
        With a `name`, it shows that one's plan, to adapt. Run one with run_plan's `playbook`."""

        def work(agent: "Agent") -> Playbooks:
            if name is not None:
                plan = agent.playbook(name)
                return Playbooks(playbooks=[Playbook(name=name, review=plan.review, plan=runs.plan_text(agent, plan))])
            usable = list(agent.playbooks().items())
            taken = fitting([_listed(*each) for each in page(usable, offset, 100, "playbook")], _FOR_A_PAGE)
            return Playbooks(shown=shown(offset, len(taken), len(usable), "playbook"), playbooks=taken)

        return await answer(self._perform, call, work)

    async def run_plan(
        self,
        call: Call,
        plan: Annotated[dict[str, Any] | str | None, Field(description=PLAN)] = None,
        playbook: Annotated[Name | None, Field(description="A playbook's name, in place of a plan.")] = None,
        params: Annotated[dict[str, Any] | None, Field(description="Values in place of the defaults.")] = None,
        as_of: AsOf = None,
        replan: Annotated[bool, Field(description="With false, findings are reported but not repaired.")] = True,
    ) -> Annotated[CallToolResult, RunResult]:
        """Runs a plan read-only, checks each result for what would mislead (joins that repeat or drop rows, misspelt
        values, NULLs, archives, units, ties), repairs what the data proves, and records the run. Returns its status
        (answered, qualified, unanswered, denied or failed), findings with hints, re-plans, the answer and evidence.

        A plain question needs one step: {"question": "...", "steps": [{"id": "n", "kind": "sql", "source": "ops",
        "query": "SELECT ..."}]}. A decision takes more, here in YAML:

        question: Which three depots should we inspect next?
        params: {n: 3}
        steps:
          - {id: depots, kind: sql, source: ops, query: "SELECT depot_id, name, incidents FROM depots",
             expect: {unique: [depot_id], min_rows: 1}}
          - {id: visits, kind: sql, source: ops, expect: {covers: {depot_id: depots.depot_id}},
             query: "SELECT depot_id, MAX(day) AS last_day FROM inspections WHERE day < $as_of GROUP BY 1"}
          - {id: policy, kind: search, query: interval between depot inspections}
          - {id: gap, kind: extract, from: policy, type: integer,
             question: "How many months must pass between two inspections?"}
          - {id: served, kind: cypher, source: network,
             query: "MATCH (d:Depot)-[:FEEDS*1..3]->(s:Store) RETURN d.id AS depot_id, count(DISTINCT s) AS stores"}
          - {id: travel, kind: tool, tool: travel_hours, args: {depot_ids: $depots.depot_id}}
          - {id: options, kind: compute, query: "SELECT * FROM depots LEFT JOIN visits USING (depot_id)
             LEFT JOIN served USING (depot_id) LEFT JOIN travel USING (depot_id)"}
          - {id: choice, kind: decide, from: options, option: name, take: $n,
             rank: [{by: incidents, order: desc}, {by: stores, order: desc}, {by: hours, order: asc}],
             exclude: [{when: "last_day >= $as_of - to_months($gap.value)", because: inspected too recently}]}"""

        def work(agent: "Agent") -> RunResult:
            if plan is not None and playbook is None:
                return runs.in_brief(agent, agent.run(plan, params or {}, as_of=as_of, replan=replan))
            if plan is None and playbook is not None:
                run = agent.run_playbook(playbook, params or {}, as_of=as_of, replan=replan)
                return runs.in_brief(agent, run)
            raise GroundplanError("Give either `plan` or `playbook`.")

        return await answer(self._perform, call, work)

    async def ask(
        self,
        call: Call,
        question: Words,
        follows: Annotated[Name | None, Field(description='The run_id that "and in 2023?" goes on from.')] = None,
        as_of: AsOf = None,
    ) -> Annotated[CallToolResult, RunResult]:
        """Lets Groundplan plan a question itself: by a playbook, by rules for a plain total, ranking or look-up in the
        documents, or by its own model if it has one. Returns what run_plan does. Check that it read the question as
        you meant. If it is unanswered, write a plan."""
        return await answer(
            self._perform, call, lambda agent: runs.in_brief(agent, agent.ask(question, follows, as_of))
        )

    async def read_run(
        self,
        call: Call,
        run_id: Name,
        step: Name | None = None,
        offset: Offset = 0,
        limit: Annotated[int, Field(ge=1, le=500)] = 100,
        columns: Annotated[list[Name] | None, Field(max_length=50, description="Default: the first 50.")] = None,
    ) -> Annotated[CallToolResult, RunResult]:
        """Reads more of a stored run, and runs nothing. With a `step`: a page of its rows or passages, and its query
        as it ran. Without: the run in brief, with its review's state and its final plan."""

        def work(agent: "Agent") -> RunResult:
            if step is None and (offset or columns):
                raise GroundplanError("`offset` and `columns` need a `step`.")
            run = agent.get_run(run_id)
            if step is None:
                return runs.in_brief(agent, run, with_plan=True)
            return runs.one_step(agent, run, step, Window(limit, _FOR_A_PAGE, _LONGEST_TEXT, offset, columns or ()))

        return await answer(self._perform, call, work)

    async def verify_draft(
        self, call: Call, run_id: Name, text: Annotated[str, Field(min_length=1, max_length=50_000)]
    ) -> Annotated[CallToolResult, Verdicts]:
        """Checks each sentence of your English reply against one run's evidence: figures, names, dates, rankings,
        arithmetic and quotes. Those that are not verified come first, each with its problem: correct them, add a step
        that shows them, or say that they are your own view. Name the thing that each figure belongs to."""

        def work(agent: "Agent") -> Verdicts:
            if not (claims := agent.verify(run := agent.get_run(run_id), text)):
                raise GroundplanError("The text has no sentence to verify.")
            return runs.verdicts(agent, run, claims)

        return await answer(self._perform, call, work)


def _listed(name: str, plan: Plan) -> Playbook:
    params = []
    for key, each in plan.params.items():
        default = "required" if each.default is None else f"default {each.default}"
        params.append(f"{key}: {'; '.join(filter(None, [each.kind, default, each.description]))}")
    return Playbook(name=name, review=plan.review, description=plan.description, asks=list(plan.asks), params=params)
