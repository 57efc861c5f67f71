"""The words that a clause can do without."""

import re

from pce.words.lexicon import Token
from pce.words.phrases import NamedSites, tags_of

_MOST_UNKNOWN = 3  # words that a clause may have
_PADDING = re.compile("^_+>(?=i)|[IJK>]?_+|[IJK]$")
_SOMEONE = re.compile("_+(?:[hb]?[Pdm]|bG|hT(?!L))")  # "Sam took the mug"
_OWN_DEED = "(?:i?b?m+b?[VG]+|i?b?G(?:>V)?|i?h?[Pd]|ih)[TNSLDF^]+"
_TAIL = re.compile(f"({_OWN_DEED})[_IJK>W][_IJK>WbGVyi]*")  # "... to see what I can find"
_PLAIN = re.compile(
    "[TU]b?L|x[bB]TL?|Lx?bT|S[hH][TN]L?|S[bB]?e|(?:x[bB])?NL|i?[an]+VAL?|[iw]?q>?V?T[LD]?|Tb?Q[LD]?"
    f"|{_OWN_DEED}|T[bh][Pd][LD]?|iM?VTL|Li[PV]T|x[bB]NL?|N[bBh]L"
)


def without_padding(tokens: list[Token]) -> list[Token]:
    """Without a few unknown words, if the rest is a plain report or the speaker's own deed."""
    here = Token("L", NamedSites())
    if tags_of(tokens).count("L") == 2 and here in tokens:  # "here on the desk"
        tokens = [t for n, t in enumerate(tokens) if n != tokens.index(here)]
    if deed := _TAIL.fullmatch(tags_of(tokens)):
        return tokens[: deed.end(1)]
    tags = tags_of(tokens)
    if "_G" in tags or _SOMEONE.match(tags):  # "I am pondering opening it"
        return tokens
    if tags.startswith("T_L") and not str(tokens[1].value).endswith(("s", "ed", "ing", "en")):
        return tokens  # "apple pie in the oven"
    padding = {n for match in _PADDING.finditer(tags) for n in range(*match.span())}
    rest = [token for number, token in enumerate(tokens) if number not in padding]
    if padding and tags.count("_") <= _MOST_UNKNOWN and _PLAIN.fullmatch(tags_of(rest)):
        # A word just before "the plate" may be an order, or say who thinks so.
        lead = re.match("_+T", tags)
        words = tokens[lead.end() - 1].value.words if lead else set()
        ordered = words and tags[1] == "T" and not str(tokens[0].value).endswith("ed")
        return tokens if "the" in words or ordered else rest
    return tokens


def trimmed(tokens: list[Token]) -> list[Token]:
    """Without the words that add nothing, and with "going to" and "go" before a verb folded in."""
    out: list[Token] = []
    for number, token in enumerate(tokens):
        ahead = tags_of(tokens[number + 1 : number + 3])
        if token.tag == "~":
            verb = out[-1] if out else Token("_")
            if token.value == "for" and verb.value in ("look", "go"):  # "looking for", "going for"
                out[-1] = verb._replace(value="take" if verb.value == "go" else "look")
            elif token.value == "for" and re.search("[qQ]", tags_of(out)) and ahead[:1] == "S":
                out.append(Token("L", tokens[number + 1].value))
                break
            elif (
                token.value == "with" and ahead in ("T", "U") and tags_of(out[-2:]) in ("GD", "VD")
            ):
                continue  # "heading to the table with the plate"
            elif not (token.value == "with" and verb.tag in "Nd"):
                if re.search("[bBh]", tags_of(tokens[number:])) and not re.search(
                    "[bBhVGPL]", tags_of(out)
                ):
                    out.append(Token("_"))  # "the plate by the sink is ..."
                break
        elif token.value == "go" and token.tag in "VGP" and re.match(">?V|>b", ahead):
            out += [Token("m")] if token.tag == "G" else [Token("_")] * (token.tag == "P")
        elif token.value == "sit" and token.tag == "G" and re.search("[TU]", tags_of(out)):
            continue  # "the mug is sitting on the desk"
        elif not (token.tag == ">" and number and tokens[number - 1].value == "go"):
            out.append(token)
    return out
