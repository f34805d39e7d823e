"""LibreTranslate's protocol, with its real clients, and with `decode` as the oracle."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from deep_translator import LibreTranslator
from libretranslatepy import LibreTranslateAPI
from server.serving import EN_DE, serving

import jointdec

SENTENCE, TRANSLATION = "The café sees a tree now.", "Der Laden sieht einen Baum jetzt."
LINES = [
    SENTENCE,
    "  tree   with park ",
    "The [X12X] sees a %s now. A dog runs.",
    "THE <b>TREE</b> SEES A ZEBRA NOW!",
    "(S (NP a) (VP b))",
    "\ufeffball\u2028with\x00 😀 https://example.org/?a=1&b=2+3",
    "",
]


def test_libretranslatepy(server):
    client = LibreTranslateAPI(server.url)
    assert client.url == server.url
    assert client.translate(SENTENCE, "en", "de") == TRANSLATION
    assert client.translate(TRANSLATION, "auto", "en") == SENTENCE
    assert client.detect(TRANSLATION)[0] == {"confidence": 100, "language": "de"}
    assert client.languages() == [
        {"code": "en", "name": "English", "targets": ["de"]},
        {"code": "de", "name": "German", "targets": ["en"]},
        {"code": "zh", "name": "Chinese", "targets": ["en"]},
    ]


def test_deep_translator(server):
    client = LibreTranslator("en", "de", api_key="it needs one", custom_url=server.url)
    assert client._base_url == server.url
    assert client.translate_batch([SENTENCE, "tree with park"]) == [TRANSLATION, "Park samt Baum"]
    # It sends its text in the query string, which is then longer than servers usually allow.
    assert client.translate("😀" * 4000 + "\n" + "Ꮳ" * 30_000).startswith("😀" * 4000)


def test_many_clients_get_what_decode_writes(server, systems, cli):
    flags = "--system", systems / "en-de", "--input-format", "text"
    expected = cli("decode", *flags, stdin="\n".join(LINES) + "\n").stdout.split("\n")[:-1]
    turns = [at % len(LINES) for at in range(32)]
    with ThreadPoolExecutor(len(turns)) as clients:
        found = clients.map(lambda at: server.translate(LINES[at:] + LINES[:at]), turns)
        assert list(found) == [expected[at:] + expected[:at] for at in turns]


@pytest.mark.parametrize("way", ["json", "data", "params", "files"])
@pytest.mark.parametrize("q", [SENTENCE, [SENTENCE, "", "tree"]], ids=["one", "list"])
def test_each_way_to_send_fields(server, way, q):
    glossary = {"tree": "Ähre"} if way == "json" else json.dumps({"tree": "Ähre"})
    fields = {"q": q, **EN_DE, "format": "text", "api_key": "", "glossary": glossary}
    if way == "files":
        lists = {name: v if isinstance(v, list) else [v] for name, v in fields.items()}
        fields = [(name, (None, value)) for name, values in lists.items() for value in values]
    expected = TRANSLATION.replace("Baum", "Ähre")
    found = server.ask("translate", **{way: fields})
    assert found == {"translatedText": expected if q == SENTENCE else [expected, "", "Ähre"]}


def test_a_form_as_curl_sends_it(server):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    found = server.ask("translate", data="q[]=café&source=en&target=de".encode(), headers=form)
    assert found == {"translatedText": ["Laden"]}


def test_line_breaks_and_indents_are_kept(server):
    text = "  tree \r\n\r\n\tpark\rball\n"
    assert server.translate([text, "\n", " "]) == ["  Baum \r\n\r\n\tPark\rBall\n", "\n", " "]


def test_alternatives(server, systems):
    line = "The dog sees a dog now."
    best, *others = map(str, jointdec.load(systems / "en-de").translate(line, nbest=3).nbest)
    assert len(others) == 2
    found = server.ask("translate", data={"q": line, **EN_DE, "alternatives": 2})
    assert found == {"translatedText": best, "alternatives": others}
    found = server.ask("translate", json={"q": [f"{line}\n7", ""], **EN_DE, "alternatives": 2})
    assert found["alternatives"] == [[f"{other}\n7" for other in others], []]


def test_auto_chooses_among_the_systems_of_the_target(server):
    def ask(q):
        return server.ask("translate", json={"q": q, "source": "auto", "target": "en"})

    assert ask("Baum") == {
        "translatedText": "Tree",
        "detectedLanguage": {"confidence": 100, "language": "de"},
    }
    assert [each["language"] for each in ask(["fabiao", ""])["detectedLanguage"]] == ["zh", "zh"]
    assert server.ask("detect", json={"q": "123"}) == [{"confidence": 0, "language": "en"}]


def test_other_codes_of_the_languages(server):
    assert server.translate("tree", source="EN_us", target="deu") == "Baum"
    assert server.translate("tree", target="en") == "tree"


def test_regions_and_a_glossary_for_all_requests(systems, tmp_path):
    folders = f"en:de-AT={systems / 'en-de'}", f"en:de={systems / 'de-en'}"
    with serving("--system", *folders, f"fr:pt-BR={systems / 'en-de'}") as server:
        assert server.translate(["tree", "Baum"], target="de-at") == ["Baum", "Baum"]
        assert server.translate(["tree", "Baum"], target="de-CH") == ["tree", "Tree"]
        assert server.translate("tree", source="fr", target="pt") == "Baum"
        server.translate("tree", 400, source="fr", target="pt-PT")
    (tmp_path / "terms").write_text("tree,Eiche\npark,Garten\n")
    with serving("--system", systems / "en-de", "--glossary", tmp_path / "terms") as server:
        assert server.translate(["tree", "park"], glossary={"park": "Hof"}) == ["Eiche", "Hof"]
        assert server.translate(["tree", "park"]) == ["Eiche", "Garten"]


def test_what_weblate_and_other_front_ends_ask_first(server):
    assert server.translate(["tree"] * 20, api_key=None) == ["Baum"] * 20
    settings = server.get("frontend/settings")
    assert (settings["suggestions"], settings["keyRequired"]) == (False, False)
    assert server.get("health")["status"] == "ok"
    with serving() as demo:
        assert demo.translate(["test"]) == ["Test"]
        assert "zh to en" in demo.translate("tree", 400)
        assert demo.translate("总统", source="zh-Hans", target="en").endswith("president")


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"q": None}, "no field q"),
        ({"q": ""}, "no field q"),
        ({"target": ""}, "no field target"),
        ({"q": 7}, "string"),
        ({"q": ["a", ["b"]]}, "string"),
        ({"q": "\ud800"}, "Unicode"),
        ({"source": "\ud800"}, "Unicode"),
        ({"source": ["en"]}, "string"),
        ({"target": "fr"}, "en to fr is not supported"),
        ({"target": "-_-"}, "not supported"),
        ({"format": "pdf"}, "text or html"),
        ({"alternatives": "many"}, "from 0 to 20"),
        ({"alternatives": 21}, "from 0 to 20"),
        ({"alternatives": True}, "from 0 to 20"),
        ({"glossary": "/etc/hostname"}, "glossary is not JSON"),
        ({"glossary": '"/etc/hostname"'}, "JSON object"),
        ({"glossary": {"tree": 1}}, "a line of text"),
        ({"glossary": {"\ud800": "a"}}, "Unicode"),
    ],
)
def test_a_bad_field_is_named(server, fields, cause):
    assert cause in server.ask("translate", 400, json={"q": "tree", **EN_DE, **fields})["error"]


@pytest.mark.parametrize(
    ("kind", "body", "status"),
    [
        ("application/json", b"{", 400),
        ("application/json", b"[]", 400),
        ("application/json", b"[" * 100_000, 400),
        ("application/json", b'{"q": "\xff"}', 400),
        ("application/json", b'{"q": %b}' % (b"9" * 10_000), 400),
        ("application/x-www-form-urlencoded", b"q=%ff&source=en&target=de", 400),
        ("application/x-www-form-urlencoded", b'{"q": "tree"}', 415),
        ("multipart/form-data", b"x", 400),
        ("multipart/form-data; boundary=b", b"x", 400),
        ("text/plain", b"tree", 415),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_body(server, kind, body, status):
    assert server.ask("translate", status, data=body, headers={"Content-Type": kind})["error"]


def test_what_it_does_not_do(server):
    assert "--learn" in server.ask("suggest", 403, json={"q": "a", "s": "b", **EN_DE})["error"]
    assert "file" in server.ask("translate", 400, files={"q": ("a.txt", "tree")})["error"]
    server.ask("translate_file", 403)
    server.get("translate", 405)
    server.get("guard.py", 404)
    assert "default-src 'none'" in requests.get(server.url).headers["Content-Security-Policy"]
