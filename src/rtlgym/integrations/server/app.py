"""The FastAPI application, and rtlgym's own routes."""

import json
from importlib import metadata
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BaseModel

from rtlgym.errors import RtlgymError
from rtlgym.integrations.server.grading_queue import GradingQueue
from rtlgym.integrations.server.guard import Guard
from rtlgym.integrations.server.trainer_routes import ProblemId, trainer_routes
from rtlgym.progress import notice


class Answer(BaseModel):
    id: ProblemId
    completion: str


class AsciiJson(JSONResponse):
    """A model's text may hold half of a surrogate pair, which UTF-8 cannot carry."""

    def render(self, content: Any) -> bytes:
        return json.dumps(content).encode()


def create_app(queue: GradingQueue, token: str | None) -> FastAPI:
    app = FastAPI(title="rtlgym", version=metadata.version("rtlgym"), default_response_class=AsciiJson, redoc_url=None)
    app.add_middleware(Guard, token=token, registry=queue.registry)

    @app.post("/grade", tags=["rtlgym"])
    async def grade(answer: Answer) -> AsciiJson:
        """A line of `rtlgym grade --json`. Its `reward` is null where the grader failed."""
        [result] = await queue.grade([(answer.id, answer.completion)])
        return AsciiJson(result.to_dict())

    @app.post("/grade/batch", tags=["rtlgym"])
    async def grade_batch(answers: list[Answer]) -> AsciiJson:
        """As `/grade` for each answer, in order."""
        results = await queue.grade([(answer.id, answer.completion) for answer in answers])
        return AsciiJson([result.to_dict() for result in results])

    @app.get("/health", tags=["rtlgym"])
    async def health() -> dict[str, str | int]:
        return {"status": "ok", "queued": queue.length, "max_queue": queue.capacity}

    @app.get("/metrics", tags=["rtlgym"], response_class=Response)
    async def metrics() -> Response:
        """Counts and times, in Prometheus's text format."""
        return Response(generate_latest(queue.registry), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> AsciiJson:
        """FastAPI's own answer repeats the whole body."""
        first = error.errors()[0]
        return AsciiJson({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"}, 422)

    @app.exception_handler(RtlgymError)
    async def failed(_: Request, error: RtlgymError) -> AsciiJson:
        notice(f"rtlgym: {error}")
        return AsciiJson({"detail": str(error)}, 500)

    app.include_router(trainer_routes(queue))
    return app
