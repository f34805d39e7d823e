import gzip
import json

import pytest

from jointdec import Error
from jointdec.formats.nbest import read_nbest_lists

LISTS = [["a ||| 1 ||| b", "[X,1] <s>\u2028c"], [], ["d"]]
MOSES = """\
0 ||| a &#124;&#124;&#124; 1 ||| b ||| lm= -1 tm= 2 3 ||| -1.5e-3
0 ||| a  ||| 1 |||\tb  ||| lm= -2 ||| -2 ||| 0-0 1-1
0||| [X,1] <s>\u2028c |||  ||| -3
0 ||| one too many ||| lm= -4 ||| -inf

2 ||| d ||| lm= 0 ||| 0
"""
JSONL = "".join(
    json.dumps(record, ensure_ascii=False) + "\n"
    for record in [
        {"id": 0, "translation": LISTS[0][0], "nbest": [{"translation": t} for t in LISTS[0]]},
        {"id": 1, "translation": "", "nbest": []},
        {"id": 2, "translation": "d"},
    ]
)


@pytest.fixture
def read(tmp_path):
    def read(content, input_format="auto"):
        path = tmp_path / "list"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_nbest_lists(path, 2, input_format).translations.values())

    return read


@pytest.mark.parametrize("content", [MOSES, JSONL])
def test_lists_are_distinct_and_cut_to_size(read, content):
    assert read(content) == LISTS
    assert (
        read(gzip.compress(("\ufeff" + content.replace("\n", "\r\n").rstrip()).encode())) == LISTS
    )


def test_plain_text_keeps_its_blank_lines(read):
    assert read("\n1 ||| a\n\n") == [[], ["1 ||| a"], []]
    assert read("1 ||| a ||| b\n", "text") == [["1 ||| a ||| b"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (MOSES + "3 ||| cut o", "line 7: expected ID"),
        (MOSES + "1 ||| a ||| f= 1 ||| 0", "line 7: id 1 comes after id 2"),
        (MOSES + "99999999999 ||| a ||| f= 1 ||| 0", "line 7: id 99999999999 skips"),
        (JSONL[:-5], "line 3: expected a JSON object"),
        (JSONL + "[1]", "line 4: expected a JSON object"),
        ('{"id": 0, "translation": null}', "line 1: expected a JSON object"),
        ('{"id": 0, "translation": "a\\nb"}', "line 1: expected a JSON object"),
        ('{"id": 0, "translation": "\\ud800"}', "line 1: expected a JSON object"),
    ],
)
def test_faults_name_their_line(read, content, message):
    with pytest.raises(Error, match=message):
        read(content)


def test_a_list_that_moses_wrote(data):
    lists = read_nbest_lists(data / "formats/moses/nbest/nbest.1.gz", 2, "auto").translations
    assert len(lists) == 10
    assert next(iter(lists.values())) == [
        "mr president , we shall be in biarritz , look a little further .",
        "mr president , we shall be there is look a little further .",
    ]
