"""Who is looking, and what they may change."""

import getpass
from urllib.parse import urlsplit

import streamlit as st

from smilereel.servers.services import has_sign_in, is_loopback

from .data import workspace


def admit() -> None:
    """Without sign-in, only a browser on this machine, however the server was started."""
    if has_sign_in(workspace()):
        if not st.user.get("is_logged_in"):
            st.title("smilereel")
            st.button("Sign in", on_click=st.login, type="primary")
            st.stop()
        return
    # A page elsewhere can reach loopback under its own name, so the name is checked too.
    names = (st.context.ip_address, urlsplit(f"//{st.context.headers.get('Host', '')}").hostname)
    if not all(is_loopback(name) for name in names if isinstance(name, str)):
        st.error("This dashboard has no sign-in, so it only answers on its own machine.")
        st.stop()


def is_editor() -> bool:
    if not has_sign_in(workspace()):
        return True
    editors = {editor.casefold() for editor in workspace().params.servers.editors}
    verified = st.user.get("email_verified") not in (False, "false")
    return verified and str(st.user.get("email", "")).casefold() in editors


def who() -> str:
    if has_sign_in(workspace()):
        return str(st.user.get("email") or st.user.get("sub"))
    return str(st.session_state.get("name") or "").strip() or getpass.getuser()


def footer() -> None:
    st.space()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("smilereel measures visible smiles, not feelings.")
        if has_sign_in(workspace()):
            st.text(f"{who()}{'' if is_editor() else ' (viewer)'}")
            st.button("Sign out", on_click=st.logout, type="tertiary")
        else:
            with st.popover("Your name", type="tertiary", icon=":material/person:"):
                st.text_input(
                    "Saved with your labels and comments", key="name", placeholder=getpass.getuser()
                )
