"""Drives headless Chromium through its DevTools pipe."""
import base64
import json
import os
import subprocess
import time
from pathlib import Path
from typing import Any

FLAGS = [
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update", "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--hide-scrollbars",
    "--remote-debugging-pipe", "--user-data-dir=chromium",
]
PATIENCE_SECONDS = 60


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise AssertionError(f"{actual!r} instead of {wanted!r}")


class Browser:
    """One tab. An exception in the page fails the test."""

    def __init__(self) -> None:
        flags = FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else [])
        # Chromium reads descriptor 3 and writes descriptor 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec chromium "$@" 3<&0 4>&1 </dev/null >chromium.log 2>&1', "sh",
             *flags],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0,
            env={**os.environ, "HOME": os.getcwd(), "LANG": "en_US.UTF-8"})
        self.unread = b""
        self.calls = 0
        self.session: dict[str, str] = {}
        self.requests: list[str] = []
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        self.call("Runtime.enable")
        self.call("Network.enable")
        self.resize(1280, 900)

    def __enter__(self) -> "Browser":
        return self

    def __exit__(self, *_: object) -> None:
        assert self.process.stdin
        self.process.stdin.close()
        self.process.wait()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            assert more, Path("chromium.log").read_text()
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **params: object) -> Any:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            assert message.get("method") != "Runtime.exceptionThrown", message
            if message.get("method") == "Network.requestWillBeSent":
                self.requests.append(message["params"]["request"]["url"])
        assert "result" in message, message
        return message["result"]

    def value(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                          awaitPromise=True)
        assert "exceptionDetails" not in reply, (expression, reply)
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        """What each visible element that matches says."""
        return self.value(f"[...document.querySelectorAll({json.dumps(selector)})]"
                          ".filter(e => e.checkVisibility()).map(e => e.textContent)")

    def wait_for(self, selector: str, text: str = "") -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not any(text in found for found in self.texts(selector)):
            assert time.monotonic() < deadline, f"no {text!r} in {self.texts(selector)}"
            time.sleep(0.05)

    def open(self, where: str, ready: str = ".plot text") -> None:
        self.value("document.body.replaceChildren()")
        self.requests.clear()
        self.call("Page.navigate", url=where if "://" in where else Path(where).resolve().as_uri())
        self.wait_for(ready)

    def table(self, title: str) -> list[dict[str, str]]:
        head, *rows = self.value(
            f"[...{self.card(title)}.querySelectorAll('tr')]"
            ".map(row => [...row.cells].map(cell => cell.textContent))")
        return [dict(zip(head, row)) for row in rows]

    @staticmethod
    def card(title: str) -> str:
        """An expression for the card with that heading."""
        return ("[...document.querySelectorAll('h2')]"
                f".find(e => e.textContent === {json.dumps(title)}).closest('.card')")

    def click(self, label: str, within: str = "document") -> None:
        self.value(f"[...{within}.querySelectorAll('button')]"
                   f".find(e => e.textContent === {json.dumps(label)}).click()")

    def point(self, title: str, across: float, up: float, event: str = "mouseMoved") -> None:
        """Moves the mouse to a share of a chart's width and height, between its axes."""
        box = self.value(
            f"(card => {{ card.scrollIntoView(); const grid = card.querySelectorAll('.grid');"
            "const low = grid[0].getBoundingClientRect();"
            "return [low.left, low.right, low.top,"
            f"grid[grid.length - 1].getBoundingClientRect().top]; }})({self.card(title)})")
        self.call("Input.dispatchMouseEvent", type=event, clickCount=1,
                  button="none" if event == "mouseMoved" else "left",
                  x=box[0] + across * (box[1] - box[0]), y=box[2] + up * (box[3] - box[2]))

    def hover(self, title: str, across: float, up: float) -> list[str]:
        """The tooltip's heading, then its names and values."""
        self.point(title, across, up)
        return self.texts(".tooltip strong, .tooltip span, .tooltip b")

    def resize(self, width: int, height: int) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height,
                  deviceScaleFactor=1, mobile=False)

    def prefer(self, scheme: str) -> None:
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])

    def screenshot(self, path: str) -> None:
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
