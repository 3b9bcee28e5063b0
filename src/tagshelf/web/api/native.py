"""Our own calls: what `tagshelf classify` and `tagshelf rank` answer, as JSON."""

from collections import Counter
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from tagshelf.formats import read
from tagshelf.learning.answers import shown
from tagshelf.web.api.messages import MAX_BATCH, TEXTS, Message, Resource, answered, evidence, json
from tagshelf.web.api.served import Project, TheProfile, TheProject, TheServed
from tagshelf.web.asgi import Problem

SHARED = r"/api/models(/[^/]+(/classify)?)?"
MAX_NAMES = 100  # users, and tags to boost or mute

router = APIRouter(prefix="/api", tags=["tagshelf"])


class Category(BaseModel):
    category: str
    label: str
    uri: str


class Model(BaseModel):
    name: str
    job: str = Field(description="classify, index or tag.")
    scheme: str
    size: int = Field(description="How many categories it files under.")
    resources: int = Field(description="How many it learned from.")
    accuracy: float | None = Field(
        description="Of its best answer, on resources held out while training."
    )
    modified: datetime


class ModelInFull(Model):
    categories: list[Category]


class Classify(Message, extra="forbid"):
    resources: list[Resource] = Field(max_length=MAX_BATCH)
    precision: float | None = Field(
        None, ge=0, lt=1, description="File only as deep as keeps this share right."
    )
    limit: int = Field(5, ge=0, le=20, description="Of suggestions for each resource.")
    threshold: float = Field(0, ge=0, le=1, description="The least probability of a suggestion.")


class Suggestion(Category):
    probability: float
    because: str = Field("", description="Only from a model of subjects or tags.")


class Filing(BaseModel):
    resource: str | int | None
    category: str | None = Field(description="Null if it is not filed; `because` says why.")
    confidence: float | None
    label: str | None
    because: str
    suggestions: list[Suggestion]


class Filings(BaseModel):
    results: list[Filing]


class Profile(BaseModel):
    name: str
    users: int


class Rank(Message, extra="forbid"):
    candidates: list[Resource] = Field(max_length=MAX_BATCH)
    users: list[str] = Field([], max_length=MAX_NAMES, description="Unless the profile has one.")
    top: int | None = Field(None, ge=1, description="For each user: all for one, else 20.")
    boost: list[str] = Field([], max_length=MAX_NAMES, description="Tags, words or sites.")
    mute: list[str] = Field([], max_length=MAX_NAMES, description="Tags, words or sites.")


class Pick(BaseModel):
    user: str
    resource: str | int
    score: float
    interesting: bool
    title: str | None
    because: list[str]
    url: str | None


class Picks(BaseModel):
    results: list[Pick]


@router.get("/models")
async def list_models(served: TheServed) -> list[Model]:
    return [Model(**_model(project)) for project in served.projects.values()]


@router.get("/models/{name}", response_model=ModelInFull)
def show_model(project: TheProject) -> Response:
    return json(ModelInFull(**_model(project), categories=list(project.categories.values())))  # type: ignore[arg-type]


@router.post("/models/{name}/classify", response_model=Filings)
async def classify(project: TheProject, request: Classify, sent: Request) -> Response:
    """File each resource, in order."""
    answer = partial(_classify, project, request)
    return await answered(answer, await sent.body(), len(request.resources))


def _classify(project: Project, request: Classify) -> Response:
    if not request.resources:
        return json({"results": []})
    known = evidence([vars(resource) for resource in request.resources])
    filings = project.model.file(known, request.precision or None, request.limit)
    results = []
    for resource, (row, ranking) in zip(request.resources, filings, strict=True):
        suggestions = [
            {**project.categories[path], "probability": float(shown(np.array(chance)))}
            | ({"because": because} if because else {})
            for path, chance, because in ranking
            if chance >= request.threshold
        ]
        results.append({"resource": resource.resource, **row, "suggestions": suggestions})
    return json({"results": results})


@router.get("/profiles")
def list_profiles(served: TheServed) -> list[Profile]:
    return [Profile(name=name, users=len(found.users)) for name, found in served.profiles.items()]


@router.post("/profiles/{name}/rank", response_model=Picks)
def rank(profile: TheProfile, request: Rank) -> Response:
    """Sort the candidates for each user, best first, leaving out the user's own bookmarks."""
    if not request.users and len(profile.users) > 1:
        raise Problem(400, "This profile has several users. Name some in `users`.")
    if not request.candidates:
        return json({"results": []})
    ids: dict[str, str | int] = {}  # as the reader will have them, to as they were sent
    rows = []
    for place, candidate in enumerate(request.candidates):
        given = next(
            name
            for name in (candidate.resource, candidate.url, f"candidates.{place}")
            if name is not None and str(name).strip()
        )
        ids[name := str(given).strip()] = given
        counts = Counter(candidate.tags)
        tags = {"tags": list(counts), "counts": list(map(str, counts.values()))}
        rows.append(vars(candidate) | tags | {"resource": name})
    lists = dict.fromkeys(("tags", "counts"), pl.List(pl.String))
    table = pl.DataFrame(rows, dict.fromkeys(("resource", *TEXTS), pl.String) | lists)
    candidates = read(table)
    picks = profile.rank(
        candidates, request.users, request.top, boost=request.boost, mute=request.mute
    )
    named = pl.col("key").replace_strict(candidates.keys, candidates.ids, return_dtype=pl.String)
    results = picks.with_columns(resource=named).select(list(Pick.model_fields)).to_dicts()
    sent = [pick | {"resource": ids.get(pick["resource"], pick["resource"])} for pick in results]
    return json({"results": sent})


def _model(project: Project) -> dict[str, Any]:
    return {
        "name": project.name,
        "job": project.model.job,
        "scheme": project.scheme.name,
        "size": len(project.categories),
        "resources": project.model.resources,
        "accuracy": project.model.accuracy,
        "modified": project.modified,
    }
