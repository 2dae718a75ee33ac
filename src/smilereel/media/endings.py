"""Tell from a file's own bytes whether it is whole, for containers that declare no duration."""

import struct
from collections.abc import Callable
from pathlib import Path

EDGE = 1 << 18  # bytes read from each end
TRANSPORT_PACKET_SIZES = (188, 192, 204)
DV_FRAME_SIZES = (120_000, 144_000)  # 525 and 625 lines; the higher bit rates are multiples
ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
OGG_PAGE, OGG_LAST_PAGE = b"OggS\0", 0x04
MPEG_START, MPEG_PACK, MPEG_END = b"\0\0\1", 0xBA, 0xB9


def stops_early(path: Path, container: str) -> bool:
    """Whether a file ends in the middle of its structure. False where that cannot be told."""
    if container not in CHECKS:
        return False
    size = path.stat().st_size
    with path.open("rb") as file:
        head = file.read(EDGE)
        file.seek(max(size - EDGE, 0))
        return not CHECKS[container](head, file.read(), size)


def _transport_stream(head: bytes, tail: bytes, size: int) -> bool:
    return any(size % packet == 0 for packet in TRANSPORT_PACKET_SIZES)


def _dv(head: bytes, tail: bytes, size: int) -> bool:
    has_625_lines = head[3] >> 7
    return size % DV_FRAME_SIZES[has_625_lines] == 0


def _gif(head: bytes, tail: bytes, size: int) -> bool:
    """The last block's terminator is followed by the trailer."""
    return tail.rstrip(b"\0\r\n").endswith(b"\0;")


def _asf(head: bytes, tail: bytes, size: int) -> bool:
    """The header gives the file's size, or 0 for a broadcast."""
    properties = head.partition(ASF_FILE_PROPERTIES)[2]
    return size >= int.from_bytes(properties[24:32], "little")


def _ogg(head: bytes, tail: bytes, size: int) -> bool:
    """The last page is marked as such, and holds all the segments that it lists."""
    page = tail[tail.rfind(OGG_PAGE) :]
    if len(page) < 27 or not page[5] & OGG_LAST_PAGE:
        return False
    segments = page[27 : 27 + page[26]]
    return len(page) >= 27 + page[26] + sum(segments)


def _program_stream(head: bytes, tail: bytes, size: int) -> bool:
    """The packets of the last pack are as long as they say."""
    at = tail.rfind(MPEG_START + bytes([MPEG_PACK]))
    if at < 0:
        return True
    if at + 14 > len(tail):
        return False
    is_mpeg_2 = tail[at + 4] >> 6 == 1
    at += 14 + (tail[at + 13] & 7) if is_mpeg_2 else 12
    while at + 6 <= len(tail) and tail.startswith(MPEG_START, at) and tail[at + 3] != MPEG_END:
        at += 6 + struct.unpack_from(">H", tail, at + 4)[0]
    return at <= len(tail)


CHECKS: dict[str, Callable[[bytes, bytes, int], bool]] = {
    "mpegts": _transport_stream,
    "dv": _dv,
    "gif": _gif,
    "asf": _asf,
    "ogg": _ogg,
    "mpeg": _program_stream,
}
