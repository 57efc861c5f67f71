"""Many ways to write a thing, each rewritten as the one that the grammar reads."""

import re
import unicodedata

from pce.words.idioms import IDIOMS

NUMBER = r"\d{1,9}(?!\d)"

_PUNCTUATION = (
    (r"(?<=[a-z]), (?:number|id|#) ?(?=\d+\b(?! [a-z]))", " "),
    (r"[\u2705\u2713\u2714\u2611](?= +(?:on|in) )", " is done"),
    (r"\b50[/-]50\b|\b[1-9]\d ?%", "maybe"),
    (r"(?<=[\w.] )\*(?=\w+\W*$)", ", oops , "),
    (r"(?s)<\|.*", ""),
    (r"[\u2018\u2019`]", "'"),
    (r"[\u2013\u2014]|--+", " , "),
    (r"\||(?:^|(?<=\n))\d[.)] |(?<!\S)[1-9]\) ", " ; "),
    (r"\b(?:o+h+|a+h+|wo+w|who+a|wo+(?:ho+)?|(?:ha)+h?|hm+|ya+y|omg)\b", ""),
    (r"\bnext ?(?:[-=]>|\u2192)", "next:"),
    (r"[-=]>|\u2192", " at "),
    (r"<([^<>]{1,40})>|\[([^][]{1,40})\]", r" \1\2 "),
    (r"\b(on|inside)\(([^(),]{1,40}), ([^()]{1,40})\)( x\d+)?", r"\2\4 \1 \3"),
    (r"\((?:id|no|number)?[ :#.=]{0,3}(\d{1,9}(?!\d))\)", r" \1 "),
    (r"(?<=[a-z])\.(?=\d)|(?<=\w)[-_](?=\w)|[#*\"\u201c\u201d]|\b(?:id|number)\b:?", " "),
    (r" / (?=(?:\w+ ){1,3}(?:in|on) )", " , "),
    (r"[\u2705\u2713\u2714\u2611]", " done , "),
    (r"[\u2022\u00b7]", " ; "),
)

_CONTRACTIONS = (
    (r"'s been\b", " has been"),
    (r"'s (?:current |exact )?(?:location|position) is\b", " is at"),
    (r"\bwon'?t\b", "will not"),
    (r"\bcan'?t\b|\bcannot\b|\bcouldn'?t\b", "can not"),
    (r"\b(is|are|was|were|do|does|did|has|have|had|should|would)n'?t\b", r"\1 not"),
    (r"\bain'?t\b(?! no)", "is not"),
    (r"\blet'?s\b", "let us"),
    (r"'ll\b|(?<=\bi)ll\b", " will"),
    (r"'m\b|(?<=\bi)m\b", " am"),
    (r"'ve\b|(?<=\bi)ve\b", " have"),
    (r"'re\b", " are"),
    (r"'d\b", " would"),
    (r"'s got\b|\b(?:has|have) got\b", " has"),
    (
        r"'s\b|(?<=\bit)s\b(?! destination| place| spot)|(?<=\bthere)s\b|(?<=\bthat)s\b|"
        r"(?<=\bwhere)s\b",
        " is",
    ),
)

_SHORTHAND = (
    (r"^me\b", "i"),
    (r"\bu\b", "you"),
    (r"\bprob(?:ly|s)?\b|\bprolly\b", "probably"),
    (r"\boutta\b", "out of"),
    (r"\bputted\b", "placed"),
    (" n ", " and "),
    (" r ", " are "),
    (r"\bw/(?!o)", " with "),
    (r"\bi c\b", "i see"),
    (r"\b(?:b/c|bc|cuz|coz)\b", "because"),
    (r"\bwanna\b", "want to"),
    (r"\bnvm\b", "never mind"),
    (r"\bnuthin\b|\bnowt\b|\bbupkis\b|\bdiddly(?: squat)?\b|\bsod all\b", "nothing"),
)

_REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in (*_PUNCTUATION, *_CONTRACTIONS, *_SHORTHAND, *IDIOMS)
]
_CELL = re.compile(r" at \(\d{1,4}, ?\d{1,4}\)")  # as the prompts give positions


def plainly(text: str) -> str:
    text = " ".join(re.split(r"[^\S\n]+", unicodedata.normalize("NFKC", text).lower()))
    text = _CELL.sub("", text)
    for pattern, plain in _REWRITES:
        text = pattern.sub(plain, text).replace("  ", " ")
    return text
