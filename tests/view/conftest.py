import pytest
from support import write_system

# Each is markup in HTML, XML, JSON or DOT.
MARKUP = ["</script><script>alert`1`</script>", '"', "<b>&amp;", "<!--", "]]>", "]", "\\N", "x\\"]


@pytest.fixture(scope="session")
def grammars(pytestconfig):
    return pytestconfig.rootpath / "grammars"


@pytest.fixture
def markup(tmp_path):
    """Words that look like markup, and the options of a run that has them everywhere."""
    folder = write_system(
        tmp_path / "<i>",
        hiero=['[X] ||| " ||| <img> ||| <u>=1', '[X] ||| " ||| & ||| <u>=0'],
        t2s=['A ( "unseen" ) ||| "b" ||| p=1'],
        weights='"hiero.<u>" = 1\nhiero.unknown = -1\nt2s.unknown = -1\nglue = -0.1',
    )
    tree = f"(<S> {' '.join(f'(<A&> {word})' for word in MARKUP)})"
    (tmp_path / "input").write_text(f"{tree}\n")
    return MARKUP, ["input", "--system", folder]
