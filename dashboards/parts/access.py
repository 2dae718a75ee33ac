"""Who is looking, and the one way in which a page saves anything in their name."""

from collections.abc import Callable

import streamlit as st

from smilereel.dashboards.web.guard import LOGOUT
from smilereel.errors import SmilereelError
from smilereel.servers import visitors
from smilereel.servers.sign_in import SignIn
from smilereel.servers.visitors import Visitor
from smilereel.workspace.layout import Workspace

from . import ui

type Action = Callable[[str], object]  # it is given the person's name


def token() -> str:
    """Give the browser's token. One that keeps no cookies has one for as long as the tab lasts."""
    own = st.session_state.setdefault("token", visitors.new_token())
    return st.context.cookies.get(visitors.cookie_name(Workspace.current())) or own


def visitor() -> Visitor | None:
    """Look the person up afresh, as they may have signed out in another tab."""
    return visitors.visitor_with(Workspace.current(), token())


def who() -> str | None:
    return person.who if (person := visitor()) else None


def has_sign_in() -> bool:
    return SignIn.of(Workspace.current()) is not None


def is_editor() -> bool:
    person = visitor()
    return person.is_editor(Workspace.current()) if person else not has_sign_in()


def is_signed_out() -> bool:
    return has_sign_in() and not visitor()


def admit() -> None:
    """Stop a tab that was open when its sign-in ended. The guard lets no other get this far."""
    if is_signed_out():
        st.title("smilereel")
        st.warning("You are signed out, so nothing more is saved.")
        st.html('<a href="" role="button" target="_self">Sign in</a>')
        st.stop()
    if problem := st.session_state.pop("problem", None):
        st.toast(problem, icon=":material/error:", duration=20)


def act(action: Action, editor: bool = False) -> None:
    """Do something in the person's name. If they have none yet, it waits until they give one."""
    try:
        if editor and not is_editor():
            raise SmilereelError("Only editors can do that.")
        if name := who():
            action(name)
        elif not has_sign_in():
            ask_name(then=action)
    except (SmilereelError, OSError) as error:
        st.session_state["problem"] = ui.message(error)


def ask_name(then: Action | None = None) -> None:
    st.session_state["asking"] = [then] if then else []


def name_form() -> None:
    with st.form("name", border=False):
        name = st.text_input(
            "Your name",
            max_chars=visitors.LONGEST_NAME,
            help="It is saved with your labels, verdicts and comments, and this browser keeps it.",
        )
        if st.form_submit_button("Continue", type="primary"):
            with ui.explaining_errors():
                visitors.give_name(Workspace.current(), token(), name)
                for action in st.session_state.pop("asking", []):
                    act(action)
                st.rerun()


def finish() -> None:
    """Show who is acting, and ask if something waits to know."""
    st.space()
    with st.container(horizontal=True, vertical_alignment="center"), ui.explaining_errors():
        st.caption("smilereel measures visible smiles, not feelings.")
        name = who()
        if name:
            st.text(f"You are {name}{'' if is_editor() else ' (viewer)'}")
        if has_sign_in():
            st.html(
                f'<a href="{LOGOUT}" role="button" target="_self">Sign out</a>', width="content"
            )
        elif name:
            st.button("Not you?", on_click=ask_name, type="tertiary")
    if "asking" in st.session_state:
        st.dialog("Who is this?", on_dismiss=_stop_asking)(name_form)()


def _stop_asking() -> None:
    st.session_state.pop("asking", None)
