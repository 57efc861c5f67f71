"""Idioms, each with the plain words that the grammar reads in its place.

They apply in this order, to text in lower case whose contractions are spelt out. The comment above
one is a scrap of a message that it fits.
"""

_START = r"(?:^|(?<=[.,!;:] ))"  # of a clause

_LOOKALIKES = (
    # "will leave the kitchen to you and search"
    (r"\bleave [\w ]{1,30} to you and\b", ""),
    # "will leave the juice to you"
    (r"\bleave [\w ]{1,30} to you\b", "wait"),
    # "i want a"
    (r"\bi want (?=an?\b|some\b)", "i wish "),
    # "clear the"
    (_START + r"clear (?=the\b)", "remove "),
    # "have nothing to say about"
    (r"\bnothing to (?:worry|fear|say|add|lose)\b", "never"),
    # "but do not hold me to that"
    (r"\bdo not hold me to\b|\btake (?:it|that|this) with a (?:grain|pinch)\b", "not sure"),
    # "inside, leaving it for you"
    (
        r"\b(?:leaving|will leave) (?:it|them|that|those)(?: there)?(?: for you| alone| be)?"
        "(?= *(?:$|[.,!]))",
        "waiting",
    ),
    # "my last house the"
    (r"\b(?:last|previous|other) (?:round|game|episode|run|house|week)\b", "earlier"),
)

_OPENINGS = (
    # "i know where the cupcake is: the"
    (r"\bi (?:know|found|found out) where ([\w ]{1,30}) (?:is|are) ?[:,]", r"\1 :"),
    # "as a reminder"
    (
        r"\b(?:if (?:it|this|that) helps|(?:just )?in case (?:you (?:are|were) (?:wondering"
        "|curious|interested)|it (?:helps"
        "|matters)|you missed it)|if you (?:are|were) (?:wondering|curious|interested)"
        r"|to answer your question|(?:just )?(?:a |as a )?(?:quick |friendly )?reminder)\b",
        "",
    ),
    # "i am 100% sure the"
    (
        r"\bi am (?:100 ?%|absolutely|totally|completely) (?:sure|certain|positive)\b|\b"
        r"(?:with|for) certain(?:ty)?\b|\bi can (?:report|tell you|verify)\b(?! if| whether| no)",
        "",
    ),
    # "is where you would expect, in"
    (r"\bwhere you would expect\b,?", ""),
    # "ignore my last message"
    (
        r"\bignore (?:my|that|the) (?:last|previous|earlier) (?:message|one)"
        r"(?=[,.] (?:the|it|i)\b)",
        "well",
    ),
    # "regarding plate"
    (_START + r"(?:re|regarding|about|concerning)\b:?(?= the\b| \w+ \d)", "as for"),
    # "i think i"
    (
        _START + "(?:(?:i )?(?:guess|think|suppose|reckon) (?=i will (?!have|need|find|be able|not"
        "|never)))",
        "",
    ),
    # "heads up"
    (r"\b(?:just )?(?:a |quick )*heads up\b", " "),
    # "i saw that apple"
    (r"^look,|\bi (?:noticed|saw|see|found out|found|discovered|learned) that\b", " "),
    # "is right there on"
    (r"\bi found out\b|\b(?:right|over) there(?= (?:on|in) )", " "),
    # "i would like to inform you that"
    (
        r"\b(?:i )?(?:would like|wanted|want|regret|(?:am )?(?:happy|glad|pleased|sorry)"
        r"|am \w+ing) to (?:inform you|let you know|tell you|report|confirm|announce|say)\b",
        "",
    ),
    # "brb fetching"
    (r"\b(?:quick|new) find\b|^remember ?[,:]|\bbrb\b|\bain'?t(?= no)", ""),
    # "would not you know it"
    (r"\bwould not you know it\b|\bwould you believe(?: it)?\b", ""),
    # "where is the juice, you ask? in"
    (r"\bwhere (?:is|are) (the [\w ]{1,30}?)(?:, you ask)?\? (?=(?:in|on) )", r"\1 is "),
    # "before you ask"
    (
        r"\b(?:(?:as|like) i (?:have |just |already )?(?:said|mentioned|told you|noted"
        "|reported)(?: before| earlier| already)?|i (?:already "
        "|just )?told you(?=,)|before you ask|i repeat|(?<=, )repeat(?=,))",
        "",
    ),
    # "i should say the"
    (
        r"\b(?:i (?:should|must|ought to|have to)|(?:i )?(?:almost |nearly )?forgot to|"
        "(?:it is )?worth|let me|just to|i can) (?:mention|say|add|note|point out"
        r"|tell you)(?:ing)?\b(?! if| whether| no)|\bworth noting\b|\b(?:i )?(?:almost"
        "|nearly) forgot(?= ?[,:])",
        "",
    ),
    # "thought you would like to know"
    (
        r"\b(?:(?:i )?(?:just )?(?:thought|figured) )?you (?:would|might|may|will|should) "
        r"(?:like|want|be \w+) to (?:know|hear)\b(?! if| whether)|\b(?:i )?(?:just )?"
        r"(?:thought|figured) you should know\b",
        "",
    ),
    # "it may be useful to know that"
    (
        r"\bit (?:may|might|could|is) (?:be )?(?:useful|helpful|good|help)(?: you)? to know\b"
        "(?! if| whether)",
        "",
    ),
    # "please be aware that the"
    (
        _START
        + r"(?:please |just )?(?:be aware|keep in mind|bear in mind|remember|recall|know) that\b",
        "",
    ),
    # "the good news is that the"
    (
        _START + "(?:the )?(?:(?:good|bad|great) news|problem|thing|catch|truth|fact|point) is"
        "(?: that|,|:)",
        "",
    ),
    # "did you know there is a book on the bed?"
    (r"\bdid you know(?: that)? (?=there is)([\w ]{1,60})\?", r"\1."),
    # "before heading out i"
    (r"\bbefore (?:i |we )?(?:head|leav|go|mov)\w* (?:out|off|on)\b", ""),
)

