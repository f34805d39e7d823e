"""Who is refused, what is too much, what is logged, and how the server starts and stops."""

import asyncio
import json
import signal
import socket
import threading
import time
from urllib.error import HTTPError

import pytest
import requests
from deep_translator import LibreTranslator
from deep_translator.exceptions import AuthorizationException
from libretranslatepy import LibreTranslateAPI
from server.serving import EN_DE, serving
from starlette.datastructures import Headers

from jointdec.server import limits
from jointdec.server.access import Access
from jointdec.server.guard import Guard
from jointdec.server.workers import Workers

JSON = {"Content-Type": "application/json"}
# A sentence with very many derivations. A hundred of them keep a thread busy for a long time.
SLOW = " with ".join(["dog"] * 100)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "LOCALHOST:{port}", "Origin": "http://127.0.0.1:{port}"}, 200),
        ({"Host": "[::1]:8080", "Origin": "http://[::1]:8080"}, 200),  # through a tunnel
        ({"Host": "example.org:{port}"}, 403),
        ({"Host": "localhost.example.org"}, 403),
        ({"Host": "127.0.0.1.example.org:{port}"}, 403),
        ({"Host": "localhost:1@example.org"}, 403),
        ({"Host": "example.org", "X-Forwarded-Host": "localhost"}, 403),
        ({"Origin": "http://example.org:{port}"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "http://localhost"}, 403),
        ({"Origin": "null"}, 403),
    ],
    ids=str,
)
def test_a_foreign_host_or_origin(server, headers, status):
    headers = {name: value.format(port=server.port) for name, value in headers.items()}
    server.ask("translate", status, data={"q": "tree", **EN_DE}, headers=headers)
    response = requests.get(server.url, headers=headers)
    assert response.status_code == status
    assert "Access-Control-Allow-Origin" not in response.headers


def test_a_key_and_an_allowed_origin(systems):
    site = "https://editor.example.org"
    with serving("--system", systems / "en-de", "--allow-origin", f"{site}/", key="sé") as server:
        assert LibreTranslateAPI(server.url, "sé").translate("tree", "en", "de") == "Baum"
        with pytest.raises(HTTPError, match="403"):
            LibreTranslateAPI(server.url).translate("tree", "en", "de")
        with pytest.raises(AuthorizationException):
            LibreTranslator("en", "de", api_key="se", custom_url=server.url).translate("tree")
        for path in "detect", "explain", "suggest":
            assert "api_key" in server.ask(path, 403, json={"q": "tree", **EN_DE})["error"]
        assert server.get("frontend/settings")["keyRequired"]

        headers = {"Origin": site, "Access-Control-Request-Method": "POST"}
        allowed = requests.options(server.url + "translate", headers=headers).headers
        assert allowed["Access-Control-Allow-Origin"] == site
        server.get("languages", headers={"Origin": site, "Host": "editor.example.org"})
        server.get("languages", 403, headers={"Origin": "https://example.org"})


def test_beyond_loopback_the_key_takes_the_place_of_the_headers():
    access = Access("0.0.0.0", is_loopback=False, key="secret")
    access.check_headers(Headers({"host": "mt.example.org", "origin": "https://example.org"}))
    with pytest.raises(Exception, match="API key is wrong"):
        access.check_key("secre")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--host 0.0.0.0", "needs an API key"),
        ("--host ::", "needs an API key"),
        ("--host 0", "needs an API key"),
        ("--host 0.0.0.0 --api-key-file empty", "one key"),
        ("--port 70000", "--port"),
        ("--port {taken}", "cannot listen on"),
        ("--allow-origin example.org", "must look like"),
        ("--system missing", "missing"),
        ("--system {system} --system {system}", "both translate en to de"),
        ("--system english:de={system}", "language code"),
        ("--system {system} --glossary empty", "only one --system"),
    ],
)
def test_a_refused_start(cli, systems, server, tmp_path, monkeypatch, flags, cause):
    monkeypatch.setenv("JOINTDEC_API_KEY", " ")
    (tmp_path / "empty").write_text("\n")
    flags = flags.format(taken=server.port, system=systems / "en-de").split()
    assert cause in cli("serve", "--system", f"xx:yy={systems / 'de-en'}", *flags, status=2).stderr


def test_without_the_extra(cli, monkeypatch):
    monkeypatch.setattr("jointdec.server.find_spec", lambda name: name != "uvicorn")
    assert "pip install uvicorn`" in cli("serve", status=2).stderr


