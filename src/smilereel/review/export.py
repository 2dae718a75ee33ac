"""Turn the reviewers' labels into a source in data/labels."""

from smilereel.labels.forgotten import ENTRY
from smilereel.labels.importing import PICTURES, REVIEW_SOURCE, TABLE, write_source
from smilereel.labels.pinning import FOOTAGE
from smilereel.labels.readers.any_source import read_source
from smilereel.labels.splits import ALBUM
from smilereel.results.store import saved_results
from smilereel.review.faces import CROPS
from smilereel.review.journal import Label, all_entries, entries
from smilereel.storage import files
from smilereel.workspace.layout import Workspace


def export_labels(workspace: Workspace) -> None:
    """Write the journal's labels as a table. In a clone, the pictures are the last export's."""
    folder = workspace.labels / REVIEW_SOURCE
    known = {entry.id for entry in all_entries(workspace) if isinstance(entry, Label)}
    if not known:
        return
    earlier = read_source(folder / TABLE).all_rows if (folder / TABLE).exists() else []
    album_of = {row.cells.get(FOOTAGE, ""): row.cells.get(ALBUM, "") for row in earlier}
    for result in saved_results(workspace.results):
        if result.report.kind == "album":
            album_of |= dict.fromkeys(result.contents, result.digests[0])

    # Labels that were pulled with DVC stay, even if their journal has not come through git yet.
    rows = [row.cells for row in earlier if row.cells.get(ENTRY) not in known]
    for label in entries(workspace, Label):
        original = workspace.reviews / CROPS / label.crop
        copy = folder / PICTURES / label.crop
        if original.exists() and not copy.exists():
            files.write(copy, original.read_bytes())
        rows.append({
            "image": f"{PICTURES}/{label.crop}",
            "smile": "cannot be judged" if label.grade is None else f"{label.grade:g}",
            "rater": label.who,
            "video": label.name,
            "time": f"{label.time:.4f}",
            "split": label.split,
            "box": " ".join(f"{value:.1f}" for value in label.crop_box),
            ENTRY: label.id,
            FOOTAGE: label.content,
            ALBUM: album_of.get(label.content, ""),
        })  # fmt: skip
    write_source(folder, rows)
