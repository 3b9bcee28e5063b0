"""Time from a decision to the next screen, while the model retrains.

python benchmarks/review_page.py DATA...
"""

import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import httpx
import numpy as np
from selectolax.lexbor import LexborHTMLParser

DECISIONS, PAUSE = 60, 0.4


def measure(client):
    while not (page := LexborHTMLParser(client.get("/?tab=a").text)).css(".choice"):
        time.sleep(1)
    for _ in range(DECISIONS):
        nodes = [*page.css("#decide input"), *page.css(".choice")[:1]]
        fields = {node.attributes["name"]: node.attributes["value"] for node in nodes}
        began = time.perf_counter()
        response = client.post("/decide?tab=a", data=fields).raise_for_status()
        yield time.perf_counter() - began
        page = LexborHTMLParser(response.text)
        time.sleep(PAUSE)


def main():
    with tempfile.TemporaryDirectory() as folder:
        options = ["--decisions", Path(folder, "review.db"), "--port", "0", "--quiet"]
        command = [sys.executable, "-m", "tagshelf", "review", *sys.argv[1:], *options]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
            try:
                said = server.stderr.readline()
                address = re.search(r"http://\S+", said) or sys.exit(said)
                times = list(measure(httpx.Client(base_url=address[0], follow_redirects=True)))
            finally:
                server.terminate()
    median, high, worst = np.percentile(times, [50, 95, 100]) * 1000
    print(f"median {median:.0f} ms, 95th percentile {high:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    main()
