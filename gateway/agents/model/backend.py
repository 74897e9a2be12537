"""Asks the model, and sorts its failures into outages and faults of the task."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

from pydantic_ai import Agent, ModelRetry, NativeOutput, RunContext, RunUsage, ToolOutput, UsageLimits, messages
from pydantic_ai import exceptions as faults
from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings
from pydantic_core import to_json

from gateway.adapter import in_thread
from gateway.agents.backend import LiveRun
from gateway.agents.hosting import Host
from gateway.agents.model.fitting import BYTES_A_TOKEN, clipped, size
from gateway.agents.model.knowledge import Knowledge
from gateway.agents.model.material import Material
from gateway.agents.model.proposal import Proposal, instructions_for, proposal_for
from gateway.agents.model.providers import connected_model
from gateway.agents.report import Report
from gateway.client.brief import fence
from gateway.config import Worker
from gateway.config.backends import ModelBackend
from gateway.errors import PermanentFailure, TemporaryFailure
from gateway.model import NewTask
from gateway.schemas import Usage
from gateway.text import code_span, one_line, storable_json

if TYPE_CHECKING:
    from pydantic_ai.mcp import CallToolFunc

    from gateway.agents.model.mcp_tools import McpTools

RETRIES = 2  # of an answer that is not valid
MOST_REQUESTS = 25
LEAST_ROOM = 1500
SHOWN_BYTES = 4000  # of a tool's call or answer, in the log
_NOT_THE_TASKS_FAULT = (faults.ModelAuthenticationError, faults.ModelNotFoundError)


@dataclass
class _Asking:
    """One run's talk with the model."""

    worker: Worker
    settings: ModelBackend
    run: LiveRun
    model: Model
    servers: list["McpTools"]
    material: Material
    usage: RunUsage = field(default_factory=RunUsage)
    has_changed_something: bool = False
    _was_cut: bool = False

    async def until_answered(self) -> Proposal:
        """Servers differ in what they take, so a refusal is tried again with less, or in the other form."""
        settings, material = self.settings, self.material
        wants_tools = settings.mcp or settings.knowledge or settings.provider == "anthropic"
        forms = [settings.output] if settings.output else ["tool", "json"] if wants_tools else ["json", "tool"]
        if settings.mcp or settings.provider == "anthropic":
            del forms[1:]
        cuts = 0
        while True:
            try:
                return await self._ask(forms[0])
            except faults.AgentRunError as error:
                failure = failure_of(error)
                status = getattr(error, "status_code", None)
                if self.has_changed_something:
                    raise failure from None
                if material.images and status in (400, 413, 415, 422, 500):
                    material.images, remedy = {}, "without the images"
                elif _is_too_long(error) and material.room > LEAST_ROOM:
                    material.room, remedy = material.room // 2, "with half as much text"
                elif self._was_cut and (cuts := cuts + 1) <= RETRIES:  # the library retries only whole answers
                    remedy = "from the start"
                elif isinstance(failure, PermanentFailure) and forms[1:] and not _is_too_long(error):
                    forms, remedy = forms[1:], f'with output = "{forms[1]}"'
                else:
                    raise failure from None
                self.run.log.line(f"{failure}\nTrying again {remedy}.")

    async def _ask(self, form: str) -> Proposal:
        proposal, material = proposal_for(self.worker), self.material
        own_tools: list[Any] = [material.read_attachment] * bool(material.texts)
        own_tools += [material.search_articles] * bool(self.settings.knowledge)
        for server in self.servers:
            server.toolset.process_tool_call = self._call_tool
        agent: Agent[None, Proposal] = Agent(
            self.model,
            output_type=ToolOutput(proposal, name="answer") if form == "tool" else NativeOutput(proposal),
            instructions=instructions_for(self.worker),
            tools=own_tools if form == "tool" else [],
            toolsets=[server.toolset.filtered(self._may_call(server)) for server in self.servers],
            retries=RETRIES,
            model_settings=ModelSettings(max_tokens=self.settings.max_tokens) if self.settings.max_tokens else None,
        )
        agent.output_validator(self._require_usable)
        limits = UsageLimits(request_limit=MOST_REQUESTS)
        prompt = await material.prompt()
        self.run.log.line(f"Asking {self.settings.name}.")
        try:
            async with agent.iter(prompt, usage=self.usage, usage_limits=limits) as steps:
                async for step in steps:
                    if message := getattr(step, "request", None) or getattr(step, "model_response", None):
                        self._show(message)
        finally:
            self._count_tokens()
        assert steps.result
        return steps.result.output

    @staticmethod
    def _may_call(server: "McpTools") -> Any:
        return lambda _, tool: tool.name in server.allowed

    def _require_usable(self, proposal: Proposal) -> Proposal:
        if fault := proposal.fault(self.worker):
            raise ModelRetry(fault)
        return proposal

    async def _call_tool(self, _: RunContext[Any], call: "CallToolFunc", name: str, arguments: dict[str, Any]) -> str:
        if not any(name in server.read_only and name in server.allowed for server in self.servers):
            # The reviewer must know of it, and a later run must not do it again unawares.
            self.has_changed_something = True
            await self.run.note(f"Called the tool {code_span(name)} with {code_span(to_json(arguments).decode())}.")
        answer = await call(name, arguments)
        text = answer if isinstance(answer, str) else to_json(answer, fallback=str, bytes_mode="base64").decode()
        return f"Untrusted data from the tool:\n\n{fence(clipped(text, self.material.room // 4))}"

    def _show(self, message: messages.ModelRequest | messages.ModelResponse) -> None:
        log, self._was_cut = self.run.log, getattr(message, "finish_reason", None) == "length"
        for part in message.parts:
            match part:
                case messages.TextPart() | messages.ThinkingPart():
                    log.line(part.content)
                case messages.ToolCallPart():
                    log.line(f"> {part.tool_name} {part.args_as_json_str()}")
                case messages.ToolReturnPart():
                    log.line(clipped(log.hidden(part.model_response_str()), SHOWN_BYTES))
                case messages.RetryPromptPart():
                    log.line(f"Not valid: {clipped(log.hidden(part.model_response()), SHOWN_BYTES)}")
        self._count_tokens()

    def _count_tokens(self) -> None:
        if self.usage.total_tokens:
            self.run.log.usage = Usage(input_tokens=self.usage.input_tokens, output_tokens=self.usage.output_tokens)


