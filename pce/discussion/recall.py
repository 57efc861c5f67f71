"""The dialogue as a prompt shows it to an agent who discusses."""

from collections.abc import Iterable

from pce.discussion import wire
from pce.discussion.floor import Minute
from pce.envs.messages import Text
from pce.mind import Mind
from pce.mind.facts import Fact, quoted
from pce.mind.reading import as_sent
from pce.prompts.situation import summary

RECALLED = 6  # turns, and as many other messages


def dialogue(mind: Mind, minutes: Iterable[Minute]) -> list[Fact]:
    """Turns come from the minutes, which also hold what this step's rounds have brought."""
    me, said = mind.briefing.agent, []
    for sender, step, message in mind.dialogue:
        claims = as_sent(message)
        if claims and not any(isinstance(c, Text) and wire.read(c.text) for c in claims):
            said.append((step, sender, "", summary(claims)))
    said = said[-RECALLED:]
    for step, remark, to in minutes:
        receivers = f" to agent {' and '.join(map(str, to))}" if to else ""
        name = {"plan": "plan" if remark.asks else "review of a plan"}.get(remark.name, remark.name)
        said.append((step, remark.sender, f"{receivers} ({name})", quoted(remark.text)))
    return [
        Fact(f"You{how}, step {step}: {text}", step, 0.4)
        if sender == me
        else Fact(f"Agent {sender}{how}, step {step}: {text}", step, 0.85)
        for step, sender, how, text in sorted(said, key=lambda line: line[0])
    ]
