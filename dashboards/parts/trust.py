"""How far the champion can be trusted, in a sentence."""

from smilereel.registry.versions import versions
from smilereel.scoring.choice import STARTER, Champion

from .data import workspace

FEWEST_FACES = 10
FRACTIONS = (
    (0.1, "a tenth of a stage"),
    (0.25, "a quarter of a stage"),
    (0.34, "a third of a stage"),
    (0.5, "half a stage"),
    (1, "one stage"),
)


def name_of(version: str) -> str:
    return "the starter model" if version == STARTER else f"version {version}"


def champion_figures(needing: str = "mae") -> dict[str, float] | None:
    """On the team's own faces: the test side if it has enough, or else the validation side."""
    champion, known = Champion.of(workspace()).version, versions(workspace())
    if champion == STARTER:
        trained = [version.training.metrics.of(STARTER) for version in known]
    else:
        trained = [v.training.metrics.of("gp") for v in known if v.version == champion]
    sides = trained[-1].model_dump() if trained else {}
    enough = (sides.get(side, {}) for side in ("test", "validation"))
    return next(
        (
            figures
            for figures in enough
            if needing in figures and figures.get("faces", FEWEST_FACES) >= FEWEST_FACES
        ),
        None,
    )


def champion_in_words() -> str:
    name, figures = name_of(Champion.of(workspace()).version), champion_figures()
    if figures is None:
        return f"Smiles are graded by {name}. It has not been checked against your own labels yet."
    usual = figures["usual_error"]
    within = next((words for limit, words in FRACTIONS if usual <= limit), f"{usual:.1f} stages")
    return (
        f"Smiles are graded by {name}. It is **usually within {within}** of your labels, on a "
        f"scale of six stages, judging by {figures['faces']:,.0f} faces that it never learnt from."
    )
