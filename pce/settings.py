"""The settings: one validated tree, the same in `--set`, YAML and Python."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from pce.envs.errors import InputError
from pce.envs.house import MAX_AGENTS
from pce.envs.settings import Channel, Rules, Section, nested, validated
from pce.llm.ledger import Cap
from pce.llm.settings import ModelSettings

MAX_SIMULATIONS = 100_000

Deliberation = Literal["fixed", "adaptive"]


class BeliefSettings(Section):
    prior: str = Field("commonsense", description="commonsense, uniform, or a file")
    drift: float = Field(
        0.004, ge=0, lt=1, description="share of an unseen needed object that leaks each step"
    )
    trust: float = Field(0.98, ge=0, lt=1, description="weight of a partner's surest claim")
    patience: float = Field(
        3.0, gt=0, le=1000, description="house diameters for which a partner's load is counted on"
    )
    suspicion: float = Field(
        10.0, gt=0, description="evidence of lying, in nats, at which a sender is no longer heard"
    )


class PceSettings(Section):
    reasoner: Literal["auto", "belief", "llm", "grounded"] = Field(
        "auto", description="what fills the stages; auto is llm with a model, and else belief"
    )
    planner: bool = Field(True, description="false: the Composer starts from the bare options")
    composer: bool = Field(True, description="false: the candidates are scored as a flat list")
    evaluator: bool = Field(True, description="false: a leaf is named, or the likeliest taken")
    gain: Literal["belief", "search"] = Field("belief", description="where G comes from")
    depth: int = Field(3, ge=0, le=6, description="assumptions on a path of the tree")
    candidates: int = Field(6, ge=1, le=50, description="subgoals that the Planner proposes")
    deliberation: Deliberation = Field("fixed", description="fixed, or adaptive to each decision")
    clear: float = Field(1.0, ge=0, description="adaptive: steps in doubt below which it acts")
    close: float = Field(2.0, ge=0, description="adaptive: those from which it thinks deeply")
    cost_weight: float = Field(1.0, ge=0, description="lambda in U = L*G - lambda*C")


class MctsSettings(Section):
    simulations: int = Field(500, ge=1, le=MAX_SIMULATIONS, description="for each decision")
    depth: int = Field(3, ge=1, le=20, description="own decisions in the tree, before the rollout")
    options: int = Field(8, ge=2, le=1000, description="subgoals searched at the root")
    deliberation: Deliberation = Field("fixed", description="fixed, or adaptive to each decision")
    clear: float = Field(0.8, ge=0, description="adaptive: steps in doubt below which it acts")
    regret: float = Field(0.15, gt=0, description="adaptive: expected loss at which a search stops")
    budget: int | None = Field(None, ge=0, description="simulations for one agent's episode")
    c_init: float = Field(12.0, ge=0, description="exploration, in steps")
    c_base: float = Field(1e6, gt=0, description="visits over which exploration grows")


class VoiSettings(Section):
    worlds: int = Field(384, ge=2, le=MAX_SIMULATIONS, description="at most, to weigh a message")
    margin: float = Field(0.4, ge=0, description="steps by which the saving must exceed the cost")


class AskSettings(Section):
    questions: Literal["uot", "random", "matched"] = Field(
        "uot", description="or a baseline: random sites, or random ones of the size that uot chose"
    )
    depth: int = Field(3, ge=1, le=5, description="questions in the look-ahead")
    width: int = Field(3, ge=1, le=10, description="candidates for each of them")
    steps_per_bit: float = Field(0.2, ge=0, description="what a bit about a place is taken to save")


class PeriodicSettings(Section):
    every: int = Field(10, ge=1, description="steps from one chance to speak to the next")


class LlmSettings(ModelSettings):
    prompts: str | None = Field(None, description="a folder of templates that replace ours")
    order: Literal["edges", "chronological", "middle", "shuffled"] = Field(
        "edges", description="of the facts; edges and middle say where the most relevant go"
    )
    prompt_tokens: int = Field(
        3000, ge=1, description="the least relevant facts are dropped to keep a prompt within this"
    )
    talk: Literal["claims", "text", "both"] = Field("both", description="what a model may send")
    thought_tokens: int | None = Field(
        None, ge=1, description="a lower limit than max_tokens, for replies in free text"
    )
    routine: bool = Field(True, description="finish what is within reach without asking")
    fallback: Literal["belief", "wait", "fail"] = Field(
        "belief", description="what happens when a reply is still unusable after its repair"
    )


class MemberSettings(Section):
    """What can also be set for one member of a team."""

    belief: BeliefSettings = BeliefSettings()
    mcts: MctsSettings = MctsSettings()
    pce: PceSettings = PceSettings()
    voi: VoiSettings = VoiSettings()
    ask: AskSettings = AskSettings()
    periodic: PeriodicSettings = PeriodicSettings()
    llm: LlmSettings = LlmSettings()
    plugins: dict[str, dict[str, Any]] = Field(
        {}, description="a plug-in's own, under its class's name in lower case"
    )

    @property
    def reasoner(self) -> str:
        """`pce.reasoner`, with `auto` decided."""
        if self.pce.reasoner != "auto":
            return self.pce.reasoner
        return "llm" if self.llm.model else "belief"


class Settings(MemberSettings):
    rules: Rules = Rules()
    channel: Channel = Channel()
    cap: Cap = Cap()
    team_size: int | None = Field(
        None, ge=1, le=MAX_AGENTS, description="repeats or cuts the team's list to this length"
    )
    goal: tuple[str, ...] | None = Field(None, description="replaces a scenario file's goal")
    agents: dict[int, dict[str, Any]] = Field({}, description="settings of one member, by number")

    @field_validator("goal", mode="before")
    @classmethod
    def _listed(cls, value: object) -> object:
        return value.split(";") if isinstance(value, str) else value

    def member(self, agent: int, own: Mapping[str, Any] | None = None) -> "Settings":
        """The tree as one member sees it. `agents.N` wins over `own`, from the team's list."""
        changes = nested(own, self.agents.get(agent))
        if shared := sorted(
            changes.keys() & Settings.model_fields - MemberSettings.model_fields.keys()
        ):
            raise InputError(f"agents.{agent}: {shared[0]} holds for the whole team. Set it there.")
        tree = nested(self.model_dump(exclude={"agents"}, exclude_unset=True), changes)
        return validated(Settings, tree, f"agents.{agent}")


def settings_from(*layers: Settings | Mapping[str, Any] | None) -> Settings:
    """Settings from mappings with dotted or nested keys. Later layers win."""
    trees = [s.model_dump(exclude_unset=True) if isinstance(s, Settings) else s for s in layers]
    return validated(Settings, nested(*trees), "settings")
