"""The model's story in plain words: what is in use, why, and how far it can be trusted."""

from smilereel.registry.metrics import GP, Figures
from smilereel.registry.versions import BY_THE_GATE, Version, versions
from smilereel.scoring.choice import STARTER, Champion
from smilereel.workspace.layout import Workspace

FEWEST_FACES = 10
FRACTIONS = (
    (0.1, "a tenth of a stage"),
    (0.25, "a quarter of a stage"),
    (0.34, "a third of a stage"),
    (0.5, "half a stage"),
    (1, "one stage"),
)


def name_of(version: str) -> str:
    if version.isdigit():
        return f"version {version}"
    return f"the {version} model" if version in (STARTER, "paper") else "a model from a file"


def champion_figures(workspace: Workspace, needing: str = "mae") -> Figures | None:
    """Give the figures from its training: on the test faces if enough, or else on validation."""
    champion, known = Champion.of(workspace).version, versions(workspace)
    if champion == STARTER:
        trained = [version.training.metrics.of(STARTER) for version in known]
    else:
        trained = [v.training.metrics.of(GP) for v in known if v.version == champion]
    for figures in (trained[-1].test, trained[-1].validation) if trained else ():
        has_it = figures is not None and getattr(figures, needing) is not None
        if figures and has_it and (figures.faces or FEWEST_FACES) >= FEWEST_FACES:
            return figures
    return None


def champion_in_words(workspace: Workspace) -> str:
    name = name_of(Champion.of(workspace).version)
    figures = champion_figures(workspace, "usual_error")
    if figures is None or figures.usual_error is None:
        return f"New footage is graded by {name}. It has not been checked against your labels yet."
    usual = figures.usual_error
    within = next((words for limit, words in FRACTIONS if usual <= limit), f"{usual:.1f} stages")
    return (
        f"New footage is graded by {name}. It is **usually within {within}** of your labels, on a "
        f"scale of six stages, judging by {figures.faces:,.0f} faces that it never learnt from."
    )


def how_it_was_chosen(champion: Champion, known: dict[str, Version]) -> str:
    if champion.since is None:
        if champion.version == STARTER and not champion.paused:
            return "It came with smilereel, and nothing has replaced it yet."
        return "Who chose it, and when, was not recorded."
    how = "brought back" if champion.paused else "put in use"
    why = champion.why
    version = known.get(champion.version)
    if champion.by == BY_THE_GATE and version and version.decision:
        why = version.decision.reason
    when = f"{champion.since.astimezone():%d %b %Y at %H:%M %Z}"
    return f"It was {how} on {when} by {champion.by}. " + (f"The reason: {why}" if why else "")


def standing(version: Version, champion: Champion) -> str:
    """Say where a version stands today, which may not be where the gate left it."""
    outcome = version.decision.outcome if version.decision else None
    if version.version == champion.version:
        return "is in use"
    if version.version in champion.earlier:
        return "was in use before"
    return {
        "promoted": "was in use, and has been rolled back",
        "refused": "did not pass the automatic check",
        "waiting": "passed the automatic check, and waits for someone to promote it",
        "ready": "passed the automatic check, and the next retrain will put it in use",
        None: "has not been checked yet",
    }[outcome]


def doubts_about(
    name: str, champion: Champion, known: dict[str, Version], figures: dict[str, Figures]
) -> list[str]:
    """List the reasons to think twice before putting a version in use."""
    doubts = []
    decision = known[name].decision if name in known else None
    if decision and decision.outcome == "refused":
        doubts.append(f"It did not pass the automatic check. {decision.reason}")
    new, old = (figures.get(each, Figures()).mae for each in (name, champion.version))
    if new is None or old is None:
        doubts.append(
            "It has not been compared with the one in use. That takes labels and a retrain."
        )
    elif round(new, 2) > round(old, 2):
        doubts.append(
            f"It is less accurate than the one in use. On the same faces its average error is "
            f"{new:.2f} of a stage, against {old:.2f}."
        )
    return doubts
