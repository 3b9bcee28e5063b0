"""What the three protocols share: a resource, forms, and answers in JSON."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Annotated, Any, TypeVar
from urllib.parse import parse_qsl

from fastapi import Response
from pydantic import BaseModel, ConfigDict, Field
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from tagshelf.folksonomy.batch import TEXT_SOURCES
from tagshelf.folksonomy.evidence import Evidence
from tagshelf.web.asgi import Problem
from tagshelf.web.guard import MAX_BODY

MAX_BATCH = 1000
SMALL = 4096  # bytes about one resource, which take less time to answer than to hand to a thread
MAX_FIELDS = 100  # of a form
FORM = "application/x-www-form-urlencoded"
TEXTS = (*TEXT_SOURCES, "url")
FIELDS = ("tags", *TEXTS)

T = TypeVar("T")
Fields = Mapping[str, Any]  # some of FIELDS; `tags` is a list, or tag to count


class Message(BaseModel):
    # With a length to check, pydantic also refuses strings that are not valid Unicode.
    model_config = ConfigDict(str_max_length=MAX_BODY, allow_inf_nan=False)


class Resource(Message, extra="forbid"):
    """What is known about a resource. Give whatever there is."""

    resource: str | int | None = Field(None, description="Your id for it, which is sent back.")
    tags: list[str] | dict[str, Annotated[float, Field(ge=0, le=1e9)]] = Field(
        [], description="A list, or each tag with the number of users who gave it."
    )
    title: str | None = None
    author: str | None = None
    description: str | None = None
    html: str | None = None
    text: str | None = None
    anchor: str | None = None
    review: str | None = None
    notes: str | None = None
    url: str | None = Field(None, description="Never fetched.")


class Refusal(BaseModel):
    type: str
    title: str
    detail: str
    status: int


def evidence(resources: Sequence[Fields]) -> Evidence:
    given = {name for fields in resources for name in TEXTS if fields.get(name)}
    texts = {name: [fields.get(name) or "" for fields in resources] for name in given}
    return Evidence.of([fields.get("tags", ()) for fields in resources], **texts)


def read_form(content_type: str, body: bytes) -> dict[str, str]:
    if content_type.partition(";")[0].strip().lower() != FORM and (content_type or body):
        raise Problem(415, f"Send this as {FORM}, not as {content_type or 'nothing stated'}.")
    try:
        return dict(parse_qsl(body.decode(errors="replace"), True, max_num_fields=MAX_FIELDS))
    except ValueError:
        raise Problem(400, f"The form has more than the limit of {MAX_FIELDS} fields.") from None


def form_body(form: type[BaseModel]) -> dict[str, Any]:
    """For the OpenAPI document, as FastAPI does not see the forms that `read_form` reads."""
    content = {FORM: {"schema": form.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


def invalid(errors: Iterable[Mapping[str, Any]]) -> Problem:
    """The first few of pydantic's complaints, each with its place."""
    lines = [
        f"{'.'.join(map(str, error['loc']))[:200]}: {error['msg']}".removeprefix(": ")
        for error, _ in zip(errors, range(3), strict=False)
    ]
    return Problem(400, "; ".join(lines) + ".")


async def answered(answer: Callable[[], T], body: bytes, resources: int = 1) -> T:
    """At once if that is quick, and otherwise on a thread, so that other callers do not wait."""
    return answer() if resources == 1 and len(body) <= SMALL else await run_in_threadpool(answer)


def json(content: Any) -> Response:
    """An answer that FastAPI sends as it is, with no second validation on the event loop."""
    return Response(to_json(content), media_type="application/json")