_PARTS_OF_PIECES = (
    # "away at the very back of the"
    (
        r"\b(?:on|in|at) (?:the|a) (?:\w+ )?"
        "(?:rack|drawer|door|back|bottom|corner|edge|end|middle|side|arm|foot|cushions?"
        "|shelf) (?:of|inside) ",
        "at ",
    ),
    # "dishwasher is top rack has"
    (
        " is (?:top|bottom|upper|lower|middle|first|second) "
        "(?:rack|drawer|door|back|bottom|corner|edge|end|middle|side|arm|foot|cushions?"
        r"|shelf)\b",
        "",
    ),
    # "sitting on the bottom rack"
    (
        r"\b(?:on|in) (?:the|its) (?:top|bottom|upper|lower|middle|first|second) "
        r"(?:rack|drawer|shelf)\b",
        "in there",
    ),
    # "remote poking out from the"
    (r"\b(?:poking|sticking|peeking) out (?:of|from)\b", "at"),
    # "right on top"
    (r"\bon top(?= *(?:$|[.,!]))", "on it"),
)

_HOLDING = (
    # "both of my"
    (r"\bboth of (?=my hands)", ""),
    # "is in my left hand"
    (r"\bin (?:my |the )?(?:one|other|each|left|right|both|free) hands?\b", "in hand"),
    # "plate in the other"
    (r"\bin (?:one|the other)(?= *(?:$|[.,!;]|and\b))", "in hand"),
    # "got my hands full with two"
    (
        r"\b(?:got )?(?:my |both )?hands (?:are )?(?:\w+ )?(?:full|occupied|busy) ?(?:with|[(:])",
        "i have ",
    ),
    # "i am currently in possession of wineglass"
    (r"\bam (?:\w+ )?in possession of\b", "have"),
    # "juice, i have already got it"
    (r"\b(?:i )?(?:have )?(?:already|still) got it\b|\bi got it\b", "i have it"),
    # "finally got my hands on that"
    (r"\b(get|got|grabbed) my hands on\b", r"\1"),
    # "left hand juice"
    (
        r"\bmy (?:(?:left|right|other) hand|left|right) (?:has|holds)\b|\b(?:my )?"
        r"(?:left|right|other) hand(?: ?[:=]| has| holds|(?= (?!is|and)\w))",
        "i have",
    ),
    # "am holding onto fork"
    (r"\bholding on ?to\b", "holding"),
    # "have fork"
    (r"^(?:have|holding onto)\b(?! you| we| i\b)", "i have"),
    # "my hands: plate"
    (r"\b(?:inventory|(?:in )?(?:my )?hands?) ?:|\bi (?:now |currently |still )?hold\b", "i have "),
    # "i am walking around with a"
    (
        r"\b(?:i )?(?:am (?:walking|wandering|running) around|came (?:away|out)"
        r"|walked away) with(?! no)\b",
        "i have",
    ),
    # "have already got that"
    (r"\b(?<=have )(?:already |still )got that\b(?= *(?:$|[.,!]))", "it"),
    # "i have eyes on the"
    (r"\b(?:i )?(?:have|got) eyes on\b", "i see"),
    # "my inventory is one"
    (r"\bmy inventory (?:is|has|contains|holds)\b", "i have"),
    # "it is me who has the"
    (r"\bit is me (?:who|that) (?:has|is)\b(?! \w+ing)", "i have"),
    # "the apple is the only thing i am holding"
    (
        _START + r"([\w ]{1,30}) (?:is|are) (?:the only thing|all|what) i "
        r"(?:am holding|am carrying|have)\b(?! \w)",
        r"i have \1",
    ),
    # "target acquired: wine"
    (r"\b(?:target|item|object)s? (?:acquired|secured|collected) ?:", "i have "),
    (r"\bhave (?:got )?hold of\b", "have"),
)

