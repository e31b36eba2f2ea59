"""The real command in a process of its own, and a client for it."""

import json
import subprocess
import sys
import time
import urllib.request

PATIENCE = 180  # seconds, of which a first run spends most on compiling
_DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


class Server:
    def __init__(self, *words, cwd):
        self._words, self._cwd = ["app", "--no-browser", *map(str, words)], cwd
        self.start()

    def start(self):
        command = [sys.executable, "-c", "from protogrove._cli import main; main()", *self._words]
        self.process = subprocess.Popen(command, cwd=self._cwd, stdout=subprocess.PIPE, text=True)
        with self.process.stdout as printed:
            self.address = printed.readline().split()[-1]

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, path, body=None, **more):
        with _DIRECT.open(urllib.request.Request(self.address + path, body, **more)) as response:
            return response.read()

    def table(self):
        return json.loads(self.request("state"))["table"]

    def do(self, action, **given):
        body = json.dumps(given | {"edition": self.table()["edition"]}).encode()
        return json.loads(self.request(f"do/{action}", body))["result"]


def wait_for(find):
    end = time.monotonic() + PATIENCE
    while not (found := find()):
        assert time.monotonic() < end, "It did not happen."
        time.sleep(0.02)
    return found
