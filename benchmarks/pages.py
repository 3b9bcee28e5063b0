"""Time the servers as their users meet them: until the first answer, and then each request.

    python benchmarks/pages.py review DATA...
    python benchmarks/pages.py read BOOKMARKS --candidates FEED

Run so, it times a decision or an answer up to the next screen, while the model learns from it.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from measuring import show, tagshelf
from selectolax.lexbor import LexborHTMLParser
from servers import running

DECISIONS, PAUSE = 60, 0.4
REQUESTS, BATCH = 200, 100


def timed(client, path, **body):
    began = time.perf_counter()
    response = client.post(path, **body).raise_for_status()
    return time.perf_counter() - began, response.text


def show_times(job, server, before, times):
    median, high, worst = np.percentile(times, [50, 95, 100]) * 1000
    now = server.cost()
    print(
        f"  {job:50} median {median:.1f} ms, 95% {high:.1f} ms, worst {worst:.1f} ms, "
        f"{1000 * (now.cpu - before.cpu) / len(times):.1f} CPU ms each, {now.memory:.0f} MB",
        flush=True,
    )


def fields(nodes):
    return {node.attributes["name"]: node.attributes["value"] for node in nodes}


def review(job, arguments, decisions=DECISIONS):
    with tempfile.TemporaryDirectory() as folder:
        command = tagshelf("review", *arguments, "--decisions", Path(folder, "review.db"))
        with running(command, None) as server, server.client() as client:
            while not (page := LexborHTMLParser(client.get("/?tab=a").text)).css(".choice"):
                time.sleep(0.2)
            show(f"{job}: the first suggestion", before := server.cost())
            times = []
            while len(times) < decisions and (choices := page.css(".choice")):
                form = fields([*page.css("#decide input"), choices[0]])
                seconds, text = timed(client, "/decide?tab=a", data=form)
                times.append(seconds)
                page = LexborHTMLParser(text)
                time.sleep(PAUSE)
            show_times("a decision", server, before, times)


def read(job, arguments, decisions=DECISIONS):
    with tempfile.TemporaryDirectory() as folder:
        command = tagshelf("read", *arguments, "--seen", Path(folder, "seen.db"))
        with running(command, None) as server, server.client() as client:
            page = LexborHTMLParser(client.get("/").text)
            show(f"{job}: the first picks", before := server.cost())
            times = []
            while len(times) < decisions and (keys := page.css("article input[name=key]")):
                form = fields(keys[:1]) | {"verdict": "less" if len(times) % 2 else "more"}
                seconds, text = timed(client, "/answer", data=form)
                times.append(seconds)
                page = LexborHTMLParser(text)
            show_times("an answer", server, before, times)


def serve(job, model, subjects, profile, titles):
    """Each protocol of `serve`, with a model of each job. Times include the client's."""
    titles = titles[:REQUESTS]
    ones = [{"json": {"resources": [{"title": title}]}} for title in titles]
    batch = [{"title": title} for title in titles[:BATCH]]
    calls = {
        "classify one": ("/api/models/m/classify", ones),
        f"classify {len(batch)}": ("/api/models/m/classify", [{"json": {"resources": batch}}] * 20),
        "subjects for one": ("/api/models/s/classify", ones),
        "Annif's suggest": ("/v1/projects/m/suggest", [{"data": {"text": t}} for t in titles]),
        "reconcile one": (
            "/reconcile/m",
            [{"data": {"queries": json.dumps({"q": {"query": title}})}} for title in titles],
        ),
        f"rank {len(batch)}": ("/api/profiles/p/rank", [{"json": {"candidates": batch}}] * 20),
    }
    command = tagshelf("serve", f"m={model}", f"s={subjects}", f"p={profile}")
    with running(command, None) as server, server.client() as client:
        show(f"{job}: ready", server.cost())
        for name, (path, bodies) in calls.items():
            before = server.cost()
            show_times(name, server, before, [timed(client, path, **body)[0] for body in bodies])


if __name__ == "__main__":
    _, name, *arguments = sys.argv if sys.argv[1:] else sys.exit(__doc__)
    page = {"review": review, "read": read}.get(name) or sys.exit(__doc__)
    page(name, arguments)
