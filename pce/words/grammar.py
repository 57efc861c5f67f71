"""The clause grammar: what each clause states, given the clauses before it."""

import re
from functools import reduce
from typing import Any, Literal

from pce.envs.house import HANDS, Furniture, Place, Room
from pce.words.clauses import Clause, clauses
from pce.words.gist import gist
from pce.words.lexicon import COUNTS, Token
from pce.words.names import Names
from pce.words.padding import trimmed, without_padding
from pce.words.phrases import NamedSites, NamedThings, tags_of
from pce.words.shapes import CLAUSE_RULES, rearranged
from pce.words.statements import Act, NamedThing, Statement

MAX_CHARS = 4000  # of one text; the rest is not read

Mood = Literal["did", "will", "please", "need", "meet"]
# What may stand before a verb. The verb's form is the last tag.
_MOODS: tuple[tuple[Mood, str], ...] = (
    ("did", r"[iw]?[hH]?P|[iw]aV"),
    ("will", r"i?b?m+b?[VG]|i?b?G|ib?h?>V|iMV"),
    ("please", r"y?r+[VG]|ym?V|V"),
    ("need", r"[wi]?q>?V"),
)
_LOOKS = ("S", "L", "Sd", "Sbd", "iVS", "SbL")  # clauses that only bring up a site
_ON_A_SITE = re.compile("[_iIJKbBhHP]*[SL][_IJKbBhHP]*")  # "the fridge was a letdown"
_PARTIAL = {"all", "both", "every", "one", "a", "an", "other", "two", "some", "second", "last"}


def statements(text: str, sender: int, names: Names) -> list[Statement]:
    """All that a text surely states."""
    discourse = _Discourse(sender, names)
    for clause in clauses(text[:MAX_CHARS], names):
        discourse.read(clause)
    return list(dict.fromkeys(discourse.found))