_NEEDING = (
    # "just got done delivering the"
    (r"\b(?:finished|(?:got )?done|completed) delivering\b", "delivered"),
    # "it is unclear whether we need the"
    (
        r"\bwe (?:only |just |still )?have ([\w ]{1,30}) left"
        r"(?: to (?:do|go|find|get|deliver))?(?= *(?:$|[.,!]))|\bit is ([\w ]{1,30}?) "
        r"(?:that )?we (?:still )?(?:need|are missing)\b",
        r"we need \1\2",
    ),
    # "my next step will be searching"
    (r"\b(?:my )?next (?:step|move) (?:will be|is)(?= \w+ing)", "i will be"),
    # "the only thing we have not got yet is the"
    (
        r"\b(?:the )?(?:only|last|one) (?:thing|item) (?:that )?we (?:have not|do not have)"
        r"(?: (?:got|found|delivered))?(?: yet)? is\b",
        "we need",
    ),
    # "juice awaits you in"
    (r"\b(?:awaits|is waiting for) you\b", "is"),
    # "have finished putting the"
    (r"\b(?:finished|(?:got )?done|completed) (?:putt|plac|deliver|dropp|bring)ing\b", "placed"),
    # "my job now is to find"
    (r"\bmy (?:next |current )?(?:goal|task|job|objective|aim)(?: now)? is to\b", "i will"),
    # "the task calls for a"
    (
        r"\b(?:our |the )?(?:goal|task|(?<!my )job|objective|mission|assignment) "
        r"(?:also |still )?(?:is to|is \w+ing(?= (?:the|an?|two|both|\d))|says|calls for"
        r"|asks for|lists|specifies|includes|involves|demands|consists of)\b",
        "we need",
    ),
    # "all that is left is to"
    (
        r"\b(?:all|what|(?:the )?(?:only|last|one) (?:\w+ )?(?:thing|item|object)s?) "
        "(?:that )?(?:is |we are |we have |we |i )?(?:still )?"
        r"(?:need|needed|missing|left|remain\w+)\b(?! (?:in|on|inside)\b)(?: \w+){0,4}?"
        r"(?: (?:is|are)\b| ?:)",
        "we need",
    ),
    # "our remaining objectives are one"
    (r"\b(?:our |the )?(?:remaining|outstanding) (?:objective|goal|item|task)s are\b", "we need"),
    # "two more plates and that is it"
    (r"\b(\w+ more [\w ]{1,20}) and (?:we are (?:done|finished)|that is it)\b", r"we need \1"),
    # "that leaves one"
    (r"\bthat (?:just )?leaves\b(?![\w ]* empty)", "we need"),
    # "still to find: one"
    (r"\b(?:still|left|yet) to (?:find|get|deliver|do|collect) ?:", "we need "),
    # "is where it needs to be"
    (r"\bwhere (?:it|they) (?:belongs?|go(?:es)?|(?:needs? to|should) be)\b", "in place"),
    # "everything is delivered apart from the"
    (
        r"\b(?:everything(?: else)? is (?:\w+ )?(?:delivered|done|in place)|we (?:have|got) "
        r"(?:everything|all)(?: we need)?),? (?:except(?: for)?|apart from|but|other than)\b",
        "we need",
    ),
    # "only the cupcake is left"
    (
        _START + r"(?:just|only) ([\w ]{1,30}?)(?: is| are)? (?:left|remains?|remaining)"
        "(?: to be delivered| now)?(?= *(?:$|[.,!]))",
        r"we need \1",
    ),
    # "fridge is one apple short"
    (r"\bis ((?:an?|one|two|three|\d) [\w ]{1,20}) short\b", r"needs \1"),
    # "table is still waiting on the"
    (r"\bis (?:still )?(?:waiting (?:on|for)|lacking|awaiting)\b|\bawaits\b", "needs"),
    # "we could use the"
    (r"\bwe could use\b", "we need"),
    # "still have to make it into"
    (r"\b(?:have|has|needs?) to make it\b", "goes"),
    # "according to the task, a cupcake must be on"
    (
        r"\b(?:according to|per|for) (?:the|our) (?:goal|task),? ([\w ]{1,30}) "
        r"(?:must|should) be\b",
        r"\1 goes",
    ),
    # "there should be two"
    (
        r"\b(?:must|should) be (?=[\w ]{1,50}(?:for|per|according to) (?:the|our) (?:goal"
        r"|task)\b)",
        "needs to be ",
    ),
    # "fork has to be in"
    (
        r"\b(?:has|have) to be (?=[\w ]{1,40}, (?:where else|i (?:have )?(?:looked|checked)))",
        "probably is ",
    ),
    # "the plan"
    (r"\b(?:our|my|the) (?=(?:next |current )?(?:goal|task|job|plan|move|step)\b)", ""),
    # "system: goal is"
    (r"\b(?:goal|task) (?=is (?:now )?(?:done|complete))", ""),
    # "need: pudding"
    (r"\b(?:goal|task|objective|remaining|needed|need|missing|required|to do) ?:", "we need "),
    # "we are still lacking a"
    (
        r"\b(?:we|i) (?:are|am) (?:still |only |just )?"
        r"(?:missing|lacking|waiting (?:on|for)|short(?: of)?)\b",
        "we need",
    ),
    # "cupcake to go"
    (
        r"\b(?:left |still )?to go(?= *(?:$|[.,!]|and we|then))|\bleft to (?:find|get|deliver)\b",
        "needed",
    ),
    # "still has to be brought to"
    (r"\b(?:should|must|needs? to|ha(?:s|ve) to) be (?:put|placed|delivered|brought)\b", "goes"),
    # "we are one fork short on"
    (r"^only ([\w ]{1,30}) (?:is|are) left\b|\bwe are ([\w ]{1,30}) short\b", r"we need \1\2"),
    (r"\b(?:our |the )?(?:remaining|current|next) (?=task|goal|job)", ""),
    # "i got to the"
    (r"\b(?:we )?(?:gotta|got to)\b|\b(?:the )?(?:remaining )?subgoal is to\b", "we need to"),
    # "fridge in a sec"
    (r"\baccording to (?=goal|task)|\bin a (?:sec|second|moment|minute|bit)\b", ""),
    # "last thing on the list is the"
    (
        r"\b(?:the )?(?:last|next|only) (?:thing|item) on (?:the|our) list is\b|\b"
        r"(?:our|the) list (?:still )?(?:has|says|includes)\b",
        "we need",
    ),
    # "there is still a fork to be found"
    (
        r"\bthere (?:is|are) (?:still )?([\w ]{1,30}?) (?:still |left |yet )?to "
        r"(?:be (?:found|delivered)|find|deliver)\b(?= *(?:$|[.,!]))",
        r"we need \1",
    ),
)

