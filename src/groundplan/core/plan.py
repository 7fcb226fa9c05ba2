"""A plan: typed data that says what to retrieve, what to expect of it, and how to decide."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    StrictBool,
    StrictInt,
    field_validator,
    model_validator,
)

from groundplan.core.errors import GroundplanError
from groundplan.core.model import Model, OneOrMany
from groundplan.core.params import Param, TypeName, Value
from groundplan.core.result import to_json
from groundplan.core.words import did_you_mean

MAX_STEPS = 200
MAX_PASSAGES = 1000
MAX_QUERY = 4000
SEARCH_COLUMNS = ("document", "locator", "text", "score")
EXTRACT_COLUMNS = ("value", "quote")


def _name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", text):
        raise ValueError(f"{text!r} must be letters, digits and underscores, and start with a letter")
    if text.lower() in ("as_of", "user"):
        raise ValueError(f"the name {text} is reserved")
    return text


def _step_column(text: str) -> str:
    if not re.fullmatch(r"\$?\w+\..+", text):
        raise ValueError(f"write {text!r} as step.column")
    return text


Name = Annotated[str, AfterValidator(_name)]
Acceptable = Literal[
    "split_table", "fan_out", "dropped_rows", "missing_literal", "mixed_spelling", "null_logic", "integer_division",
    "text_typed", "sentinel", "soft_delete", "duplicate_rows", "mixed_units", "partial_period", "tie_at_cutoff",
    "stale_source", "misread_file", "conflicting_passages", "weak_match",
]  # fmt: skip
Depth = Literal["keyword", "hybrid", "rerank", "multihop"]
Bound = StrictInt | float | str | date | None


class Expect(Model):
    """What the author believes about a step's rows. A belief that fails is a finding."""

    min_rows: int | None = Field(None, ge=0)
    max_rows: int | None = Field(None, ge=0)
    unique: OneOrMany = Field((), description="These columns, taken together, identify a row.")
    not_null: OneOrMany = ()
    covers: dict[str, Annotated[str, AfterValidator(_step_column)]] = Field(
        {}, description="Own column: earlier step.column. Every value there appears here."
    )
    between: dict[str, tuple[Bound, Bound]] = Field({}, description="Column: [low, high], inclusive; null is open.")

    @property
    def coverage(self) -> list[tuple[str, str, str]]:
        """Each `covers` as (own column, earlier step, its column)."""
        parts = {own: target.lstrip("$").partition(".") for own, target in self.covers.items()}
        return [(own, step, column.strip('"')) for own, (step, _, column) in parts.items()]

    @property
    def columns(self) -> list[str]:
        return [*self.unique, *self.not_null, *self.covers, *self.between]


def _with_reasons(accept: object) -> object:
    if not isinstance(accept, Mapping):
        raise ValueError("write it as `check: the reason why its findings do not matter here`")
    for check, reason in accept.items():
        if check not in (names := get_args(Acceptable)):
            raise ValueError(f"{check} is not a check that can be accepted.{did_you_mean(str(check), names)}")
        if not isinstance(reason, str) or not reason.strip():
            raise ValueError(f"give the reason for accepting {check}, in words")
    return accept


class BaseStep(Model):
    id: Name
    goal: str | None = Field(None, description="What the step is for; shown to the reader.")
    expect: Expect = Expect()
    accept: Annotated[dict[Acceptable, str], BeforeValidator(_with_reasons)] = Field(
        {}, description="Check: why its findings on this step are as intended. They become notes, and are not repaired."
    )


class RetrievalStep(BaseStep):
    optional: StrictBool = Field(
        False, description="If its source cannot be reached, go on as if it had no rows, and name the gap."
    )


class SqlStep(RetrievalStep):
    """A query on one source, in its dialect."""

    kind: Literal["sql"]
    source: str | None = Field(None, description="Optional where there is only one source.")
    query: str


class CypherStep(RetrievalStep):
    """A query on one graph."""

    kind: Literal["cypher"]
    source: str | None = Field(None, description="Optional where there is only one graph.")
    query: str


class ToolStep(RetrievalStep):
    """A call of a tool. What it returns becomes the step's rows."""

    kind: Literal["tool"]
    tool: str
    args: dict[str, JsonValue] = Field(
        {}, description="$references are filled in, and $step alone is all its rows; $$ is a dollar sign."
    )

    @field_validator("args", mode="before")
    @classmethod
    def _dates_as_text(cls, args: Any) -> Any:
        return to_json(args)


class ComputeStep(BaseStep):
    """A DuckDB query whose tables are earlier steps."""

    kind: Literal["compute"]
    query: str


class SearchStep(RetrievalStep):
    """Finds passages in documents. Its rows are `document`, `locator`, `text` and `score`."""

    kind: Literal["search"]
    source: str | None = Field(None, description="Default: every source of documents.")
    query: str = Field(
        pattern=r"\S", max_length=MAX_QUERY, description="$references are filled in; $$ is a dollar sign."
    )
    k: int = Field(5, ge=1, le=MAX_PASSAGES)
    depth: Depth = "rerank"
    join: bool = Field(False, description="Give neighbouring passages that match about as well as one.")


