"""`pce run`."""

from typing import Annotated

from typer import Option

from pce.cli import flags


def run(
    suite: flags.Suite = None,
    scenario: flags.ScenarioFile = None,
    tasks: flags.Tasks = None,
    episodes: flags.Episodes = None,
    repeats: flags.Repeats = None,
    seed: flags.Seed = None,
    team: flags.Team = None,
    comm: Annotated[
        str | None,
        Option(metavar="NAME", help="One strategy, or one for each member.  [default: confident]"),
    ] = None,
    pairs: flags.Set = None,
    as_json: flags.Json = False,
) -> None:
    """Run episodes. One is told as a story; many are summed up."""
    import json

    from pce.cli.story import tell
    from pce.cli.terminal import say
    from pce.episode import play
    from pce.scenarios import Source
    from pce.team import Team

    members = Team.of(team or "pce,pce", comm, flags.settings_of(pairs))
    source = Source.of(
        suite,
        scenario,
        flags.tasks_of(tasks),
        seed=seed or 0,
        episodes=episodes,
        goal=members.settings.goal,
    )
    say(source.report)
    for number in range(len(source)):
        for repeat in range(repeats or 1):
            result = play(source.scenario(number), members, source.seed_of(number), repeat, not as_json)
            if result.trace:
                tell(result.trace)
            else:
                print(json.dumps(result.row()))
