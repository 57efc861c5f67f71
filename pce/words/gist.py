"""A second try at a clause that fits no shape: its thing, its site and the word that relates them.

The other words are passed over, so none of them may deny, ask, order or speak of someone else.
"""

import re

from pce.words.lexicon import Token
from pce.words.phrases import tags_of

_LONGEST = 12  # tokens
_RISKY = re.compile("[gyrWOXzk|]|n(?!.*A)|_G|_.*[TS][bB]")  # the last is "I dispute the mug is"
_I, _WILL = Token("i"), Token("m")


def gist(tokens: list[Token]) -> list[Token]:
    """The plain clause that these tokens come to, or none."""
    tags = tags_of(tokens)
    things = [token for token in tokens if token.tag == "T"]
    sites = [token for token in tokens if token.tag in "SLDF"]
    verbs = [token for token in tokens if token.tag in "VGP"]
    if len(tags) > _LONGEST or _RISKY.search(tags) or len(things) > 1 or len(sites) > 1:
        return []
    if re.match("(?:_?i)?b?m|ibG>", tags):
        deeds = [verb._replace(tag="V") for verb in verbs if verb.tag != "P"]
        plain = deeds and not re.search("[qQdeNAn]|m.*[iw]", tags)
        return [_I, _WILL, deeds[-1], *things, *sites] if plain else []
    if re.search("m|M(?![VS])", tags):
        return []
    if re.search("[qQ]", tags):
        wanted = things and not re.search("[iFeNAn]|Tq_", tags) and "look" not in _deeds(verbs)
        return [Token("q"), *things, *(s._replace(tag="L") for s in sites)] if wanted else []
    return _report(tags, things, sites, verbs)


def _report(tags: str, things: list[Token], sites: list[Token], verbs: list[Token]) -> list[Token]:
    seen = _deeds(verbs) == {"see"} and not re.match("_*V|.*>V", tags)
    if any(verb.tag != "P" for verb in verbs) and not seen:
        return []
    if re.search("[eN]|n.*A", tags):
        return [] if things or "F" in tags or re.search("n.*[eN]", tags) else [*sites, Token("e")]
    if not things or "n" in tags:
        return []
    if "d" in tags:
        return [*things, Token("d", "delivered"), *sites]
    if verbs and re.match("_?ih?_?P", tags) and verbs[-1].value in ("take", "put"):
        return [_I, verbs[-1], *things, *sites]
    placed = re.search("Tb.*L|^_*Sh_*T|L_*[hb]T|^_+hTL|^ih_*[IJK]T.*L", tags) and ">" not in tags
    if sites and "F" not in tags and (seen or (placed and not re.search("[BH]|b.*_", tags))):
        return [*things, sites[0]._replace(tag="L")]
    return []


def _deeds(verbs: list[Token]) -> set[str]:
    return {verb.value for verb in verbs}