class ExtractStep(BaseStep):
    """Reads one value from the passages of a search step. Its one row is `value` and `quote`."""

    kind: Literal["extract"]
    from_: str = Field(alias="from")
    question: str = Field(pattern=r"\S", max_length=MAX_QUERY, description="It should name the unit of a number.")
    type: TypeName = "string"


class Exclusion(Model):
    when: str = Field(description="A DuckDB condition on an option's row. NULL excludes nothing.")
    because: str | None = None


class Criterion(Model):
    by: str
    order: Literal["asc", "desc"] = "desc"
    weight: float | None = Field(None, ge=0, allow_inf_nan=False)


class DecideStep(BaseStep):
    """Chooses among the rows of an earlier step."""

    kind: Literal["decide"]
    from_: str = Field(alias="from")
    option: str = Field(description="The column that names each option.")
    exclude: tuple[Exclusion, ...] = ()
    rank: tuple[Criterion, ...] = Field((), description="In order or, when each has a weight, as a weighted sum.")
    take: StrictInt | str | None = Field(None, description="A number or a $reference. Default: all, ranked.")

    @field_validator("take")
    @classmethod
    def _count_or_reference(cls, take: int | str | None) -> int | str | None:
        if isinstance(take, str) and take.isdecimal():
            take = int(take)
        if take is not None and not (take > 0 if isinstance(take, int) else re.fullmatch(r"\$\w+(\..+)?", take)):
            raise ValueError("must be a whole number of at least 1, or a reference such as $n")
        return take

    @model_validator(mode="after")
    def _weights_on_all_or_none(self) -> Self:
        if len({criterion.weight is None for criterion in self.rank}) > 1:
            raise ValueError("give a weight to every criterion in rank, or to none")
        return self


QueryStep = SqlStep | ComputeStep | DecideStep
Step = Annotated[
    SqlStep | CypherStep | SearchStep | ExtractStep | ComputeStep | DecideStep | ToolStep, Field(discriminator="kind")
]
_ParamOrDefault = Annotated[
    Param,
    BeforeValidator(
        lambda given: given if isinstance(given, Mapping | Param) else {"default": given},
        json_schema_input_type=Param | Value | list[Value] | None,
    ),
]


class Plan(Model):
    """A plan. With `name` and `asks` it is a playbook."""

    version: Literal[1] = 1
    name: str | None = None
    description: str | None = None
    asks: OneOrMany = Field((), description="Example questions. {name} marks a parameter's place.")
    review: Literal["required"] | None = None
    question: str | None = None
    definitions: dict[str, str] = Field({}, description="Name: what it stands for. The answer lists them.")
    params: dict[Name, _ParamOrDefault] = {}
    steps: tuple[Step, ...] = Field(max_length=MAX_STEPS)
    answer: str | None = Field(None, description="The step whose rows answer the question. Default: the last.")

    @model_validator(mode="after")
    def _names_agree(self) -> Self:
        if not self.steps:
            raise ValueError("a plan needs at least one step")
        for what, names in (("steps", self.ids), ("parameters", list(self.params))):
            lowered = [name.lower() for name in names]
            if repeated := next((name for name in names if lowered.count(name.lower()) > 1), None):
                raise ValueError(f"two {what} are called {repeated}")
        for name in (name for ask in self.asks for name in re.findall(r"\{(\w+)\}", ask) if name not in self.params):
            raise ValueError(f"asks has {{{name}}}, which is not a parameter.{did_you_mean(name, self.params)}")
        for step in (step for step in self.steps if isinstance(step, ExtractStep)):
            if (source := self.find(step.from_)) and not isinstance(source, SearchStep):
                raise ValueError(f"the step {step.id} must extract from a search step, which {source.id} is not")
        if self.answer and self.find(self.answer) is None:
            raise ValueError(f"answer names an unknown step {self.answer}.{did_you_mean(self.answer, self.ids)}")
        return self

    @property
    def ids(self) -> list[str]:
        return [step.id for step in self.steps]

    @property
    def answer_step(self) -> Step:
        return self.find(self.answer or "") or self.steps[-1]

    @property
    def arguments(self) -> dict[str, Any]:
        """The value of each parameter that has one."""
        return {name: param.convert(param.default) for name, param in self.params.items() if param.default is not None}

    def find(self, step_id: str) -> Step | None:
        return next((step for step in self.steps if step.id.lower() == step_id.lower()), None)

    def with_arguments(self, given: Mapping[str, Any]) -> "Plan":
        """This plan with `given` as its parameters' defaults, so that the plan alone says what ran."""
        params = dict(self.params)
        for name, value in given.items():
            if name not in params:
                raise GroundplanError(f"The plan has no parameter {name}.{did_you_mean(name, params)}")
            try:
                params[name] = params[name].model_copy(update={"default": params[name].convert(value)})
            except ValueError as error:
                raise GroundplanError(f"Parameter {name}: {error}.") from None
        if missing := next((name for name, param in params.items() if param.default is None), None):
            raise GroundplanError(
                f"Parameter {missing} has no default. Give it one in `params`, or with --param {missing}=VALUE."
            )
        return self.model_copy(update={"params": params})

    def with_step(self, changed: Step) -> "Plan":
        return self.model_copy(update={"steps": tuple(changed if s.id == changed.id else s for s in self.steps)})
