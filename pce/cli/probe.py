"""`pce probe`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from pce.cli import flags
from pce.cli.run import rows_only, stopping


def probe(
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    pairs: Annotated[
        str, Option(metavar="N,N|none", help="How many pairs each key-value prompt holds.")
    ] = "75,140,300",
    facts: Annotated[
        str, Option(metavar="N,N|none", help="How many facts each household prompt holds.")
    ] = "10,20,30",
    positions: Annotated[
        int, Option(metavar="N", help="How many evenly spread positions of the fact to try.")
    ] = 5,
    trials: Annotated[
        int, Option(metavar="N", help="How many prompts to ask for each point of a curve.")
    ] = 30,
    seed: Annotated[int, Option(metavar="N", help="The first trial's seed.")] = 0,
    settings: flags.Set = None,
    workers: Annotated[int, Option(metavar="N", help="How many requests to send at once.")] = 4,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write the results and a plot of the curves here.")
    ] = None,
    dry_run: flags.DryRun = False,
    as_json: Annotated[
        bool, Option("--json", help="Print only the result, as one JSON line.")
    ] = False,
) -> None:
    """Find where in a long prompt a model loses a fact."""
    from pce.cli.terminal import say
    from pce.probing.probe import Asker

    sizes = {"pairs": _sizes("--pairs", pairs), "facts": _sizes("--facts", facts)}
    plan = {"positions": positions, "trials": trials, "seed": seed, "workers": workers}
    asker = Asker.of(flags.settings_of(settings, model, base_url), sizes | plan)
    with stopping(None), rows_only(as_json) as on_row:
        if dry_run:
            data = asker.forecast()
            money = "" if data["money"] is None else f", money {data['money']:,.4f}"
            text = (
                f"Dry run: nothing was sent or written.\nEstimated in all: {data['llm_calls']:,} "
                f"calls, {data['prompt_tokens']:,} prompt and {data['completion_tokens']:,} "
                f"completion tokens{money}\nThe longest prompt: {data['longest_prompt']:,} tokens."
            )
        else:
            result = asker.run(out)
            data, text = result.data, str(result)
        if on_row:
            on_row(data)
            return
        print(text)
        if not dry_run:
            say(f"The curves are in {out / 'probe.png'}." if out else "For curves, add --out DIR.")


def _sizes(flag: str, listed: str) -> list[int]:
    advice = "give sizes with commas, such as 10,20, or none"
    return [] if listed == "none" else flags.numbers_of(flag, listed, advice)
