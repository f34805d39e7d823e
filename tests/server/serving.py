"""A real server in a process of its own, always on this machine's loopback."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection

import requests

EN_DE = {"source": "en", "target": "de"}


@dataclass
class Server:
    process: subprocess.Popen
    port: int

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/"

    def ask(self, path, status=200, method="POST", **options):
        response = requests.request(method, self.url + path, timeout=60, **options)
        assert response.status_code == status, response.text
        assert status == 200 or response.json().keys() == {"error"}
        return response.json()

    def get(self, path, status=200, **options):
        return self.ask(path, status, "GET", **options)

    def translate(self, q, status=200, **fields):
        answer = self.ask("translate", status, json={"q": q, **EN_DE, **fields})
        return answer["translatedText" if status == 200 else "error"]

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=60)

    def stop(self):
        """Send SIGTERM, and give all that it printed after it began to listen."""
        self.process.terminate()
        return self.process.communicate(timeout=60)[0]


@contextmanager
def serving(*arguments, key=""):
    command = [sys.executable, "-m", "jointdec", "serve", "--port", "0", *map(str, arguments)]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(command, env=os.environ | {"JOINTDEC_API_KEY": key}, **output) as process:
        try:
            printed = ""
            while not (found := re.search(r"listening on http://.*:(\d+)/", printed)):
                line = process.stdout.readline()
                assert line, printed
                printed += line
            yield Server(process, int(found[1]))
        finally:
            process.kill()
