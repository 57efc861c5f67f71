"""From text to sentences of tokens, in which things and places are one token each.

Beside the lexicon's tags there are T for things, O for "no" things, S for sites, L for "in" or
"on" sites, D for "to" sites, F for "from" sites, t for a step, # for the size of the goal, and _
for an unknown word.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pce.envs.house import Furniture, Room
from pce.envs.scenario import Object
from pce.words.lexicon import COUNTS, LONGEST, WORDS, Token, respelt
from pce.words.names import Name, NamedSite, Names
from pce.words.spellings import NUMBER, plainly
from pce.words.statements import NamedThing

_SENTENCE = re.compile(r"([^.!?;\n]+)([.!?;\n]*)")
_WORD = re.compile(r"[^\W\d_]+|\d+|[,:&+/()=>@-]")
_PLAIN = {
    *["the", "all", "of", "any", "every", "each", "a", "an", "my", "our", "your", "whole", "entire"]
}  # before a site
_CONTRARY = re.compile(
    r"(?:un|mis(?!sion)|dis|non|anti)\w{3}|\w+[^aeiou]nt$"
)  # an unknown word that may deny
_RELATIONS = {"I": "inside", "E": "inside", "J": "on", "C": "on"}


class NamedThings(NamedTuple):
    """A list of things. `words` are its articles and the like, and "or" if that joins it."""

    things: tuple[NamedThing, ...]
    words: frozenset[str] = frozenset()


class NamedSites(NamedTuple):
    """A list of sites. With none, it is "there"."""

    spots: tuple[NamedSite, ...] = ()
    either: bool = False
    hand: int | None = None  # an agent's number, or -1 for the speaker


def sentences(text: str, names: Names) -> Iterator[tuple[list[Token], bool]]:
    """Each sentence's tokens, and whether it ends in a question mark."""
    for body, ending in _SENTENCE.findall(plainly(text)):
        words = [word if names.name([word]) else respelt(word) for word in _WORD.findall(body)]
        tokens = list(_tokens(words, names))
        yield _lists(_places(tokens, names)), "?" in ending


def _tokens(words: list[str], names: Names) -> Iterator[Token]:
    at = 0
    while at < len(words):
        found, at = _stock(words, at) or _named(words, at, names) or _listed(words, at)
        yield from (token for token in found if token.tag)


Found = tuple[list[Token], int]  # and where the next word is


def _stock(words: list[str], at: int) -> Found | None:
    """The phrases that hold a number which is no name."""
    ahead = " ".join(words[at : at + 6]) + " "
    for tag, pattern in (
        ("t", rf"(?:\( )?(?:at |by |as of |in )?step ({NUMBER}) (?:\) )?"),
        ("#", rf"\( ({NUMBER}) needs? in all \) "),
        ("L", rf"with agent ({NUMBER}) "),
        ("", rf"agent ({NUMBER}) [,:] "),
    ):
        if match := re.match(pattern, ahead):
            value = NamedSites(hand=int(match[1])) if tag == "L" else int(match[1])
            return [Token(tag, value)], at + match[0].count(" ")
    return None


def _listed(words: list[str], at: int) -> Found:
    for end in range(min(at + LONGEST, len(words)), at, -1):
        if token := WORDS.get(tuple(words[at:end])):
            return [token], end
    if words[at] in ("one", "another", "both", "two", "three"):  # "one is in the fridge"
        return [Token("U", words[at])], at + 1
    posture = at and words[at - 1] in ("is", "are") and words[at + 1 : at + 2] in (["in"], ["on"])
    if _CONTRARY.match(words[at]):
        return [Token("g")], at + 1
    if words[at].endswith("ly") or (posture and words[at].endswith(("ing", "ed"))):
        return [], at + 1  # "is wedged in the sofa", "I swiftly took it"
    return [Token({"the": "", "of": "I", "no": "n"}.get(words[at], "_"), words[at])], at + 1


def _is_number(words: list[str], at: int) -> bool:
    return at < len(words) and bool(re.fullmatch(NUMBER, words[at], re.ASCII))


def _is_unknown(word: str) -> bool:
    return (word,) not in WORDS and word not in COUNTS


def _name_at(words: list[str], at: int, names: Names) -> tuple[Name, int] | None:
    for end in range(min(at + 4, len(words)), at, -1):
        if name := names.name(words[at:end]):
            return name, end
    unknown = at < len(words) and _is_unknown(words[at])
    return (name, at + 1) if unknown and (name := names.misspelt(words[at])) else None


