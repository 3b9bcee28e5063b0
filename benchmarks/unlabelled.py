"""Time filing with no labels, and the encoder beside sentence-transformers.

    python benchmarks/unlabelled.py TABLE [--size 2000] [--peer PYTHON]

TABLE has `resource`, `title`, `description` and `tags`. PYTHON is that of an environment with
sentence-transformers. The encoder is downloaded first, but Dewey's topics are not yet encoded.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from measuring import report, tagshelf

from tagshelf.features.encoder import ENGLISH, MOST_TOKENS, open_encoder

PEER = f"""
import json, sys, time, numpy
from sentence_transformers import SentenceTransformer
model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
model.max_seq_length, texts = {MOST_TOKENS}, json.load(sys.stdin)
model.encode(texts[:32])
start = time.perf_counter()
vectors = model.encode(texts)
print(time.perf_counter() - start)
numpy.save(sys.argv[1], vectors)
"""


def encoding(name, texts, peer, work):
    start = time.perf_counter()
    ours = open_encoder(ENGLISH).encode(texts)
    seconds = time.perf_counter() - start
    line = f"encoding {len(texts):,} {name}: {seconds:.2f} s"
    if peer:
        command = [peer, "-c", PEER, work / "peer.npy"]
        ran = subprocess.run(command, input=json.dumps(texts), capture_output=True, text=True)
        ran.check_returncode()
        theirs, cosine = float(ran.stdout), (ours * np.load(work / "peer.npy")).sum(axis=1).mean()
        line += f", peer {theirs:.2f} s, {theirs / seconds:.1f}x; mean cosine {cosine:.3f}"
    print(line, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("table", type=Path)
    parser.add_argument("--size", type=int, default=2000)
    parser.add_argument("--peer")
    options = parser.parse_args()
    table = pl.read_csv(options.table, infer_schema=False).head(options.size).fill_null("")
    open_encoder(ENGLISH)
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        table.select("resource", "title", "description", "tags").write_csv(work / "pile.csv")
        job = tagshelf("classify", work / "pile.csv", "--scheme", "ddc", "-o", work / "out.csv")
        os.environ["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache/huggingface"))
        os.environ["XDG_CACHE_HOME"] = folder
        report("classify, the first time", job)
        report("classify, again", job)
        report("classify --encoder none", [*job, "--encoder", "none"])
        texts = (table["title"] + ". " + table["description"]).unique(maintain_order=True)
        encoding("titles", table["title"].unique().sort().to_list(), options.peer, work)
        encoding("abstracts", texts.to_list(), options.peer, work)


if __name__ == "__main__":
    main()
