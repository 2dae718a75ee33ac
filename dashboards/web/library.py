"""The routes of the whole library: uploads, exports and the study's ratings."""

from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from smilereel.errors import SmilereelError
from smilereel.reporting import catalogue, downloads
from smilereel.reporting.catalogue import Catalogue
from smilereel.reporting.places import shown_path
from smilereel.review import study
from smilereel.workspace import uploads
from smilereel.workspace.layout import Workspace

from .calls import Call, attachment, refusal, route


async def upload(request: Request) -> Response:
    """Take one file, which goes to disk as it arrives."""
    call = Call(Workspace.current(), request)
    with suppress(ClientDisconnect):
        try:
            return JSONResponse(await _receive(call, call.who(editor=True)))
        except (SmilereelError, OSError) as error:
            return refusal(call.workspace, error)
    return Response(status_code=400)


async def _receive(call: Call, who: str) -> str:
    workspace, asked = call.workspace, call.request.query_params
    megabytes = workspace.params.servers.upload_megabytes
    with uploads.receiving(workspace, asked.get("file", "")) as path:
        with path.open("wb") as file:
            async for part in call.request.stream():
                if file.tell() + len(part) > megabytes * 1e6:
                    raise SmilereelError(f"{path.name}: over the limit of {megabytes:,} MB")
                await run_in_threadpool(file.write, part)
        album = asked.get("album", "")
        taken = await run_in_threadpool(uploads.accept_upload, workspace, path, album)
    if await run_in_threadpool(catalogue.restore_upload, workspace, taken.content, who):
        return "Taken out of the bin"
    if taken.is_new:
        return "Queued for scoring"
    return f"Already here, as {shown_path(workspace, taken.path)}"


def export(call: Call) -> Response:
    order = call.json(downloads.Order)
    return attachment(downloads.export(call.workspace, order), order.file)


def ratings(call: Call) -> Response:
    workspace = call.workspace
    visitor = call.visitor()
    if not (visitor and visitor.is_editor(workspace) and study.has_left(workspace, visitor.who)):
        raise SmilereelError("The ratings are for editors who have finished rating.")
    table = study.ratings_table(workspace, Catalogue.of(workspace).results)
    return attachment(downloads.as_csv(table), "ratings.csv")


ROUTES = [
    Route("/api/upload", upload, methods=["PUT"]),
    route("/api/export", export, "POST"),
    route("/api/ratings", ratings),
]
