"""Which files are videos and which are photos, by name."""

from pathlib import Path

VIDEO_SUFFIXES = frozenset({
    ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2t", ".m2ts", ".m4v", ".mkv", ".mod", ".mov",
    ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".qt", ".ts", ".vob", ".webm", ".wmv", ".y4m",
})  # fmt: skip
HEIF_SUFFIXES = frozenset({".heic", ".heif", ".hif"})
PHOTO_SUFFIXES = HEIF_SUFFIXES | {
    ".avif", ".bmp", ".jfif", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff",
    ".webp",
}  # fmt: skip
CAMERA_RAW_SUFFIXES = frozenset({
    ".3fr", ".ari", ".arw", ".braw", ".cr2", ".cr3", ".crm", ".crw", ".dng", ".iiq", ".insv",
    ".nef", ".nev", ".nrw", ".orf", ".pef", ".r3d", ".raf", ".rw2", ".srw", ".x3f",
})  # fmt: skip


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def is_photo(path: Path) -> bool:
    return path.suffix.lower() in PHOTO_SUFFIXES


def is_camera_raw(path: Path) -> bool:
    return path.suffix.lower() in CAMERA_RAW_SUFFIXES
