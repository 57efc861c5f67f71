"""What an agent makes of the free text in an observation."""

import re
from collections.abc import Iterable
from dataclasses import replace

from pce.envs.bus import check_names
from pce.envs.messages import Claim, Heard, Intent, Message, Text, confidence_of, gist
from pce.mind import Mind
from pce.mind.reading import Reading
from pce.words.readers import Reader, RuleReader

_UNFINISHED = re.compile(r"[^.!?;\n]*")  # of a text that is read backwards


def understood(heard: Heard, reader: Reader, mind: Mind) -> Heard:
    """The message with the claims that its text is read as, each trusted by `talk.trust`."""
    message, name = heard.message, type(reader).__name__
    text = "\n".join(claim.text for claim in message.claims if isinstance(claim, Text))
    if not text or heard.sender in mind.trust.liars:
        return heard
    if len(str(message)) >= mind.briefing.channel.max_chars and message.claims[-1].kind == "text":
        text = _UNFINISHED.sub("", text[::-1], 1)[::-1]  # the bus may have cut "cabinet 22" short
    claims = reader.read(text, heard, mind)
    if isinstance(claims, str) or not isinstance(claims, Iterable):
        raise TypeError(f"{name}.read returned {claims!r:.60}, not a list of claims")
    found = Message(tuple(claims))
    check_names(found, mind.briefing, name)
    trust = reader.context.settings.talk.trust
    # What was also sent as a claim is not doubted, and a typed plan outranks those in the words.
    typed = set(map(gist, message.claims))
    planned = any(isinstance(claim, Intent) for claim in message.claims)
    read = {
        claim: _doubted(claim, trust)
        for claim in found.claims
        if not isinstance(claim, Text)
        and gist(claim) not in typed
        and not (planned and isinstance(claim, Intent))
    }
    guessed = reader.vague if isinstance(reader, RuleReader) else ()
    vague = frozenset(read[claim] for claim in guessed if claim in read)
    more = tuple(read.values())
    return heard._replace(message=Reading((*message.claims, *more), message.to, more, vague))


def _doubted(claim: Claim, trust: float) -> Claim:
    if (confidence := confidence_of(claim)) is None:
        return claim
    sure = min(confidence, 1.0) if confidence > 0 else 0.0
    return replace(claim, confidence=sure * trust)  # type: ignore[arg-type]