def test_too_much_in_one_request(server):
    assert len(server.translate([""] * limits.TEXTS)) == limits.TEXTS
    assert "1,000 texts" in server.translate([""] * (limits.TEXTS + 1), 413)
    assert "100,000 characters" in server.translate(["a" * 50_001] * 2, 413)
    assert server.translate(["tree", "tree " * 1001], 413).startswith("q[1]: the sentence has 1001")
    server.ask("translate", 413, data={"q": ["a"] * 2000})
    server.ask("translate", 413, params={"q": "a" * limits.BODY_BYTES})
    server.ask("translate", 413, data=(b" " * 4096 for _ in range(300)), headers=JSON)
    # This client reads the answer only after it has sent the whole body.
    with pytest.raises(HTTPError, match="413"):
        LibreTranslateAPI(server.url).translate("a" * 20 * limits.BODY_BYTES, "en", "de")


def test_a_large_body_is_refused_before_it_is_sent(server):
    connection = server.connect()
    connection.request("POST", "/translate", headers={"Content-Length": str(10**12)})
    assert connection.getresponse().status == 413
    connection.close()


def send(server, q):
    """Start a request, and leave its answer unread."""
    connection = server.connect()
    connection.request("POST", "/translate", json.dumps({"q": q, **EN_DE}), JSON)
    return connection


def wait_until_in_hand(server, count):
    while server.get("health")["requests"] != count:
        time.sleep(0.01)


def test_a_full_queue_refuses_until_its_clients_hang_up(server):
    texts = [SLOW] * (limits.CHARACTERS // len(SLOW))
    waiting = [send(server, texts) for _ in range(limits.CHARACTERS_IN_HAND // limits.CHARACTERS)]
    wait_until_in_hand(server, len(waiting))
    refused = requests.post(server.url + "translate", json={"q": texts, **EN_DE})
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    for connection in waiting:
        connection.close()
    wait_until_in_hand(server, 0)
    assert server.translate("tree") == "Baum"


def test_requests_take_turns_and_are_counted(monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_IN_HAND", 2)
    workers, order, may_start = Workers(threads=1), [], threading.Event()

    def request(name, count):
        jobs = [lambda _: may_start.wait() and order.append(name)] * count
        return asyncio.create_task(workers.run(jobs, 1, asyncio.Event().wait))

    async def ask():
        long, short = request("long", 50), request("short", 1)
        with pytest.raises(Exception, match="429"):
            await request("refused", 1)
        may_start.set()
        await asyncio.gather(long, short)

    asyncio.run(ask())
    assert order == ["long"] * 2 + ["short"] + ["long"] * 48


def test_sigterm_finishes_the_requests_in_hand(systems):
    with serving("--system", systems / "en-de", "--threads", 1) as server:
        idle, body = server.connect(), json.dumps({"q": [SLOW] * 3, **EN_DE})
        idle.connect()
        # The server asks for the body once it has the request, and gets it after the signal.
        with socket.create_connection(("127.0.0.1", server.port)) as client:
            head = "POST /translate HTTP/1.1", "Host: localhost", "Expect: 100-continue"
            head += "Content-Type: application/json", f"Content-Length: {len(body)}", "", ""
            client.sendall("\r\n".join(head).encode())
            assert b" 100 " in client.recv(100)
            server.process.terminate()
            assert idle.sock.recv(1) == b""
            client.sendall(body.encode())
            answer = client.makefile("rb").read().partition(b"\r\n\r\n")[2]
        assert [text.count("samt") for text in json.loads(answer)["translatedText"]] == [99] * 3
        assert server.process.wait() == 128 + signal.SIGTERM


def test_no_text_is_logged(pytestconfig):
    with serving("--system", pytestconfig.rootpath / "grammars" / "slides") as server:
        # `decode` would warn of raw text here, and quote a word.
        assert (
            "Fabiao"
            in server.ask("translate", params={"q": "Fabiao Yanjiang!", **EN_DE})["translatedText"]
        )
        form = {"Content-Type": "multipart/form-data; boundary=b"}
        server.ask("translate", 400, data="--private", headers=form)
        server.get("private", 404)
        assert server.stop() == ""


def through_the_guard(app, receive):
    """The status and body that a request gets."""
    sent = []

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "headers": [], "query_string": b""}
    asyncio.run(Guard(app, Access("localhost", is_loopback=True))(scope, receive, send))
    return sent[0]["status"], sent[1]["body"].decode()


def test_a_fault_of_the_server_is_logged_without_its_message(caplog):
    async def receive():
        return {"type": "http.request", "body": b"private"}

    async def app(_scope, receive, _send):
        raise KeyError(await receive())

    status, body = through_the_guard(app, receive)
    assert (status, "KeyError" in caplog.text) == (500, True)
    assert "private" not in caplog.text + body


def test_a_body_that_never_ends(monkeypatch):
    monkeypatch.setattr(limits, "BODY_SECONDS", 0)
    monkeypatch.setattr("jointdec.server.guard._DRAINING_SECONDS", 0)
    assert through_the_guard(None, asyncio.Event().wait)[0] == 408
