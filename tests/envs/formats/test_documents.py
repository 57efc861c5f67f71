import json
import pickle
import struct
import time
from collections import OrderedDict, defaultdict
from pathlib import Path

import numpy as np
import pytest

from pce.envs.errors import InputError
from pce.envs.parsing import safe_pickle
from pce.envs.parsing.documents import read_document, read_text


@pytest.mark.parametrize("text", ['{\n"name": "café"\n}', "# a note\nname: café\n"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_text_reads_the_same_however_windows_saved_it(save, text, encoding):
    path = save(text.replace("\n", "\r\n").encode(encoding), "saved.txt")
    assert read_document(path) == {"name": "café"}


WORDS = ["é", "Küche", "ação", "5 €", "20°", "\xd7", "“a”", "œuf", "台所", "кухня", "مطبخ", "😀"]
SURROUNDINGS = {
    "a prompt": "Answer {}.\n$facts\n",
    "a prior": "# {}\nversion: 1\nclasses:\n  apple: {{fridge: 1}}\n",
    "a drawing": "name: {}\nplan: |\n" + "  +--+--+--+|..##..|\n" * 30,
    "a long file": "- [1, 2]\n" * 25_000 + "# {}\n",
}


@pytest.mark.parametrize("around", SURROUNDINGS.values(), ids=SURROUNDINGS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "cp1252"])
def test_one_unusual_word_is_never_misread(save, around, encoding):
    for word in WORDS:
        if raw := word.encode(encoding, "ignore") and around.format(word).encode(encoding):
            assert read_text(save(raw, "saved.txt")) == around.format(word)


def test_the_mark_with_which_dos_ends_a_file_is_dropped(save):
    assert read_document(save(b"a: 1\r\n\x1a", "a.yaml")) == {"a": 1}


def test_yaml_values_mean_what_they_look_like(save):
    path = save("on: no\nsome: [1e-3, 010, 1:30, 2024-01-02, true, ~, '7']", "a.yaml")
    assert read_document(path) == {
        "on": "no",
        "some": [0.001, 10, "1:30", "2024-01-02", True, None, "7"],
    }


def test_text_pasted_from_a_chat_is_read(save):
    assert read_document(save("```yaml\na:\xa01\n```\n", "a.yaml")) == {"a": 1}


def test_a_merged_yaml_key_may_be_overridden(save):
    path = save("a: &a {x: 1, y: 2}\nb: {<<: *a, y: 3}", "a.yaml")
    assert read_document(path)["b"] == {"x": 1, "y": 3}


@pytest.mark.parametrize("protocol", range(6))
def test_pickled_numpy_and_collections_become_plain_data(save, protocol):
    document = {
        "numbers": [np.float64(1.5), np.int32(-2), np.bool_(True), np.str_("tv")],
        "array": np.asfortranarray(np.arange(6, dtype=">i2").reshape(2, 3)),
        "mixed": np.array([None, 4]),
        "maps": [OrderedDict(a=1), defaultdict(list, b=[2]), {(1, "x"): {3}}],
    }
    read = read_document(save(pickle.dumps(document, protocol), "a.pik"))
    assert json.dumps(read["numbers"]) == '[1.5, -2, true, "tv"]'
    assert read["array"] == [[0, 1, 2], [3, 4, 5]]
    assert read["mixed"] == [None, 4]
    assert read["maps"] == [{"a": 1}, {"b": [2]}, {(1, "x"): [3]}]


def test_a_python_2_pickle_with_a_numpy_1_number_is_read(save):
    raw = (
        b"\x80\x02}U\x01xcnumpy.core.multiarray\nscalar\ncnumpy\ndtype\nU\x02f8K\x00K\x01\x87R"
        b"(K\x03U\x01<NNNJ\xff\xff\xff\xffJ\xff\xff\xff\xffK\x00tb"
        b"U\x08" + struct.pack("<d", -1.1) + b"\x86Rs."
    )
    assert read_document(save(raw, "a.pik")) == {"x": -1.1}


def test_a_file_runs_no_code(refusal, tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    assert "can run no code" in refusal([Toucher()], "a.pik", read_document)
    text = f"!!python/object/apply:os.mkdir ['{tmp_path}/ran']"
    assert "not valid YAML" in refusal(text, "a.yaml", read_document)
    assert not (tmp_path / "ran").exists()


def doubled(levels):
    value = [0]
    for _ in range(levels):
        value = [value, value]
    return value


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
BAD = {
    "empty": (b"", "is empty"),
    "comment": (b"# nothing\n", "is empty"),
    "cut json": (b'{"nodes": [1, ', "cut short"),
    "cut pickle": (pickle.dumps({"a": list(range(99))})[:40], "cut short"),
    "picture": (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not JSON, YAML or a pickle"),
    "zip": (b"PK\x03\x04abc", "Unpack"),
    "lfs": (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
    "json key twice": (b'{"a": {"b": 1, "b": 2}}', "'b' is given twice"),
    "yaml key twice": (b"a: 1\nb: 2\n'a': 3", "line 3: the key 'a' is given twice"),
    "tab": (b"a:\n\tb: 1", "line 2, column 1: YAML allows no tab"),
    "json comment": (b"// a note\n{}", "no comments"),
    "wrong tag": (b"a: !!int x", "YAML cannot read"),
    "long number": (b"[" + b"9" * 5000 + b"]", "digits"),
    "deep json": (b"[" * 200_000, "nesting"),
    "fairly deep json": (b"[" * 60 + b"]" * 60, "nesting"),
    "deep yaml": (b"a: " + b"[" * 200_000, "nesting"),
    "deep pickle": (b"\x80\x04)" + b"\x85" * 50_000 + b".", "nesting"),
    "deep key": (b"\x80\x04})" + b"\x85" * 50_000 + b"Ns.", "key"),
    "aliases": (ALIASES.encode(), "aliases"),
    "alias to itself": (b"a: &a [*a]", "aliases"),
    "long yaml": (b"a: " + b"x" * (3 << 20), "limit"),
    "shared lists": (pickle.dumps(doubled(40)), "shared parts"),
    "list in itself": (b"\x80\x04]\x94h\x00a.", "holds itself"),
    "claimed bytes": (b"\x80\x05\x96" + struct.pack("<Q", 1 << 40) + b"x.", "cut short"),
    "empty but vast": (pickle.dumps(np.empty((10**9, 0)), 4), "memory"),
}


@pytest.mark.parametrize(("raw", "cause"), BAD.values(), ids=BAD)
def test_a_bad_file_is_refused_within_a_second_with_its_cause(refusal, raw, cause):
    start = time.process_time()
    assert cause in refusal(raw, "bad", read_document)
    assert time.process_time() - start < 1


def test_a_far_memo_index_takes_no_memory(save):
    assert read_document(save(b"\x80\x04]r\xff\xff\xff\x7f.", "a.pik")) == []


def test_a_pickle_is_stopped_at_the_memory_limit(refusal, monkeypatch):
    monkeypatch.setattr(safe_pickle, "MAX_PICKLE_MEMORY", 50_000)
    assert "memory" in refusal([[] for _ in range(1000)], "a.pik", read_document)


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(1 << 30)
    with pytest.raises(InputError, match=r"huge\.json: it has 1,073,741,824 bytes"):
        read_document(tmp_path / "huge.json")


def test_a_missing_file_is_answered_with_the_nearest_name(tmp_path):
    (tmp_path / "flat.yaml").touch()
    with pytest.raises(InputError, match=r"no such file. Did you mean '.*flat\.yaml'"):
        read_document(tmp_path / "flat.yml")


@pytest.mark.parametrize("name", ["", "no/such/file", "a\0b", "x" * 5000], ids=range(4))
def test_folders_and_impossible_paths_are_bad_input(tmp_path, name):
    with pytest.raises(InputError):
        read_document(tmp_path / name)
