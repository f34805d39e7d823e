"""What `decode` says when it ends."""

import pytest
from support import write_system

pytestmark = pytest.mark.filterwarnings("ignore::jointdec.JointdecWarning")


@pytest.fixture
def flags(tmp_path):
    folder = write_system(
        tmp_path / "system",
        hiero=["[X] ||| yanjiang ||| talk ||| p=1"],
        t2s=['VP ( VV ( "fabiao" ) x0:NN ) ||| "give" "a" x0 ||| p=1'],
        t2s_keys='description = "over trees"',
        weights="hiero.p = 1\nt2s.p = 1\nhiero.unknown = -1\nt2s.unknown = -1",
    )
    return "decode", "--system", folder


def test_each_models_share_of_the_output(cli, flags):
    done = cli(*flags, stdin="(VP (VV fabiao) (NN yanjiang))\n(NN Paris)\n")
    assert done.stdout == "give a talk\nParis\n"
    assert "output by hiero 25.0%; t2s 50.0% (over trees); copied input 25.0%\n" in done.stderr


def test_terms_have_a_share_of_their_own(cli, flags, tmp_path):
    (tmp_path / "terms").write_text("Paris\tthe French capital\n")
    done = cli(*flags, "--models", "hiero", "--glossary", "terms", stdin="yanjiang Paris\n")
    assert (
        "output by hiero 25.0%; copied input 0.0%; terms and protected text 75.0%\n" in done.stderr
    )


def test_no_output_has_no_shares(cli, flags):
    assert "output by" not in cli(*flags, "--models", "hiero", stdin="\n").stderr
