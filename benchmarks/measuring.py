"""What a process costs, from its start to its end. Peak memory needs Linux."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# Linux starts a child's peak memory at its parent's, so a tiny process stands between them.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as file:
    print(time.perf_counter() - start, usage[0] + usage[1], usage.ru_maxrss / 1024, file=file)
sys.exit(status != 0)
"""


@dataclass(frozen=True, order=True)
class Cost:
    wall: float = 0
    cpu: float = 0
    memory: float = 0  # MB at the peak

    def __add__(self, later):
        return Cost(self.wall + later.wall, self.cpu + later.cpu, max(self.memory, later.memory))

    def __str__(self):
        return f"{self.wall:7.2f} s {self.cpu:7.2f} CPU s {self.memory:6.0f} MB"

    def lead_over(self, peer):
        return f"{peer.wall / self.wall:.1f}x, {peer.cpu / self.cpu:.1f}x in CPU"


def python(*arguments):
    return [sys.executable, *arguments]


def tagshelf(*arguments):
    """TAGSHELF_COMMAND names another, such as an earlier release's."""
    other = os.environ.get("TAGSHELF_COMMAND")
    return [other, *arguments] if other else python("-m", "tagshelf", *arguments)


def api(code, *files):
    return python("-c", f"import sys, tagshelf; files = sys.argv[1:]; {code}", *files)


def run(command, cwd=None):
    """The command's cost and what it printed. Its failure ends the benchmark."""
    command = [str(part) for part in command]
    with tempfile.TemporaryDirectory() as folder:
        usage = Path(folder, "usage")
        launch = python("-I", "-S", "-c", LAUNCHER, usage, *command)
        ran = subprocess.run(launch, cwd=cwd, capture_output=True, text=True, errors="replace")
        if ran.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{ran.stderr[-2000:]}")
        return Cost(*map(float, usage.read_text().split())), ran.stdout


def measure(*steps, cwd=None):
    """The cost of several commands, one after another."""
    return sum((run(step, cwd)[0] for step in steps), Cost())


def show(job, cost, remark=""):
    print(f"{job:52} {cost}   {remark}".rstrip(), flush=True)


def report(job, ours, peer=None, repeats=1):
    """Print the median cost of a command, and of its peer's. They take turns, to share noise."""
    commands = [ours, peer] if peer else [ours]
    turns = [[measure(command) for command in commands] for _ in range(repeats)]
    cost, *peers = (sorted(costs)[repeats // 2] for costs in zip(*turns, strict=True))
    show(job, cost, "".join(f"peer {theirs}   {cost.lead_over(theirs)}" for theirs in peers))
    return cost


def megabytes(path):
    """Of a file, or of all that a folder holds."""
    return sum(file.stat().st_size for file in [path, *path.rglob("*")] if file.is_file()) / 1e6
