import pytest
from labelled import CORPUS, score


@pytest.mark.parametrize("file", sorted(path.name for path in CORPUS.glob("*.jsonl")))
def test_the_rules_find_most_facts_and_are_seldom_wrong(file):
    found, missed, wrong, read = score(file)
    assert len(found) >= 0.8 * (len(found) + len(missed)), missed
    assert len(wrong) <= 0.02 * read, wrong
