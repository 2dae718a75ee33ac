"""The dashboard's web server: the Streamlit pages and our own routes, all behind one guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from smilereel.dashboards.web import footage, labelling, library, sign_in
from smilereel.dashboards.web.guard import Guard
from smilereel.servers import backlog_worker
from smilereel.workspace.layout import Workspace

HERE = Path(__file__).parent


@asynccontextmanager
async def scoring_the_backlog(_: object) -> AsyncIterator[None]:
    with backlog_worker.working(Workspace.current().root):
        yield


app = st.App(
    HERE / "app.py",
    lifespan=scoring_the_backlog,
    middleware=[Middleware(Guard)],
    routes=[
        *sign_in.ROUTES,
        *footage.ROUTES,
        *labelling.ROUTES,
        *library.ROUTES,
        Mount("/scripts", StaticFiles(directory=HERE / "static")),
    ],
)
