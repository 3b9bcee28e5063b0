"""The Reconciliation Service API 0.2, with categories as entities and a model as the matcher."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field, TypeAdapter, ValidationError
from starlette.concurrency import run_in_threadpool

from tagshelf import __version__
from tagshelf.folksonomy.tags import tag_key
from tagshelf.index.subjects import TagScheme
from tagshelf.taxonomy import Category, Paths, Vocabulary
from tagshelf.web.api import messages
from tagshelf.web.api.messages import FIELDS, Message, evidence, json
from tagshelf.web.api.served import Project, TheProject, TheServed
from tagshelf.web.asgi import Problem

SHARED = r"/reconcile/[^/]+(/entities|/properties)?"
BATCH_SIZE = 100
PAGE = 20  # of completions
TYPES = [{"id": "category", "name": "Category"}]

router = APIRouter(prefix="/reconcile/{name}", tags=["Reconciliation"])
Cursor = Annotated[int, Query(ge=0, description="How many to skip.")]


class Reconciled(Message):
    id: str
    name: str = ""


Value = str | bool | int | float | Reconciled


class Property(Message):
    pid: str
    v: Value | list[Value] | None


class Question(Message):
    query: str = ""
    limit: int = Field(3, ge=1)
    properties: list[Property] = Field([], max_length=messages.MAX_FIELDS)

    def details(self) -> Iterator[tuple[str, str]]:
        for given in self.properties:
            values = given.v if isinstance(given.v, list) else [given.v]
            texts = [
                v.name or v.id if isinstance(v, Reconciled) else str(v)
                for v in values
                if v is not None
            ]
            # OpenRefine passes on a property as it was typed.
            yield given.pid.strip().lower(), "\n".join(texts)


class Form(Message):
    queries: str = Field(
        description="A query batch, as JSON.", examples=['{"q0": {"query": "On Liberty"}}']
    )


_BATCH = TypeAdapter(dict[str, Question])


@router.get("")
def manifest(
    project: TheProject, served: TheServed, request: Request, queries: str | None = None
) -> Response:
    """The service manifest; or, given `queries`, their answers."""
    if queries is not None:
        return _answer(project, queries, served.precision)
    here = f"{request.base_url}reconcile/{quote(project.name)}"
    completions = {"entity": "/entities", "property": "/properties"}
    return json(
        {
            "versions": ["0.2"],
            "name": f"tagshelf: {project.name}",
            "identifierSpace": project.namespace,
            "schemaSpace": "http://www.w3.org/2004/02/skos/core#Concept",
            "serviceVersion": __version__,
            "defaultTypes": TYPES,
            "batchSize": BATCH_SIZE,
            "suggest": {
                kind: {"service_url": here, "service_path": path}
                for kind, path in completions.items()
            },
        }
    )


@router.post("", openapi_extra=messages.form_body(Form))
async def reconcile(project: TheProject, served: TheServed, request: Request) -> Response:
    body = await request.body()

    def answer() -> Response:
        form = messages.read_form(request.headers.get("content-type", ""), body)
        if (queries := form.get("queries", request.query_params.get("queries"))) is None:
            raise Problem(400, "Send the query batch, as JSON, in the form field `queries`.")
        return _answer(project, queries, served.precision)

    return await run_in_threadpool(answer)


@router.get("/entities")
def complete_category(project: TheProject, prefix: str = "", cursor: Cursor = 0) -> Response:
    """Categories whose name holds what was typed; first those that begin with it."""
    typed = tag_key(prefix)
    found = [(key, entity) for key, entity in _entities(project).values() if typed in key]
    found.sort(key=lambda pair: not pair[0].startswith(typed))
    return json({"result": [entity for _, entity in found[cursor : cursor + PAGE]]})


@router.get("/properties")
async def complete_property(_: TheProject, prefix: str = "", cursor: Cursor = 0) -> Response:
    names = [name for name in FIELDS if name.startswith(tag_key(prefix))]
    return json({"result": [{"id": name, "name": name} for name in names[cursor:]]})


def _answer(project: Project, queries: str, precision: float) -> Response:
    try:
        batch = _BATCH.validate_json(queries)
    except ValidationError as error:
        raise messages.invalid(error.errors()) from None
    if len(batch) > BATCH_SIZE:
        raise Problem(413, f"The batch has {len(batch):,} queries, and the limit is {BATCH_SIZE}.")
    if not batch:
        return json({})
    if unknown := {name for q in batch.values() for name, _ in q.details()} - set(FIELDS):
        raise Problem(400, f"No property is named {min(unknown)!r}. Use: {', '.join(FIELDS)}.")
    known = evidence([project.describe(q.query, q.details()) for q in batch.values()])
    filings, results = project.model.file(known, precision, 20), {}
    for (key, question), (filing, ranked) in zip(batch.items(), filings, strict=True):
        sure = filing["category"]
        named = [] if question.properties else _names(project).get(tag_key(question.query), [])
        if named:
            sure = project.scheme.format(named[0]) if len(named) == 1 else None
        scores = dict.fromkeys(named, 100.0)
        scores |= {
            path: min(round(100 * p, 1), 99.9) for path, p, _ in ranked if path not in scores
        }
        found = [(_entities(project)[path][1], score) for path, score in scores.items()]
        candidates = [
            {**entity, "type": TYPES, "score": score, "match": entity["id"] == sure}
            for entity, score in found[: question.limit]
        ]
        results[key] = {"result": candidates}
    return json(results)


@lru_cache(64)
def _entities(project: Project) -> dict[Category, tuple[str, dict[str, Any]]]:
    """The scheme's categories, learned or not, each with the text that a search looks in."""
    scheme, entities = project.scheme, {}
    learned = {path[: i + 1] for path in project.categories for i in range(len(path))}
    for path in sorted(learned | {path[: project.model.depth] for path in scheme.known()}):
        cell, caption = scheme.format(path), scheme.caption(path)
        names = {Paths.name: cell, TagScheme.name: cell, Vocabulary.name: caption}
        name = names.get(scheme.name, f"{cell} {caption}")
        entities[path] = tag_key(name), {"id": cell, "name": name}
    return entities


@lru_cache(64)
def _names(project: Project) -> dict[str, list[Category]]:
    """A query that is a category's id or name finds it, as the specification expects."""
    names: dict[str, list[Category]] = {}
    for path, (key, entity) in _entities(project).items():
        for name in {key, tag_key(entity["id"])}:
            names.setdefault(name, []).append(path)
    return names
