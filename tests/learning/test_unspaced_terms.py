"""A new term in Japanese or Thai is learnt whole, though it is only a row of subwords."""

import pytest
from training.corpora import write_corpus

import jointdec
from jointdec.learning.unspaced_terms import with_loanwords_joined, with_whole_terms

NOUNS = {
    "table": "テーブル",
    "file": "ファイル",
    "key": "キー",
    "server": "サーバ",
    "page": "ページ",
}
FRAMES = {
    "open the {}": "{}を開く",
    "the {} is missing": "{}がない",
    "no {} here": "ここに{}はない",
}


@pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")
def test_a_loanword_is_linked_and_written_whole(tmp_path):
    corpus = {
        side: [frame[at].format(noun[at]) for frame in FRAMES.items() for noun in NOUNS.items()]
        for at, side in enumerate(("source", "target"))
    }
    options = {"models": "hiero", "source_lang": "en", "target_lang": "ja", "threads": 1}
    system = jointdec.train(**write_corpus(tmp_path, corpus), out=tmp_path / "ja", **options)
    system.learn("the helicopter is missing", "ヘリコプターがない")
    assert "ヘリコプター" in system.translate("open the helicopter").translation


def test_only_katakana_with_single_letters_is_joined():
    pieces = ["テーブル", "ファイル", "の", "ヘ", "リ", "コプタ", "ー", "を", "開", "く"]
    spans = with_loanwords_joined([range(at, at + 1) for at in range(len(pieces))], pieces)
    words = ["".join(pieces[span.start : span.stop]) for span in spans]
    assert words == ["テーブル", "ファイル", "の", "ヘリコプター", "を", "開", "く"]


def test_a_new_word_takes_the_free_pieces_of_its_script():
    pieces = ["の", "冷", "蔵", "庫", "開", "閉"]
    links = with_whole_terms([(0, 4), (1, 2)], [False, True], pieces)
    assert links == [(0, 4), (1, 1), (1, 2), (1, 3)]
