"""Split a text table into records, without letting a stray quote swallow the rows after it."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from bs4 import UnicodeDammit

from smilereel.media.kinds import PHOTO_SUFFIXES, VIDEO_SUFFIXES

LONGEST_RECORD = 100  # lines; a quoted cell may hold line breaks
_SUFFIX = re.compile(
    rf"({'|'.join(map(re.escape, sorted(PHOTO_SUFFIXES | VIDEO_SUFFIXES)))})\b", re.IGNORECASE
)


def read_lines(path: Path) -> list[str]:
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "windows-1252"]).unicode_markup
    return io.StringIO(text, newline=None).readlines()


def names_a_picture(text: str) -> bool:
    return bool(_SUFFIX.search(text))


def records(lines: Sequence[str], delimiter: str) -> Iterator[list[str]]:
    """Parse lines as CSV. A record that takes in two rows' pictures was opened by a stray quote."""

    def first_record(some: Sequence[str]) -> tuple[list[str], int]:
        reader = csv.reader(some, delimiter=delimiter, skipinitialspace=True)
        return next(reader, []), reader.line_num

    start = 0
    while start < len(lines):
        record, length = first_record(lines[start : start + LONGEST_RECORD])
        if length > 1 and sum(map(names_a_picture, lines[start : start + length])) > 1:
            before, _, after = lines[start].rpartition('"')
            record, length = first_record([before + after])
        yield record
        start += length
