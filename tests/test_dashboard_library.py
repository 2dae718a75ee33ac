"""What the dashboard calls: uploads, the labelling team, reviews, the stream and sign-in."""

import io
import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from uuid import uuid4

import av
import numpy as np
import pytest

import smilereel
from helpers.media import write_video
from helpers.shoots import anywhere, bare_workspace, forget, gallery, rescore, take_labels
from smilereel.errors import SmilereelError
from smilereel.labels.dataset import Dataset
from smilereel.reporting import catalogue, downloads, mistakes, playback, previews
from smilereel.reporting.catalogue import Catalogue
from smilereel.reporting.places import without_paths
from smilereel.reporting.report import html_report
from smilereel.reporting.stream import stream
from smilereel.results.result import Result
from smilereel.review import comments, journal, labelling, queue, study
from smilereel.review.journal import Comment, Label
from smilereel.review.opinions import Opinions, pick_of, remark, thumbnail_choice
from smilereel.review.summaries import judge_highlight, judge_summary, reviewed_summary
from smilereel.selects.library import Library
from smilereel.servers.backlog_worker import score_backlog
from smilereel.servers.sign_in import SignIn
from smilereel.workspace import backlog, uploads


@pytest.fixture
def here(tmp_path, camera):
    workspace = bare_workspace(tmp_path / "workspace")
    camera.video(workspace.videos / "clip.mp4")
    rescore(workspace)
    return workspace


def upload(workspace, name, content, album=""):
    with uploads.receiving(workspace, name) as path:
        path.write_bytes(content)
        return uploads.accept_upload(workspace, path, album)


def answer(workspace, offer, choice, who):
    labelling.save_answer(workspace, offer.task, choice, who, uuid4().hex)


@pytest.mark.parametrize(
    "name", ["clip.mp4", "../../clip.mp4", "C:\\x\\..\\clip.mp4", "/.clip.mp4"]
)
def test_an_upload_stays_in_its_folder_and_replaces_nothing(name, here, short_smile):
    before = (here.videos / "clip.mp4").read_bytes()
    assert upload(here, name, short_smile.read_bytes()).path == here.videos / "clip-2.mp4"
    assert not upload(here, "again.mp4", before).is_new
    with pytest.raises(SmilereelError, match=r"^clip\.mp4: not a video"):
        upload(here, name, b"junk")
    assert (here.videos / "clip.mp4").read_bytes() == before
    assert sorted(path.name for path in here.videos.iterdir()) == ["clip-2.mp4", "clip.mp4"]


def test_one_bad_upload_fails_alone_and_can_be_discarded(here, camera, tmp_path):
    for name in ("gone.mp4", "good.mp4"):
        camera.video(tmp_path / name)
        upload(here, name, (tmp_path / name).read_bytes())
    (here.videos / "gone.mp4").write_text("now the user's own")
    score_backlog(here.root)
    [[ticket]] = backlog.tickets(here).values()
    assert "good" in gallery(here) and "not a video" in ticket.problem
    backlog.discard(here, ticket)
    assert not backlog.tickets(here) and (here.videos / "gone.mp4").exists()


def test_forget_erases_tickets_the_bin_and_edited_comments(here, camera, tmp_path):
    for name in ("one.jpg", "two.jpg"):
        camera.photo(here.videos / "party" / name)
    rescore(here)
    clip, album = gallery(here)["clip"], gallery(here)["party"]
    for result in (clip, album):
        about = pick_of(result, result.moment_at(0))
        said = remark(result, Comment, "rater-1", text="First words", about=about).add(here)
        comments.edit_comment(here, said, "Second words", "rater-1")
    catalogue.remove(here, clip, "rater-1")
    previews.thumbnails(here, clip, clip.summary)
    backlog.enqueue(here, clip.source, clip.report.source_digest)
    content = camera.video(tmp_path / "waiting.mp4")
    upload(here, "waiting.mp4", (tmp_path / "waiting.mp4").read_bytes())

    for name in ("clip.mp4", "waiting.mp4", here.videos / "party/one.jpg"):
        forget(here, name)
    assert not (backlog.tickets(here) or journal.all_entries(here))
    for trace in (b" words", b"clip.mp4", b"waiting.mp4"):
        assert not anywhere(here.root, trace)
    assert anywhere(here.root, content.encode()) == [here.forgotten]
    with pytest.raises(SmilereelError, match="erased"):
        upload(here, "back.mp4", (tmp_path / "waiting.mp4").read_bytes())