_SEARCHING = (
    # "my check of the"
    (r"\bmy (?:check|look) of\b", "search of"),
    (r"\b(?:to|and) (?:see|check|find out) (?:if|whether)\b[\w ]*", ""),
    # "i am looking at the"
    (r"\bam (?:\w+ )?(?:looking|staring) (?:\w+ )?at\b", "see"),
    # "will do a sweep of the"
    (r"\bdo an? (?:\w+ )?(?:search|sweep|check) of\b", "search"),
    # "to give the bathroom a shot"
    (
        r"\bgive ([\w ]{1,30}) a (?:\w+ )?(?:look|check|search|try|shot|go|once over)\b",
        r"search \1",
    ),
    # "exploration of the"
    (
        r"\b(?:my |the |a )?(?:(?:quick|thorough|full|careful) )?"
        r"(?:search|inspection|exploration|sweep|scan) of\b|\b(?:my|a|one) (?:\w+ )?"
        r"(?:search|look|peek|check) (?:in|inside|into|through|around)\b"
        r"(?=[\w ]{1,40} (?:turned|revealed|showed|yielded))",
        "i searched",
    ),
    # "bathroom without success"
    (r"\bwithout (?:any )?(?:success|luck|finding anything)\b|\bto no avail\b", ", no luck"),
    # "41, which leaves kitchen"
    (r"\b(?:which leaves|leaving|that leaves) (?=[\w ]{1,30} empty)", ", "),
    # "it when i"
    (r"\b(?:when|after) (?=i (?:opened|checked|searched|looked))", ""),
    # "after checking the"
    (r"\bafter (check|search|look|open|explor)ing\b", r"i \1ed"),
    # "to see what is there"
    (r"\b(?:see|find out) what is\b", "look"),
    # "have finished exploring the"
    (r"\b(?:finished|done|completed) (check|search|explor|inspect)ing\b", r"\1ed"),
    # "having searched"
    (r"\bhaving (?=\w+ed\b|found)", "i "),
    # "me have a look inside"
    (r"\b(?:have|take) an? (?:\w+ ){0,2}(?:peek|look|glance|nose|rummage|poke|gander)\b", "look"),
    # "just had a look and"
    (r"\b(?:had|took) an? (?:\w+ ){0,2}(?:peek|look|glance|nose|rummage|poke|gander)\b", "looked"),
    # "14 is open and completely"
    (r"\b(is|was) open and\b", r"\1"),
    # "just finished going through the"
    (r"\b(?:finished|done) going through\b", "searched"),
    # "will keep an eye out for the"
    (r"\bkeep an eye (?:out|open) for\b|\bbe on the lookout for\b", "look for"),
    (r"\b(?:am )?on the (?:hunt|lookout) for\b", "looking for"),
    # "have been all over the"
    (r"\bbeen all (?:over|around|through)\b", "searched"),
    # "to work my way through the"
    (r"\b(work|working) my way (?:through|around)\b", r"\1 on"),
    # "just walked by the"
    (r"\b(?:walked|went|passed|swung|stopped) (?:by|past)(?= the\b)", "went to"),
)