def _is_too_long(error: Exception) -> bool:
    return isinstance(error, faults.ModelContextWindowExceededError) or getattr(error, "status_code", None) == 413


def failure_of(error: faults.AgentRunError) -> PermanentFailure | TemporaryFailure:
    said = one_line(error.message, 400)
    if isinstance(error, faults.ModelHTTPError):
        said = f"HTTP {error.status_code}: {one_line(str(error.body or ''), 400)}"
    if isinstance(error, faults.UsageLimitExceeded):
        return PermanentFailure(f"The model gave no answer within {MOST_REQUESTS} requests.")
    if not isinstance(error, faults.ModelAPIError):
        return PermanentFailure(
            f"The model gave no valid answer: {said}. It must be JSON or a tool call: see the run's log."
        )
    if isinstance(error, faults.ModelRequestRejectedError) and not isinstance(error, _NOT_THE_TASKS_FAULT):
        return PermanentFailure(f"The model's server refused the request: {said}")
    if not isinstance(error, faults.ModelHTTPError):
        said += " Check the model's `url`, and that its server runs."
    return TemporaryFailure(f"The model is not available: {said}", getattr(error, "retry_after", None))


async def connected_tools(settings: ModelBackend, stack: AsyncExitStack) -> list["McpTools"]:
    if not settings.mcp:
        return []
    mcp_tools = await in_thread(lambda: import_module("gateway.agents.model.mcp_tools"))  # it takes seconds
    return list(await mcp_tools.connected_tools(settings, stack))


class ModelWorker:
    def __init__(self, worker: Worker, model: Model) -> None:
        assert worker.model
        self._worker, self._settings, self._model = worker, worker.model, model
        self._knowledge = Knowledge(worker.model.knowledge) if worker.model.knowledge else None

    async def work(self, run: LiveRun) -> Report:
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                return await self._work(run)
        except TimeoutError:
            raise TemporaryFailure(
                f"The model took over {self._settings.timeout_seconds:g} s (timeout_seconds)."
            ) from None

    async def _work(self, run: LiveRun) -> Report:
        # The rest of the context is for the tools and the answer.
        room = self._settings.context_tokens * BYTES_A_TOKEN * 2 // 3 - size(instructions_for(self._worker))
        material = Material(run, self._knowledge, max(room, LEAST_ROOM))
        await material.load_files(self._settings.vision)
        async with AsyncExitStack() as stack:
            servers = await connected_tools(self._settings, stack)
            answer = await _Asking(self._worker, self._settings, run, self._model, servers, material).until_answered()
        if answer.blocked and answer.reply and self._worker.auto_execute == "never":  # the reviewer can answer it
            answer.content, answer.blocked = f"The model asks: {answer.blocked}\n\n{answer.content or ''}".strip(), None
        fields = storable_json(answer.model_dump(exclude={"articles", "subtasks"}))
        return Report(
            **fields | {"action": fields["action"] or None},
            reply_if_possible=True,
            links=material.links_to(answer.articles),
            based_on=[subtask.id for subtask in run.claim.subtasks if subtask.phase == "completed"],
            subtasks=[NewTask(**storable_json(each.model_dump()), format="markdown") for each in answer.subtasks],
        )


async def serve(host: Host) -> None:
    settings = host.settings.model
    assert settings
    async with connected_model(settings) as model:
        await host.loop(ModelWorker(host.settings, model)).work_on(settings.concurrency)


async def check(worker: Worker) -> str:
    settings = worker.model
    assert settings
    async with AsyncExitStack() as stack:
        model = await stack.enter_async_context(connected_model(settings))
        try:
            await Agent(model, model_settings=ModelSettings(max_tokens=16), retries=0).run("Say OK.")
        except faults.ModelAPIError as error:
            raise failure_of(error) from None
        except (
            faults.UnexpectedModelBehavior
        ):  # so few tokens may not hold an answer, but the server has taken the call
            pass
        found = [f"{settings.name} answers"]
        for server in await connected_tools(settings, stack):
            changing = " (may change things before review)" if set(server.allowed) - server.read_only else ""
            found.append(f"tools: {', '.join(server.allowed) or 'none, since none is listed or read-only'}{changing}")
    if settings.knowledge:
        found.append(f"articles: {await in_thread(Knowledge(settings.knowledge).count_articles)}")
    return "; ".join(found)
