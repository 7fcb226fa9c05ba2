"""Writes YAML that people will read and edit."""

from typing import Any

import yaml

from groundplan.core.plan import Plan

_FIRST = ("id", "goal", "kind", "source", "from", "query")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Our reader follows YAML 1.2, where 1e3 is a number.
        style = "|" if "\n" in data else "'" if data[:1].isdigit() else None
        return self.represent_scalar("tag:yaml.org,2002:str", data, style)


_Dumper.add_representer(str, _Dumper.represent_str)


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def plan_text(plan: Plan) -> str:
    fields = plan.model_dump(mode="json", exclude_defaults=True)
    fields["steps"] = [{key: step[key] for key in _FIRST if key in step} | step for step in fields["steps"]]
    return as_yaml(fields)
