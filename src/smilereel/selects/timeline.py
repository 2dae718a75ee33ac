"""Write the selects as a timeline that points at the original files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from smilereel.errors import SmilereelError
from smilereel.selects.edit import Edit, assemble
from smilereel.selects.edl import to_edl
from smilereel.selects.fcp_xml import to_xml
from smilereel.selects.highlight import Highlight
from smilereel.selects.otio import to_otio
from smilereel.storage import files

HANDLE_SECONDS = 1.0


def format_of(path: Path) -> Callable[[Edit], str]:
    """Choose a writer by the file's suffix."""
    match path.suffix.lower():
        case ".xml":
            return to_xml
        case ".edl":
            return to_edl
        case ".otio":
            return to_otio
    raise SmilereelError(f"{path}: a timeline's name should end in .otio, .xml, .edl")


def write_timeline(
    highlights: Sequence[Highlight], path: Path, handle: float = HANDLE_SECONDS
) -> None:
    files.write(path, format_of(path)(assemble(highlights, handle)))
