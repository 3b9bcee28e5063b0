import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from starlette.testclient import TestClient

from tagshelf import Classifier, InterestFilter, read
from tagshelf.web.access import Access
from tagshelf.web.api.app import SHARED, create_app
from tagshelf.web.api.served import Served
from tagshelf.web.guard import Guard

EXAMPLES = Path(__file__).parents[3] / "examples"


@pytest.fixture(scope="session")
def examples():
    return EXAMPLES


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """A folder with books.model and me.profile."""
    folder = tmp_path_factory.mktemp("saved")
    Classifier().fit(EXAMPLES / "books.csv").save(folder / "books.model")
    InterestFilter().fit(read(EXAMPLES / "bookmarks.html")).save(folder / "me.profile")
    return folder


@pytest.fixture(scope="session")
def connect():
    """Makes a client of the guarded app for some saved files."""

    def connect(*paths, learn=None):
        served = Served()
        for path in paths:
            served.load(path)
        if learn:
            served.keep_lessons(learn)
        app = Guard(create_app(served), Access(), SHARED)
        return TestClient(app, base_url="http://localhost")

    return connect


@pytest.fixture(scope="session")
def client(connect, saved):
    return connect(saved / "books.model", saved / "me.profile")


@pytest.fixture(scope="session")
def start():
    """Runs `tagshelf serve` on a free loopback port, giving its address and its process."""

    @contextmanager
    def start(*arguments):
        command = [sys.executable, "-m", "tagshelf", "serve", "-q", "--port", "0"]
        with subprocess.Popen(
            [*command, *map(str, arguments)],
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # as in a terminal
        ) as process:
            try:
                line = process.stderr.readline()
                address = re.search(r"http://127\.0\.0\.1:\d+/", line)
                assert address, line + process.stderr.read()
                yield address[0], process
            finally:
                process.kill()

    return start


@pytest.fixture(scope="session")
def live(start, saved, tmp_path_factory):
    """The address of a real server, which learns."""
    learn = tmp_path_factory.mktemp("learned")
    with start(saved / "books.model", saved / "me.profile", "--learn", learn) as (address, _):
        yield address
