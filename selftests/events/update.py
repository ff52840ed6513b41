#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-2.0-only
"""rawpmu events update, against a mirror on loopback that misbehaves on request."""

import contextlib
import functools
import http.server
import os
import pty
import subprocess
import sys
import tempfile
import threading
import traceback
from pathlib import Path

# The mirror has the sources under their usual names.
NAMES = {"/intel-perfmon/": "/intel/", "/arm-data/": "/arm/", "/linux-pmu-events/arch/": "/linux/"}
LAST_FILE = "/intel/BIG/metrics.json"


class Mirror(http.server.SimpleHTTPRequestHandler):
    faults = {}
    asked = []

    def do_GET(self):
        for name, folder in NAMES.items():
            self.path = self.path.replace(name, folder)
        self.asked.append(self.path)
        with contextlib.suppress(ConnectionError):
            if self.path.startswith("/moved/"):
                self.answer(302, Location=self.path.removeprefix("/moved"))
            else:
                self.faults.get(self.path, http.server.SimpleHTTPRequestHandler.do_GET)(self)

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *args):
        pass


def rawpmu(*words):
    return subprocess.run(["rawpmu", *words], capture_output=True, text=True, check=False)


def update(path, *words):
    return rawpmu("events", "update", "--url", URL + path, *words)


def raw(cpu, event):
    return rawpmu("encode", "--raw", "--model", cpu, event).stdout.strip()


def stored():
    return {path.name: path.read_bytes() for path in Path(os.environ["RAWPMU_EVENTS_DIR"]).iterdir()}


def fetches_only_the_named_cpu():
    assert update("/intel", "--model", "GenuineIntel-6-1E-5").returncode == 0
    assert Mirror.asked == ["/intel/mapfile.csv", "/intel/BIG/old.json"]
    assert raw("GenuineIntel-6-1F-0", "cpu_clk_unhalted.ref") == "r300"


def fetches_this_cpu():
    os.environ["EVENTMAP"] = "AuthenticAMD-25-11-1"
    try:
        assert update("/").returncode == 0
    finally:
        del os.environ["EVENTMAP"]
    assert raw("amdzen4", "op_cache.all") == "r20000078f"
    assert not raw("skylakex", "pipe.s")


def fetches_both_sources_for_an_arm_core():
    assert update("", "--model", "cortex-a53").returncode == 0
    assert [raw("cortex-a53", name) for name in ("disputed", "shared_name")] == ["re1", "r8123"]


def fetches_all_through_redirects():
    done = update("/moved", "--all")
    assert done.returncode == 0 and "lacks 2 of the files" in done.stderr, done.stderr
    assert raw("skylakex", "pipe.issued") == "r10e"
    assert raw("alderlake-e", "twice") == "cpu_atom/r32/"
    assert raw("cortex-a8", "l1d_cache_rd") == "r40"


def shows_progress_only_on_a_terminal():
    words = ["events", "update", "--url", URL + "/intel", "--model", "GenuineIntel-6-1E-5"]
    ours, theirs = pty.openpty()
    subprocess.run(["rawpmu", *words], stdout=subprocess.DEVNULL, stderr=theirs, check=False,
                   env={**os.environ, "TERM": "xterm"})
    os.close(theirs)
    shown = b""
    with contextlib.suppress(OSError):
        while more := os.read(ours, 4096):
            shown += more
    assert b"downloading file 2, " in shown and shown.endswith(b"\033[K")
    assert rawpmu(*words).stderr == ""


def takes_a_folder_as_a_mirror():
    done = rawpmu("events", "update", "-m", "skx", "--url", Path("data/intel").resolve().as_uri())
    assert done.returncode == 0 and raw("skylakex", "pipe.s") == "r20e"


def says_when_there_is_nothing():
    assert "no events for haswell" in update("", "--model", "haswell").stderr
    assert "has no mapfile.csv" in update("/nowhere", "--all").stderr
    assert not stored()


def fails(fault, message, path=LAST_FILE):
    rawpmu("events", "import", "data/arm")
    before = stored()
    Mirror.faults[path] = fault
    done = update("/intel", "--model", "skylakex")
    assert done.returncode == 1 and message in done.stderr and path in done.stderr, done.stderr
    assert stored() == before


def endless(request):
    request.answer(200)
    for _ in range(80):
        request.wfile.write(b" " * (1 << 20))


def survives_a_kill_and_serves_readers():
    reached, over = threading.Event(), threading.Event()
    rawpmu("events", "import", "data/arm")
    before = stored()
    Mirror.faults[LAST_FILE] = lambda request: (reached.set(), over.wait(60))
    with subprocess.Popen(["rawpmu", "events", "update", "--all", "--url", f"{URL}/intel"]) as job:
        waiting = reached.wait(30)
        meanwhile = raw("cortex-a53", "disputed")
        job.kill()
    over.set()
    assert waiting and meanwhile == "re1" and stored() == before
    Mirror.faults.clear()
    assert update("/intel", "--all").returncode == 0


CASES = {case.__name__: case for case in (
    fetches_only_the_named_cpu, fetches_this_cpu, fetches_both_sources_for_an_arm_core,
    fetches_all_through_redirects, takes_a_folder_as_a_mirror, says_when_there_is_nothing,
    shows_progress_only_on_a_terminal, survives_a_kill_and_serves_readers)
} | {name: functools.partial(fails, *how) for name, how in {
    "a server error": (lambda r: r.answer(503), "HTTP status 503"),
    "a missing core file": (lambda r: r.answer(404), "has no", "/intel/BIG/server.json"),
    "a reply short of its length": (lambda r: r.answer(200, b"[]", Content_Length=9), "remaining"),
    "a reply cut off": (lambda r: r.answer(200, b'{"Metrics": ['), "ends too soon"),
    "no reply": (lambda r: None, "Empty reply"),
    "a web page": (lambda r: r.answer(200, b"<html>Sign in"), "web page"),
    "a challenge in place of the map": (
        lambda r: r.answer(200, b"<!DOCTYPE html>\n<title>Checking, please wait</title>"), "web page",
        "/intel/mapfile.csv"),
    "a loop of redirects": (lambda r: r.answer(302, Location=r.path), "redirects"),
    "a redirect to a file": (
        lambda r: r.answer(302, Location=Path(f"data{LAST_FILE}").resolve().as_uri()), "file"),
    "a reply without end": (endless, "larger than 64 MiB"),
}.items()}

server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), functools.partial(Mirror, directory="data"))
threading.Thread(target=server.serve_forever, daemon=True).start()
URL = f"http://127.0.0.1:{server.server_port}"
os.environ.pop("EVENTMAP", None)
failed = 0
print(f"TAP version 13\n1..{len(CASES)}")
for number, (title, case) in enumerate(CASES.items(), 1):
    Mirror.faults.clear()
    Mirror.asked.clear()
    with tempfile.TemporaryDirectory() as store:
        os.environ |= {"RAWPMU_EVENTS_DIR": store, "JEVENTS_CACHEDIR": store, "no_proxy": "*"}
        try:
            case()
            print(f"ok {number} {title}", flush=True)
        except AssertionError:
            failed = 1
            print("".join(f"# {line}\n" for line in traceback.format_exc().splitlines()), end="")
            print(f"not ok {number} {title}", flush=True)
sys.exit(failed)