def test_the_bin_keeps_footage_from_exports_and_labelling_until_restored(here):
    clip = gallery(here)["clip"]
    catalogue.remove(here, clip, "rater-1")
    assert not (Catalogue.of(here).listings or labelling.offers(here, "rater-1"))
    assert not list(Library.open(here.results).available())
    assert catalogue.restore_upload(here, clip.report.source_digest, "rater-2")
    assert Catalogue.of(here).listings and labelling.offers(here, "rater-1")


def test_search_takes_any_part_of_a_path_with_or_without_accents(here, camera):
    camera.video(here.videos / "Łódź/cámara A/clip.mp4")
    camera.photo(here.videos / "party/Zoe\u0308.jpg")
    rescore(here)

    def found(words):
        return [listing.name for listing in Catalogue.of(here).search(words)]

    assert found("lodz") == found("CAMARA a\\clip.mp4") == ["Łódź/cámara A/clip"]
    assert found("zoë") == found("zoe.jpg") == ["party"]
    assert len(found("clip")) == 2 and not found(here.root.name)


def test_messages_lose_the_servers_folders(here):
    said = f"{here.videos}/day 1/a.mp4: gone; see /mnt/big disk/b.log or https://example.org/x/y"
    assert without_paths(here, said) == "day 1/a.mp4: gone; see b.log or https://example.org/x/y"


def test_a_share_of_faces_goes_to_a_second_rater_and_disputes_come_back(here, monkeypatch):
    monkeypatch.setattr(labelling, "SECOND_RATER_SHARE", 1)
    first, second, *rest = labelling.offers(here, "rater-1")
    for offer in (first, second):
        answer(here, offer, 3, "rater-1")
    assert labelling.offers(here, "rater-1") == rest
    again = [o for o in labelling.offers(here, "rater-2") if o.task in (first.task, second.task)]
    for offer, grade in zip(again, (3, 0), strict=True):
        answer(here, offer, grade, "rater-2")
    [pair] = labelling.agreement(here)
    assert (pair.faces, pair.exact) == (2, 0.5)
    [disputed] = [offer for offer in labelling.offers(here, "rater-1") if offer not in rest]
    assert disputed.task == second.task
    answer(here, disputed, 1, "rater-1")
    assert labelling.offers(here, "rater-2") == rest


def test_dashboard_labels_are_ingested_and_a_doubted_one_comes_back(here):
    first, second, *_ = labelling.offers(here, "rater-1")
    entry_id = uuid4().hex
    for _ in range(2):
        labelling.save_answer(here, first.task, 4, "rater-1", entry_id)
    shutil.rmtree(here.state / "queue")  # as a rescore may, while a face is on screen
    answer(here, second, "cannot be judged", "rater-1")
    assert len(journal.entries(here, Label)) == 2 and not queue.waiting(here)
    take_labels(here)
    faces = Dataset.load(here.faces).table
    assert faces["smile"].dropna().tolist() == [4] and faces["hidden"].max() == 1

    here.trained.mkdir()
    doubted = faces.dropna(subset="smile").assign(label=4, grade=0.5)[["place", "label", "grade"]]
    doubted.to_csv(here.trained / "mistakes.csv", index=False)
    [back] = labelling.offers(here, "rater-1", mistakes.doubted_labels(here))
    assert back.task == first.task


