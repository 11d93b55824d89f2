"""A headless Chromium, steered through the pipes of its DevTools protocol."""

import json
import subprocess
from pathlib import Path

OPTIONS = (
    "--headless",
    "--no-sandbox",  # The sandbox cannot start as root, as in a container.
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--window-size=1200,900",
)


class Browser:
    def __init__(self, program, profile):
        # Chromium reads commands from descriptor 3 and answers on 4.
        wrapper = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh"]
        self.process = subprocess.Popen(
            ["timeout", "120", *wrapper, program, *OPTIONS, f"--user-data-dir={profile}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        self.events = []
        self.session = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        self.call("Page.enable")
        self.call("Network.enable")

    def close(self):
        self.session = {}
        self.send("Browser.close")
        self.process.communicate()

    def send(self, method, **parameters):
        message = {"id": 1, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        self.process.stdin.flush()

    def receive(self):
        text = b""
        while (byte := self.process.stdout.read(1)) != b"\0":
            assert byte, "Chromium has ended"
            text += byte
        self.events.append(json.loads(text))
        return self.events[-1]

    def call(self, method, **parameters):
        self.send(method, **parameters)
        while "id" not in (message := self.receive()):
            pass
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event.get("method") == method]

    def open(self, path):
        self.events.clear()
        self.call("Page.navigate", url=Path(path).absolute().as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def each(self, selector, expression):
        """The expression's value for each element e that the selector finds."""
        return self.value(f"[...document.querySelectorAll({selector!r})].map(e => {expression})")

    def click(self, selector):
        """Clicks with the mouse, on whatever lies over the middle of the first such element."""
        box = self.each(selector, "(e.scrollIntoView(), e.getBoundingClientRect().toJSON())")[0]
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    @property
    def text(self):
        """What a reader sees."""
        return self.value("document.body.innerText")