_EMPHASIS = (
    # "i am the one with the"
    (r"\bam the one with\b", "have"),
    # "i am the one who has"
    (r"\bam the one (?:who|that)\b|\bbe the one to\b|(?<=\bam )the one\b", ""),
    # "and the other in"
    (r"\bthe (?:other|second)(?: one)?(?= (?:is|on|in)\b)", "another"),
    # "clue where it is now"
    (r"\bwhere it (?:is|was)\b|\bas far as (?=[\w ]{1,30} goes,)", ""),
    # "the remote? on"
    (r"^(the (?:\w+ )?\w+)\? (?=on |in )", r"\1 is "),
    # "table, remember"
    (r", remember\b(?= *(?:$|[.!]))", ""),
    # "32 as i stated before"
    (r"\bas (?:i|we|you) (?:\w+ed|thought|said)\b|\bbefore i (?:go|forget|leave)\b", ""),
    # "glass on my way"
    (r"(?<!am )(?<=\w )on my way(?= *(?:$|[.,!]))", ""),
    # "me; the other one, wineglass"
    (r"\bthe other one, (?=\w+ \d)", ""),
    # "it, should you need it"
    (r"\bshould you (?:need|want)\b|\brather than\b|\binstead of\b", "like"),
    # "i am see apple"
    (r"\bi am (find|see|have|put)\b", r"i \1"),
    # "drop both on"
    (r"\bboth (?=(?:on|in|inside)\b)|\b(?:right )?here (?=inside|in it)", ""),
    # "is as empty as can be"
    (r"\bas (empty|bare) as\b[\w ]*", r"\1"),
    # "sitting pretty on"
    (r"\b(?<=sitting )pretty\b", ""),
    # "kitchen; the only useful thing was a"
    (
        r"\bthe (?:only|one) (?:\w+ )?(?:thing|item|object) (?:here |there )?(?:was|is)(?= an? )",
        "i found",
    ),
    # "apple you wanted?"
    (r"\b(?:you|we) (?:wanted|needed|asked (?:for|about)|were (?:after|looking for))(?=\?)", ""),
    # "a half eaten apple"
    (r"\b(?<=an )empty (?=wine|glass|mug|cup|plate|bowl)|\b(?<=a )half eaten\b", ""),
    # "a bowl of pudding"
    (r"\b(?<=a )(?:bowl|piece|cup|glass|carton|bottle|box|tub) of\b", ""),
)

