"""Send news of a failure, a promotion or drift to `notify.urls`. It is text only, with no faces."""

import os
import sys
from typing import Literal

from smilereel.workspace.layout import Workspace

Kind = Literal["success", "warning", "failure"]


def notify(workspace: Workspace, kind: Kind, title: str, body: str) -> None:
    """Send to each address through Apprise. One that fails is named, and stops nothing."""
    for place, url in enumerate(workspace.params.notify.urls, 1):
        import apprise  # it takes a while, and most workspaces have no address

        service = apprise.Apprise()
        if not service.add(os.path.expandvars(url)):
            trouble = "is not an address that Apprise knows"
        elif not service.notify(
            body,
            f"smilereel, {workspace.home.name}: {title}",
            kind,
            body_format=apprise.NotifyFormat.TEXT,
        ):
            trouble = "did not take the message"
        else:
            continue
        # An address holds its own password, so it is named by its place in the list.
        print(f"note: address {place} in notify.urls {trouble}.", file=sys.stderr)
