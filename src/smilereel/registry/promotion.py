"""Put a version before the gate, and act on the verdict."""

from datetime import UTC, datetime

from smilereel.labels.dataset import Dataset
from smilereel.labels.values import VALIDATION
from smilereel.registry.versions import Decision, Outcome, Version, promote_winner
from smilereel.scoring.choice import Champion, choose_model
from smilereel.workspace.dvc import content_hash
from smilereel.workspace.layout import Workspace


def decide(workspace: Workspace, version: Version, may_promote: bool) -> Decision | None:
    """None if there is nothing new to decide."""
    champion, params, earlier = Champion.of(workspace), workspace.params, version.decision
    basis = f"{content_hash(workspace, workspace.faces)} {params.gate.model_dump_json()}"
    if champion.version == version.version:
        if earlier is None or earlier.outcome != "ready":
            return None
        return _record(workspace, version, earlier.model_copy(update={"outcome": "promoted"}))
    if earlier and earlier.basis == basis and not (earlier.outcome == "ready" and may_promote):
        return None
    from smilereel.training.approvals import approved_moments
    from smilereel.training.gate import judge  # scikit-learn is slow to import

    challenger, holder = (
        choose_model(v, workspace=workspace) for v in (version.version, champion.version)
    )
    validation = Dataset.load(workspace.faces).split(VALIDATION)
    verdict = judge(
        challenger.bundle,
        holder.bundle,
        validation,
        params.gate,
        params.ingest.validation_share,
        approved_moments(workspace),
    )

    def record(outcome: Outcome, why: str = "") -> Decision:
        decision = Decision(
            outcome=outcome,
            reason=verdict.reason + why,
            against=champion.version,
            at=datetime.now(UTC),
            basis=basis,
        )
        return _record(workspace, version, decision)

    if not verdict.won:
        return record("refused")
    if not verdict.whole:
        return record("waiting", " Only some of its parts won.")
    if champion.paused:
        return record("waiting", " Promotion has been paused since the rollback.")
    if not params.gate.automatic:
        return record("waiting", " Promotion waits for a person.")
    ready = record("ready")
    if not may_promote:
        return ready
    if promote_winner(workspace, version.version, beaten=champion.version):
        return record("promoted")
    return record("waiting", " Someone changed the champion while it was being judged.")


def announce(version: str, decision: Decision) -> str:
    command = f"`smilereel models promote {version}`"
    headline = {
        "promoted": "is the new champion",
        "refused": f"was refused, and the champion stays ({decision.against})",
        "waiting": f"won, and waits for {command}",
        "ready": f"won; the next retrain, or {command}, puts it in use",
    }
    return f"Version {version} {headline[decision.outcome]}. {decision.reason}"


def _record(workspace: Workspace, version: Version, decision: Decision) -> Decision:
    version.model_copy(update={"decision": decision}).record(workspace)
    return decision
