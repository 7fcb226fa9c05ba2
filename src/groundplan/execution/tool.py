"""Runs a tool step."""

from collections.abc import Mapping

from groundplan.core.flow import Output, Schedule
from groundplan.core.plan import ToolStep
from groundplan.core.protocols import Door


def run_tool(step: ToolStep, needed: Mapping[str, Output], schedule: Schedule, door: Door) -> Output:
    """With its marks."""
    raise NotImplementedError
