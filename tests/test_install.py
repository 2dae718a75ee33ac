"""What differs between installs. .ci/check-install tries real ones."""

import smilereel
from helpers.cli import smilereel as command
from helpers.media import write_video
from smilereel.media.video import Video


def test_the_version_is_printed():
    assert command("--version").stdout == f"smilereel {smilereel.__version__}\n"


def test_a_tag_that_is_not_utf_8_does_not_stop_a_video(smile_frames, tmp_path):
    def name(stream):
        stream.metadata["title"] = "cafe-tag"

    path = write_video(tmp_path / "tagged.mkv", smile_frames[:3], prepare=name)
    path.write_bytes(path.read_bytes().replace(b"cafe-tag", b"caf\xe9-tag"))
    with Video(path) as video:
        assert video.stream.metadata["title"].startswith("caf")
        assert len(list(video.frames())) == 3
