"""`smilereel select`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from smilereel.cli.output import complain
from smilereel.errors import SmilereelError
from smilereel.wording import plural

LISTED = 10


def select(
    results: Annotated[Path, Argument(metavar="RESULTS_DIR", help="Saved by `smilereel score`.")],
    out: Annotated[Path, Option(metavar="DIR", help="Where the selects go.")] = Path("selects"),
    top: Annotated[int, Option(metavar="N", min=1, help="How many stills and clips.")] = 20,
    min_faces: Annotated[int, Option(metavar="N", min=1, help="Fewest faces in a moment.")] = 1,
    min_score: Annotated[
        float | None, Option(metavar="X", min=0, max=5, help="Lowest group score. [1]")
    ] = None,
    approved: Annotated[bool, Option("--approved", help="Only approved moments.")] = False,
    reel: Annotated[
        float | None, Option(metavar="SECONDS", min=0.5, max=36_000, help="Cut reel.mp4.")
    ] = None,
    aspect: Annotated[
        str | None, Option(metavar="W:H", help="The reel's shape: 9:16, 1:1 or 16:9.")
    ] = None,
    timeline: Annotated[Path | None, Option(metavar="FILE", help=".otio, .xml or .edl.")] = None,
    handles: Annotated[
        float, Option(metavar="SECONDS", min=0, max=600, help="Added to each clip's ends.")
    ] = 1,
) -> None:
    """Rank the best moments of a whole shoot, and export stills, a reel and a timeline."""
    from smilereel.selects import ranking
    from smilereel.selects.export import exporting
    from smilereel.selects.library import Library
    from smilereel.selects.reel import parse_aspect, plan_reel, write_reel
    from smilereel.selects.stills import write_stills
    from smilereel.selects.timeline import format_of, write_timeline
    from smilereel.storage.outputs import REEL, SELECTS, STILLS
    from smilereel.wording import clock

    shape = parse_aspect(aspect) if aspect else None
    if shape and not reel:
        raise SmilereelError("--aspect is the shape of the reel, so it needs --reel SECONDS too")
    if timeline:
        format_of(timeline)
    library = Library.open(results, min_faces, min_score, approved)
    if not library.results and not library.problems:
        raise SmilereelError(f"{results}: no results here. Make some with `smilereel score`.")
    chosen = ranking.top(library.available(), top)
    if not chosen and library.away:
        raise SmilereelError(f"{min(library.problems)}. Nothing in {out} was changed.")
    lengths = plan_reel(library.available(), reel) if reel and chosen else {}
    with exporting(out) as export:
        export.check_replaceable(library.away)
        write_stills(chosen, export)
        if lengths:
            write_reel(lengths, export.path_for(REEL, lengths), shape)
        if timeline and chosen:
            write_timeline(chosen, export.path_named(timeline, chosen), handles)

    for rank, h in enumerate(chosen[:LISTED], 1):
        when = "" if h.apex.photo else f" at {clock(h.apex.time)}"
        print(
            f"{rank:3}  {h.apex.group:.1f} of 5, {plural(h.apex.n_faces, 'face'):9} "
            f"{h.path.name}{when}"
        )
    print(f"{plural(len(chosen), 'moment')} in {out / SELECTS} and {out / STILLS}.")
    if len(chosen) < top and approved:
        print(f"Only {len(chosen)} of the {top} moments asked for: no others are approved.")
    elif len(chosen) < top:
        print(ranking.why_fewer(len(chosen), top, min_faces, library.reviews, min_score))
    for note in library.notes:
        print(note)

    if reel and lengths:
        total = sum(lengths.values())
        short = f", all that there is of the {reel:g} s asked for" if total < 0.98 * reel else ""
        print(f"{out / REEL}: {plural(len(lengths), 'moment')} in {total:.1f} s{short}.")
    if timeline and chosen:
        print(f"{timeline}: {plural(len(chosen), 'clip')}.")
    if (reel or timeline) and not chosen:
        library.problems.add("With no moments, no reel or timeline was written.")
    for problem in sorted(library.problems):
        complain(problem)
    raise Exit(bool(library.problems))
