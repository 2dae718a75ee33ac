"""Who is at each browser. A cookie holds only a random token, and the rest is kept here.

Signing out deletes the record, so it holds at once for every tab and for a copied cookie.
"""

import secrets
import time
from contextlib import suppress
from pathlib import Path

from smilereel.errors import DamagedError, SmilereelError
from smilereel.review import journal
from smilereel.servers.sign_in import SignIn
from smilereel.storage import files
from smilereel.storage.records import Document
from smilereel.wording import folded
from smilereel.workspace.layout import Workspace

LONGEST_NAME = 60


class Visitor(Document):
    who: str
    provider: str = ""  # that which vouched for them; none for a name that was typed
    is_verified: bool = False  # whether `who` is an e-mail address that is known to be theirs
    expires: float | None = None  # in Unix time, with the provider's token
    id_token: str = ""  # which the provider asks for when they sign out

    def is_editor(self, workspace: Workspace) -> bool:
        if not self.provider:
            return True
        editors = {editor.casefold() for editor in workspace.params.servers.editors}
        return self.is_verified and self.who.casefold() in editors


def cookie_name(workspace: Workspace) -> str:
    """Browsers share cookies between ports, so each workspace has its own."""
    return f"smilereel-{files.short_hash(str(workspace.root))[:8]}"


def new_token() -> str:
    return secrets.token_urlsafe(32)


def provider_of(sign_in: SignIn | None) -> str:
    """Changing the provider or the cookie's secret signs everyone out."""
    if sign_in is None:
        return ""
    return files.short_hash(f"{sign_in.server_metadata_url} {sign_in.cookie_secret}")


def visitor_with(workspace: Workspace, token: str) -> Visitor | None:
    """Find whoever has this token, if they are still signed in or, with no sign-in, named."""
    with suppress(FileNotFoundError, DamagedError):
        visitor = Visitor.load(_path(workspace, token))
        if visitor.provider == provider_of(SignIn.of(workspace)) and not _has_expired(visitor):
            return visitor
    return None


def remember(workspace: Workspace, token: str, visitor: Visitor) -> None:
    folder = _path(workspace, token).parent
    folder.mkdir(mode=0o700, exist_ok=True)
    for path in folder.glob("[!.]*.json"):
        with suppress(FileNotFoundError, DamagedError):
            if _has_expired(Visitor.load(path)):
                path.unlink()
    visitor.save(_path(workspace, token))


def give_name(workspace: Workspace, token: str, name: str) -> None:
    """Remember a typed name, spelt as its owner has spelt it before."""
    name = " ".join(name.split())[:LONGEST_NAME]
    if not name:
        raise SmilereelError("Please type a name.")
    known = (entry.who for entry in journal.all_entries(workspace))
    spelt = next((who for who in known if folded(who) == folded(name)), name)
    remember(workspace, token, Visitor(who=spelt))


def sign_out(workspace: Workspace, token: str) -> None:
    _path(workspace, token).unlink(missing_ok=True)


def _has_expired(visitor: Visitor) -> bool:
    return visitor.expires is not None and visitor.expires <= time.time()


def _path(workspace: Workspace, token: str) -> Path:
    return workspace.state / "visitors" / f"{files.short_hash(token)}.json"
