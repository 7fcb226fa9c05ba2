"""What a reader must know before relying on a run: its status, its review, its caveats and its confidence."""

import math
from dataclasses import dataclass

from groundplan.core.run import OUT_OF_TIME, Answer, Claim, Run
from groundplan.core.told import moment
from groundplan.core.words import counted, listing, without_flags

_STATUS = {
    "answered": ("good", "No open warning"),
    "qualified": ("warn", "Read the caveats first"),
    "unanswered": ("warn", "There is no answer"),
    "denied": ("bad", "The request was refused"),
    "failed": ("bad", "The run did not finish"),
}
_NO_ANSWER = {"unanswered": "Why there is no answer", "denied": "Why it was denied", "failed": "Why it failed"}


@dataclass(frozen=True)
class Badge:
    name: str
    value: str
    detail: str
    tone: str = "plain"


@dataclass(frozen=True)
class Banner:
    title: str
    lines: list[str]
    tone: str


def person(user: str | None) -> str:
    return user or "the workspace's owner"


def badges(run: Run) -> list[Badge]:
    tone, detail = _STATUS[run.status]
    is_held = tone == "good" and run.review in ("pending", "rejected")  # and so must not look cleared
    if run.status == "answered" and len(run.plans) > 1:
        detail += f", after {counted(len(run.plans) - 1, 're-plan')}"
    status = Badge("Status", run.status.capitalize(), detail, "plain" if is_held else tone)
    if not (answer := run.answer):
        return [status]
    return [status, *([_statements(answer.claims)] if answer.claims else []), _review(run), _confidence(answer)]


def banners(run: Run) -> list[Banner]:
    found = [
        _verdict(run),
        Banner(
            _NO_ANSWER.get(run.status, ""),
            [without_flags(run.reason)] if run.reason and not run.answer else [],
            _STATUS[run.status][0],
        ),
        Banner("Caveats", _caveats(run), "warn"),
        Banner("Not fully checked", _unchecked(run), "warn"),
        Banner("A restricted view", _restrictions(run), "plain"),
    ]
    return [banner for banner in found if banner and banner.lines]


def _statements(claims: list[Claim]) -> Badge:
    verified = sum(claim.verified for claim in claims)
    if verified < len(claims):
        return Badge("Statements", f"{verified} of {len(claims)} verified", "The others are marked", "bad")
    return Badge("Statements", f"{verified} of {len(claims)} verified", "Each leads to its evidence")


def _review(run: Run) -> Badge:
    if run.review is None:
        return Badge("Review", "Not required", "Nobody has reviewed it")
    if run.review == "pending":
        return Badge("Review", "Pending", "Not yet approved", "warn")
    by = f"By {person(run.verdict.by)}" if run.verdict else ""
    return Badge("Review", run.review.capitalize(), by, "good" if run.review == "approved" else "bad")


def _confidence(answer: Answer) -> Badge:
    if (confidence := answer.confidence) is None:
        return Badge(
            "Confidence", "No figure", "See the reasons below" if answer.confidence_reasons else "Not measured"
        )
    # Rounded down, so that it never claims more than was measured.
    return Badge("Confidence", f"{math.floor(round(confidence * 100, 6))}%", "Calibrated on benchmark questions")


def _verdict(run: Run) -> Banner | None:
    held = [f"Why it was held: {reason}" for reason in run.held_because]
    if run.review == "pending":
        return Banner("Pending review: do not act on this yet", held or ["A second person must approve it."], "warn")
    if run.review is None:
        return None
    said = ["The reviewer is not recorded."]
    if verdict := run.verdict:
        comment = f": “{verdict.comment}”" if verdict.comment else "."
        said = [f"{run.review.capitalize()} by {person(verdict.by)} on {moment(verdict.at)}{comment}"]
    if run.review == "approved":
        if any(each.state != "made" for each in run.effects):
            return Banner("Approved in review, but not every call is known to have been made", [*said, *held], "bad")
        return Banner("Approved in review", [*said, *held], "good")
    return Banner("Rejected in review: do not act on this", [*said, *held], "bad")


def _caveats(run: Run) -> list[str]:
    if run.answer is None:
        return []
    caveats = list(dict.fromkeys(finding.message for finding in run.findings if finding.is_open))
    if doubted := sum(not claim.verified for claim in run.answer.claims):
        caveats.append(f"{counted(doubted, 'statement')} could not be verified: see the marks in the answer.")
    return caveats


def _unchecked(run: Run) -> list[str]:
    """A busy machine can cause this, so the same question may get a warning that this answer lacks."""
    latest = (each for each in run.checks if each.plan == len(run.plans))
    late = list(dict.fromkeys(each.check for each in latest if each.reason == OUT_OF_TIME))
    said = f"{counted(len(late), 'check')} ran out of time or memory: {listing(late, most=6)}."
    return [f"{said} Asking again may let them end."] if late and run.answer else []


def _restrictions(run: Run) -> list[str]:
    partial = list(dict.fromkeys(name for each in run.latest_evidence for name in each.partial))
    masked = list(dict.fromkeys(name for each in run.latest_evidence for name in each.masked))
    reader = run.user or "this workspace"
    return [
        *([f"It rests on the part of {listing(partial, most=12)} that {reader} may see."] if partial else []),
        *([f"Masked for {reader}: {listing(masked, most=12)}."] if masked else []),
    ]