_NOTHING = (
    # "you will not find anything in"
    (r"\byou will not (?:find|see) anything\b", "there is nothing"),
    # "none of the things we need are"
    (
        r"\bnone of the (?:stuff|things|items|objects)(?: that)? (?:we|you|i) "
        r"(?:need|want|are (?:after|looking for))\b|\bnot (?:a single|one|an?) "
        r"(?:useful |single )?(?:item|object)\b",
        "nothing",
    ),
    # "is devoid of any"
    (r"\b(?:devoid|free) of\b(?= any| useful| goal| items)", "empty of"),
    # "is anything but empty"
    (r"\banything but\b", "not"),
    # "any useful objects"
    (
        r"\b(?:goal|target|needed|useful|relevant|required|wanted|of (?:the|our))"
        r"(?: goal| target)? (?:object|item|thing)s?\b|(?:(?<=\bno )|(?<=\bany ))"
        r"(?:object|item)s\b",
        "anything",
    ),
    # "found no anything in"
    (r"\b(?:no|none|not any|zero) anything\b|\bnone of what\b", "nothing"),
    # "end, nothing we need in"
    (
        r"\b(nothing|anything)((?: in)? t?here)?(?: that)? "
        "(?:(?:we|i|you) (?:need|want|can use|are (?:looking for|after))|needed|for (?:the"
        r"|our) \w+)",
        r"\1\2",
    ),
    # "is anything left in"
    (r"\b(nothing|anything) (?:to (?:see|find|grab|report)|worth \w+ing|left)\b", r"\1"),
    # "secured, nothing found"
    (r"\b(nothing(?: of \w+| useful)?) (?:was |is )?found\b", r"\1"),
    # "no dice on the"
    (r"\b(no (?:luck|dice|joy)) on\b", r"\1 at"),
    # "nothing were found in"
    (r"\bnothing (?:was|were) (?:found|seen)\b|\b(?:no|zero) useful stuff\b", "nothing"),
    # "bedroom with no luck"
    (r"\bwith (no luck|nothing)(?: to show for it)?\b", r", \1"),
    # "not a single thing on"
    (r"\bnone of anything\b|\bnot (?:a single|one|a) (?:any)?thing\b", "nothing"),
    # "contain any anything"
    (r"\bany(?: of)?(?: the| our)? anything\b", "anything"),
    # "nothin in"
    (r"\bstruck out\b|\bnothin\b|\bcame up (?:empty|dry)(?= (?:in|on|at)\b)", "nothing"),
    # "microwave, neither had anything"
    (r"\bneither (?:of them |one )?(?:has|had|contains) anything", "nothing"),
    # "neither the stove nor the microwave has anything in"
    (r"\bneither ([\w ]{1,60}) (has|had|contains) anything", r"\1 \2 nothing"),
    # "is no thing"
    (r"\bno thing\b", "nothing"),
    # "still no sign of the second"
    (r"\bno (?:sign|trace) of(?: the| any| an?)?\b", "no"),
    # "was a total bust"
    (r"\ba (?:total|complete|real) (?=bust|dud|dead end)", "a "),
    # "stove, nothing but dust"
    (r"\b(?:nothing (?:but|except)|only|just) (?:dust|crumbs|cobwebs|air|junk)\b", "nothing"),
    # "nothing has changed in"
    (
        r"\bnothing (?:has |is )?(?:changed|happened|happening|new|wrong|moved)\b|\b"
        r"(?:(?<=have )checked|(?<=have )searched|know|knew|put|took|touched) nothing\b",
        "never",
    ),
    # "nightstand came up blank"
    (r"\b(?:came|turned) up (?:blank|dry|short)\b", "is empty"),
    # "stove no have nothing"
    (r"\bno (?:have|has) nothing\b", "has nothing"),
    # "i got nothing from the"
    (r"\b(?:i )?got nothing (?:from|out of)\b", "nothing at"),
)

_PLACES = (
    # "has not only the juice but also the"
    (r"\bnot (?:only|just) ([\w ]{1,40}),? but(?: also)?\b", r"\1 and"),
    (r" is location is\b", " is at"),
    # "somebody left their"
    (
        r"\byou (?:will|can) (?:find|see)\b|\bsome(?:one|body) (?:is |has )?(?:left|put)\b",
        "there is",
    ),
    # "49 are both delivered"
    (r"\bcan be (?:found|seen)\b|\b(?:are|were) both\b", "is"),
    # "if you are after the"
    (r"\bif you(?: are)? (?:still )?(?:need|want|looking for|after) (?=the\b|an?\b)", "as for "),
    # "empty, do not bother"
    (
        r"\b(?:do not (?:bother(?: with| \w+ing)?|worry about|waste (?:\w+ )?time(?: on| with"
        r"| \w+ing)?)|forget(?: about)?(?= the [\w ]{1,30}, (?:it|i"
        r"|there)\b)|no (?:need|point)(?: to| in)? \w+|skip)\b",
        "as for",
    ),
    # "plate, which i"
    (r", which\b|\bwhich(?= (?:has|holds|contain))", ", it"),
    # "35 turned out to be completely"
    (r"\b(?:turned out|turns out|proved) to be\b", "is"),
    # "the location of the pudding: it"
    (r"\blocation of ([\w ]{1,30})(?::| is)", r"\1 is at"),
    # "juice you need is"
    (r"(?<=\w) +(?:that )?(?:we|you) (?:need|needed|want|wanted|asked \w+)(?= (?:is|are) )", ""),
    (r"\b(?:you|we) (?:are|were) looking for(?= (?:is|are) )", ""),
    # "sitting on"
    ("^(?:sitting|lying) (?=on|in)", ""),
    # "contents of the"
    (r"\bwhat is (?=(?:on|in) [\w ]{1,30} is\b)|\bcontents of\b", ""),
    # "dishwasher have both been"
    (r"\bhave both\b(?= been)|\bwas to contain\b|\bturned out to contain\b", "has"),
    # "alice has"
    (r"\b(?:alice|bob) (?=will|is|has|had|took|put|got|found|went|saw|left|\w+ed\b)", "he "),
    # "desk, right"
    (", (?:right|correct|no|yeah) *$", "?"),
    # "plate is available for pickup in"
    (
        r"\bcan be (?:picked up|collected|grabbed|fetched|retrieved|taken) from\b|\bis "
        r"(?:available|ready) for \w+ (?=in|on|at)",
        "is at ",
    ),
    # "cupcake was in"
    (
        r"\b(?:was|were)(?= [\w ]{1,50}(?:all along|th(?:is|e) (?:whole|entire) time)| hiding\b)",
        "is",
    ),
    # "it turns out the book was sitting"
    (r"\b(turns out [\w ]{1,30}) (?:was|were)\b", r"\1 is"),
    # "plate that used to be in"
    (r"\b(?:that|which) used to be\b", "that was"),
    # "someone stuffed a plate into the"
    (
        r"\bsome(?:one|body) (?:has )?(?:stuffed|stuck|hid|stashed|shoved"
        r"|placed) ([\w ]{1,30}) (in|on)(?:to)?\b",
        r"there is \1 \2",
    ),
    # "my fridge"
    (r"\bmy (?=\w+ at home)", "imaginary "),
    # "empty. same for the"
    (
        r"\b(?:the )?same(?: thing| story| deal)? (?:goes )?(?:for|with|in)\b|\blikewise"
        r"(?: for)?\b|\bditto(?: for)?\b|\bsame(?= *(?:$|[.,!]))",
        "ditto",
    ),
    # "fridge, and so is the"
    (r"\b(?:and )?(?:so|neither|nor|as) (?:is|are|does|do|was|has)(?= the\b| \w+ \d)", ", ditto"),
    # "32 , it is in"
    (r"(?<=\d) ?, it is (?=in the \w+ ?(?:room)? +\d)", " "),
    # "is out in the open on"
    (r"\bout in the open\b|\bin plain (?:sight|view)\b", ""),
    # "i had to leave the"
    (r"\bhad to leave\b", "left"),
    # "remote has slipped into"
    (r"\b(?:has |have )?(?:slipped|fallen|rolled) (?=into|onto)", "is placed "),
    # "12 waiting to be collected"
    (r"\b(?:waiting|ready) (?:to be \w+(?: up)?|for (?:pickup|collection|the taking))\b", ""),
    # "visual on plate"
    (r"\b(?:a )?visual on\b", "i see"),
    # "besides the juice, the fridge also has the"
    (_START + r"besides ([\w ]{1,30}), ([\w ]{1,30}) (?:has|holds|contains)\b", r"\2 has \1 and"),
    # "cupcake alert: microwave"
    (r"(?<=\w) alert:", ":"),
)

