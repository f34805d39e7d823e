"""`/suggest`, on a server with `--learn`."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from server.serving import EN_DE, serving

import jointdec


@pytest.fixture
def folder(systems, tmp_path):
    return shutil.copytree(systems / "en-de", tmp_path / "en-de")


def suggest(server, q, s, status=200):
    return server.ask("suggest", status, data={"q": q, "s": s, **EN_DE})


def test_a_suggestion_counts_at_once_and_outlives_a_kill(folder, cli):
    line, taught = "The zebra sees a tree now.", "Der Tiger sieht einen Baum jetzt."
    with serving("--system", folder, "--learn") as server:
        assert "zebra" in server.translate(line)
        assert suggest(server, line, taught) == {"success": True}
        assert server.translate(line) == taught
        assert server.translate(f"<p>{line}</p>", format="html") == f"<p>{taught}</p>"
        assert "Tiger" in server.translate("The ball sees a zebra now.", glossary={"ball": "Ei"})
        suggest(server, "one\r\n\r\ntwo", "eins\nzwei\n")
        assert server.translate("two\none") == "zwei\neins"
    assert cli("decode", "--system", folder, stdin=line).stdout == f"{taught}\n"


def test_many_teach_and_translate_at_once_and_a_refusal_teaches_nothing(folder):
    pairs = [(f"word{number}", f"Wort{number} <b>") for number in range(16)]

    def teach(pair):
        suggest(server, *pair)
        return server.translate(pair[0])

    with serving("--system", folder, "--learn", "--threads", 4) as server:
        with ThreadPoolExecutor(len(pairs)) as clients:
            assert list(clients.map(teach, pairs)) == [target for _, target in pairs]
        assert "empty" in suggest(server, "a", " ", 400)["error"]
        assert "empty" in suggest(server, "\n", " ", 400)["error"]
        assert "limit" in suggest(server, f"a\n{'b ' * 1000}", "c\nd", 413)["error"]
        server.ask("suggest", 400, json={"q": "a", "s": "b", "source": "de", "target": "en"})
        assert server.stop() == ""
    assert sorted(jointdec.load(folder).learnt) == sorted(pairs)


def test_a_stored_message_of_several_lines_comes_back_whole(folder, tmp_path, cli):
    (tmp_path / "de.po").write_text('msgid "tree\\npark\\n"\nmsgstr "Baum und\\nso\\nPark\\n"\n')
    cli("learn", "--system", folder, "--corpus", "de.po")
    with serving("--system", folder, "--learn") as server:
        found = server.translate(["tree\npark\n", "ball\nball"])
        assert found == ["Baum und\nso\nPark\n", "Ball\nBall"]
        assert server.translate("tree\npark\n", glossary={"tree": "Eiche"}).startswith("Eiche\n")
        for taught in "Eiche\nHof\n", "Nur eine Zeile\n":
            suggest(server, "tree\npark\n", taught)
            assert server.translate("tree\npark\n") == taught


def test_a_system_that_cannot_learn_is_refused_at_the_start(folder, cli):
    folder.chmod(0o555)
    assert "read-only" in cli("serve", "--system", folder, "--learn", status=2).stderr
    folder.chmod(0o755)
