"""What every route shares: who is calling, about which result, and errors as plain text."""

from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote, unquote

from pydantic import BaseModel, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from smilereel.errors import SmilereelError
from smilereel.reporting.catalogue import find_listing
from smilereel.reporting.places import without_paths
from smilereel.results.result import Result
from smilereel.servers import visitors
from smilereel.workspace.layout import Workspace

from .guard import token_of

LARGEST_BODY = 200_000  # bytes


class NotSignedInError(SmilereelError):
    """Worth trying again once the same person is back."""


@dataclass(frozen=True)
class Call:
    workspace: Workspace
    request: Request
    body: bytes = b""

    def query[M: BaseModel](self, model: type[M]) -> M:
        return model.model_validate(dict(self.request.query_params))

    def json[M: BaseModel](self, model: type[M]) -> M:
        return model.model_validate_json(self.body)

    def result(self) -> Result:
        """Find the result that the address names, if it is still of the footage on screen."""
        asked = self.request.query_params
        listing = find_listing(self.workspace, asked.get("name", ""))
        if not listing or asked.get("content") != listing.result.report.source_digest:
            raise SmilereelError("This video or album has changed or gone. Reload the page.")
        return listing.result

    def visitor(self) -> visitors.Visitor | None:
        return visitors.visitor_with(self.workspace, token_of(self.request, self.workspace))

    def who(self, editor: bool = False) -> str:
        """Name the caller, who must be the person that their page was drawn for."""
        visitor = self.visitor()
        drawn_for = unquote(self.request.headers.get("X-Smilereel", ""))
        if visitor is None or visitor.who != drawn_for:
            raise NotSignedInError("This browser has changed hands. Reload the page.")
        if editor and not visitor.is_editor(self.workspace):
            raise SmilereelError("Only editors can do that.")
        return visitor.who


def route(path: str, handle: Callable[[Call], object], method: str = "GET") -> Route:
    """Run a handler on a thread. What it returns is sent as JSON, unless it is a response."""

    async def endpoint(request: Request) -> Response:
        workspace, body = Workspace.current(), b""
        try:
            async for part in request.stream():
                body += part
                if len(body) > LARGEST_BODY:
                    raise SmilereelError("That request is too large.")
            answer = await run_in_threadpool(handle, Call(workspace, request, body))
        except (SmilereelError, OSError, ValidationError) as error:
            return refusal(workspace, error)
        return answer if isinstance(answer, Response) else JSONResponse(answer)

    return Route(path, endpoint, methods=[method])


def refusal(workspace: Workspace, error: Exception) -> Response:
    """Explain an error. The status tells the page whether sending it again could help."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return PlainTextResponse(f"{'.'.join(map(str, first['loc']))}: {first['msg']}", 422)
    status = 409 if isinstance(error, SmilereelError) else 503
    status = 401 if isinstance(error, NotSignedInError) else status
    return PlainTextResponse(without_paths(workspace, error), status)


def attachment(content: bytes | str, name: str) -> Response:
    disposition = f"attachment; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, 200, {"Content-Disposition": disposition}, "application/octet-stream")
