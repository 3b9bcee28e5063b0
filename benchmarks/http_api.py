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
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlencode

import annif_side
import numpy as np
import polars as pl
from folders import evidence, find, label_files, load, table
from measuring import measure, tagshelf
from servers import Server, running

TURN = 50  # requests to one server before the other has its turn
PROJECT = "svc"  # Annif's, and so the name of our model too


def documents(folder: Path) -> pl.DataFrame:
    tags = (
        table(folder, "tags").group_by("resource").agg(pl.col("tag").unique().sort().str.join("; "))
    )
    labels = load(min(label_files(folder).values())).join(tags, "resource", "left")
    if find(folder, "texts"):
        labels = labels.join(table(folder, "texts"), "resource", "left")
    text = pl.concat_str("tag", pl.col("^title$"), separator="; ", ignore_nulls=True)
    return labels.with_columns(
        text=text.str.replace_all(r"\s+", " "),
        uri=pl.col("category").replace(annif_side.uris(labels["category"])),
    ).sort("resource")


def train_ours(folder: Path, known: pl.DataFrame, work: Path) -> list[str]:
    if not (model := work / f"{PROJECT}.model").exists():
        known.select("resource", "category").write_csv(work / "known.csv")
        measure(tagshelf("train", *evidence(folder), work / "known.csv", "-o", model))
    return tagshelf("serve", model)


def train_annif(command: str, known: pl.DataFrame, work: Path) -> list[str]:
    if not (work / "data/projects" / PROJECT / "svc-model.gz").exists():
        annif, uris = annif_side.Annif(command, work), annif_side.uris(known["category"])
        annif.set_up(annif_side.write_vocabulary(uris, work / "vocabulary.tsv"), [PROJECT])
        corpus = known.with_columns(uris=pl.concat_list("uri"))
        annif.train([PROJECT], annif_side.write_corpus(corpus, work / "corpus.tsv"))
    return [command, "run"]


def request(text: str, project: str = PROJECT) -> bytes:
    body = urlencode({"text": text})
    return (
        f"POST /v1/projects/{project}/suggest HTTP/1.1\r\nHost: 127.0.0.1\r\n"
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


async def one_by_one(
    servers: dict[str, Server], asked: pl.DataFrame, project: str = PROJECT
) -> None:
    requests = [request(text, project) for text in asked["text"]]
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

    found = documents(options.folder)
    held = pl.col("fold") == found["fold"].min()
    known = found.filter(~held)
    asked = found.filter(held).sample(fraction=1, shuffle=True, seed=0).head(options.requests)
    with ExitStack() as stack:
        work = (options.work or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        work.mkdir(exist_ok=True)
        commands = {"tagshelf": train_ours(options.folder, known, work)}
        if options.annif:
            commands["Annif"] = train_annif(options.annif, known, work)
        servers = {name: stack.enter_context(running(c, work)) for name, c in commands.items()}
        asyncio.run(one_by_one(servers, asked))
        crowd = servers["tagshelf"], asked["text"], options.clients, options.seconds
        if options.seconds and not asyncio.run(all_at_once(*crowd)):
            sys.exit(1)


if __name__ == "__main__":
    main()
