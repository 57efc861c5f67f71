"""One round: an episode that runs on until one of its people has something to decide."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from time import thread_time

from pce.envs.scenario import Scenario
from pce.episodes.episode import Episode, Result
from pce.episodes.team import Team
from pce.episodes.trace import Recorder
from pce.experiments.experiment import Slot
from pce.person.orders import Order, Steered
from pce.play.scene import Scene, scene_of

USUAL_TEAM = "human,pce"
USUAL_SETTINGS = {"talk.reader": "rules"}  # or no partner without a model would understand a word


def seats_of(team: Team) -> list[int]:
    """The agents that people play."""
    return [n for n, member in enumerate(team.members) if issubclass(member.policy, Steered)]


def with_cache(team: Team, folder: Path, always: bool) -> Team:
    """A restart asks the cache for the model's earlier replies, so there has to be one."""
    members = []
    for member in team.members:
        llm = member.settings.llm
        if llm.model and (llm.cache == "off" or (always and llm.cache == "on")):
            llm = llm.model_copy(update={"cache": "on", "cache_dir": str(folder)})
            member = replace(member, settings=member.settings.model_copy(update={"llm": llm}))
        members.append(member)
    return replace(team, members=tuple(members))


@dataclass(frozen=True, slots=True)
class Round:
    """A stage of a visit. `name` goes into the journal, and never to the browser."""

    name: str
    title: str
    slot: Slot
    team: Team

    def begin(self) -> "Game":
        source, number = self.slot.cell.source, self.slot.number
        return Game(source.scenario(number), self.team, source.seed_of(number), self.slot.repeat)


class Game:
    def __init__(self, scenario: Scenario, team: Team, seed: int = 0, repeat: int = 0) -> None:
        self._episode = episode = Episode(scenario, team, seed, repeat)
        self._recorder = Recorder(episode.world, episode.agents)
        self._people = episode.people
        self._seconds = 0.0
        # By seat: the agents in its sight and their cells, at each step since its last order.
        self._trails: dict[int, list[list[tuple[int, int]]]] = {seat: [] for seat in self._people}
        if not episode.over:
            episode.show_people()

    @property
    def step(self) -> int:
        return self._episode.world.state.step

    @property
    def over(self) -> bool:
        return self._episode.over

    def asks(self, seat: int) -> bool:
        return not self.over and self._people[seat].wants_order(self._episode.agents[seat].mind)

    @property
    def can_run(self) -> bool:
        return not (self.over or any(map(self.asks, self._people)))

    def check(self, seat: int, order: Order) -> None:
        """Raises `InputError`, with words for the person, if the order cannot be obeyed."""
        self._people[seat].understood(order, self._episode.agents[seat].mind)

    def obey(self, seat: int, order: Order) -> None:
        self._people[seat].obey(order, self._episode.agents[seat].mind)
        self._trails[seat] = [self._in_sight(seat)]

    def give_up(self, seat: int) -> None:
        self._episode.forfeited, self._episode.agents[seat].counts["forfeits"] = True, 1

    def run(self, on_step: Callable[[], None] = lambda: None) -> None:
        episode, began = self._episode, thread_time()
        while self.can_run:
            episode.step()
            if not episode.forfeited:
                self._recorder.record()
            if not episode.over:
                episode.show_people()
            if not episode.over:
                for seat, trail in self._trails.items():
                    trail.append(self._in_sight(seat))
                on_step()
        self._seconds += thread_time() - began

    def scenes(self) -> dict[int, Scene]:
        agents = self._episode.agents
        return {
            seat: scene_of(agents[seat].mind, person) | {"trail": list(self._trails[seat])}
            for seat, person in self._people.items()
        }

    def _in_sight(self, seat: int) -> list[tuple[int, int]]:
        seen = self._episode.agents[seat].mind.observation
        return [(body.agent, body.cell) for body in (seen.me, *seen.partners)]

    def result(self) -> Result:
        result = self._episode.result(self._seconds)
        return replace(result, trace=self._recorder.finish(result.row()))
