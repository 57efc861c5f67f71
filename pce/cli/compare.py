"""`pce compare`."""

from typing import Annotated

from typer import Argument, Option

from pce.cli import flags
from pce.cli.run import foretell, rows_only, stopping


def compare(
    config: Annotated[
        str | None,
        Argument(metavar="[CONFIG]", help="An experiment file, or a built-in experiment's name."),
    ] = None,
    suite: flags.Suite = None,
    scenario: flags.ScenarioFile = None,
    tasks: flags.Tasks = None,
    episodes: Annotated[
        int | None,
        Option(metavar="N", help="How many scenarios to play.  [default: 100, or a file's]"),
    ] = None,
    repeats: flags.Repeats = None,
    seed: flags.Seed = None,
    teams: Annotated[
        list[str] | None,
        Option(
            "--team",
            metavar="A,B",
            help="Each agent's policy. Repeat the flag for more arms.  [default: pce,pce]",
        ),
    ] = None,
    comm: Annotated[
        list[str] | None,
        Option(
            metavar="A,B",
            help="The strategies to compare. Each makes an arm. Repeat it only for a benchmark.",
        ),
    ] = None,
    cross: Annotated[
        str | None,
        Option(metavar="A,B,C", help="Play every ordered pair of these policies or strategies."),
    ] = None,
    baseline: Annotated[
        str | None, Option(metavar="ARM", help="The arm to compare with.  [default: the first]")
    ] = None,
    pairs: flags.Set = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    sweep: Annotated[
        list[str] | None, Option(metavar="KEY=A,B", help="Run every arm at each of these values.")
    ] = None,
    workers: flags.Workers = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on the cluster of this Dask scheduler.")
    ] = None,
    time_limit: flags.TimeLimit = None,
    out: flags.Out = None,
    traces: flags.Traces = None,
    redo: flags.Redo = None,
    dry_run: flags.DryRun = False,
    as_json: flags.Json = False,
) -> None:
    """Run several arms on the same scenarios, and compare them."""
    from pce.cli.terminal import say
    from pce.envs.errors import InputError
    from pce.experiments.compare import prepare, report_on, results_of, sorted_out

    comms = comm or []
    last = comms[-1] if comms else None
    if not (config or teams or last or cross or sweep):
        raise InputError(
            "say what to compare: an experiment, as in `pce compare communication`, or arms, as "
            "in `pce compare --comm silent,confident`."
        )
    how, given = sorted_out(locals())
    given |= {"tasks": flags.tasks_of(tasks), "set": flags.settings_of(pairs, model, base_url)}
    given |= {"comm": last, "sweep": flags.sweep_of(sweep)}
    with stopping(out), rows_only(as_json) as on_row:
        experiment = prepare(config, given, teams or (), out=out, redo=redo or (), entrants=comms)
        if len(comms) > 1 and "benchmark" not in experiment.manifest:
            say(f"Only the last --comm counts. To compare all, write --comm {','.join(comms)}.")
        say(experiment.source.report)
        if dry_run:
            foretell(experiment, on_row)
            return
        if experiment.forecast and experiment.may_pay:
            from pce.experiments.estimate import forecast

            say("Estimating the cost with a dry run, which sends nothing.")
            say(forecast(experiment).text("The likely cost, from a dry run. Ctrl-C stops the run."))
        with results_of(experiment, out, how, on_row) as store:
            report = report_on(store, save=out is not None) if out or not as_json else None
            if report and not as_json:
                report.show()
        if out:
            say(f"The results, tables and plots are in {out}")
