import pytest
from random_systems import random_case

import jointdec


@pytest.fixture(scope="session", params=range(24))
def tiny(request, tmp_path_factory):
    """A random case, its system, and the options of one exact run of it."""
    case = random_case(request.param)
    system = jointdec.load(case.write(tmp_path_factory.mktemp("tiny")))
    sharing = ("edge", "node")[request.param % 2]
    options = {"tree": case.tree_text, "sharing": sharing, "pop_limit": 0, "table_limit": 0}
    return case, system, options


@pytest.fixture(scope="session")
def slides(pytestconfig):
    return pytestconfig.rootpath / "grammars" / "slides"


@pytest.fixture(scope="session")
def demo(pytestconfig):
    return pytestconfig.rootpath / "grammars" / "demo"


@pytest.fixture(scope="session")
def demo_trees(demo):
    return (demo / "test.tree").read_text("utf-8").splitlines()
