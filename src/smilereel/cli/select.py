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
    reel: Annotated[
        float | None, Option(metavar="SECONDS", min=0.5, max=36_000, help="Cut reel.mp4.")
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
    from smilereel.selects.reel import plan_reel, write_reel
    from smilereel.selects.stills import write_stills
    from smilereel.storage.outputs import REEL, SELECTS, STILLS
    from smilereel.wording import clock

    if timeline:  # only a timeline needs OpenTimelineIO
        from smilereel.selects.timeline import adapter_for, write_timeline

        adapter_for(timeline)
    library = Library.open(results, min_faces)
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
            write_reel(lengths, export.path_for(REEL, lengths))

    for rank, h in enumerate(chosen[:LISTED], 1):
        when = "" if h.apex.photo else f" at {clock(h.apex.time)}"
        print(
            f"{rank:3}  {h.apex.group:.1f} of 5, {plural(h.apex.n_faces, 'face'):9} "
            f"{h.path.name}{when}"
        )
    print(f"{plural(len(chosen), 'moment')} in {out / SELECTS} and {out / STILLS}.")
    if len(chosen) < top:
        print(ranking.why_fewer(len(chosen), top, min_faces, library.reviews))

    if reel and lengths:
        total = sum(lengths.values())
        short = f", all that there is of the {reel:g} s asked for" if total < 0.98 * reel else ""
        print(f"{out / REEL}: {plural(len(lengths), 'moment')} in {total:.1f} s{short}.")
    if timeline and chosen:
        write_timeline(chosen, timeline, handles)
        print(f"{timeline}: {plural(len(chosen), 'clip')}.")
    if (reel or timeline) and not chosen:
        library.problems.add("With no moments, no reel or timeline was written.")
    for problem in sorted(library.problems):
        complain(problem)
    raise Exit(bool(library.problems))
