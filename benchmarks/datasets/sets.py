"""Every set by the name of its folder, and how it is written."""

import gzip

from tagshelf.core.files import atomic_write

from . import bsd10k, citeulike, finna, goodbooks, gutenberg, hetrec, lobsters, tagrec, tib, webkb

SETS = {
    "sounds": (bsd10k.SOURCE, bsd10k.sounds),
    "lastfm": (hetrec.SOURCE, hetrec.lastfm),
    "books": (goodbooks.SOURCE, goodbooks.books),
    "gutenberg": (gutenberg.SOURCE, gutenberg.gutenberg),
    "tib-en": (tib.SOURCE, tib.classes),
    "webkb": (webkb.SOURCE, webkb.webkb),
    "bibsonomy": (tagrec.SOURCE, tagrec.bibsonomy),
    "delicious": (hetrec.SOURCE, hetrec.delicious),
    "subjects/tib-en": (tib.SOURCE, tib.subjects),
    "subjects/finna-en": (finna.SOURCE, finna.english),
    "subjects/finna-fi": (finna.SOURCE, finna.finnish),
    "subjects/lobsters": (lobsters.SOURCE, lobsters.tags),
    "subjects/lobsters-small": (lobsters.SOURCE, lobsters.few_tags),
    "readers/lobsters": (lobsters.SOURCE, lobsters.readers),
    "readers/citeulike": (citeulike.SOURCE, citeulike.readers),
}
LACKING = {
    "lastfm": "labels.csv cannot be rebuilt: AllMusic's genres have no public download.",
    "books": "labels-ddc.csv and labels-lcc.csv cannot be rebuilt: they have no single public "
    "source. They were joined from LibraryThing exports, Project Gutenberg and Wikipedia, and "
    "their terms are unstated.",
    "subjects/tib-en": "The vocabulary has GND's German labels only. Ours also had the National "
    "Library of Finland's machine translations.",
}


def write(tables, folder):
    if empty := [name for name, table in tables.items() if table.is_empty()]:
        raise ValueError(f"{empty[0]} would be empty")
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        if name.endswith(".tsv"):
            text = table.write_csv(separator="\t", include_header=False, quote_style="never")
        else:
            text = table.write_csv()
        content = (
            gzip.compress(text.encode(), 6, mtime=0) if name.endswith(".gz") else text.encode()
        )
        with atomic_write(folder / name) as file:
            file.write(content)
        print(f"  {folder / name}: {table.height:,} rows", flush=True)