_PLANNING = (
    # "right, off i go to"
    (r"\boff i go\b", "i am going"),
    # "i am on pudding duty"
    (r"\b(?:i am )?on (\w+(?: \w+)?) duty\b", r"i will take \1"),
    # "i will make a start on the"
    (r"\bwill see to\b(?! it)|\bwill make a start (?:on|in|with)\b", "will take"),
    # "my next target is the"
    (r"\b(?:my )?next target is\b", "i will take"),
    # "i mean to get"
    (r"\bi mean to\b", "i will"),
    # "i am off to look"
    (r"\b(?:i am )?off to(?! go)\b(?<!\wed off to)", "i am going to"),
    # "leave the bedroom to me"
    (r"\bleave ((?:\w+ +){1,4})to me\b", r"i will take \1"),
    # "next up for me: finding"
    (
        r"\b(?<!is )(?<!is my )(?:my )?next (?:stop|up|target|on my (?:list|agenda)(?= is|:))"
        "(?: for me)?(?: is|:|,)?",
        "i will go to",
    ),
    # "will keep looking"
    (r"\b(?:start|keep|continue|begin)(?: on)? (?=(?!with)\w+ing\b)", "be "),
    # "next step is to grab"
    (r"\b(?:next )?(?:move|step|plan) is to\b", "will"),
    # "should i go and"
    (r"\bi (?:now )?go\b(?: for(?= [a-z]+ the))?|\b(?:plan|next):", "i will go"),
    # "i check now the"
    (r"\bi (check|search|take|grab|open) now\b", r"i will \1"),
    # "will focus on finding"
    (r"\b(?:focus|work)(?:ing)? on (?=\w+ing)|\bbe (?=finding)", "be "),
    # "dibs on the"
    (r"\b(?:i call |calling )?dibs on\b", "i will take"),
    # "i will do the"
    (r"\b(will|gonna|going to|let me) do (?=the )", r"\1 take "),
    # "juice. coffee table next"
    (
        r"(?:^|(?<=[.,] )|(?<=empty ))(?!\w+ing (?!room))((?:(?!is )\w+ ){1,2})"
        "(?:is (?:my |up )?)?next(?: for me| on my list| stop)?(?= *(?:$|[.!]))",
        r", i will go to \1",
    ),
    # "i need to check"
    (
        r"\bi (?:would|had) better\b|\bi (?:need|have) to"
        r"(?= (?:go )?(?:check|search|look in|open|explore|head|get to)\b)",
        "i will",
    ),
    # "will pop into"
    (r"\b(?:get|pop|nip|duck|dash|hop|pop over) (?=(?:to|into) the\b)", "go "),
    # "am making a beeline for the"
    (r"\bmaking a beeline (?:for|to)\b", "going to"),
    # "i am off looking"
    (r"\bam off (?=\w+ing)", "am "),
    # "count on me for the"
    (r"\bcount on me (?:for|to get)\b", "i will get"),
    # "and see about the"
    (r"\bsee about\b", "get"),
    # "once i have delivered the plate, i"
    (
        r"\b(?:once|after|as soon as|when) i (?:have |am )?"
        r"(?:drop|deliver|put|finish|done|place)[\w ]{0,40}?,? (?=i will|i am going)",
        "",
    ),
    # "the juice is mine"
    (_START + r"([\w ]{1,30}) (?:is|are) mine\b", r"i will take \1"),
    # "up: i do the"
    (_START + "i do (?=the )", "i will take "),
    # "switching to"
    (r"\bswitching (?=to the)", "going "),
    # "apple will be in the fridge soon"
    (r"\b((?:will|gonna|going to) [\w ]{1,50}?) (?:soon|eventually|before [\w ]{1,30})\b", r"\1"),
    # "i grab plate now"
    (r"\bi (grab|take|get|check|search|open|bring) ([\w ]{1,30}) (?:now|next)\b", r"i will \1 \2"),
    # "will get started on the"
    (r"\b(get|getting) started (?:on|in|with)\b", r"\1"),
)

