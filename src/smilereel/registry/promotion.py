"""Act on the gate's verdict, and record it with the version."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Self

from smilereel.registry.versions import Decision, Outcome, Version, promote_winner
from smilereel.scoring.choice import Champion
from smilereel.workspace.dvc import content_hash
from smilereel.workspace.layout import Workspace


@dataclass(frozen=True)
class Judging:
    """The state of a workspace in which versions are judged."""

    workspace: Workspace
    champion: Champion
    basis: str  # the faces and the gate's settings
    may_promote: bool

    @classmethod
    def now(cls, workspace: Workspace, may_promote: bool) -> Self:
        faces = content_hash(workspace, workspace.faces)
        basis = f"{faces} {workspace.params.gate.model_dump_json()}"
        return cls(workspace, Champion.of(workspace), basis, may_promote)

    def has_settled(self, version: Version) -> bool:
        """Tell whether judging the version again could change nothing."""
        decision = version.decision
        if decision is None or decision.basis != self.basis:
            return False
        return not (decision.outcome == "ready" and self.may_promote)

    def confirm(self, version: Version) -> Decision | None:
        """Complete the champion's record, if a crash or a person promoted it while it was ready."""
        if version.decision is None or version.decision.outcome != "ready":
            return None
        return self._save(version, version.decision.model_copy(update={"outcome": "promoted"}))

    def refuse(self, version: Version, reason: str) -> Decision:
        return self._record(version, "refused", reason)

    def accept(self, version: Version, reason: str) -> Decision:
        """Promote a winner, unless something says that it must wait."""
        if self.champion.paused:
            paused = "Promotion has been paused since the rollback."
            return self._record(version, "waiting", f"{reason} {paused}")
        if not self.workspace.params.gate.automatic:
            return self._record(version, "waiting", f"{reason} Promotion waits for a person.")
        ready = self._record(version, "ready", reason)
        if not self.may_promote:
            return ready
        if promote_winner(self.workspace, version.version, beaten=self.champion.version):
            return self._record(version, "promoted", reason)
        overtaken = "Someone changed the champion while it was being judged."
        return self._record(version, "waiting", f"{reason} {overtaken}")

    def _record(self, version: Version, outcome: Outcome, reason: str) -> Decision:
        decision = Decision(
            outcome=outcome,
            reason=reason,
            against=self.champion.version,
            at=datetime.now(UTC),
            basis=self.basis,
        )
        return self._save(version, decision)

    def _save(self, version: Version, decision: Decision) -> Decision:
        version.model_copy(update={"decision": decision}).record(self.workspace)
        return decision


def announce(version: str, decision: Decision) -> str:
    command = f"`smilereel models promote {version}`"
    headline = {
        "promoted": "is the new champion",
        "refused": f"was refused, and the champion stays ({decision.against})",
        "waiting": f"won, and waits for {command}",
        "ready": f"won; the next retrain, or {command}, puts it in use",
    }
    return f"Version {version} {headline[decision.outcome]}. {decision.reason}"
