"""Turn the reviewers' labels into a source in data/labels."""

import shutil

from smilereel.labels.importing import PICTURES, REVIEW_SOURCE, TABLE, write_source
from smilereel.labels.readers.any_source import read_source
from smilereel.review.faces import CROPS
from smilereel.review.journal import all_entries, entries
from smilereel.storage import files
from smilereel.workspace.layout import Workspace


def export_labels(workspace: Workspace) -> None:
    """The journal stays the original. In a clone, its pictures come from the last export."""
    folder = workspace.labels / REVIEW_SOURCE
    known = {entry.id for entry in all_entries(workspace) if entry.kind == "label"}
    if not known:
        return
    # Labels that were pulled with DVC stay, even if their journal has not come through git yet.
    earlier = read_source(folder / TABLE).all_rows if (folder / TABLE).exists() else []
    rows = [row.cells for row in earlier if row.cells.get("import_entry") not in known]
    for label in entries(workspace, "label"):
        original, copy = workspace.reviews / CROPS / label.crop, folder / PICTURES / label.crop
        if original.exists() and not copy.exists():
            with files.replacing(copy) as aside:
                shutil.copyfile(original, aside)
        assert label.crop_box
        rows.append({
            "image": f"{PICTURES}/{label.crop}",
            "smile": f"{label.grade:g}",
            "rater": label.who,
            "video": label.name,
            "time": f"{label.time:.4f}",
            "split": label.split,
            "import_entry": label.id,
            "box": " ".join(f"{value:.1f}" for value in label.crop_box),
        })  # fmt: skip
    write_source(folder, rows)
