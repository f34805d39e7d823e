import pytest
from support import write_system

ARPA = """\\data\\
ngram 1=7
ngram 2=2

\\1-grams:
-2.0\t<unk>
-99\t<s>\t-0.5
-1.0\t</s>
-1.0\tthe\t-0.25
-1.0\tthis
-1.0\thouse
-1.0\thome

\\2-grams:
-0.25\t<s> the
-0.5\tthe house

\\end\\
"""

WEIGHTS = """\
lm = 1.0
lm_oov = 0.0
words = 0.0
glue = 0.0
hiero.p = 1.0
hiero.rules = 0.0
hiero.unknown = -10.0
t2s.p = 1.0
t2s.rules = 0.0
t2s.unknown = -20.0
"""


@pytest.fixture
def house(tmp_path):
    """A system in the folder where `cli` runs, whose words tell the model that made them.

    For `das haus`, hiero gives `the house` at -4 - 1.75, and t2s gives `this home` at -1 - 3.5.
    """
    return write_system(
        tmp_path,
        hiero=["[X] ||| das ||| the ||| p=-2", "[X] ||| haus ||| house ||| p=-2"],
        t2s=[
            'DT ( "das" ) ||| "this" ||| p=-0.5',
            'NN ( "haus" ) ||| "home" ||| p=-0.5',
            "NP ( x0:DT x1:NN ) ||| x0 x1 ||| p=0",
        ],
        lm=ARPA,
        weights=WEIGHTS,
    )
