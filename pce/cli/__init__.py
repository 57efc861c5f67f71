"""The command line. It parses and prints; each command imports its work only when it runs."""

import os
import sys

import typer

from pce import interrupts
from pce.cli import check, compare, import_, list_, play, probe, report, run, study, view, worth

app = typer.Typer(
    help="A laboratory for teams of embodied agents that cannot see everything.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("run")(run.run)
app.command("compare")(compare.compare)
app.command("report")(report.report)
app.command("view")(view.view)
app.command("worth")(worth.worth)
app.command("play")(play.play)
app.command("study")(study.study)
app.command("check-policy")(check.check)
app.command("probe")(probe.probe)
app.command("import")(import_.convert)
app.command("list")(list_.inventory)


def main() -> None:
    """Exit with 0 when the work finished, 2 for bad input, and 1 for a fault on the way."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # not every locale has every character
    try:
        app(prog_name="pce")
    except KeyboardInterrupt:
        print("Stopped.", file=sys.stderr)
        sys.exit(130)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except Exception as error:
        from pce.cli.terminal import say
        from pce.envs.errors import InputError

        if not isinstance(error, InputError | OSError):
            raise
        say(f"pce: {error}")
        sys.exit(2 if isinstance(error, InputError) else 1)
    finally:
        interrupts.let_finish()
