"""The remote rewards of OpenRLHF, slime and NeMo Gym. In each, a row's label is its problem's id."""

from collections.abc import Sequence
from statistics import fmean
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field, FiniteFloat

from rtlgym.integrations.messages import last_reply, messages_of, open_end
from rtlgym.integrations.server.decoded_text import after_prompt, reply_of
from rtlgym.integrations.server.grading_queue import Graded, GradingQueue

ProblemId = Annotated[str, Field(coerce_numbers_to_str=True, description="The problem's id.")]


class OpenRlhfRequest(BaseModel):
    query: list[str]
    prompts: list[str] | None = None
    labels: list[ProblemId]


class SlimeRequest(BaseModel):
    prompt: str | list[dict[str, Any]] = ""
    response: str
    label: ProblemId


class ModelResponse(BaseModel):
    """A response of OpenAI's Responses API."""

    model_config = ConfigDict(extra="allow")

    output: list[dict[str, Any]]


class VerifyRequest(BaseModel):
    model_config = ConfigDict(extra="allow")

    problem_id: ProblemId
    response: ModelResponse


class VerifyResult(BaseModel):
    reward: FiniteFloat
    mask_sample: bool = False


class MetricsRequest(BaseModel):
    verify_responses: list[VerifyResult]


def trainer_routes(queue: GradingQueue) -> APIRouter:
    router = APIRouter()

    @router.post("/get_reward", tags=["OpenRLHF"], response_model=None)
    async def openrlhf(request: OpenRlhfRequest) -> dict[str, Any]:
        """`rewards` for each query. `scores` is 1 for a pass and otherwise 0, for dynamic filtering."""
        prompts = request.prompts or [messages_of(queue.problem(id))[-1]["content"] for id in request.labels]
        if not len(request.query) == len(prompts) == len(request.labels):
            raise HTTPException(422, "`query`, `prompts` and `labels` must be equally long")
        replies = map(reply_of, prompts, map(after_prompt, prompts, request.query))
        results = await queue.grade(list(zip(request.labels, replies, strict=True)))
        return {
            "rewards": _rewards(results),
            "scores": [float(result.verdict.passed) for result in results],
            "extra_logs": {"compiled": [float(result.verdict.compiled) for result in results]},
        }

    @router.post("/slime", tags=["slime"])
    async def slime(request: SlimeRequest) -> float:
        """The reward, as a bare number."""
        return _rewards(await queue.grade([(request.label, reply_of(open_end(request.prompt), request.response))]))[0]

    @router.post("/verify", tags=["NeMo Gym"], response_model=None)
    async def verify(request: VerifyRequest) -> dict[str, Any]:
        """The request with its `reward`. Where there is no reward, `mask_sample` leaves the sample out."""
        messages = [item for item in request.response.output if item.get("type", "message") == "message"]
        [result] = await queue.grade([(request.problem_id, last_reply(messages))])
        facts: dict[str, Any] = {"reward": result.reward or 0.0, "mask_sample": result.reward is None}
        if result.reward is None:
            facts |= {"failure_kind": "verifier_error", "failure_reason": result.verdict.feedback}
        return request.model_dump() | facts | {"status": result.verdict.status, "passed": result.verdict.passed}

    @router.post("/seed_session", tags=["NeMo Gym"])
    async def seed_session() -> dict[str, str]:
        """An agent calls this before each rollout. There is no state to make."""
        return {}

    @router.post("/aggregate_metrics", tags=["NeMo Gym"])
    async def aggregate_metrics(request: MetricsRequest) -> dict[str, dict[str, float]]:
        """The mean reward of the samples that are not masked."""
        rewards = [result.reward for result in request.verify_responses if not result.mask_sample]
        metrics = {"mean/reward": fmean(rewards)} if rewards else {}
        return {"agent_metrics": metrics, "key_metrics": metrics}

    return router


def _rewards(results: Sequence[Graded]) -> list[float]:
    """These trainers would take any number for a reward. They try again after a failed request."""
    for result in results:
        if result.reward is None:
            raise HTTPException(500, f"an answer to {result.id} has no reward. {result.verdict.feedback}")
    return [result.reward for result in results if result.reward is not None]
