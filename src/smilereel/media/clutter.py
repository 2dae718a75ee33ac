"""What cameras, phones, editors and network drives keep beside the footage, and is not footage."""

import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from smilereel.errors import MediaError
from smilereel.media import kinds
from smilereel.media.video import Video

DELETED = "deleted files"
BACKUPS = "snapshots of other files"
THUMBNAILS = "thumbnails"
PROXIES = "proxies, which are small copies of videos"
CACHES = "a program's previews and caches"
LIVE_PHOTOS = "the videos of Live Photos, whose photos are scored"
RAW_TWINS = "raw twins of photos that are scored"

# Patterns for a folder's name, in lower case.
FOLDERS = {
    DELETED: r"[#@]recycle|\$recycle\.bin|recycle[rd]|network trash folder|lost\+found",
    BACKUPS: r"#snapshot|@recently-snapshot|~snapshot|system volume information",
    THUMBNAILS: r"@eadir|@__thumb|thmbnl|avchdtn|thm|_?thumb(nail)?s|__macosx",
    PROXIES: r"_?prox(y|ies)|(proxy|optimized|transcoded) ?media|@transcode",
    CACHES: r".*\.lrdata|adobe premiere pro (video|audio) previews|cacheclip|render files",
}
# Names that are too common to go by, unless the card's folder of clips is beside them.
BESIDE_CLIPS = {"sub": PROXIES, "icon": THUMBNAILS}  # Sony's XAVC, Panasonic's P2
INSIDE = {("captureone", "cache"): CACHES, (".photoslibrary", "resources"): CACHES}

PROXY_SUFFIXES = {".lrv": PROXIES, ".lrf": PROXIES, ".thm": THUMBNAILS}  # GoPro, DJI, Canon
PROXY_STEM = re.compile(r"(.+?)(?:[ _.-]proxy|_p|s0\d)")  # editors and Nikon, Canon, Sony
THUMBNAIL_STEM = re.compile(r"(.+?)(?:[ _.-](?:thumb(?:nail)?|poster)|t0\d)")
LIVE_PHOTO_TAG = "com.apple.quicktime.content.identifier"
LIVE_PHOTO_SECONDS = 4.0


def why_not_folder(folder: Path) -> str | None:
    """Say what a folder holds, if that is not footage."""
    name = folder.name.lower()
    for reason, pattern in FOLDERS.items():
        if re.fullmatch(pattern, name):
            return reason
    if name in BESIDE_CLIPS and any(folder.with_name(c).is_dir() for c in ("CLIP", "Clip", "clip")):
        return BESIDE_CLIPS[name]
    for (parent, child), reason in INSIDE.items():
        if name == child and folder.parent.name.lower().endswith(parent):
            return reason
    return None


def copies_among(files: list[Path]) -> dict[Path, str]:
    """Find the files of one folder that stand for another, and say what each is."""
    videos = {file.stem.lower(): file for file in files if kinds.is_video(file)}
    photos = {file.stem.lower(): file for file in files if kinds.is_photo(file)}
    reasons = {file: _why_not_file(file, videos, photos) for file in files}
    return {file: reason for file, reason in reasons.items() if reason}


def _why_not_file(file: Path, videos: Mapping[str, Path], photos: Mapping[str, Path]) -> str | None:
    stem = file.stem.lower()
    if kinds.is_photo(file):
        named = THUMBNAIL_STEM.fullmatch(stem)
        return THUMBNAILS if named and (named[1] in videos or named[1] in photos) else None
    if not kinds.is_video(file):
        return PROXY_SUFFIXES.get(file.suffix.lower())
    named = PROXY_STEM.fullmatch(stem)
    if named and named[1] in videos:
        return PROXIES
    return LIVE_PHOTOS if stem in photos and _is_live_photo(file) else None


def _is_live_photo(file: Path) -> bool:
    """Judge a video that has a photo's name. Cloud services strip its tag, and make it an MP4."""
    from_a_phone = file.suffix.lower() == ".mov" or file.name.upper().startswith(("IMG", "PXL"))
    with suppress(MediaError), Video(file) as video:
        is_brief = 0 < video.duration <= LIVE_PHOTO_SECONDS
        return LIVE_PHOTO_TAG in video.container.metadata or (from_a_phone and is_brief)
    return False
