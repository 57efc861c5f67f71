"""The settings: one validated tree, the same in `--set`, YAML and Python."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import Field, field_validator

from pce.envs.errors import InputError
from pce.envs.house import MAX_AGENTS
from pce.envs.settings import Channel, Closable, Rules, Section, nested, validated
from pce.llm.ledger import Cap
from pce.llm.settings import ModelSettings

MAX_SIMULATIONS = 100_000

Deliberation = Literal["fixed", "adaptive"]


class BeliefSettings(Section):
    prior: str = Field(
        "commonsense",
        description="Where objects are expected at first: commonsense, uniform, or a prior file.",
    )
    drift: float = Field(
        0.004,
        ge=0,
        lt=1,
        description="The assumed chance, in each step, that a partner moves a needed object.",
    )
    trust: float = Field(
        0.98, ge=0, lt=1, description="The weight of a claim that a partner is sure of."
    )
    patience: float = Field(
        3.0,
        gt=0,
        le=1000,
        description="How long to wait for a partner's delivery, in house diameters.",
    )
    suspicion: float = Field(
        10.0, gt=0, description="The evidence of lying, in nats, at which a sender is ignored."
    )


class PceSettings(Section):
    reasoner: Literal["auto", "belief", "llm", "grounded"] = Field(
        "auto",
        description="What does the reasoning. auto means llm with a model, and belief without one.",
    )
    planner: bool = Field(
        True,
        description="If false, the Planner is skipped, and the Composer starts from the options.",
    )
    composer: bool = Field(
        True, description="If false, no tree is built, and the candidates are scored as a list."
    )
    evaluator: bool = Field(
        True,
        description="If false, the model names a leaf. Without a model, the likeliest is taken.",
    )
    gain: Literal["belief", "search"] = Field(
        "belief", description="With search, a leaf's gain G is estimated by a tree search."
    )
    utility: Literal["auto", "paper", "expected"] = Field(
        "auto",
        description="paper scores an action by one leaf, and expected over all scenarios; auto is "
        "expected where agents differ or need each other",
    )
    scores: Literal["auto", "steps", "grades"] = Field(
        "auto",
        description="What a model's Evaluator gives: steps lost, or the paper's grades from "
        "1 to 5. auto is steps, or with brief prompts two percentages.",
    )
    depth: int = Field(3, ge=0, le=6, description="The most assumptions on one path of the tree.")
    candidates: int = Field(6, ge=1, le=50, description="How many subgoals the Planner proposes.")
    deliberation: Deliberation = Field(
        "fixed", description="With adaptive, the agent thinks less about easy decisions."
    )
    clear: float = Field(
        1.0, ge=0, description="If adaptive, the agent acts at once below this many steps in doubt."
    )
    close: float = Field(
        2.0,
        ge=0,
        description="If adaptive, the agent uses its full method from this many steps in doubt.",
    )
    cost_weight: float = Field(
        1.0, ge=0, description="The weight of a leaf's cost: lambda in U = L*G - lambda*C."
    )


class MctsSettings(Section):
    simulations: int = Field(
        500, ge=1, le=MAX_SIMULATIONS, description="How many simulations are run for each decision."
    )
    depth: int = Field(
        3,
        ge=1,
        le=20,
        description="How many of the agent's decisions the tree holds before a rollout starts.",
    )
    options: int = Field(
        8, ge=2, le=1000, description="The most subgoals that are searched at the root."
    )
    deliberation: Deliberation = Field(
        "fixed", description="With adaptive, the agent thinks less about easy decisions."
    )
    clear: float = Field(
        0.8, ge=0, description="If adaptive, the agent acts at once below this many steps in doubt."
    )
    regret: float = Field(
        0.15,
        gt=0,
        description="If adaptive, a search stops when its expected loss is below this many steps.",
    )
    budget: int | None = Field(
        None, ge=0, description="The most simulations that one agent may run in an episode."
    )
    c_init: float = Field(12.0, ge=0, description="The weight of exploration, in steps.")
    c_base: float = Field(
        1e6, gt=0, description="The number of visits over which exploration grows."
    )


class OrganizedSettings(Section):
    structure: Literal["none", "elected", "flat", "leader", "correctable"] = Field(
        "leader", description="The organisation that the policy organized is told of."
    )


class VoiSettings(Section):
    worlds: int = Field(
        384,
        ge=2,
        le=MAX_SIMULATIONS,
        description="The most worlds that are simulated to weigh one message.",
    )
    margin: float = Field(
        0.4, ge=0, description="The steps by which a message's saving must exceed its cost."
    )


class AskSettings(Section):
    questions: Literal["uot", "random", "matched"] = Field(
        "uot",
        description="How questions are chosen. random and matched are baselines that draw sites.",
    )
    depth: int = Field(3, ge=1, le=5, description="How many questions the agent looks ahead.")
    width: int = Field(
        3, ge=1, le=10, description="How many candidates are tried for each question."
    )
    steps_per_bit: float = Field(
        0.2, ge=0, description="The steps that one bit of information is assumed to save."
    )


class PeriodicSettings(Section):
    every: int = Field(10, ge=1, description="The steps from one chance to speak to the next.")


class TalkSettings(Section):
    reader: str = Field(
        "none",
        description="What turns free text into claims: none, rules, model, or FILE.py:CLASS. "
        "If unset, it is rules for an agent that plans with a model and the full prompts.",
    )
    trust: float = Field(
        0.9, ge=0, le=1, description="The factor on the confidence of a claim that was read."
    )
    speak: Literal["claims", "words"] = Field(
        "claims", description="With words, the agent sends each of its claims as a sentence."
    )

    @field_validator("reader", mode="before")
    @classmethod
    def _named(cls, value: object) -> object:
        if isinstance(value, type):
            return f"{value.__module__}:{value.__qualname__}"
        return "none" if value is None else value


class LlmSettings(ModelSettings):
    prompts: str | None = Field(
        None,
        description="full (if unset), brief for those of version 0.1.0, or a folder of templates.",
    )
    order: Literal["edges", "chronological", "middle", "shuffled"] = Field(
        "edges",
        description="The order of a prompt's facts. edges and middle say where the key facts go.",
    )
    prompt_tokens: int = Field(
        3000,
        ge=1,
        description="The least relevant facts are dropped to keep a prompt within this length.",
    )
    talk: Literal["claims", "text", "both"] = Field(
        "both", description="What a model may put in a message."
    )
    thought_tokens: int | None = Field(
        None, ge=1, description="A limit below max_tokens for replies in free text."
    )
    routine: bool = Field(
        True,
        description="If true, the agent finishes work within its reach without asking the model.",
    )
    fallback: Literal["belief", "wait", "fail"] = Field(
        "belief", description="What the agent does when a reply is still unusable after one repair."
    )


class MemberSettings(Section):
    """What can also be set for one member of a team."""

    belief: BeliefSettings = BeliefSettings()
    mcts: MctsSettings = MctsSettings()
    pce: PceSettings = PceSettings()
    organized: OrganizedSettings = OrganizedSettings()
    voi: VoiSettings = VoiSettings()
    ask: AskSettings = AskSettings()
    periodic: PeriodicSettings = PeriodicSettings()
    talk: TalkSettings = TalkSettings()
    llm: LlmSettings = LlmSettings()
    plugins: dict[str, dict[str, Any]] = Field(
        {}, description="The settings of your own classes, as plugins.CLASS.KEY in lower case."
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
        None,
        ge=1,
        le=MAX_AGENTS,
        description="The number of agents. The team's list is repeated or cut to this length.",
    )
    goal: tuple[str, ...] | None = Field(
        None, description="Predicates that replace a scenario file's goal, separated by semicolons."
    )
    closable: Closable = Field(
        "all",
        description="A VirtualHome scene's containers with doors: all, or cwah's seven classes.",
    )
    agents: dict[int, dict[str, Any]] = Field(
        {}, description="Settings for one member of the team, as in agents.1.belief.trust."
    )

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
