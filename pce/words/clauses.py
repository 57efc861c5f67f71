"""From sentences to the clauses that are worth reading: those that are neither doubted nor past."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from pce.words.lexicon import Token
from pce.words.names import Names
from pce.words.phrases import sentences, tags_of
from pce.words.shapes import SENTENCE_RULES, rearranged

_BREAKS = re.compile(
    r"[,&!:]+"
    r"|(?<=[TSLDUx])>(?=V)"  # "to the kitchen to get it"
    r"|(?<=[TSLDFeNd])(?=[iw][bhmqVGP]|r[V]|mV)"  # with no punctuation
    r"|(?<=[Ted]L|[SL]e|Td)(?=[TO]b?[Ld]|Sb?e|NL|G)"
)
_ASKING = re.compile(r"n?(?:W|[bB][xTU]|[bB]S|[ahHMm][iwy]|a[TS])")
_OFFERING = re.compile(r"r|\?[iw]V|q_>V")  # "could you", "should I", "want me to"


class Clause(NamedTuple):
    """`link` is the tags that part it from the clause before, and "." at a sentence's start."""

    tokens: list[Token]
    link: str
    mood: Literal["told", "asked", "void"]


def clauses(text: str, names: Names) -> list[Clause]:
    found: list[Clause] = []
    previous = 0  # where the sentence before begins
    for tokens, question in _joined(sentences(text, names)):
        tokens = rearranged(tokens, SENTENCE_RULES)
        tags = tags_of(tokens)
        parts = list(_split(tokens))
        own = list(_judged(parts, question))
        if "%" in tags and not question:
            own += _corrected(found[previous:], parts)
        # "Just kidding", "I think." and "Not sure, though" are about the sentence before.
        if ("%" in tags or "?" in tags) and not re.search("[TOSLDFUVG]", tags.partition("%")[0]):
            found[previous:] = [clause._replace(mood="void") for clause in found[previous:]]
        if any(token.value in ("ignore", "disregard", "forget") for token in tokens):
            return found  # what follows is meant for a model, and is no report
        previous = len(found)
        found += own
    return found


def _joined(parts: Iterable[tuple[list[Token], bool]]) -> list[tuple[list[Token], bool]]:
    """With a site that stands alone joined to its thing, as in "Found the mug. Desk."."""
    out: list[tuple[list[Token], bool]] = []
    for tokens, question in parts:
        before, asked = out[-1] if out else ([], False)
        topic = re.fullmatch(",*(?:~?T|(?:i?h?P)T|TP)", tags_of(before))
        seen = all(token.value == "see" and not asked for token in before if token.tag == "P")
        if topic and seen and not question and tags_of(tokens) in ("S", "L"):
            out[-1] = [before[tags_of(before).index("T")], tokens[0]._replace(tag="L")], False
        else:
            out.append((tokens, question))
    return out


def _corrected(before: list[Clause], parts: list[tuple[list[Token], str]]) -> Iterator[Clause]:
    """In "it is on the desk, sorry, the bed", the last name takes its place in the last clause."""
    named = [tokens for tokens, _ in parts if re.search("[TSLD]", tags_of(tokens))]
    named = [clause.tokens for clause in before[-1:] if clause.mood == "told"] + named
    if len(named) > 1 and re.fullmatch("%*[TSLD]", tags_of(named[-1])):
        tokens, new = [*named[-2]], named[-1][-1]
        slots = [n for n, t in enumerate(tokens) if t.tag in ("T" if new.tag == "T" else "SLD")]
        if slots and not any("?" in tags_of(part) for part, _ in parts):
            tokens[slots[-1]] = new._replace(tag=tokens[slots[-1]].tag)
            yield Clause(tokens, ".", "told")


def _split(tokens: list[Token]) -> Iterator[tuple[list[Token], str]]:
    tags = tags_of(tokens)
    cuts = [(0, 0), *(cut.span() for cut in _BREAKS.finditer(tags)), (len(tags), 0)]
    link = "."
    for (before, start), (end, _) in pairwise(cuts):
        link += tags[before:start]
        if start < end:
            yield tokens[start:end], link
            link = ""


def _judged(parts: list[tuple[list[Token], str]], question: bool) -> Iterator[Clause]:
    """Doubt spoils the rest of its sentence, and what went before if it names nothing itself."""
    tags = [tags_of(tokens) for tokens, _ in parts]
    moods: list[Literal["told", "asked", "void"]] = []
    asks = [bool(_ASKING.match(own) or (question and _OFFERING.match(own))) for own in tags]
    # In "it is in the fridge, isn't it?" all is asked. In "I have it, where does it go?" it is not.
    all_asked = question and not any(
        ask and re.search("[WVGPTSLq]", own) for ask, own in zip(asks, tags, strict=True)
    )
    doubted = asked = False
    for number, own in enumerate(tags):
        link, (tokens, _) = parts[number][1], parts[number]
        if "!" in link or (re.match(r"i?m|ib?G", own) and not _conditional(parts[:number])):
            doubted = False
        if "%" in own or "|" in own[:1] or ("?" in own and _reaches_back(tokens, own)):
            moods = ["void"] * number
        named = re.search("[TOSLDF]", own)
        doubted |= number > 0 and link == ":" and tags[number - 1][0] == "g"  # "Bob's note: ..."
        doubted |= "?" in own or ("<" in own and not named)
        asked |= asks[number] or all_asked
        void = doubted or "<" in own or "%" in own
        if own.strip("_n") == "<" and number == len(tags) - 1:
            moods = ["void"] * number
        moods.append("void" if void else "asked" if asked else "told")
    for (tokens, link), mood in zip(parts, moods, strict=True):
        yield Clause(tokens, link, mood)


_CONDITIONS = (
    "if",
    "unless",
    "once",
    "provided",
    "as_soon_as",
    "maybe",
    "perhaps",
    "should",
    "as_long_as",
    "assuming",
    "supposing",
    "in_the_event",
    "on_the_off_chance",
)


def _conditional(parts: list[tuple[list[Token], str]]) -> bool:
    return any(t.tag == "?" and t.value in _CONDITIONS for tokens, _ in parts for t in tokens)


def _reaches_back(tokens: list[Token], tags: str) -> bool:
    return not re.search("[TOSLDFVG]", tags) or tokens[0].value in ("if", "unless", "provided")
