"""Episodes of any policies, in the batch's spaces, as a Minari dataset."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pce.batch.encoder import BatchEncoder
from pce.batch.spaces import Actions, LearnerSpaces
from pce.envs.actions import Action, Subgoal
from pce.envs.errors import InputError
from pce.envs.rl.episodes import ScenarioSource, outcome
from pce.envs.suites import GivenSuite
from pce.episodes.episode import Episode
from pce.episodes.source import Source
from pce.episodes.team import Comm, Entry, Team, refuse_unread
from pce.policy.isolation import process_restored


def demonstrations(
    dataset_id: str,
    suite: GivenSuite | None = None,
    *,
    team: Entry | Sequence[Entry] = "greedy,greedy",
    comm: Comm | Sequence[Comm] | None = "silent",
    episodes: int | None = None,
    seed: int = 10_000,
    scenario: ScenarioSource | None = None,
    settings: Mapping[str, Any] | None = None,
    actions: Actions = "primitive",
) -> Any:
    """Play a team, and save what it saw and did as a Minari dataset in the spaces of `batch_env`.

    `infos["exact"]` marks the steps in which an action's number does just what the agent did.
    """
    try:
        import minari
        from minari.data_collector import EpisodeBuffer
    except ImportError:
        raise InputError("demonstrations: this needs Minari: pip install '.[minari]'") from None
    members = Team.of(team, comm, settings)
    refuse_unread([members])
    tree, size = members.settings, len(members.members)
    source = Source.of(
        suite, scenario, seed=seed, episodes=episodes, goal=tree.goal, closable=tree.closable
    )
    spaces = LearnerSpaces(actions, 0, tree.channel)
    source.check_team(size, tree.rules.goals)
    try:
        minari.dataset.minari_dataset.parse_dataset_id(dataset_id)
    except (TypeError, ValueError):
        raise InputError(
            f"dataset_id: give one like 'pce/greedy-v0' (got {dataset_id!r})."
        ) from None
    if (path := minari.storage.get_dataset_path(dataset_id)).exists():
        raise InputError(f"dataset_id: {dataset_id!r} is already in {path}. Raise its version.")
    buffers = []
    for number in range(len(source)):
        episode = Episode(source.scenario(number), members, source.seed_of(number))
        with process_restored(episode.world.streams):
            fields = record(episode, actions)
        buffers.append(EpisodeBuffer(number, source.seed_of(number), **fields))
    with warnings.catch_warnings():
        # Minari warns of each optional field that is left out, such as the author.
        warnings.filterwarnings("ignore", r".* is (set to )?None", UserWarning)
        return minari.create_dataset_from_buffers(
            dataset_id,
            buffers,
            observation_space=spaces.observations(size),
            action_space=spaces.actions(size),
            algorithm_name=",".join(member.policy_name for member in members.members),
            description=f"Episodes of pce, with {actions} actions.",
        )


def record(episode: Episode, actions: Actions) -> dict[str, Any]:
    """Play an episode to its end. Returns the fields of Minari's `EpisodeBuffer`."""
    world, team = episode.world, range(episode.world.team_size)
    encoders = [BatchEncoder(world.briefing(agent), actions) for agent in team]
    seen = [[encoders[agent].observe(world.observations[agent]) for agent in team]]
    numbers, exact, outcomes = [], [[True for _ in team]], []
    while not episode.over:
        before = world.progress
        episode.step()
        if episode.forfeited:
            raise InputError(f"team: a policy gave up in {world.scenario.name}.")
        labels = [
            _label(encoder, turn.action, agent.mind.subgoal)
            if turn.message is None or not world.channel.cost
            else (0, False)
            for encoder, turn, agent in zip(encoders, episode.turns, episode.agents, strict=True)
        ]
        for encoder, (number, _) in zip(encoders, labels, strict=True):
            encoder.turn(number)
        numbers.append([number for number, _ in labels])
        exact.append([same for _, same in labels])
        outcomes.append(outcome(world, before))
        seen.append([encoders[agent].observe(world.observations[agent]) for agent in team])
    rewards, terminations, truncations = map(list, zip(*outcomes, strict=True))
    return {
        "observations": {
            key: np.array([[own[key] for own in step] for step in seen]) for key in seen[0][0]
        },
        "actions": np.array(numbers),
        "rewards": rewards,
        "terminations": terminations,
        "truncations": truncations,
        "infos": {"exact": np.array(exact)},
    }


def _label(encoder: BatchEncoder, action: Action, subgoal: Subgoal | None) -> tuple[int, bool]:
    """The legal number that comes closest to an action, and whether it does just the same."""
    meanings = encoder.meanings()

    def closeness(verb: int) -> tuple[bool, ...]:
        same_aim = subgoal is not None and encoder.is_about(verb, subgoal)
        return meanings[verb] == action, same_aim, type(meanings[verb]) is type(action)

    best = max(meanings, key=closeness)
    return best, meanings[best] == action
