"""Many shapes of sentence, each rearranged as one that the grammar reads.

A rule's pattern is matched against the tags. In what takes its place, `1` is the first group, `L1`
is that group with the tag L, and `P:put` or `i` is a new token. A rule with a third part applies
only if that pattern fits one of the matched words, or the deed of one of the verbs.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from pce.words.lexicon import Token
from pce.words.phrases import tags_of


class Rule(NamedTuple):
    shape: str
    plain: str
    word: str = ""


_START = r"(?<![^,&!:])"  # of a clause
_END = r"(?![^,&!:])"
_REPORT = "Tb[Ld]|S[bB]e|Sh[TN]|xb[TN]"
_VOUCHING = "see|look|verif.+|confirm|determined|established|learn.+|reali[sz]ed?|know|will"

#: These reach over commas, and so come before a sentence is split.
SENTENCE_RULES = (
    Rule(r"(Tb),,(L)", "1 2"),  # it is, by the way, on the desk
    # Notes and lists.
    Rule(rf"{_START}(T)[:,](S){_END}", "1 L2", "[-=:]"),  # mug: desk
    Rule(r"(T),([SL])(?:,|$)", "1 L2 ,", r"\("),  # the mug (desk)
    Rule(r"(S)[hH](?=TL)", "1 , x b"),  # the bedroom has a mug on the desk
    Rule(rf"{_START}(S)(?:K|_:)(?=[TeN])", "1 :"),  # desk -> mug
    Rule(r"^(?:P&)?([eN]):(S)$", "2 1"),  # empty: stove and fridge
    Rule(r"(T)[,:](L)(?=$|[&!]|,(?![xbi]))", "1 2"),  # found the mug, on the desk
    Rule(r"([VG][TSLD]),+([TSLD])" + _END, "1 & 2", "then"),  # the stove, then the fridge
    Rule(rf"(Tb(L)),?&(T){_END}", "1 , 3 2", "along_with|together_with"),
    Rule(r"^(T)_[:b](S)$", "1 L2", "location|position"),
    Rule(r"(?:^|(?<=:))(T),?(S)$", "1 L2"),
    Rule(r"^(TQ|w?qT),(S)$", "1 L2"),  # two apples needed, fridge
    Rule(r"^(i?[PV]T),(S)(?:,_S)?$", "1 L2", "see"),  # found the mug, desk
    Rule(r"(S[bB]?e),?&(S)$", "1 , 2 e"),  # the stove is empty, and the fridge too
    Rule(r"^~(S),?(w?qT)", "2 L1", "for"),  # for the desk we need a mug
    Rule(r"^~(?=Tbd)", "", "for"),  # the subgoal for the mug is done
    Rule(rf"{_START}(TP),(S){_END}", "1 L2", "see"),  # mug spotted, desk
    Rule(r"(O(L)|xbO(L)),!?(T)$", "1 , 4 2 3"),  # no plate on the desk, only a fork
    Rule(r"((?:P|xb)T)~(T)(L?)$", "1 3 & 2 3", "next_to|beside|alongside"),
    Rule(rf"{_START}(S),(S),(S)[:,](?=[eN]{_END})", "1 : e , 2 : e , 3 :"),  # a, b, c: empty
    Rule(r"([TS]):(s)", "2 1"),  # stove: ditto
    Rule(r"^[~_](T)[,:](S)$", "1 L2", "re|regarding"),  # regarding the mug, desk
    Rule(r"^(L?)xb(S)~(T)L$", "i b 1 , 2 h 3", "with"),  # there is a desk with a mug on it
    Rule(r"(Sh)U_?L?[,:](T)$", "1 2"),  # the desk has two things on it, a mug and a book
    Rule(r"^(Ub)(L),(T)$", "3 b 2"),  # it is on the desk, the mug
    Rule(r"((?:Tb|Th|xbT)(L)),?~(T)$", "1 , 3 2", "next_to|beside|alongside|behind"),
    # Clauses within clauses.
    Rule(rf"{_START}(r?VT)(bL){_END}", "1 , U:it 2", "take"),  # grab the mug that is on the desk
    Rule(rf"(xbTL)[gyw][hbBa]*n?[PQqV]{_END}", "1"),  # there is a mug on it that nobody has taken
    Rule(rf",(U)(im?b?[VG]|ih?P){_END}", ", 2 1", "it"),  # a mug, which I will take
    Rule(r"^Ub(T),nT,(bL)$", "1 2"),  # it is the mug, not the book, that is on the desk
    Rule(r"^Ub(S)W(T)b$", "2 b L1"),  # it is the desk where the mug is
    Rule(rf"{_START}ibJ(T){_END}", "i m V:take 1"),  # I am on the juice
    Rule(rf"{_START}(T)V(L)", "1 Q 2", "go"),  # the apples go in the fridge
    Rule(rf"{_START}(T)[iwy][hbBa]*[GPqQV_][~LF]?(?=bG?[Ldn])", "1"),  # the mug that you wanted is
    Rule(rf"([hbP]T)[yw][bBhH]*[qQPG_g]+~?{_END}", "1"),  # it has the mug that you were after
    Rule(r"(T)B[LF](?=b[Ld])", "1"),  # the mug that was on the desk is
    Rule(r"(i[bh]?[GPh]T)[BH][LF]", "1"),  # I took the mug that was on the desk
    Rule(r"^W(i?[hM]?[PV])(L)[bB]([TN])", "1 3 2"),  # what I found in it was a mug
    Rule(r"(S)bW(?:x?b?(T)b?|iP(T)$)", "1 h 2 3"),  # the desk is where the mug is
    Rule(r"^Ub(S)(?:,nS,)?(?=hT)", "1"),  # it is the desk that has the mug
    Rule(rf"(?:{_START}|(?<=G))~(T[Ld])", ", 1 ,", "with"),  # with the mug in hand
    Rule(r"(m+V?>?)V\?(?:x?b?[TA]b?([LS])|(S)[hb][TAe])", "1 V:look 2 3", "if|whether"),
    Rule(rf"{_START}(?:i[hM]?[_PV]|ymb[_>V]*)(?={_REPORT})", "", _VOUCHING),
    Rule(r"^VW(?=iP)", "", "look"),  # look what I found
    Rule(r"(i?P|x?b)[U_]*(L):(T)$", "1 3 2"),  # I found two things in it: a mug and a book
    Rule(r"((?:Tb|xbT)L|ShTL?),?\?y[^,&!T]*$", "1", "if"),  # it is there, if you are near
    Rule(r"(Tb)WiPU,?(?=L)", "1"),  # it is where I left it, on the desk
    Rule(r"(?<=m)V?_~(?=G)", "", "by|for"),  # I will continue by
    Rule(r"(PS)>V(?=Ue|N)", "1 , P:see", "see"),  # I opened it only to find it empty
    Rule(r"(?<=m)V>(?=G)", "", "go"),
    Rule(r"Ub(e)(L)", "2 1"),  # it is empty in the stove
    Rule(r"(ibL)~(TL)", "1 , 2", "with"),  # I am in the kitchen with the mug in hand
    Rule(r"(ibL)(?=G)", "1 , i b"),  # I am in the kitchen holding the mug
    Rule(r"(ib)~(S)", "1 L2", "next_to|beside|near|by"),
    Rule(r"(ib[GP])~(S)", "1 D2", "for"),  # I am headed for the kitchen
    # An -ing form that tells when, and is no plan.
    Rule(rf"{_START}[Jg]?G([SL]),?(?=i[hM]?[PV]|x[bB]|h)", "i P:look 1 ,", "look"),
    Rule(r"(PT)[,W]G([SL])", "1 L2", "while|when"),  # I found it while checking the desk
    Rule(r"^,G([SLD]),?(?=i)", "i P:look 1 ,", "while"),
    Rule(rf"(m[VG]+[TSLD]+)g[TSU]?{_END}", "1", "after"),  # I will check it after the desk
    Rule(r"g(G[^,]+,)(?=im|ibG)", "i m 1", "after"),
    Rule(r"g(G)([^,]+,)(?=iP)", "i P1 2", "after"),
    # "Put" is its own past, if what follows has no subject either.
    Rule(r"^,*(V)(T[LD][,&]+)(?=[PhGmq])", "i P1 2", "put"),
    Rule(rf"(i?h?[Pd]T[LD]?|iVT[LD])_*<{_END}", "1", "put|delivered"),  # what was put there stays
    # An offer is no plan.
    Rule(r"i[mM]V[^,&!]*,?~", "?", "if_.*"),
    Rule(r"^~[^,]?,?iMV", "?", "if_.*"),
)

#: These come after a clause's pronouns have been replaced.
CLAUSE_RULES = (
    Rule(r"^r(?=[TSx])|(?<=i)a(?=h|q)|>b(?=e)|(?<=N)>?b?P$|(?<=N)>bP", ""),
    Rule(r"^Q(?=Tb)|^i(?=NL)|(?<=N)>bH|(?<=e)IA$", ""),
    Rule(r"^(i?h?)_>(V)", "1 P2", "managed"),
    Rule(r"^(w)m(?=qT)", "1"),  # we will need
    Rule(r"^(S)b(?=T$)", "1 h"),  # the desk is hiding a mug
    Rule(r"^(i)h(?=GT)", "1 b", "hold"),  # I have been carrying it
    Rule(r"^(Tb)G(?=L$)", "1", "sit"),
    Rule(r"^(T)b(wq)$", "2 1"),  # a mug is all that we need
    Rule(r"^(T)q(?=d)", "1", "goal_is|task_is"),
    Rule(r"^(Tb)(L)(d)$", "1 3 2"),
    Rule(r"^iq>(?=V)", "i m", "want"),
    Rule(r"^(T)([iw]h?[Pq])([LDF]?)$", "2 1 3"),  # the mug, which I took
    Rule(r"^i?P(?=Sb?d$)", ""),  # my search of it is complete
    Rule(r"^(?:i?P|G)(?=Sh[TN])", ""),  # opening the fridge revealed a mug
    Rule(r"^(?:_+|(i?b?))m[_b]+>(?=V)", "1 m"),  # I will attempt to
    Rule(r"^b(T)Q([FL]?)$", "q 1 L2"),  # there is a mug missing
    Rule(r"^(i?b?m)V(?=G)", "1", "take"),  # I will take care of bringing it
    Rule(r"^i?[bh]?d(G)", "i h P1"),  # finished bringing it
    Rule(r"^(ib)G(?=TL)", "i V:see", "see"),
    Rule(r"^(S)bG(?=[TN])", "1 h", "hold"),
    Rule(r"^(S)U(?=[bBh])|^(Th)b(?=P)", "1 2"),  # the stove and the fridge both are
    Rule(r"^_?e(S)L?$", "1 e"),  # an empty fridge
    Rule(r"^(i?h?)P(T)d$", "1 d 2", "put|take"),  # I put it in place
    # The words around an unknown verb tell its deed.
    Rule(r"^(i?h?)_(T[LF]?D)$", "1 P:put 2", r"\w+ed"),
    Rule(r"^(i?h?)_(T\^?F)$", "1 P:take 2", r"\w+ed"),
    Rule(r"^(i?h?)_([SL])$", "1 P:look 2", r"\w+ed"),
    Rule(r"^(ih?)__?[IJK]?(TL)$", "1 P:see 2", r"\w+ed"),
    Rule(r"^(ib)_(D)$", "1 G:go 2", r"(?!point|listen|talk|refer|object)\w+ing"),
    Rule(r"^(ib)_(TD)$", "1 G:put 2", r"\w+ing"),
    Rule(r"^(i(?:b?m|bG>))_(TD)$", "1 V:put 2"),
    Rule(r"^(i(?:b?m|bG>))_([SD])$", "1 V:look 2"),
)


def rearranged(tokens: list[Token], rules: tuple[Rule, ...]) -> list[Token]:
    tags = tags_of(tokens)
    for rule in rules:
        for match in reversed(list(re.finditer(rule.shape, tags))):
            start, end = match.span()
            words = (token.value for token in tokens[start:end] if isinstance(token.value, str))
            if not rule.word or any(re.fullmatch(rule.word, word) for word in words):
                tokens = [*tokens[:start], *_filled(rule.plain, match, tokens), *tokens[end:]]
                tags = tags_of(tokens)
    return tokens


def _filled(plain: str, match: re.Match[str], tokens: list[Token]) -> Iterator[Token]:
    for part in plain.split():
        if part[-1].isdigit():
            group = tokens[slice(*match.span(int(part[-1])))]
            yield from (token._replace(tag=part[:-1] or token.tag) for token in group)
        else:
            yield Token(part[0], part[2:])
