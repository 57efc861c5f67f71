from enum import Enum
from typing import Literal

import pytest
from pydantic import BaseModel, Field

from pce.llm.dry_run import stand_in


class Colour(Enum):
    RED = "red"


class Leaf(BaseModel):
    do: Literal["open", "grab", "wait"]
    likelihood: float = Field(gt=0, lt=1)
    steps: int = Field(ge=5)
    debt: int = Field(le=-3)
    why: str = Field(max_length=10)


class Plan(BaseModel):
    leaves: list[Leaf] = Field(min_length=2, max_length=2)
    kind: Literal["plan"]
    colour: Colour | None
    pair: tuple[bool, str]
    scores: dict[str, float]


class Node(BaseModel):
    left: "Node | None"
    children: list["Node"]


@pytest.mark.parametrize("schema", [Leaf, Plan, Node])
def test_a_stand_in_fits_its_schema(schema):
    text, tokens = stand_in(schema, 50)
    schema.model_validate_json(text)
    assert 0 < tokens <= 50


def test_the_items_of_a_list_choose_differently():
    plan = Plan.model_validate_json(stand_in(Plan, 400)[0])
    assert [leaf.do for leaf in plan.leaves] == ["open", "grab"]


def test_free_text_is_half_the_limit():
    assert stand_in(None, 400)[1] == pytest.approx(200, abs=5)
