"""Put each picture in train, validation or test, for good."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from smilereel.labels.pinning import FOOTAGE
from smilereel.labels.rows import Row
from smilereel.labels.values import SPLITS, TEST, TRAIN, VALIDATION
from smilereel.storage import files
from smilereel.wording import folded

ALBUM = "import_album"  # the column that names the album of a photo labelled in the dashboard
type Ledger = dict[str, str]  # the side of every picture ever seen, and of every tie, by hash


class Claim(NamedTuple):
    """What one label says about where its picture belongs."""

    picture: str
    ties: tuple[str, ...]  # its subject, event, footage and album, which must not straddle sides
    allowed: tuple[str, ...] = SPLITS


def tie(kind: str, name: str) -> str:
    return files.short_hash(f"{kind}:{folded(name)}")


def ties_of(rows: Sequence[Row], pictures: Sequence[str]) -> list[tuple[str, ...]]:
    """Give each row's ties, from its cells and the SHA-256 of its picture's file.

    Footage is tied by its content. Only a video that format 1 labelled is known by name alone.
    """
    only_named = {folded(row.video) for row in rows if FOOTAGE not in row.cells}

    def ties(row: Row, picture: str) -> tuple[str, ...]:
        names = {
            "subject": row.cells.get("subject"),
            "event": row.cells.get("event"),
            "footage": row.cells.get(FOOTAGE, picture),
            "album": row.cells.get(ALBUM),
            "video": row.video if folded(row.video) in only_named else "",
        }
        return tuple(tie(kind, name) for kind, name in names.items() if name)

    return [ties(row, picture) for row, picture in zip(rows, pictures, strict=True)]


def group_pictures(claims: Iterable[Claim]) -> dict[str, str]:
    """Each picture's group: pictures are in one if any chain of ties joins them."""
    from scipy.cluster.hierarchy import DisjointSet  # slow to import, for a run with no new label

    joined, pictures = DisjointSet(), set()
    for claim in claims:
        pictures.add(claim.picture)
        for key in (claim.picture, *claim.ties):
            joined.add(key)
            joined.merge(claim.picture, key)
    return {
        key: name for keys in joined.subsets() for name in [min(keys)] for key in keys & pictures
    }


def assign(claims: list[Claim], ledger: Ledger, shares: Mapping[str, float]) -> Ledger:
    """The ledger with the new pictures added. Nothing already in it changes.

    A new picture joins its group's side if its label allows. A new group goes to the side that is
    furthest below its share, so that even a few groups fill all three.
    """
    group_of, groups = group_pictures(claims), defaultdict(list)
    for claim in claims:
        groups[group_of[claim.picture]].append(claim)
    sides = dict(ledger)
    counts = Counter(ledger[picture] for picture in group_of if picture in ledger)

    def shortfall(side: str) -> float:
        return 1 - counts[side] / (shares[side] * len(group_of)) if shares[side] else -float("inf")

    # Groups with no choice go first, so that the rest can even things out; then the largest.
    def order(name: str) -> tuple[bool, int, str]:
        members = groups[name]
        return all(len(c.allowed) > 1 for c in members), -len({c.picture for c in members}), name

    for members in (groups[name] for name in sorted(groups, key=order)):
        allowed: dict[str, tuple[str, ...]] = {}
        for claim in sorted(members, key=lambda claim: _strictness(claim.allowed)):
            allowed[claim.picture] = claim.allowed
        known = {sides[key] for c in members for key in (c.picture, *c.ties) if key in sides}
        options = max(allowed.values(), key=_strictness)
        side = max(known, key=SPLITS.index) if known else max(options, key=shortfall)
        for picture in allowed.keys() - sides.keys():
            sides[picture] = side if side in allowed[picture] else allowed[picture][0]
            counts[sides[picture]] += 1
        for claim in members:
            for key in claim.ties:
                sides.setdefault(key, side)
    return sides


def allowed_sides(stated: str | None, source_has_validation: bool) -> tuple[str, ...]:
    """Validation faces are carved out of `train` where a source names none itself."""
    if stated == TRAIN and not source_has_validation:
        return TRAIN, VALIDATION
    return (stated,) if stated else SPLITS


def _strictness(allowed: tuple[str, ...]) -> tuple[bool, int, int]:
    """Of a duplicate's claims the strictest holds, so one across splits stays in test."""
    return allowed == (TEST,), -len(allowed), SPLITS.index(allowed[0])


def read_ledger(path: Path) -> Ledger:
    lines = path.read_text().splitlines()[1:] if path.exists() else []
    return {key: side for key, _, side in (line.partition(",") for line in lines)}


def write_ledger(ledger: Ledger, path: Path) -> None:
    files.write(path, "hash,split\n" + "".join(f"{k},{v}\n" for k, v in sorted(ledger.items())))
