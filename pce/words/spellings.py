"""Many ways to write a thing, each rewritten as the one that the grammar reads."""

import re
import unicodedata

NUMBER = r"\d{1,9}(?!\d)"
_PARTS = "rack|drawer|door|back|bottom|corner|edge|end|middle|side|arm|foot|cushions?"
_LEVELS = "top|bottom|upper|lower|middle|first|second"
_SPELLINGS = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        # Punctuation, ids and contractions.
        (r"(?<=[\w.] )\*(?=\w+\W*$)", ", oops , "),  # "in 12 *11"
        (r"(?s)<\|.*", ""),
        (r"[\u2018\u2019`]", "'"),
        (r"[\u2013\u2014]|--+", " , "),
        (r"\||(?:^|(?<=\n))\d[.)] |(?<!\S)[1-9]\) ", " ; "),  # the items of a list
        (r"\b(?:o+h+|a+h+|wo+w|who+a|wo+(?:ho+)?|(?:ha)+h?|hm+|ya+y|omg)\b", ""),
        (r"\bnext ?(?:[-=]>|\u2192)", "next:"),
        (r"[-=]>|\u2192", " at "),
        (r"<([^<>]{1,40})>|\[([^][]{1,40})\]", r" \1\2 "),
        (r"\b(on|inside)\(([^(),]{1,40}), ([^()]{1,40})\)( x\d+)?", r"\2\4 \1 \3"),
        (rf"\((?:id|no|number)?[ :#.=]{{0,3}}({NUMBER})\)", r" \1 "),
        (r"(?<=[a-z])\.(?=\d)|(?<=\w)[-_](?=\w)|[#*\"\u201c\u201d]|\b(?:id|number)\b:?", " "),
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
            r"'s\b|(?<=\bit)s\b(?! destination| place| spot)|(?<=\bthere)s\b|(?<=\bthat)s\b|(?<=\bwhere)s\b",
            " is",
        ),
        # The parts of a piece stand for the piece, and any hand for the hands.
        (rf"\b(?:on|in|at) (?:the|a) (?:\w+ )?(?:{_PARTS}|shelf) (?:of|inside) ", "at "),
        (rf" is (?:{_LEVELS}) (?:{_PARTS}|shelf)\b", ""),
        (rf"\b(?:on|in) (?:the|its) (?:{_LEVELS}) (?:rack|drawer|shelf)\b", "in there"),
        (r"\bin (?:my |the )?(?:one|other|each|left|right|both|free) hands?\b", "in hand"),
        (r"\bin (?:one|the other)(?= *(?:$|[.,!;]|and\b))", "in hand"),
        (
            r"\b(?:my |both )?hands (?:are )?(?:\w+ )?(?:full|occupied|busy) ?(?:with|[(:])",
            "i have ",
        ),
        (r"\bam (?:\w+ )?in possession of\b", "have"),
        (r"\b(?:i )?(?:have )?(?:already|still) got it\b|\bi got it\b", "i have it"),
        # What the goal wants.
        (r"\bmy (?:next |current )?(?:goal|task|job|objective|aim) is to\b", "i will"),
        (
            r"\b(?:our |the )?(?:goal|task|objective|mission|assignment) (?:also |still )?"
            r"(?:is to|says|calls for|asks for|lists|specifies|includes|involves|demands|consists of)\b",
            "we need",
        ),
        (
            r"\b(?:all|what|(?:the )?(?:only|last|one) (?:\w+ )?(?:thing|item|object)s?) (?:that )?"
            r"(?:is |we are |we have |we |i )?(?:still )?(?:need|needed|missing|left|remain\w+)\b"
            r"(?! (?:in|on|inside)\b)(?: \w+){0,4}? (?:is|are)\b",
            "we need",
        ),
        (
            r"\b(?:our |the )?(?:remaining|outstanding) (?:objective|goal|item|task)s are\b",
            "we need",
        ),
        (r"\b(\w+ more [\w ]{1,20}) and we are (?:done|finished)\b", r"we need \1"),
        (r"\bthat (?:just )?leaves\b(?![\w ]* empty)", "we need"),
        (r"\b(?:still|left|yet) to (?:find|get|deliver|do|collect) ?:", "we need "),
        (r"\bwhere (?:it|they) (?:belongs?|go(?:es)?|(?:needs? to|should) be)\b", "in place"),
        # Looking, and why.
        (r"\b(?:to|and) (?:see|check|find out) (?:if|whether)\b[\w ]*", ""),
        (r"\bam (?:\w+ )?(?:looking|staring) (?:\w+ )?at\b", "see"),
        (r"\bdo an? (?:\w+ )?(?:search|sweep|check) of\b", "search"),
        (r"\bgive ([\w ]{1,30}) a (?:\w+ )?(?:look|check|search|try|once over)\b", r"search \1"),
        (r"\b(?:my |the |a )?(?:search|inspection|exploration|sweep) of\b", "i searched"),
        (r"\bwithout (?:any )?(?:success|luck|finding anything)\b|\bto no avail\b", ", no luck"),
        (r"\b(?:which leaves|leaving|that leaves) (?=[\w ]{1,30} empty)", ", "),
        # Emphasis and reference.
        (r"\bam the one (?:who|that)\b|\bbe the one to\b|(?<=\bam )the one\b", ""),
        (r"\bthe (?:other|second)(?: one)?(?= (?:is|on|in)\b)", "another"),
        (r"\bwhere it (?:is|was)\b|\bas far as (?=[\w ]{1,30} goes,)", ""),
        (r"^me\b", "i"),
        (r"^(the (?:\w+ )?\w+)\? (?=on |in )", r"\1 is "),
        (r", remember\b(?= *(?:$|[.!]))", ""),
        (r"\bu\b", "you"),
        (r"\bas (?:i|we|you) (?:\w+ed|thought|said)\b|\bbefore i (?:go|forget|leave)\b", ""),
        (r"\bi mean to\b", "i will"),
        (r"\b(?:devoid|free) of\b(?= any| useful| goal| items)", "empty of"),
        (r"\banything but\b", "not"),
        (r"(?<!am )(?<=\w )on my way(?= *(?:$|[.,!]))", ""),
        (r"\bthe other one, (?=\w+ \d)", ""),
        (r"\b(get|got|grabbed) my hands on\b", r"\1"),
        (r"\bmy (?:(?:left|right|other) hand|left|right) (?:has|holds)\b", "i have"),
        (r" is location is\b", " is at"),
        # Idioms, in words that the grammar knows.
        (r"\bprob(?:ly|s)?\b|\bprolly\b", "probably"),
        (
            r"\b(?:goal|target|needed|useful|relevant|required|wanted|of (?:the|our))"
            r"(?: goal| target)? (?:object|item|thing)s?\b"
            r"|(?:(?<=\bno )|(?<=\bany ))(?:object|item)s\b",
            "anything",
        ),
        (r"\b(?:no|none|not any|zero) anything\b|\bnone of what\b", "nothing"),
        (
            r"\b(nothing|anything)((?: in)? t?here)?(?: that)? "
            r"(?:(?:we|i|you) (?:need|want|can use|are (?:looking for|after))|needed|for (?:the|our) \w+)",
            r"\1\2",
        ),
        (
            r"\byou (?:will|can) (?:find|see)\b|\bsome(?:one|body) (?:is |has )?(?:left|put)\b",
            "there is",
        ),
        (r"\bcan be (?:found|seen)\b|\b(?:are|were) both\b", "is"),
        (r"\b(nothing|anything) (?:to (?:see|find|grab|report)|worth \w+ing|left)\b", r"\1"),
        (r"\b(nothing(?: of \w+| useful)?) (?:was |is )?found\b", r"\1"),
        (
            r"\bif you(?: are)? (?:still )?(?:need|want|looking for|after) (?=the\b|an?\b)",
            "as for ",
        ),
        (
            r"\b(?:do not bother(?: with| \w+ing)?|no (?:need|point)(?: to| in)? \w+|skip)\b",
            "as for",
        ),
        (r", which\b|\bwhich(?= (?:has|holds|contain))", ", it"),
        (r"\b(?:i am )?off to(?! go)\b(?<!\wed off to)", "i am going to"),
        (r"\bleave ((?:\w+ +){1,4})to me\b", r"i will take \1"),
        (
            r"\b(?:our|my|the) (?=(?:next |current )?(?:goal|task|job|plan|move|step)\b)",
            "",
        ),
        (r"\b(?:goal|task) (?=is (?:now )?(?:done|complete))", ""),
        (r"\b(?:goal|task|objective|remaining|needed|need|missing|required|to do) ?:", "we need "),
        (r"\b(?:we|i) (?:are|am) (?:still |only |just )?(?:missing|short(?: of)?)\b", "we need"),
        (
            r"\b(?:left |still )?to go(?= *(?:$|[.,!]|and we|then))|\bleft to (?:find|get|deliver)\b",
            "needed",
        ),
        (
            r"\b(?:should|must|needs? to|ha(?:s|ve) to) be (?:put|placed|delivered|brought)\b",
            "goes",
        ),
        (r"(?:^|(?<=[.,!;] ))(?:just|already|finally|\w+fully) (put|set)\b", r"i \1"),
        (r"^(?=(?:put|set) [\w ]{1,60} (?:just now|already)\b)", "i "),
        (r"\b(?:finished|(?:got )?done|completed) (?:putt|plac|deliver)ing\b", "placed"),
        (r"\b(?:was|been) able to\b", "managed to"),
        (r"\b(no (?:luck|dice|joy)) on\b", r"\1 at"),
        (
            r"\b(?:my )?next (?:stop|up|target|on my (?:list|agenda)(?= is|:))(?: for me)?(?: is|:|,)?",
            "i will go to",
        ),
        (r"\b(?:when|after) (?=i (?:opened|checked|searched|looked))", ""),
        (r"\b(?:just )?(?:a |quick )*heads up\b", " "),
        (r"\b(?:turned out|turns out|proved) to be\b", "is"),
        (r"^look,|\bi (?:noticed|saw|see|found out|found|discovered|learned) that\b", " "),
        (r"\bi found out\b|\b(?:right|over) there(?= (?:on|in) )", " "),
        (r"\blocation of ([\w ]{1,30})(?::| is)", r"\1 is at"),
        (
            r"(?<=\w) +(?:that )?(?:we|you) (?:need|needed|want|wanted|asked \w+)(?= (?:is|are) )",
            "",
        ),
        (r"\b(?:you|we) (?:are|were) looking for(?= (?:is|are) )", ""),
        (r"\bnothing (?:was|were) (?:found|seen)\b|\b(?:no|zero) useful stuff\b", "nothing"),
        (r"\b(?:start|keep|continue|begin)(?: on)? (?=(?!with)\w+ing\b)", "be "),
        (r"\b(?:next )?(?:move|step|plan) is to\b", "will"),
        (r"\bwith (no luck|nothing)(?: to show for it)?\b", r", \1"),
        (r"\bafter (check|search|look|open|explor)ing\b", r"i \1ed"),
        (r"\bholding on ?to\b", "holding"),
        (r"\b(?:alice|bob) (?=will|is|has)", "he "),
        (r", (?:right|correct|no|yeah) *$", "?"),
        (
            r"\b(?:i )?(?:would like|wanted|want|regret|(?:am )?(?:happy|glad|pleased|sorry)|am \w+ing)"
            r" to (?:inform you|let you know|tell you|report|confirm|announce|say)\b",
            "",
        ),
        (r"\b(?:quick|new) find\b|^remember ?[,:]|\bbrb\b|\bain'?t(?= no)", ""),
        (r"\bi (?:now )?go\b(?: for(?= [a-z]+ the))?|\b(?:plan|next):", "i will go"),
        (r"\bi (check|search|take|grab|open) now\b", r"i will \1"),
        (r"\b(?:see|find out) what is\b", "look"),
        (r"\b(?:focus|work)(?:ing)? on (?=\w+ing)|\bbe (?=finding)", "be "),
        (r"\b(?:i call |calling )?dibs on\b", "i will take"),
        (r"\bnone of anything\b|\bnot (?:a single|one|a) (?:any)?thing\b", "nothing"),
        (r"\bany(?: of)?(?: the| our)? anything\b", "anything"),
        (
            r"\bstruck out\b|\bnothin\b|\bcame up (?:empty|dry)(?= (?:in|on|at)\b)",
            "nothing",
        ),
        (r"\b(is empty),? (?:and so is|as is|same (?:for|with)) ([\w ]{1,30})", r"\1, \2 is empty"),
        (r"^only ([\w ]{1,30}) (?:is|are) left\b|\bwe are ([\w ]{1,30}) short\b", r"we need \1\2"),
        (r"\b(?:our |the )?(?:remaining|current|next) (?=task|goal|job)", ""),
        (r"\bthat is ([\w ]{1,30}) (delivered|done|sorted|handled)\b", r"\1 is \2"),
        (r"\bthat is (?=(?:both|all|the|one|two) [\w ]{1,40}[.!]?$)", ""),
        (r"\bone ((?:\w+ ){1,2})down\b(?=,| and)", r"one \1delivered"),
        (r"\b(?:has |have )?made it (?=to\b|into|onto)|\bwent (?=into|onto)", "is placed "),
        (r"^(?:have|holding onto)\b(?! you| we| i\b)", "i have"),
        (r"^(?:sitting|lying) (?=on|in)", ""),
        (r"(?<=[.,!] )(?:actually|wait|hold on|hang on|correction|or rather|my bad)\b", " oops ,"),
        (
            r"(?<=[.,!-] )"
            r"(?:no(?=,| it\b| that\b)|sorry(?=,? (?:on|in|it|the|two|one|three|\d+|i meant?)\b))",
            "oops ,",
        ),
        (r"\bmake that\b|\bi meant\b|\bnot anymore\b", "oops ,"),
        (r"\bshould you (?:need|want)\b|\brather than\b|\binstead of\b", "like"),
        (r"\baccording to (?=goal|task)|\bin a (?:sec|second|moment|minute|bit)\b", ""),
        (r"\b(?:relevant|useful|related) (?:to|for) (?:us|task|goal)\b|\bit means\b", ""),
        (r"\b(?:finished|done|completed) (check|search|explor|inspect)ing\b", r"\1ed"),
        (r"\bhaving (?=\w+ed\b|found)", "i "),
        (r"\bi am (find|see|have|put)\b", r"i \1"),
        (
            r"\b(?:inventory|(?:in )?(?:my )?hands?) ?:|\bi (?:now |currently |still )?hold\b",
            "i have ",
        ),
        (r"\b(?:have|take) an? (?:\w+ ){0,2}(?:peek|look|glance)\b", "look"),
        (r"\b(?:had|took) an? (?:\w+ ){0,2}(?:peek|look|glance)\b", "looked"),
        (r"\b(will|gonna|going to|let me) do (?=the )", r"\1 take "),
        (
            r"(?:^|(?<=[.,] )|(?<=empty ))(?!\w+ing (?!room))((?:(?!is )\w+ ){1,2})(?:is )?next(?: for me| on my list)?(?= *(?:$|[.!]))",
            r", i will go to \1",
        ),
        (r"\bneither (?:of them |one )?(?:has|had|contains) anything", "nothing"),
        (r"\bneither ([\w ]{1,60}) (has|had|contains) anything", r"\1 \2 nothing"),
        (r"\bno thing\b", "nothing"),
        (r"\b(?:we )?(?:gotta|got to)\b|\b(?:the )?(?:remaining )?subgoal is to\b", "we need to"),
        (r"\bwhat is (?=(?:on|in) [\w ]{1,30} is\b)|\bcontents of\b", ""),
        (r"\bdelivery of ([\w ]{1,60}) is (?:complete|done)\b", r"i delivered \1"),
        (
            r"\b(have|has|is|are|was|were)(?: both| all)? been (?:put|set)\b|\b(is) put\b",
            "is placed",
        ),
        (r"\bhave both\b(?= been)|\bwas to contain\b|\bturned out to contain\b", "has"),
        (r"\bboth (?=(?:on|in|inside)\b)|\b(?:right )?here (?=inside|in it)", ""),
        (r"\b(is|was) open and\b", r"\1"),
        (r"(?<=\w) ?: (?=done\b|delivered\b)", " is "),
        (r" / (?=(?:\w+ ){1,3}(?:in|on) )", " , "),
        (r"(?<=\d) ?, it is (?=in the \w+ ?(?:room)? +\d)", " "),
        (r"\boutta\b", "out of"),
        (r"\bputted\b", "placed"),
        (r" n ", " and "),
        (r" r ", " are "),
        (r"\bno (?:sign|trace) of(?: the| any| an?)?\b", "no"),
        (r"\b(turn|switch)(ed|ing)? (the \w+|it|tv) on\b", r"\1\2 on \3"),
    )
]


_CELL = re.compile(r" at \(\d{1,4}, ?\d{1,4}\)")  # as the prompts give positions


def plainly(text: str) -> str:
    text = " ".join(re.split(r"[^\S\n]+", unicodedata.normalize("NFKC", text).lower()))
    text = _CELL.sub("", text)
    for pattern, plain in _SPELLINGS:
        text = pattern.sub(plain, text).replace("  ", " ")
    return text
