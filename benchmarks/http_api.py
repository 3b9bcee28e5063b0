"""Time /suggest on loopback beside Annif's, then load the server with many clients.

    python benchmarks/http_api.py FOLDER [--annif PATH] [--work DIR] [--requests 2000]
                                         [--clients 50] [--seconds 30]

FOLDER holds labels.csv (resource, category, fold), tags.csv and texts.csv; each may be gzipped.
Both servers learn from all folds but one, and get the same requests: a held-out resource's tags and
title as `text`, one after another on one connection. They take turns, so that both meet the same
noise. Annif gets its svc backend on stemmed words, and needs NLTK's punkt_tab installed.
"""

import argparse
import asyncio
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import polars as pl
from servers import Server, running

import tagshelf
from tagshelf.taxonomy import Paths

TURN = 50  # requests to one server before the other has its turn
PROJECT = """[bench]
name=bench
language=en
backend=svc
analyzer=snowball(english)
vocab=bench
limit=100
"""


def documents(folder: Path) -> pl.DataFrame:
    def table(name: str) -> pl.DataFrame:
        return pl.read_csv(min(folder.glob(f"{name}.csv*")), infer_schema=False, glob=False)

    tags = table("tags").group_by("resource").agg(pl.col("tag").unique().sort().str.join("; "))
    labels = table("labels").join(tags, "resource", "left").join(table("texts"), "resource", "left")
    text = pl.concat_str("tag", "title", separator="; ", ignore_nulls=True)
    uris = {cell: Paths().uri(Paths().parse(cell)) for cell in labels["category"].unique()}
    return labels.with_columns(
        text=text.str.replace_all(r"\s+", " "), uri=pl.col("category").replace(uris)
    ).sort("resource")


def train_ours(folder: Path, known: pl.DataFrame, work: Path) -> list[str]:
    if not (model := work / "bench.model").exists():
        files = [min(folder.glob(f"{name}.csv*")) for name in ("tags", "texts")]
        tagshelf.Classifier().fit([*files, known.select("resource", "category")]).save(model)
    return [sys.executable, "-m", "tagshelf", "serve", str(model)]


def train_annif(annif: str, known: pl.DataFrame, work: Path) -> list[str]:
    if not (work / "data/projects/bench/svc-model.gz").exists():
        (work / "projects.cfg").write_text(PROJECT)
        subject = pl.format("<{}>", "uri")
        tables = {
            "vocabulary.tsv": known.select(subject, "category").unique().sort("category"),
            "corpus.tsv": known.select("text", subject),
        }
        for name, table in tables.items():
            table.write_csv(work / name, separator="\t", include_header=False, quote_style="never")
        for step in "load-vocab -L en bench vocabulary.tsv", "train bench corpus.tsv":
            subprocess.run([annif, *step.split()], cwd=work, check=True, capture_output=True)
    return [annif, "run"]


def request(text: str) -> bytes:
    body = urlencode({"text": text})
    return (
        "POST /v1/projects/bench/suggest HTTP/1.1\r\nHost: 127.0.0.1\r\n"
        f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n"
        f"{body}"
    ).encode()


async def call(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, sent: bytes) -> bytes:
    """A client so thin that the time is the server's."""
    writer.write(sent)
    head = (await reader.readuntil(b"\r\n\r\n")).lower()
    body = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
    if (status := head.split()[1]) != b"200":
        raise ConnectionError(f"status {status.decode()}")
    return body


async def one_by_one(servers: dict[str, Server], asked: pl.DataFrame) -> None:
    requests = [request(text) for text in asked["text"]]
    for server in servers.values():  # Annif loads its model at the first request
        link = await asyncio.open_connection("127.0.0.1", server.port)
        for sent in requests[:TURN]:
            await call(*link, sent)
        link[1].close()
    links = {
        name: await asyncio.open_connection("127.0.0.1", s.port) for name, s in servers.items()
    }
    before = {name: server.cpu() for name, server in servers.items()}
    times, answers = {name: [] for name in servers}, {name: [] for name in servers}
    for start in range(0, len(requests), TURN):
        for name, link in links.items():
            for sent in requests[start : start + TURN]:
                began = time.perf_counter()
                answers[name].append(await call(*link, sent))
                times[name].append(1000 * (time.perf_counter() - began))
    print(f"{'':10}{'median ms':>11}{'99% ms':>9}{'CPU ms':>9}{'first right':>13}")
    for name, server in servers.items():
        cpu = 1000 * (server.cpu() - before[name]) / len(requests)
        best = [[hit["uri"] for hit in json.loads(body)["results"][:1]] for body in answers[name]]
        right = np.mean([uri in hits for uri, hits in zip(asked["uri"], best, strict=True)])
        median, tail = np.percentile(times[name], [50, 99])
        print(f"{name:10}{median:11.2f}{tail:9.2f}{cpu:9.2f}{right:13.1%}")
        links[name][1].close()
    if "Annif" in times:
        ratio = np.median(times["tagshelf"]) / np.median(times["Annif"])
        print(f"Our median is {ratio:.2f} of Annif's.")


async def all_at_once(server: Server, texts: pl.Series, clients: int, seconds: float) -> bool:
    requests, times, errors = [request(text) for text in texts], [], Counter()
    end = time.perf_counter() + seconds

    async def client(turn: int) -> None:
        link = await asyncio.open_connection("127.0.0.1", server.port)
        while (began := time.perf_counter()) < end:
            turn += clients
            try:
                body = await asyncio.wait_for(call(*link, requests[turn % len(requests)]), 10)
                json.loads(body)["results"]
                times.append(1000 * (time.perf_counter() - began))
            except (OSError, EOFError, ValueError, KeyError) as error:
                errors[repr(error)] += 1
                link[1].close()
                link = await asyncio.open_connection("127.0.0.1", server.port)
        link[1].close()

    await asyncio.gather(*map(client, range(clients)))
    median, tail = np.percentile(times, [50, 99])
    print(
        f"{clients} clients for {seconds:g} s: {len(times):,} answers "
        f"({len(times) / seconds:,.0f} a second), median {median:.0f} ms, 99% {tail:.0f} ms, "
        f"errors: {dict(errors) or 0}."
    )
    return not errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--annif", type=os.path.abspath, help="the path of an `annif` command")
    parser.add_argument("--work", type=Path, help="keep the trained models here, and reuse them")
    parser.add_argument("--requests", type=int, default=2000)
    parser.add_argument("--clients", type=int, default=50)
    parser.add_argument("--seconds", type=float, default=30, help="of the load; 0 skips it")
    options = parser.parse_args()

    table = documents(options.folder)
    held = pl.col("fold") == table["fold"].min()
    known = table.filter(~held)
    asked = table.filter(held).sample(fraction=1, shuffle=True, seed=0).head(options.requests)
    with ExitStack() as stack:
        work = (options.work or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        work.mkdir(exist_ok=True)
        commands = {"tagshelf": train_ours(options.folder, known, work)}
        if options.annif:
            commands["Annif"] = train_annif(options.annif, known, work)
        servers = {name: stack.enter_context(running(c, work)) for name, c in commands.items()}
        asyncio.run(one_by_one(servers, asked))
        load = servers["tagshelf"], asked["text"], options.clients, options.seconds
        if options.seconds and not asyncio.run(all_at_once(*load)):
            sys.exit(1)


if __name__ == "__main__":
    main()
