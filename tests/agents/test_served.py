"""A real model, through the real SDK. `.ci/model-server` starts one."""

import os

import pytest
from houses import flat

import pce

pytestmark = [pytest.mark.slow, pytest.mark.served]


@pytest.fixture
def served():
    if not (url := os.environ.get("PCE_TEST_SERVER")):
        pytest.skip("no model server is named in PCE_TEST_SERVER")
    # Given the full prompts and their limits, so small a model writes for minutes.
    short = {"llm.prompts": "brief", "llm.max_tokens": 400, "llm.thought_tokens": 60}
    return {"llm.model": "smol", "llm.base_url": url, "llm.seed": 0} | short


@pytest.mark.parametrize(
    ("policy", "reasoner"), [("pce", "llm"), ("pce", "grounded"), ("coela", "auto")]
)
def test_a_real_model_makes_decisions_of_its_own_and_a_replay_repeats_them(
    served, policy, reasoner
):
    def run(**more):
        settings = served | {"pce.reasoner": reasoner, "rules.max_steps": 2} | more
        return pce.run_episode(scenario=flat(), team=[policy] * 2, settings=settings)

    result = run()
    assert result.fallbacks < result.counts["decisions"]
    assert result.prompt_tokens > 100 * result.llm_calls and result.completion_tokens > 0
    assert run(**{"llm.cache": "replay"}).trace.steps == result.trace.steps