class _Discourse:
    """The text so far: what it has stated, and what "it" and "there" would mean."""

    def __init__(self, sender: int, names: Names) -> None:
        self.found: list[Statement] = []
        self._sender, self._names = sender, names
        self._things: NamedThings | None = None
        self._earlier: NamedThings | None = None  # the things before those, for "both"
        self._spots: NamedSites | None = None
        self._room: Room | None = None
        self._frame: list[Token] | None = []  # the last verb with its mood; None if not understood
        self._looked = False  # whether the last clause left a site open for a report on it
        self._sought = False  # whether the text is about a search for something particular
        self._parts: dict[str, Any] = {}  # of the clause, by their tags
        self._subject: list[Token] = []  # of the sentence, for "... and is now on the desk"
        self._went = False  # whether the last clause was about going somewhere
        self._came_on = False  # whether the last clause was "found it", with no site
        self._latest = 0  # where the last clause's statements begin

    def read(self, clause: Clause) -> None:
        tokens = trimmed(clause.tokens)
        if "." in clause.link:
            self._frame, self._subject = [], []
        elif self.found and self.found[-1].act == "furnished":  # the list may go on
            self.found.pop()
        moved = "^[_g].*U|U.*[_g]$|PU$" if "!" in clause.link else "^gh?PU$"
        if re.search(moved, tags_of(tokens)):
            del self.found[self._latest :]  # "but someone has moved it"
        if tags_of(tokens) == "d" and clause.mood == "told" and "." in clause.link:
            self._frame = tokens  # "Delivered: ..."
            return
        if not re.search("[TOSLDFUNAexd]", tags_of(tokens)):
            if tags_of(clause.tokens) == "~T":  # "as for the mug, I have it"
                self._things = clause.tokens[1].value
            if tags_of(tokens) in ("q", "wq", "iq", "Q"):  # "Still needed: ..."
                self._frame = [Token("q")]
            elif re.search("[VGPqng]", tags_of(tokens)) and tags_of(tokens) != "n":
                self._frame = tokens if clause.mood == "told" and tokens[-1].tag in "VGP" else None
            return
        self._sought |= "~T" in tags_of(clause.tokens) and "." in clause.link
        if self._denies_one_kind(tokens):
            return
        if re.fullmatch("s[TSL]|[TS]b?s", tags_of(tokens)) and clause.mood == "told":
            self._repeat(next(token for token in tokens if token.tag in "TSL"))
            return
        tokens = self._completed(rearranged(tokens, CLAUSE_RULES), clause.link)
        tokens = without_padding(rearranged(tokens, CLAUSE_RULES))
        if re.match("[TS]", tags_of(tokens)):
            self._subject = tokens[:1]
        if re.fullmatch("[ST]bn", tags_of(tokens)) and "U" in tags_of(clause.tokens):
            del self.found[self._latest :]  # "no, it is not"
        stated = self._stated(tokens, clause)
        if stated is None and clause.mood == "told" and (plain := gist(tokens)):
            tokens, stated = plain, self._stated(plain, clause)
        self._remember(tokens, stated)

    def _stated(self, tokens: list[Token], clause: Clause) -> list[Statement] | None:
        """What a clause states, or None if it is not understood."""
        self._tags, self._link = tags_of(tokens), clause.link
        self._parts = {token.tag: token.value for token in reversed(tokens)}
        if clause.mood == "void" or re.search(r"([TOLDFS]).*\1", self._tags.partition("X")[0]):
            return None
        return self._asked() if clause.mood == "asked" else self._told(tokens)

    def _repeat(self, named: Token) -> None:
        """ "So is the juice" and "same for the stove" say the last thing again, of another."""
        last = self.found[-1] if self.found[self._latest :] else None
        self._parts, self._things, self._spots = {named.tag: named.value}, None, None
        if last and named.tag == "T" and last.act in ("at", "done"):
            self.found += self._each(last.act, last.site, skill=last.skill)
        elif last and named.tag != "T" and last.act == "empty" and not last.others:
            self.found += self._empty(False)

    def _denies_one_kind(self, tokens: list[Token]) -> bool:
        """After a search for plates, "no luck" is about plates alone. So is "it has none"."""
        words = {token.value for token in tokens if token.tag == "N"}
        if self._parts.get("P") != "look" or "T" not in self._parts:
            words -= {"nothing"}
        pointing = "none" in words and (self._things or re.search("[hHbB]", tags_of(tokens)))
        return bool(words and (self._sought or pointing))

    def _completed(self, tokens: list[Token], link: str) -> list[Token]:
        """With its pronouns replaced, and with the words that it leaves to the clause before."""
        tokens = without_padding(tokens)
        if re.fullmatch("bn?[LedQ]+|[Be]?e|h[TN]L?|Q[LD]", tags_of(tokens)) and self._subject:
            of_site = bool(re.search("[he]", tags_of(tokens)))
            mine = tokens[0].value == "have"  # "stove is empty, have the mug"
            if (self._subject[0].tag == "S") == of_site and not mine:
                tokens = [*self._subject, *tokens]
        tags, out = tags_of(tokens), []
        for number, token in enumerate(tokens):
            before, after = tags[:number], tags[number + 1 :]
            if token.tag == "x":
                existential = re.match("[bB]", after) or re.fullmatch("n?[bB]", before)
                token = Token("") if existential else Token("L", NamedSites())
            elif token.tag == "U":
                searched = number > 0 and tokens[number - 1].value == "look"
                of_site = searched or bool(re.match("[bB]?e|[hH]n?[TONA]|[an]+h", after))
                token = Token("S", NamedSites()) if of_site else self._meant(token.value)
            out += [token] * bool(token.tag)
        if re.fullmatch("S.+L", tags_of(out)) and out[-1].value == NamedSites():
            out.pop()  # "the fridge has a plate in it"
        tags = tags_of(out)
        if self._frame is None and "." not in link and re.fullmatch("[TSLDFV]+", tags):
            return [Token("_"), *out]
        if self._frame and re.fullmatch("T[LDF]*t?#?|[SD]", tags):
            placing = self._frame[-1].value in ("put", "see") or self._frame[-1].tag == "q"
            listing = self._frame[-1].value == "look" and tags == "T"  # "opened it: a plate"
            if (placing or "&" in link or ":" in link) and not listing:
                return [*self._frame, *out]
        if self._frame and tags[:1] == "V" and self._frame[-1].tag in "VG":
            return [*self._frame[:-1], out[0]._replace(tag=self._frame[-1].tag), *out[1:]]
        if self._frame and self._frame[-1].tag == "P" and tokens[0] == Token("V", "put"):
            return [*self._frame[:-1], Token("P", "put"), *out[1:]]  # "put" is its own past
        if self._frame and tags[:1] == "V" and ("&" in link or ">" in link):
            return [Token("_"), *out]  # "I went there to get it", "I opened it and put ..."
        return out

    def _meant(self, word: str) -> Token:
        things = self._things.things if self._things else ()
        if word in ("both", "them") and len(things) == 1 == things[0].count and self._earlier:
            things = tuple(dict.fromkeys((*self._earlier.things, *things)))
        if not things or (len(things) > 1 and word not in ("they", "them", "both", "these")):
            return Token("_")
        if word in COUNTS and len(things) == 1:
            return Token(
                "T", NamedThings((NamedThing(things[0].kind, None, COUNTS[word]),), frozenset("a"))
            )
        return Token("T", NamedThings(things))

    def _remember(self, tokens: list[Token], stated: list[Statement] | None) -> None:
        tags, parts = self._tags, self._parts
        if stated:
            stated = [reduce(_sited, self.found, said) for said in stated]
        for new in stated or ():
            if new.act == "at" and new.thing:  # "I found it in the fridge and took it"
                self.found = [_sited(o, new) for o in self.found if not _is_outdated(o, new)]
        last = self.found[-1] if self.found[self._latest :] else None
        fetching = "&" in self._link and self._went and parts.get("V") in ("take", "put")
        searching = last and last.act == "will" and last.skill == "find"
        sought = stated and all(said.skill == "find" and said.thing for said in stated)
        if searching and sought and self._went and "." not in self._link:
            stated = []  # "I will go to the kitchen to look for it" is a search of the kitchen
        elif searching and stated and (">" in self._link or fetching):
            self.found.pop()  # "I will go to the kitchen to get the juice" is no search
        self._came_on = parts.get("P") == "see" and bool(re.fullmatch("i?h?P[T_]", tags))
        self._went = "go" in (parts.get("V"), parts.get("G"))
        self._latest = len(self.found)
        self.found += stated or ()
        things = [token.value for token in tokens if token.tag in "TO"]
        if things or re.search("[_g]", tags):
            self._earlier = None if "." in self._link else self._things
            self._things = things[0] if len(things) == 1 else None
        spots = [t.value for t in tokens if t.tag in "SLDF" and t.value.spots]
        if tags == "SbL" and len(spots) == 2:  # after "the cabinet is in the bedroom", "it" is that
            spots = [NamedSites((self._names.within(spots[0].spots[0], spots[1].spots[0]),))]
        if spots or re.search("[_g]", tags):
            self._spots = spots[-1] if spots else None
        if spots and len(records := self._names.records(spots[-1].spots[-1], self._room)) == 1:
            if isinstance(records[0], Room):
                self._room = records[0] if stated is not None and "N" not in tags else None
            elif records[0].room != self._room:
                self._room = None
        verb = re.match("[^TOSLDFNA]*[VGPq]|[iw]h(?=T$)", tags)
        self._frame = None if stated is None else tokens[: verb.end()] if verb else []
        if stated is not None and not verb and "n" in tags:
            self._frame = None
        looking = stated is not None and (parts.get("P") in ("look", "go") or tags in _LOOKS)
        looking |= stated is None and bool(spots) and _ON_A_SITE.fullmatch(tags) is not None
        self._looked = looking or (self._looked and stated is not None and not spots)

    def _sites(self, tags: str = "LS") -> list[Place | Room]:
        """The sites that the clause names in one of these parts."""
        spots = next((self._parts[tag] for tag in tags if tag in self._parts), None)
        if spots and spots.hand is not None:
            agent = self._sender if spots.hand < 0 else spots.hand
            return [HANDS[agent]] if agent < self._names.briefing.team_size else []
        if spots is None or not spots.spots:
            spots = self._spots if spots or self._looked else None
        if spots is None:
            return []
        return [site for spot in spots.spots for site in self._names.sites(spot, self._room)]

    def _site(self, tags: str = "LS") -> Place | Room | None:
        spots = next((self._parts[tag] for tag in tags if tag in self._parts), None)
        sites = self._sites(tags)
        return sites[0] if len(sites) == 1 and not (spots and len(spots.spots) > 1) else None

    def _each(self, act: Act, site: Any, **more: Any) -> list[Statement]:
        things = self._parts.get("T", NamedThings(()))
        if "or" in things.words:
            return []
        more.setdefault("number", self._parts.get("t"))
        return [Statement(act, thing, site, **more) for thing in things.things if thing.kind]

    def _at(self, tags: str = "LS") -> list[Statement]:
        if site := self._site(tags):
            return self._each("at", site)
        spots = self._parts.get("L", NamedSites())
        sites, each = self._sites(tags), self._each("at", None)
        if spots.either or len(sites) != len(spots.spots):
            return []
        if len(each) == 1 and each[0].thing and each[0].thing.count > 1:  # "plates in A and B"
            each = [each[0]._replace(thing=NamedThing(each[0].thing.kind))] * len(sites)
        pairs = zip(each, sites, strict=True) if len(each) == len(sites) else ()
        return [said._replace(site=site) for said, site in pairs]

    def _asked(self) -> list[Statement] | None:
        tags = self._tags
        if re.fullmatch("b?Tb?L|[ah]y[VP]TL", tags) and self._parts.get("V", "see") == "see":
            if self._parts.get("P", "see") == "see" and (site := self._site()):
                return self._each("ask", site)
        elif re.fullmatch("awq[TA]L?", tags):
            return self._on_goal("ask_need")
        elif tags[0] == "r":
            return self._deed()
        return None

    def _on_goal(self, act: Act) -> list[Statement]:
        first, *others = self._parts["T"].things if "T" in self._parts else (None,)
        site = self._site("L") if "L" in self._parts else None
        if isinstance(site, Room) or ("L" in self._parts and not site):
            return []
        if not all(thing.kind for thing in (first, *others) if thing):
            return []
        return [Statement(act, first, site, others=tuple(others))]

    def _told(self, tokens: list[Token]) -> list[Statement] | None:
        tags, parts = self._tags, self._parts
        if re.fullmatch("kTbL", tags):
            return self._each("unknown", site) if (site := self._site()) else []
        if re.fullmatch("wanq[TA]L?", tags):
            if "T" in parts and parts["T"].words & {"more", "another", "other", "second", "extra"}:
                return []
            return self._on_goal("unneeded")
        if re.fullmatch("[iw]?b?qT>?b?[LD]?#?|Tb?Q[LD]?|b?QT[LD]?|SqT|Tq>?b?[LD]", tags):
            return self._needed()
        if re.fullmatch("(w?qT>?|Tq>?)b?[VPd][LD]?", tags) and "look" not in parts.values():
            return self._needed()  # "a fork must be put on the table"
        if re.fullmatch("fLb(S|n?f)", tags):
            room = self._site("L")
            spots = parts["S"].spots if "S" in parts else ()
            pieces = tuple(p for s in spots if s.exact for p in s.fits if isinstance(p, Furniture))
            whole = isinstance(room, Room) and len(pieces) == len(spots)
            return [Statement("furnished", site=room, pieces=pieces)] if whole else []
        if re.fullmatch("TL?[bBh]?d[LD]?t?|[iw]?[bh]?dT[LD]?", tags):
            site = self._site("LD") if parts.keys() & {*"LD"} else None
            if parts["d"] in ("delivered", "in_place"):  # of some objects, and not of all
                return self._each("at", site, skill="put") if site or not {*"LD"} & {*tags} else []
            return self._each("done", site)
        if re.fullmatch("Sb?[JP]t?", tags) and parts.get("P", "switch") == "switch":
            return self._on_piece("done", "turn_on")
        if re.fullmatch("S[bBh]?P", tags) and parts["P"] == "look":
            return []
        if re.fullmatch("[iw]b?L|Sb?d|SbL|bT", tags) and not (tags == "bT" and self._looked):
            # "I am in the kitchen" says what "here" means.
            return []
        if re.search("[VGP]", tags):
            return self._deed()
        here = tags == "ihTL" and parts["L"] == NamedSites() and not self._looked
        if here or (re.fullmatch("ihTt?|hT", tags) and not (tags == "hT" and self._looked)):
            return self._each("at", HANDS[self._sender])
        past = re.search("[BH]", tags)
        bare = re.sub("^[iw]h|[abBhHt]", "", tags)
        if past and not (self._looked or self._came_on or "t" in tags or re.search("[eNA]", bare)):
            return None
        return self._state(bare)

    def _state(self, tags: str) -> list[Statement] | None:
        """A clause that is left with a thing or nothing, a site, and perhaps a "not"."""
        if tags in ("S", "L"):
            return []
        where = re.sub("[^SL]", "", tags)
        what = re.sub("[SL]", "", tags)
        if len(where) > 1:
            return None
        if what == "T" and self._link == "!" and not where and self.found[self._latest :]:
            return self._excepted()
        if what == "T" and not (where or self._looked) and self._parts.get("P") == "see":
            return []
        if what == "T" and (where or self._looked):
            if tags == "ST" and not re.search("[hH]", self._tags) and len(self._tags) > 2:
                return None
            return self._at()
        spots = self._parts.get(where)
        if what in ("e", "N", "nA", "NXT", "nAXT", "eXT", "Nz", "nAz"):
            if spots and spots.either and what == "e":
                return []
            return self._empty("z" in what)
        if what in ("O", "nT", "Tn") and (where or self._looked):
            things = self._parts.get("O") or self._parts["T"]
            named = all(thing.object for thing in things.things)
            partial = _PARTIAL - {"a", "an"} if what == "nT" else _PARTIAL
            if things.words & {"other", "more"} or (things.words & partial and not named):
                return []
            if things.words & {"all", "both"} or any(map(str.isdigit, things.words - {"0"})):
                return []
            sites, step = filter(_is_in_a_room, self._sites()), self._parts.get("t")
            return [
                Statement("absent", thing, site, number=step)
                for site in sites
                for thing in things.things
                if thing.kind
            ]
        return None

    def _empty(self, else_: bool) -> list[Statement]:
        sites, step = list(filter(_is_in_a_room, self._sites())), self._parts.get("t")
        others = self._parts["T"].things if "T" in self._parts else ()
        if else_:  # "nothing else" is told apart only from what this text has put there
            others = tuple(
                s.thing for s in self.found if s.act == "at" and s.thing and s.site in sites
            )
        if (else_ and not others) or not all(thing.kind for thing in others):
            return []
        there = self._at() if others and not else_ and isinstance(self._site(), Place) else []
        return [*there, *(Statement("empty", None, s, number=step, others=others) for s in sites)]

    def _excepted(self) -> list[Statement]:
        """ "Nothing in the fridge but a plate"."""
        last = self.found[self._latest :]
        if any(statement.act != "empty" for statement in last):
            return []
        del self.found[self._latest :]
        self._parts["L"] = NamedSites()
        return self._empty(False)

    def _needed(self) -> list[Statement]:
        site = self._site("LDS") if self._parts.keys() & {*"LDS"} else None
        if self._parts["T"].words & {"or"}:
            return []
        return self._each(
            "need", site if isinstance(site, Place) else None, number=self._parts.get("#")
        )

    def _on_piece(self, act: Act, skill: Literal["turn_on", "sit"]) -> list[Statement]:
        spots = self._parts.get("S") or self._parts.get("L") or NamedSites()
        found = [r for spot in spots.spots for r in self._names.records(spot, self._room)]
        return [
            Statement(act, None, piece, skill, self._parts.get("t", self._parts.get("#")))
            for piece in found
            if isinstance(piece, Furniture) and (piece.switch if skill == "turn_on" else piece.seat)
        ]

    def _deed(self) -> list[Statement] | None:
        """A clause with a verb: its mood comes from what is before it, and the rest is a bag."""
        tags, parts = self._tags, self._parts
        if passive := re.fullmatch("T[bBh]?P\\^?(?:F(?=D))?([LD]?t?)", tags):
            if parts["P"] == "take" and tags == "TP":  # "juice acquired"
                return self._each("at", HANDS[self._sender])
            if parts["P"] not in ("put", "see"):
                return None
            tags = f"PT{passive[1]}"
        match = re.fullmatch(
            "([^TOSLDFNAe]*)([VGP])([TOSLDFNAXez^t#r]*)", re.sub("^L(?=i)(.*)", r"\1L", tags)
        )
        if not match:
            return None
        before, form, rest = match.groups()
        deed, rest = parts[form], re.sub("[t#r^]", "", rest)
        if (
            deed == "see"
            and re.fullmatch("[iw]?[aMh]?n?", before)
            and (before or form != "V" or not rest.startswith("T"))
        ):
            return self._state("n" * ("n" in before) + rest) if form != "G" else None
        if deed == "put" and form == "V" and before in ("i", "ih", "w", "wh"):
            form = "P"  # "put" and "set" are their own past
        if deed == "go" and form == "P" and before in ("ib", "b"):
            form = "G"  # "I am headed there"
        mood = next((mood for mood, shape in _MOODS if re.fullmatch(shape, before + form)), None)
        if mood is None or re.search("[ONA]", rest):
            return (
                self._state(rest) if mood == "did" and deed == "take" and "T" not in rest else None
            )
        if deed == "lift":
            return self._each("meet", self._site("L") if "L" in rest else None)
        in_hand = rest == "TL" and (parts["L"].hand == -1 or parts["L"] == NamedSites())
        if deed == "hold" and form == "G" and (rest == "T" or in_hand):
            return self._each("at", HANDS[self._sender])
        if deed in ("switch", "sit"):
            skill: Literal["turn_on", "sit"] = "sit" if deed == "sit" else "turn_on"
            sitting = deed == "sit" and form == "G" and "m" not in before
            return self._on_piece("done" if mood == "did" or sitting else mood, skill)
        if mood == "did":
            return self._did(deed, rest, before)
        if mood == "need":
            return self._needed() if "T" in rest and (deed == "put" or before[0] != "i") else None
        if mood == "please" and deed == "put" and not before and "r" not in tags:
            return None  # "put a plate on the table" may be a report
        return self._planned(mood, deed, rest)

    def _did(self, deed: str, rest: str, before: str) -> list[Statement] | None:
        if deed == "go" and rest == "TD":  # "I ran the juice to the table"
            deed = "put"
        if deed in ("look", "go"):
            return self._state(rest) if "e" in rest else []
        if "T" not in rest:
            return None
        if deed == "take" and "D" not in rest:
            return self._each("at", HANDS[self._sender]) if "w" not in before else []
        if not re.search("[LDS]", rest):  # "I dropped it off" is a delivery
            return self._each("at", None, skill="put") if "^" in self._tags else []
        site = self._site("DLS")
        return self._each("at", site, skill="put") if site else []

    def _planned(self, act: Act, deed: str, rest: str) -> list[Statement] | None:
        if "T" in rest and "D" in rest and deed == "go":  # "I will run the juice to the table"
            deed = "put"
        elif rest == "D" and deed == "put":  # "moving to the bedroom"
            deed = "go"
        if "T" not in rest or deed in ("look", "see", "go"):
            if deed in ("put", "hold") or not re.search("[SLD]", rest):
                return self._each(act, None, skill="find")
            spots = next(self._parts[tag] for tag in "DLS" if tag in self._parts)
            sites = [] if spots.either else self._sites("DLS")
            if deed == "go":  # nobody walks to the goal's table to search it
                tables = {p.place for p in self._names.deliveries if not p.place.door}
                sites = [site for site in sites if site not in tables]
            return [Statement(act, None, site, "find") for site in sites if _is_in_a_room(site)]
        skill = "put" if deed in ("put", "hold") or "D" in rest else "grab"
        tags = "DL" if skill == "put" else "FL"
        site = self._site(tags) if self._parts.keys() & {*tags} else None
        return self._each(act, site, skill=skill)


def _is_in_a_room(site: Place | Room) -> bool:
    """Whether a site is a room or lies in one, as a hand does not."""
    return isinstance(site, Room) or site.room is not None


def _sited(old: Statement, new: Statement) -> Statement:
    """ "The mug is done, it is on the desk" tells where it was to go."""
    told = (old.act, new.act) == ("done", "at") and old.thing == new.thing and not old.site
    placed = isinstance(new.site, Place) and new.site.furniture
    return old._replace(site=new.site) if told and placed else old


def _is_outdated(old: Statement, new: Statement) -> bool:
    return (
        old.act == "at"
        and old.thing == new.thing
        and old.site != new.site
        and (bool(new.thing and new.thing.object) or old.thing is new.thing)
    )
