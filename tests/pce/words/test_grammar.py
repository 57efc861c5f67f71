import json
import random

import pytest
from labelled import CORPUS, names, score

from pce.words.grammar import statements


@pytest.mark.parametrize("file", sorted(path.name for path in CORPUS.glob("*.jsonl")))
def test_the_rules_find_most_facts_and_are_seldom_wrong(file):
    found, missed, wrong, read = score(file)
    assert len(found) >= 0.8 * (len(found) + len(missed)), missed
    assert len(wrong) <= 0.02 * read, wrong


def test_garbled_messages_are_read_only_as_things_of_the_house():
    lines = (CORPUS / "tuning.jsonl").read_text("utf-8").splitlines()
    texts, rng = [json.loads(line)["text"].split() for line in lines], random.Random(0)
    garbled = ["I put plate nothing"]
    for _ in range(1000):
        words, at = [*rng.choice(texts)], rng.randrange(8)
        words[at : at + rng.randrange(2)] = [rng.choice(rng.choice(texts))]
        garbled.append(" ".join(words))
    read = [said for text in garbled for said in statements(text, 1, names())]
    objects = {said.thing.object for said in read if said.thing} - {None}
    assert objects and objects <= {*names().briefing.objects}


@pytest.mark.parametrize("scrap", ["a ", "1 ", "x", ", ", "plate, ", "i will ", "so is the juice "])
def test_a_long_run_of_one_scrap_states_nothing(scrap):
    assert statements(scrap * 5000, 1, names()) == []