def test_reviews_outlive_rescoring_and_the_report_tells_them_apart(here):
    clip = gallery(here)["clip"]
    chosen = [clip.moment_at(time) for time in (0, 0.4)]
    cover = next(moment for moment in chosen if moment != clip.apex)
    judge_summary(here, clip, chosen, None, "approved", "rater-1")
    thumbnail_choice(clip, cover, "rater-1").add(here)
    said = remark(clip, Comment, "rater-1", text="Big <b>smile</b>").add(here)
    with pytest.raises(SmilereelError, match="Only rater-1"):
        comments.delete_comment(here, said, "rater-2")
    answer(here, labelling.offers(here, "rater-1")[0], 0, "rater-1")

    smilereel.score(clip.source, here.results, preset="paper")
    again = Result.load(clip.folder)
    assert [m.time for m in reviewed_summary(again, Opinions.of(here)).moments] == [0, 0.4]
    report = html_report(here, again)
    assert f"The best moment is at 0:0{again.apex.time:.1f}" in report
    assert "Big &lt;b&gt;smile" in report and "rater-1 says Neutral" in report
    assert report.count("<figure>") == 2 and str(here.root) not in report


def test_an_export_is_refused_once_a_moment_on_screen_has_been_rejected(here):
    [highlight] = Library.open(here.results).available()
    shown = {"name": "clip", "content": highlight.content, "time": highlight.apex.time}
    order = downloads.Order(file="selects.edl", moments=[shown | {"verdict": ""}])
    assert b"clip.mp4" in downloads.export(here, order)
    judge_highlight(here, highlight.result, highlight.apex, "rejected", "rater-2")
    with pytest.raises(SmilereelError, match="nothing was exported"):
        downloads.export(here, order)


def test_the_study_counts_no_identical_pair(here):
    clip = gallery(here)["clip"]
    study.rate(here, clip, {"maem": 1, "maem_w": 5}, "rater-1")
    assert not list(study.to_rate(here, [clip], "rater-2"))
    assert study.ratings_table(here, [clip])["counted"].tolist() == [False, False]


@pytest.mark.usefixtures("yunet")
def test_the_stream_shows_each_frame_at_its_own_time(tmp_path):
    frames = [np.full((64, 64, 3), 20 + 20 * (n % 11), np.uint8) for n in range(100)]
    times = np.arange(100) * 1001 / 30000
    result = smilereel.score(write_video(tmp_path / "ramp.mp4", frames, times=times))
    assert playback.playing_rate(result) == 30
    with av.open(io.BytesIO(b"".join(stream(result, 2, 1)))) as sent:
        shown = [(f.time, f.to_ndarray(format="gray").mean()) for f in sent.decode(video=0)]
    assert [time for time, _ in shown] == pytest.approx(np.arange(30) / 30)
    assert [round(level / 20) - 1 for _, level in shown] == [n % 11 for n in range(60, 90)]


@pytest.mark.usefixtures("yunet")
def test_a_video_whose_rate_varies_plays_at_its_faster_one(tmp_path):
    times = np.r_[np.arange(20) / 5, 4 + np.arange(20) / 25]
    frames = [np.zeros((64, 64, 3), np.uint8)] * len(times)
    result = smilereel.score(write_video(tmp_path / "phone.mp4", frames, times=times))
    assert playback.playing_rate(result) == 25


def test_people_are_lettered():
    letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
    names = [*letters, *map("".join, product(letters, repeat=2)), "AAA"]
    assert list(map(playback.person_name, range(len(names)))) == names


def test_reviewers_at_once_lose_nothing(tmp_path):
    here = bare_workspace(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: Comment(who="a", content="x", text=str(n)).add(here), range(200)))
    assert len({entry.text for entry in journal.entries(here, Comment)}) == 200


@pytest.mark.parametrize(
    ("slip", "said"),
    [
        (("client_secret", "client_secert"), "client_secert is not a setting"),
        (('"hush"', '""'), "client_secret is empty"),
        (("[auth]", "[Auth]"), r"section called \[auth\]"),
        (("[auth]", ""), r"section called \[auth\]"),
    ],
)
def test_a_slip_in_the_secrets_never_turns_sign_in_off(slip, said, tmp_path):
    secrets = '[auth]\nredirect_uri="a"\ncookie_secret="b"\nclient_id="c"\nclient_secret="hush"\n'
    (tmp_path / ".streamlit").mkdir()
    slipped = (secrets + 'server_metadata_url="e"').replace(*slip)
    (tmp_path / ".streamlit/secrets.toml").write_text(slipped)
    with pytest.raises(SmilereelError, match=said) as refusal:
        SignIn.of(bare_workspace(tmp_path))
    assert "hush" not in str(refusal.value)
