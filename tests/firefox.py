"""A stock Firefox, through WebDriver BiDi. Playwright asks it for commands that it lacks."""

import json
import os
import shutil
import socket
import subprocess
from contextlib import contextmanager, suppress
from itertools import count

from websockets.sync.client import connect

from serving import wait_until
from support import missing

TURNED_OFF = """
    app.normandy.enabled app.update.auto browser.region.update.enabled browser.search.update
    browser.safebrowsing.downloads.enabled browser.safebrowsing.malware.enabled
    browser.safebrowsing.phishing.enabled datareporting.healthreport.uploadEnabled
    datareporting.policy.dataSubmissionEnabled datareporting.usage.uploadEnabled
    dom.push.connection.enabled extensions.getAddons.cache.enabled
    extensions.systemAddon.update.enabled extensions.update.enabled
    media.gmp-manager.updateEnabled network.captive-portal-service.enabled
    network.connectivity-service.enabled network.http.http3.enable network.proxy.allow_bypass
    network.proxy.failover_direct toolkit.telemetry.enabled toolkit.telemetry.unified
"""
ENTER = "\ue007"


def offline_preferences(closed_port):
    """It resolves no name, and sends all but loopback's requests to a closed port."""
    preferences = dict.fromkeys(TURNED_OFF.split(), False)
    for scheme in ("http", "ssl", "socks"):
        preferences[f"network.proxy.{scheme}"] = "127.0.0.1"
        preferences[f"network.proxy.{scheme}_port"] = closed_port
    manual_proxy, no_dns_over_https = {"network.proxy.type": 1}, {"network.trr.mode": 5}
    return preferences | manual_proxy | no_dns_over_https | {"network.dns.disabled": True}


@contextmanager
def firefox(profile):
    """Gives its tab. No script may fail."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        missing("Firefox on PATH")
    profile.mkdir()
    with socket.socket() as closed:  # It holds a port, and doesn't listen.
        closed.bind(("127.0.0.1", 0))
        preferences = offline_preferences(closed.getsockname()[1]).items()
        lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in preferences)
        (profile / "user.js").write_text("".join(lines))
        command = [path, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
        environment = os.environ | {"HOME": str(profile), "MOZ_CRASHREPORTER_DISABLE": "1"}
        with subprocess.Popen(command, env=environment) as process:
            try:
                port = wait_until(lambda: _port(profile))
                with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as connection:
                    yield (tab := Tab(connection))
                    assert tab.faults == []
            finally:
                process.terminate()


def _port(profile):
    with suppress(FileNotFoundError, ValueError):
        return json.loads((profile / "WebDriverBiDiServer.json").read_text())["ws_port"]


class Tab:
    def __init__(self, connection):
        self._connection, self._ids, self.faults = connection, count(), []
        self._send("session.new", capabilities={})
        self._send("session.subscribe", events=["log.entryAdded"])
        self._context = self._send("browsingContext.create", type="tab")["context"]

    def open(self, url):
        self._command("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._command("browsingContext.reload", wait="complete")

    def upload(self, *paths):
        element = self._find("document.getElementById('file')")
        self._command("input.setFiles", element=element, files=[*map(str, paths)])

    def click(self, selector):
        origin = {"type": "element", "element": self.visible(selector)}
        move = {"type": "pointerMove", "x": 0, "y": 0, "origin": origin}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [move, *presses])

    def type(self, selector, text):
        self.click(selector)
        self._act(
            "key", [{"type": kind, "value": k} for k in text for kind in ("keyDown", "keyUp")]
        )

    def visible(self, selector, text=""):
        """Waits for such an element to hold the text, and to be in view and uncovered."""
        nodes = f"[...document.querySelectorAll({json.dumps(selector)})]"
        return self._find(f"""{nodes}.find((node) => {{
            const {{ x, y, width, height }} = node.getClientRects()[0] ?? new DOMRect();
            const top = document.elementFromPoint(x + width / 2, y + height / 2);
            return node.contains(top) && node.textContent.includes({json.dumps(text)});
        }})""")

    def _find(self, expression):
        options = {"target": {"context": self._context}, "awaitPromise": False}

        def found():
            node = self._send("script.evaluate", expression=expression, **options)["result"]
            return node["type"] == "node" and {"sharedId": node["sharedId"]}

        return wait_until(found, 60)

    def _act(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self._command("input.performActions", actions=[source])

    def _command(self, method, **parameters):
        return self._send(method, context=self._context, **parameters)

    def _send(self, method, **parameters):
        message = {"id": next(self._ids), "method": method, "params": parameters}
        self._connection.send(json.dumps(message))
        while (reply := json.loads(self._connection.recv(120)))["type"] == "event":
            if (reply["params"]["type"], reply["params"]["level"]) == ("javascript", "error"):
                self.faults.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]
