import pytest
from random_systems import random_case

import jointdec

KINDS = [("hiero", "t2s"), ("phrase", "hiero", "t2s", "s2t", "t2t"), ("s2t", "t2t"), ("phrase",)]


def load_case(case, seed, tmp_path_factory):
    system = jointdec.load(case.write(tmp_path_factory.mktemp("tiny")))
    sharing = ("edge", "node")[seed % 2]
    options = {"tree": case.tree_text, "sharing": sharing, "pop_limit": 0, "table_limit": 0}
    return case, system, options


@pytest.fixture(scope="session", params=range(24))
def tiny(request, tmp_path_factory):
    """A random case, its system, and the options of one exact run of it."""
    return load_case(random_case(request.param), request.param, tmp_path_factory)


@pytest.fixture(scope="session", params=range(32))
def mixed(request, tmp_path_factory):
    """As `tiny`, with all kinds of model."""
    case = random_case(request.param, KINDS[request.param // 2 % len(KINDS)])
    return load_case(case, request.param, tmp_path_factory)


@pytest.fixture(scope="session")
def slides(pytestconfig):
    return pytestconfig.rootpath / "grammars" / "slides"


@pytest.fixture(scope="session")
def demo(pytestconfig):
    return pytestconfig.rootpath / "grammars" / "demo"


@pytest.fixture(scope="session")
def demo_trees(demo):
    return (demo / "test.tree").read_text("utf-8").splitlines()
