"""What differs between installs. .ci/check-install tries real ones."""

import sys

import smilereel
from helpers.cli import run
from helpers.cli import smilereel as command
from helpers.media import write_video
from smilereel.media.video import Video

WITHOUT_OTIO = """
import sys; sys.modules['opentimelineio'] = None
from smilereel.cli.app import main; main()
"""


def test_the_version_is_printed():
    assert command("--version").stdout == f"smilereel {smilereel.__version__}\n"


def test_only_an_otio_timeline_needs_opentimelineio(short_smile, tmp_path):
    smilereel.score(short_smile, tmp_path / "results", fps=5)
    select = (sys.executable, "-c", WITHOUT_OTIO, "select", "results")
    refusal = run(*select, "--timeline", "cut.otio", cwd=tmp_path, ok=False).stderr
    assert "smilereel[timeline]" in refusal and not (tmp_path / "selects").exists()
    run(*select, "--timeline", "cut.xml", cwd=tmp_path)
    assert list(tmp_path.glob("selects/stills/*.jpg")) and (tmp_path / "cut.xml").exists()


def test_a_tag_that_is_not_utf_8_does_not_stop_a_video(smile_frames, tmp_path):
    def name(stream):
        stream.metadata["title"] = "cafe-tag"

    path = write_video(tmp_path / "tagged.mkv", smile_frames[:3], prepare=name)
    path.write_bytes(path.read_bytes().replace(b"cafe-tag", b"caf\xe9-tag"))
    with Video(path) as video:
        assert video.stream.metadata["title"].startswith("caf")
        assert len(list(video.frames())) == 3