def _named(words: list[str], start: int, names: Names) -> Found | None:
    """A name with its articles before it and its ids after it, or an id alone."""
    at, count = start, 0
    while at < min(len(words), start + 6) and not (found := _name_at(words, at, names)):
        if _is_number(words, at):
            count = int(words[at])
        elif words[at] in COUNTS or words[at : at + 2] == ["at", "least"]:
            count = COUNTS.get(words[at]) or count
        elif at > start and words[at - 1] in ("a", "an", "the") and _is_unknown(words[at]):
            pass  # an adjective
        elif not (count and words[at] == "x"):
            break
        at += 1
    else:
        found = _name_at(words, at, names)
    if not found:
        if _is_number(words, start) and (record := names.by_id.get(int(words[start]))):
            return [_record(record, frozenset())], start + 1
        return None
    (name, end), before = found, frozenset(words[start:at])
    if at == start and _listed(words, at)[1] > end:
        return None
    if "both" in before and not name.plural:  # "both the mug and the book"
        before, count = before - {"both"}, 0
    if before & {"no", "zero", "0"}:
        before |= {"no"}
    ids, end = _ids(words, end, name, names)
    if ids:
        records = [names.by_id.get(number) for number in ids]
        known = [r for r in records if r and r.kind in name.kinds]
        named = [_record(r, before) if r in known else _stranger(name) for r in records]
        return [token for one in named for token in (Token("&"), one)][1:], end
    if name.sort != "object":
        spot = names.spot(name)
        if count > 1 and count == len(spot.fits):
            before, count = frozenset(), 0
        if before - _PLAIN:
            spot = spot._replace(fits=())  # "the other cabinet"
        every = (spot.every or bool(before & {"every", "each", "any"})) and not count
        return [Token("S", NamedSites((spot._replace(every=every),)))], end
    if words[end : end + 1] == ["x"] and _is_number(words, end + 1):
        count, end = int(words[end + 1]), end + 2
    if not (kind := names.kind_of(name)):
        return [_stranger(name)], end
    only = names.only(kind) if count < 2 and not before & {"another", "other", "second"} else None
    thing = NamedThing(kind, only, 1 if only else count or 1 + name.plural)
    return [Token("O" if "no" in before else "T", NamedThings((thing,), before))], end


def _ids(words: list[str], at: int, name: Name, names: Names) -> tuple[list[int], int]:
    """As in "plates 41, 42 and 43". A number before another name is a count."""
    ids: list[int] = []
    while True:
        here = at
        while ids and words[here : here + 1] in ([","], ["and"], ["&"]):
            here += 1
        if not _is_number(words, here):
            return ids, at
        record = names.by_id.get(int(words[here]))
        fits = record and record.kind in name.kinds
        following = _name_at(words, here + 1, names)
        if (ids and not fits) or (following and following[0].plural and (ids or not fits)):
            return ids, at
        ids.append(int(words[here]))
        at = here + 1


def _record(record: Object | Furniture | Room, before: frozenset[str]) -> Token:
    if isinstance(record, Object):
        things = NamedThings((NamedThing(record.kind, record),), before)
        return Token("O" if "no" in before else "T", things)
    name = Name("room" if isinstance(record, Room) else "piece", (record.kind,))
    return Token("S", NamedSites((NamedSite((record,), name, exact=True),)))


def _stranger(name: Name) -> Token:
    """A name that means nothing sure. It keeps its part in the clause."""
    if name.sort == "object":
        return Token("T", NamedThings((NamedThing(""),)))
    return Token("S", NamedSites((NamedSite((), name),)))


