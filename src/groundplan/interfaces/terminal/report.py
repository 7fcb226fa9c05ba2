"""Prints a finished run: the answer with its citations, the queries behind it, and what was checked."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import dropwhile

from rich.console import Console
from rich.text import Text

from groundplan.core.plan import CypherStep
from groundplan.core.proposals import proposal
from groundplan.core.run import ROWS_IN_TEXT, Answer, CheckRecord, Cite, Claim, Evidence, Passage, Run
from groundplan.core.told import arguments_text, origins
from groundplan.core.words import counted, listing
from groundplan.interfaces.terminal.calls import print_calls
from groundplan.interfaces.terminal.passages import print_passages
from groundplan.interfaces.terminal.text import output, print_indented, print_table, text
from groundplan.interfaces.terminal.unsettled import print_unsettled

_STYLES = {"answered": "green", "qualified": "yellow", "unanswered": "yellow", "denied": "red", "failed": "red"}
_REVIEWS = {None: "", "pending": ", held for review", "approved": ", approved", "rejected": ", REJECTED in review"}
_PIECES = {"keyword": "bold", "literal": "green", "": "dim"}
_ROWS_IN_TABLE = 50


def print_run(run: Run) -> None:
    console = output(stderr=run.answer is None)
    _print_standing(console, run)
    if run.answer is None:
        print_indented(console, text(run.reason or ""), 2)
        if run.unsettled:
            print_unsettled(console, run.unsettled, run.id)
        return
    print_calls(console, run)
    _print_answer(console, run, run.answer)
    console.print("\nQueries", style="bold")
    for evidence in run.latest_evidence:
        _print_query(console, run, evidence)
    _print_checks(console, run)
    _print_confidence(console, run.answer)
    if calls := run.calls:
        tokens = f"{run.usage.input_tokens:,} tokens read and {run.usage.output_tokens:,} written"
        names = listing(list(dict.fromkeys(call.model for call in calls)))
        console.print(text(f"\n{counted(len(calls), 'call')} to {names}, {tokens}", "dim"))


def _print_query(console: Console, run: Run, evidence: Evidence) -> None:
    if (call := evidence.call) and not call.side_effects:  # which stands above the answer
        place, asked = f"tool {call.tool}", text(arguments_text(call.arguments), "dim")
    elif evidence.query and (evidence.source or not evidence.passages):
        place, asked = evidence.source or "computed", text(evidence.query.strip(), "dim")
    else:
        return
    if isinstance(run.plans[-1].find(evidence.step), CypherStep):
        from groundplan.report.highlight import cypher_pieces  # the report's package is slow to import

        asked = Text.assemble(*((each, _PIECES[kind]) for kind, each in cypher_pieces(asked.plain)))
    print_indented(console, text(f"{evidence.step} ({place})", "cyan"), 2)
    for line in filter(None, [asked, *map(text, origins(evidence))]):
        print_indented(console, line, 4, hanging=4)


def _print_standing(console: Console, run: Run) -> None:
    fell_short = any(each.state in ("not_made", "unknown") for each in run.effects)
    style = "red" if run.review == "rejected" or fell_short else _STYLES[run.status]
    heading = f"{run.status.capitalize()}{_REVIEWS[run.review]}"
    console.print(Text.assemble("\n", (heading, f"bold {style}"), (f"  run {run.id}", "dim")))
    if run.read_as:
        print_indented(console, text(f"Understood as: {run.read_as}", "cyan"), 2, hanging=2)
    for reason in run.held_because:
        print_indented(console, text(reason, "yellow" if run.review == "pending" else "dim"), 2)
    if said := run.verdict:
        by = f"{said.outcome.capitalize()} by {said.by or 'the owner'} on {said.at.astimezone():%Y-%m-%d %H:%M}"
        print_indented(console, text(f"{by}: {said.comment}", style), 2)
    if run.review:
        console.print()


def _print_confidence(console: Console, answer: Answer) -> None:
    if answer.confidence_reasons:
        figure = "" if answer.confidence is None else f" {answer.confidence:.0%}"
        console.print(f"\nConfidence{figure}", style="bold", highlight=False)
    for reason in answer.confidence_reasons:
        print_indented(console, text(f"- {reason}"), 2, hanging=2)


def print_claims(run: Run, claims: Sequence[Claim]) -> None:
    """Each sentence of a text that was verified, with its sources and its arithmetic."""
    console, places = output(), {each.step: each.passages for each in run.latest_evidence}
    for claim in claims:
        label = ("verified      ", "green") if claim.verified else ("NOT VERIFIED  ", "bold red")
        print_indented(console, Text.assemble(label, text(" ".join(claim.text.split()))), 0, hanging=14)
        workings = [f"{claim.text[each.start : each.end]}: {each.working}" for each in claim.bindings if each.working]
        for line in filter(None, [*workings, _citation(claim, places)] if claim.verified else [claim.problem]):
            print_indented(console, text(line, "dim" if claim.verified else "red"), 14)
    verified = sum(claim.verified for claim in claims)
    console.print(text(f"\n{verified:,} of {counted(len(claims), 'sentence')} verified against run {run.id}."))


def print_evidence(run: Run) -> None:
    console = output()
    for evidence in run.latest_evidence:
        console.print(text(f"\n{evidence.step}", "bold"))
        if evidence.source and evidence.passages:
            print_passages(console, evidence.passages, first=0)
            continue
        print_table(console, ["row", *evidence.columns], [[number, *row] for number, row in enumerate(evidence.rows)])


def _print_answer(console: Console, run: Run, answer: Answer) -> None:
    places = {each.step: each.passages for each in run.latest_evidence}
    claims = [claim for claim in answer.claims if not claim.text.startswith(">")]  # a quote stands under its source
    told = set(map(proposal, run.effects))  # above, with what has become of them
    for line in dropwhile(lambda line: not line, (line for line in answer.text.split("\n") if line not in told)):
        shown, rest = Text(), line
        while claims and claims[0].text + claims[0].mark in rest and not line.startswith("Caveat:"):
            claim = claims.pop(0)
            before, _, rest = rest.partition(claim.text + claim.mark)
            cited = claim.verified and _citation(claim, places)
            shown += text(before + claim.text) + text(claim.mark, "bold red") + text(f" [{cited}]" * bool(cited), "dim")
        shown += text(rest, "yellow" if line.startswith("Caveat:") else "")
        lead = re.match(r"(> )?(- |\d+\. )?", line)
        print_indented(console, shown, 2, hanging=len(lead[0]) if lead else 0)
    if run.plans[-1].answer_step.kind == "search":
        return
    if len(answer.rows) > (1 if answer.writer == "model" else ROWS_IN_TEXT):
        console.print()
        print_table(console, answer.columns, answer.rows[:_ROWS_IN_TABLE])
    if len(answer.rows) > _ROWS_IN_TABLE:
        console.print(f"... and {len(answer.rows) - _ROWS_IN_TABLE:,} more: use --json, or `show --evidence`.")


def _citation(claim: Claim, passages: Mapping[str, Sequence[Passage]]) -> str:
    rows: dict[str, dict[int, None]] = {}
    places = []
    for cite in claim.cites:
        if isinstance(cite, Cite):
            rows.setdefault(cite.step, {})[cite.row] = None
        elif (place := passages[cite.step][cite.passage].place) not in claim.text:
            places.append(place)
    cells = (f"{step} row{'s' * (len(at) > 1)} {listing(list(at), most=5)}" for step, at in rows.items())
    return "; ".join([*cells, *places])


def _print_checks(console: Console, run: Run) -> None:
    console.print("\nChecks", style="bold")
    records = [record for record in run.checks if record.plan == len(run.plans)]
    if passed := _names([record for record in records if record.outcome == "passed"], records):
        print_indented(console, Text.assemble(("passed   ", "green"), text(passed)), 2, 9)
    for reason in dict.fromkeys(record.reason for record in records if record.outcome == "not_run"):
        names = _names([record for record in records if record.reason == reason], records)
        print_indented(console, Text.assemble(("not run  ", "yellow"), text(f"{names}. {reason}")), 2, 9)
    # A fault that waited a plan for its repair was found twice.
    shown = (each for each in run.findings if not (each.resolved and each.severity == "note"))
    for finding in {(each.check, each.step, each.resolved or each.message): each for each in shown}.values():
        label, style = (
            ("resolved", "green") if finding.resolved else (finding.severity, "yellow" if finding.is_open else "dim")
        )
        # An open finding's message has led the answer, and a resolved one's is with its re-plan.
        detail = finding.message if label == "note" else finding.hint if finding.is_open else None
        line = text(f"{finding.check}: {finding.step}{f'. {detail}' if detail else ''}")
        if finding.accepted:
            label, line = "accepted", line + text(f" Reason: {finding.accepted}")
        print_indented(console, Text.assemble((f"{label:<9}", style), line), 2, 9)


def _names(some: list[CheckRecord], records: list[CheckRecord]) -> str:
    """Their checks, each with its steps unless those are all that it applies to."""
    steps: dict[str, list[str]] = {}
    for record in some:
        steps.setdefault(record.check, []).append(record.step)
    totals = Counter(record.check for record in records)
    return ", ".join(name if len(own) == totals[name] else f"{name} ({', '.join(own)})" for name, own in steps.items())
