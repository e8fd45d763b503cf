"""Runs a whole process, and measures its time and peak memory."""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

TEXTLASSO = Path(sys.executable).with_name("textlasso")

# Linux starts a child's peak memory at its parent's, so a small process stands in between.
# It keeps the time limit by an alarm, since subprocess's own would notice the end up to 50 ms late.
_LAUNCHER = """
import json, resource, signal, subprocess, sys, time
report, cap, seconds, *command = sys.argv[1:]
if int(cap):
    resource.setrlimit(resource.RLIMIT_DATA, (int(cap), int(cap)))
signal.signal(signal.SIGALRM, lambda *_: sys.exit("It ran out of time."))
signal.setitimer(signal.ITIMER_REAL, float(seconds))
start = time.perf_counter()
status = subprocess.run(command).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6
with open(report, "w") as file:
    json.dump([time.perf_counter() - start, peak, status], file)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    status: int
    output: str
    messages: str


def run(*command: object, cap: int = 0, seconds: float = 3600, check: bool = True) -> Run:
    """`cap` limits the process's memory, in bytes."""
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder, "report.json")
        launch = [sys.executable, "-c", _LAUNCHER, report, cap, seconds, *command]
        done = subprocess.run(list(map(str, launch)), capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{command} did not finish:\n{done.stderr}")
        measured = Run(*json.loads(report.read_text()), done.stdout, done.stderr)
    if check and measured.status:
        raise RuntimeError(f"{command} failed:\n{measured.messages}")
    return measured


def fastest(times: int, *command: object) -> Run:
    return min((run(*command) for _ in range(times)), key=lambda each: each.seconds)
