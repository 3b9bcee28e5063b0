"""Annif's REST API, in which each model is a project."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

from fastapi import APIRouter, Body, Query, Request, Response
from pydantic import BaseModel, Field, ValidationError
from pydantic_core import to_json

from tagshelf import __version__
from tagshelf.taxonomy import Category, Vocabulary
from tagshelf.web.api import messages
from tagshelf.web.api.messages import FIELDS, MAX_BATCH, Fields, Message, evidence, json
from tagshelf.web.api.served import Project, TheProject, TheServed
from tagshelf.web.asgi import Problem

SHARED = r"/v1(/|/vocabs|/detect-language|/projects(/[^/]+(/suggest|/suggest-batch)?)?)?"
MAX_DOCUMENTS = 32  # Annif's own limit
LANGUAGE_SAMPLE = 20_000  # characters

router = APIRouter(prefix="/v1", tags=["Annif"])


class Options(Message):
    limit: int = Field(10, ge=0, description="At most 20 categories, or 50 subjects, are given.")
    threshold: float = Field(0, ge=0, le=1)
    language: str = Field("", description="Of the labels.")


class Suggest(Options):
    """Any other field of a resource may be sent too, as `metadata_title` and so on."""

    text: str
    metadata_tags: str = Field("", description="Parted by `|`, `;` or line breaks, or else commas.")


class Document(Message):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = Field({})


class Batch(Message):
    documents: list[Document] = Field(max_length=MAX_DOCUMENTS)


class Subject(Message):
    uri: str


class LabelledDocument(Document):
    subjects: list[Subject]


class Detect(Message):
    text: str
    languages: list[str] = Field(min_length=1, max_length=5)


class Hit(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float = Field(description="The probability that it is right.")


class Hits(BaseModel):
    results: list[Hit]


class DocumentHits(Hits):
    document_id: str | None


@router.get("/")
async def show_info() -> dict[str, str]:
    return {"title": "tagshelf, speaking the Annif REST API", "version": __version__}


@router.get("/vocabs")
async def list_vocabs(served: TheServed) -> dict[str, Any]:
    return {"vocabs": [_vocab(project) for project in served.projects.values()]}


@router.get("/projects")
async def list_projects(served: TheServed) -> dict[str, Any]:
    return {"projects": [await show_project(project) for project in served.projects.values()]}


@router.get("/projects/{name}")
async def show_project(project: TheProject) -> dict[str, Any]:
    return {
        "project_id": project.name,
        "name": project.name,
        "language": project.language,
        "backend": {"backend_id": "tagshelf"},
        "vocab": _vocab(project),
        "vocab_language": project.languages[0],
        "is_trained": True,
        "modification_time": project.modified,
        "metadata_fields": [name for name in FIELDS if name != "text"],
    }


@router.post(
    "/projects/{name}/suggest", response_model=Hits, openapi_extra=messages.form_body(Suggest)
)
async def suggest(project: TheProject, request: Request) -> Response:
    body = await answer_form(project, request.headers.get("content-type", ""), await request.body())
    return Response(body, media_type="application/json")


async def answer_form(project: Project, content_type: str, body: bytes) -> bytes:
    def answer() -> bytes:
        form = messages.read_form(content_type, body)
        try:
            asked = Suggest.model_validate(form)
        except ValidationError as error:
            raise messages.invalid(error.errors()) from None
        details = ((name[9:], cell) for name, cell in form.items() if name.startswith("metadata_"))
        (hits,) = _hits(project, [project.describe(asked.text, details)], asked)
        return to_json({"results": hits})

    return await messages.answered(answer, body)


@router.post("/projects/{name}/suggest-batch", response_model=list[DocumentHits])
def suggest_batch(
    project: TheProject, batch: Batch, options: Annotated[Options, Query()]
) -> Response:
    described = [project.describe(d.text, d.metadata.items()) for d in batch.documents]
    pairs = zip(batch.documents, _hits(project, described, options), strict=True)
    return json([{"results": hits, "document_id": d.document_id} for d, hits in pairs])


@router.post("/projects/{name}/learn", status_code=204)
def learn(
    project: TheProject, lessons: Annotated[list[LabelledDocument], Body(max_length=MAX_BATCH)]
) -> None:
    """Store documents for the next `tagshelf train`. The model being served does not change."""
    if project.lessons is None:
        detail = f"Project {project.name!r} does not learn over HTTP. Serve it with --learn FOLDER."
        raise Problem(403, detail, "Learning not allowed")
    stored = [
        (project.describe(lesson.text, lesson.metadata.items()), _filing(project, lesson))
        for lesson in lessons
    ]
    if project.model.job == "tag":  # the subjects are the document's tags
        stored = [
            ({name: own[name] for name in own.keys() - {"tags"}}, {"tags": filing["categories"]})
            for own, filing in stored
        ]
    try:
        project.lessons.add(stored)
    except OSError as error:
        raise Problem(507, f"Nothing was stored: {error.strerror}.") from error


@router.post("/detect-language")
def detect_language(asked: Detect) -> dict[str, Any]:
    """Each candidate's probability. Null stands for the likeliest other language."""
    chances = dict(_identifier().rank(asked.text[:LANGUAGE_SAMPLE]))
    if unknown := [code for code in asked.languages if code not in chances]:
        raise Problem(400, f"The language {unknown[0]!r} is not known. Use codes such as en.")
    scores: dict[str | None, float] = {code: chances[code] for code in asked.languages}
    scores[None] = max(chance for code, chance in chances.items() if code not in scores)
    if not any(map(str.isalpha, asked.text[:LANGUAGE_SAMPLE])):
        scores = dict.fromkeys(scores, 0.0) | {None: 1.0}
    total, ranked = sum(scores.values()), sorted(scores, key=lambda code: -scores[code])
    return {"results": [{"language": code, "score": scores[code] / total} for code in ranked]}


def _hits(project: Project, resources: Sequence[Fields], options: Options) -> list[list[Any]]:
    if (language := options.language or project.languages[0]) not in project.languages:
        have = ", ".join(project.languages)
        raise Problem(400, f"The vocabulary has no labels in {language!r}. It has: {have}.")
    if not resources:
        return []
    return [
        [
            _hit(project, path, score, language)
            for path, score, _ in ranking
            if score > 0 and score >= options.threshold
        ]
        for ranking in project.model.rank(evidence(resources), options.limit)
    ]


def _hit(project: Project, path: Category, score: float, language: str) -> dict[str, Any]:
    named, scheme = project.categories[path], project.scheme
    label, notation = named["label"], named["category"] != named["uri"] and named["category"]
    if isinstance(scheme, Vocabulary):
        label = scheme.caption(path, language)
        notation = scheme.concepts[path[-1]].get("notation") or ""
    return {"uri": named["uri"], "label": label, "notation": notation or None, "score": score}


def _filing(project: Project, lesson: LabelledDocument) -> dict[str, Any]:
    cells = []
    for subject in lesson.subjects:
        if (path := project.category(subject.uri)) is None:
            example = next(iter(project.categories.values()))["uri"]
            raise Problem(
                400,
                f"{subject.uri[:200]!r} names nothing in {project.scheme.title}, so nothing was "
                f"stored. Use URIs as /suggest gives them, such as {example}.",
            )
        cells.append(project.scheme.format(path))
    return {"categories": cells, "scheme": project.scheme.name}


def _vocab(project: Project) -> dict[str, Any]:
    size = len(project.categories)
    return {"vocab_id": project.name, "languages": project.languages, "size": size, "loaded": True}


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