def _places(tokens: list[Token], names: Names) -> list[Token]:
    """Join a piece or a floor to its room, and a site to its preposition."""
    out: list[Token] = []
    for number, token in enumerate(tokens):
        if token.tag == "Z":
            token = Token("S", NamedSites((NamedSite((), Name("piece", ()), "floor"),)))
        out.append(token)
        # "the desk in the bedroom", "the bedroom desk", "in the bedroom, on the desk"
        if token.tag == "S" and (link := re.search(r"S(,?[IJK]?)S$", tags_of(out[-4:]))):
            first, last = out[-len(link[0])].value.spots[0], token.value.spots[0]
            after = tags_of(tokens[number + 1 : number + 2])
            parted = (link[1] == "," and after != ",") or (
                link[1][:1] == "," and after not in ",&!"
            )
            if first.name.sort != last.name.sort and not parted and link[1] != ",":
                piece, room = (first, last) if last.name.sort == "room" else (last, first)
                joined = names.within(piece, room)
                if piece.relation == "floor":
                    joined = room._replace(relation="floor")
                elif piece is last and link[1]:
                    joined = joined._replace(relation=_RELATIONS.get(link[1][-1], "-"))
                out[-len(link[0]) :] = [Token("S", NamedSites((joined,)))]
    tokens, out = out, []
    for token in tokens:
        before = out[-1].tag if out else "."
        pointing = token.tag in "xR" or (token.tag == "U" and token.value in ("it", "them"))
        if (
            before in "IJKDECF"
            and out[-1].value in _PREPOSITIONS
            and (token.tag == "S" or pointing)
        ):
            spots = () if pointing else token.value.spots
            relation = _RELATIONS.get(before, "")
            spots = tuple(s._replace(relation=s.relation or relation) for s in spots)
            out[-1] = Token(
                "L" if before in "IJK" else "F" if before == "F" else "D", NamedSites(spots)
            )
        else:
            out.append(token)
    return [_alone(token) for token in out]


_PREPOSITIONS = [token.value for token in WORDS.values() if token.tag in tuple("IJKDECF")] + ["of"]


def _alone(token: Token) -> Token:
    """A word for a place that has no name after it. A lone "to" gets the tag >."""
    if token.tag == "j":
        return Token("L", NamedSites(hand=-1))
    if token.tag == "R" or token == Token("I", "inside"):
        return Token("L", NamedSites())
    if token.tag in "DF" and isinstance(token.value, str):
        return Token({"to": ">", "off": "^"}.get(token.value, "_"))
    return token


def _lists(tokens: list[Token]) -> list[Token]:
    """Join "a, b and c". An item stays apart if it begins a clause of its own."""
    out: list[Token] = []
    tags = tags_of(tokens)
    for number, token in enumerate(tokens):
        out.append(token)
        link = re.search(r"([TO])(,?[&|]|,)[TO]$|([SLDF])(,?[&|]|,)[SL]$", tags_of(out[-4:]))
        if not link or any(t.tag == "," and t.value != "," for t in out[-len(link[0]) :]):
            continue
        first, joint = out[-len(link[0])], link[2] or link[4]
        earlier = re.split(r"[,&!:]", tags_of(out[: -len(link[0])]))[-1]
        rest = tags[number + 1 :]
        if link[1]:  # in "I have a plate and a fork is ...", and "the desk has a mug, fork on ..."
            whole = re.search(r"[SL].*[hHb]|i.*[hGP]", earlier)
            follows = re.match(r"(?:[,&|]+T)*([bBnhdQ]?)(L?)", rest)
            assert follows
            apart = (follows[1] and re.search(r"[bBhHVGPq]", earlier)) or (
                follows[2] and (re.search("[SL]", earlier) or (whole and joint == ","))
            )
            apart = apart or (first.tag != token.tag and "|" not in joint)
            apart = apart or (re.match(":[SL]", rest) and "S" in tags[:number])
        else:
            begun = first.tag != "S" or earlier
            apart = begun and re.match(r"[bBhHenTONx]|:T" + "|L" * (token.tag == "S"), rest)
            apart = apart or (token.tag == "L" and first.tag != "L")
            headed = re.fullmatch(r".*[eNP]:S(,S)+", tags)  # "empty: stove, fridge"
            goes_on = headed or re.match(r"(?:,[SL])*,?[&|][SL]", rest)
            apart = apart or (joint == "," and not goes_on)
        if not apart:
            out[-len(link[0]) :] = [Token(first.tag, _both(first.value, token.value, "|" in joint))]
    return out


def _both(first: Any, second: Any, either: bool) -> NamedThings | NamedSites:
    if isinstance(first, NamedThings):
        words = first.words | second.words | ({"or"} if either else set())
        last, following = first.things[-1], second.things[0]
        spelt_out = last.count > 1 and following.object and last.kind == following.kind
        kept = first.things[:-1] if spelt_out else first.things  # "two plates, 41 and 42"
        return NamedThings(kept + second.things, words)
    if not (first.spots and second.spots):
        return NamedSites((NamedSite((), Name("piece", ())),))
    relation = first.spots[-1].relation.replace("floor", "")
    more = tuple(spot._replace(relation=spot.relation or relation) for spot in second.spots)
    return NamedSites(first.spots + more, first.either or either)


def tags_of(tokens: list[Token]) -> str:
    return "".join(token.tag for token in tokens)