_DELIVERING = (
    # "just set the"
    (r"(?:^|(?<=[.,!;] ))(?:just|already|finally|\w+fully) (put|set)\b", r"i \1"),
    # "put"
    (r"^(?=(?:put|set) [\w ]{1,60} (?:just now|already)\b)", "i "),
    # "i was able to retrieve"
    (r"\b(?:was|been) able to\b", "managed to"),
    # "that is the juice delivered"
    (r"\bthat is ([\w ]{1,30}) (delivered|done|sorted|handled)\b", r"\1 is \2"),
    # "no, that is the"
    (r"\bthat is (?=(?:both|all|the|one|two) [\w ]{1,40}[.!]?$)", ""),
    # "one plate down"
    (r"\bone ((?:\w+ ){1,2})down\b(?=,| and)", r"one \1delivered"),
    # "glass made it to"
    (
        r"\b(?:has |have )?(?:made (?:it|its way|their way) (?:\w+ly )?(?=to\b|into|onto)|"
        r"(?:arrived|landed) (?=at|on|in))|\bwent (?=into|onto|in the|on the)",
        "is placed ",
    ),
    # "delivery of wineglass 47 to kitchentable 17 is complete"
    (r"\bdelivery of ([\w ]{1,60}) is (?:complete|done)\b", r"i delivered \1"),
    # "cupcake has been put on"
    (r"\b(have|has|is|are|was|were)(?: both| all)? been (?:put|set)\b|\b(is) put\b", "is placed"),
    # "plates: done"
    (r"(?<=\w) ?: (?=done\b|delivered\b)", " is "),
    (r"\b(turn|switch)(ed|ing)? (the \w+|it|tv) on\b", r"\1\2 on \3"),
    # "juice has reached the"
    (r"\b(?:has|have) reached (?=the)", "is placed at "),
    # "nothing relevant to task"
    (r"\b(?:relevant|useful|related) (?:to|for) (?:us|task|goal)\b|\bit means\b", ""),
    # "that takes care of the forks"
    (r"\bthat takes care of ([\w ]{1,30})", r"\1 is done"),
    # "you can mark the juice as delivered"
    (r"\b(?:(?:you|we) can )?mark ([\w ]{1,30}) as (delivered|done)\b", r"\1 is \2"),
    # "bringing you the"
    (r"\b(bring|bringing|get|getting|fetch|fetching) you (?=the|an?\b)", r"\1 "),
)

_CORRECTING = (
    # "wait, actually i"
    (r"(?<=[.,!-] )(?:actually|wait|hold on|hang on|correction|or rather|my bad)\b", " oops ,"),
    # "- sorry"
    (
        r"(?<=[.,!-] )(?:no(?=,| it\b| that\b)|sorry(?=,? (?:on|in|it|the|two|one|three|\d+"
        r"|i meant?)\b))",
        "oops ,",
    ),
    # "ago, not anymore"
    (r"\bmake that\b|\bi meant\b|\bnot anymore\b", "oops ,"),
)

IDIOMS = (
    *_LOOKALIKES,
    *_OPENINGS,
    *_PARTS_OF_PIECES,
    *_HOLDING,
    *_NEEDING,
    *_SEARCHING,
    *_EMPHASIS,
    *_NOTHING,
    *_PLACES,
    *_PLANNING,
    *_DELIVERING,
    *_CORRECTING,
)
