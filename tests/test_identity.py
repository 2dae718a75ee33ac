"""Footage is its content: results, reviews, labels and splits follow it, and not its name."""

import shutil

import pandas as pd
import pytest

import smilereel
from helpers.shoots import gallery, label, rescore, snapshot, take_labels
from smilereel.labels.dataset import Dataset
from smilereel.media.sources import survey
from smilereel.review import journal, queue
from smilereel.review.opinions import Opinions, remark, thumbnail_choice
from smilereel.scoring import measurer
from smilereel.selects.library import Library


@pytest.fixture
def photos_scored(monkeypatch):
    names, observe = [], measurer.observe_album

    def counting(photos, *arguments):
        names.extend(photo.name for photo in photos)
        return observe(photos, *arguments)

    monkeypatch.setattr(measurer, "observe_album", counting)
    return names


def labelled(here):
    """Each face's grade, by the hash of its picture."""
    return Dataset.load(here.faces).table.set_index("picture")["smile"].to_dict()


def test_a_second_card_at_the_same_place_keeps_the_first_cards_results(here, camera):
    card = here.videos / "card"
    first = {camera.video(card / "C0001.MP4"), camera.photo(card / "IMG_1.jpg")}
    rescore(here)
    before = snapshot(here.results)
    second = {camera.video(card / "C0001.MP4"), camera.photo(card / "IMG_1.jpg")}
    rescore(here)
    results = gallery(here)
    assert snapshot(here.results).items() >= before.items()
    assert results["card"].contents | results["card/C0001"].contents == first
    assert results["card-2"].contents | results["card/C0001-2"].contents == second
    assert not rescore(here)


def test_a_card_that_comes_back_is_not_scored_again(here, camera):
    camera.video(clip := here.videos / "C0001.MP4")
    first = clip.read_bytes()
    rescore(here)
    camera.video(clip)
    rescore(here)
    clip.write_bytes(first)
    assert [outcome.report for outcome in rescore(here)] == [None]
    assert list(gallery(here)) == ["C0001", "C0001-2"]


@pytest.mark.parametrize("old", ["a.mp4", "album"])
def test_moved_footage_takes_its_result_along(old, here, camera, photos_scored):
    camera.video(here.videos / "a.mp4")
    camera.photo(here.videos / "album/1.jpg")
    rescore(here)
    (here.videos / "day 2").mkdir()
    new = (here.videos / old).rename(here.videos / "day 2" / old.replace("a", "b", 1))
    assert [outcome.report for outcome in rescore(here)] == [None]
    results = gallery(here)
    assert len(results) == 2 and results[f"day 2/{new.stem}"].source == new
    assert photos_scored == ["1.jpg"]


def test_two_videos_that_swap_names_keep_their_own_results(here, camera):
    a, b, aside = (here.videos / name for name in ("a.mp4", "b.mp4", "aside"))
    contents = {"b.mp4": camera.video(a), "a.mp4": camera.video(b)}
    rescore(here)
    a.rename(aside), b.rename(a), aside.rename(b)
    rescore(here)
    assert {r.source.name: r.report.source_digest for r in gallery(here).values()} == contents
    assert len(gallery(here)) == 2


def test_a_few_photos_copied_off_a_card_do_not_replace_its_result(here, camera):
    contents = {camera.photo(here.videos / f"card/{n}.jpg") for n in range(3)}
    rescore(here)
    (here.videos / "best").mkdir()
    shutil.copy(here.videos / "card/1.jpg", here.videos / "best")
    shutil.rmtree(here.videos / "card")
    rescore(here)
    assert gallery(here)["card"].contents == contents and len(gallery(here)["best"].contents) == 1


def test_an_album_that_grows_scores_one_photo_and_equals_one_scored_whole(
    here, camera, photos_scored, tmp_path
):
    album = here.videos / "party"
    for name in ("2.jpg", "3.jpg", "4.jpg"):
        camera.photo(album / name)
    rescore(here)
    photos_scored.clear()
    camera.photo(album / "1.jpg")
    (album / "3.jpg").rename(album / "9.jpg")
    (album / "4.jpg").unlink()
    rescore(here)
    assert photos_scored == ["1.jpg"] and list(gallery(here)) == ["party"]
    grown, whole = gallery(here)["party"], smilereel.score(album, tmp_path / "whole")
    for ours, theirs in zip(
        [grown.apex, *grown.summary], [whole.apex, *whole.summary], strict=True
    ):
        assert (ours.photo, ours.group) == (theirs.photo, pytest.approx(theirs.group, abs=1e-4))
    for table in ("frames.csv", "faces.csv", "merit.csv"):
        pd.testing.assert_frame_equal(
            pd.read_csv(grown.folder / table), pd.read_csv(whole.folder / table), atol=1e-4
        )


@pytest.mark.parametrize("results_kept", [True, False])
def test_an_albums_reviews_outlive_a_new_photo(results_kept, here, camera):
    for name in ("2.jpg", "3.jpg"):
        camera.photo(here.videos / "party" / name)
    rescore(here)
    album = gallery(here)["party"]
    remark(album, journal.Comment, "rater-1", text="Too dark").add(here)
    remark(album, journal.SummaryVerdict, "rater-1", decision="rejected").add(here)
    thumbnail_choice(album, album.moment_at(1), "rater-1").add(here)

    camera.photo(here.videos / "party/1.jpg")
    (here.videos / "party/3.jpg").rename(here.videos / "party/0.jpg")
    if not results_kept:
        shutil.rmtree(here.results)
    rescore(here)
    album, opinions = gallery(here)["party"], Opinions.of(here)
    assert [comment.text for comment in opinions.on(album, journal.Comment)] == ["Too dark"]
    assert (opinions.verdict(album), opinions.cover(album).photo) == ("rejected", "0.jpg")
    assert not list(Library.open(here.results).available())


def test_a_rejected_photo_stays_rejected_in_another_album(here, camera):
    for name in ("bad/1.jpg", "bad/2.jpg", "bad/3.jpg", "good/4.jpg", "good/5.jpg"):
        camera.photo(here.videos / name)
    rescore(here)
    remark(gallery(here)["bad"], journal.SummaryVerdict, "rater-1", decision="rejected").add(here)
    (here.videos / "bad/1.jpg").rename(here.videos / "good/1.jpg")
    rescore(here)
    assert {h.path.name for h in Library.open(here.results).available()} == {"4.jpg", "5.jpg"}


def test_another_expression_gets_a_result_of_its_own(camera, tmp_path):
    camera.video(clip := tmp_path / "a.mp4")
    folders = [
        smilereel.score(clip, tmp_path / "out", expression=expression).folder.name
        for expression in ("smile", "surprise", "smile")
    ]
    assert folders == ["a", "a-surprise", "a"]


def test_a_results_folder_inside_another_is_left_alone(camera, tmp_path):
    camera.video(clip := tmp_path / "a.mp4")
    inner = smilereel.score(clip, tmp_path / "out/paper", preset="paper")
    before = snapshot(inner.folder)
    assert smilereel.score(clip, tmp_path / "out").folder == tmp_path / "out/a"
    assert snapshot(inner.folder) == before


def test_no_result_is_written_into_a_footage_folder_or_hides_one(camera, tmp_path):
    camera.video(tmp_path / "party/cards/a.mp4")
    camera.video(tmp_path / "party.mp4")
    result = smilereel.score(tmp_path / "party.mp4", tmp_path)
    assert result.folder.name == "party-2"
    shutil.copytree(result.folder, tmp_path / "party", dirs_exist_ok=True)
    assert [source.path.name for source in survey([tmp_path]).sources] == ["party.mp4", "a.mp4"]


def test_links_that_lead_nowhere_are_named(camera, tmp_path):
    camera.video(tmp_path / "a.mp4")
    (tmp_path / "loop.mp4").symlink_to("loop.mp4")
    (tmp_path / "card").symlink_to("unplugged/card")
    found = survey([tmp_path])
    assert len(found.sources) == 1
    assert [problem.removeprefix(f"{tmp_path}/") for problem in found.problems] == [
        "card: a link to unplugged/card, which leads to no file",
        "loop.mp4: a link to loop.mp4, which leads to no file",
    ]
    with pytest.raises(smilereel.SmilereelError, match="leads to no file"):
        smilereel.score(tmp_path / "loop.mp4")


@pytest.fixture(params=["dropped", "imported"])
def table(request, here, tmp_path):
    """Write a table of frames of the card's clip, and ingest it."""

    def write(grades, name="team.csv", rater="rater-1"):
        folder = here.labels if request.param == "dropped" else tmp_path
        rows = [f"{tmp_path}/C0001.MP4,{n / 5},{grade},{rater}" for n, grade in enumerate(grades)]
        (folder / name).write_text("\n".join(["video,time,smile,rater", *rows]))
        return take_labels(here, *[folder / name] * (request.param == "imported"))

    write.dropped = request.param == "dropped"
    return write


def test_labels_keep_their_frames_when_the_card_is_swapped(table, here, camera, tmp_path):
    camera.video(tmp_path / "C0001.MP4")
    table([2, 3, 4, 3, 2])
    first = labelled(here)
    camera.video(tmp_path / "C0001.MP4")
    report = table([2, 3, 4, 3, 2])
    assert labelled(here) == first
    assert table.dropped or "have changed since they were copied" in " ".join(report.warnings)

    table([2, 3, 4, 3, 5])
    assert labelled(here).keys() == first.keys() and sorted(labelled(here).values())[-1] == 5

    table([3, 3], "second card.csv", "rater-2")
    assert [grade for face, grade in labelled(here).items() if face not in first] == [3, 3]
    assert Dataset.load(here.faces).table["group"].nunique() == 2


def test_a_table_reused_for_the_next_card_gets_that_cards_frames(table, here, camera, tmp_path):
    camera.video(tmp_path / "C0001.MP4")
    table([2, 3, 4])
    first = labelled(here)
    camera.video(tmp_path / "C0001.MP4")
    table([4, 3, 2])
    now = labelled(here)
    assert sorted(grade for face, grade in now.items() if face not in first) == [2, 3, 4]
    assert {face: now[face] for face in now.keys() & first.keys()} == (
        {} if table.dropped else first
    )


def test_a_dropped_table_that_is_renamed_keeps_its_frames(here, camera, tmp_path):
    camera.video(clip := tmp_path / "C0001.MP4")
    (here.labels / "a.csv").write_text(f"video,time,smile\n{clip},0.2,3\n")
    take_labels(here)
    first = labelled(here)
    camera.video(clip)
    (here.labels / "a.csv").rename(here.labels / "b.csv")
    take_labels(here)
    assert labelled(here) == first


def test_a_renamed_video_is_one_group(here, camera, tmp_path):
    camera.video(tmp_path / "a.mp4")
    shutil.copy(tmp_path / "a.mp4", tmp_path / "b.mp4")
    (tmp_path / "team.csv").write_text("video,time,smile\na.mp4,0,3\nb.mp4,0.6,3\n")
    take_labels(here, tmp_path / "team.csv")
    assert Dataset.load(here.faces).table["group"].tolist() == 2 * [
        Dataset.load(here.faces).table["group"][0]
    ]


def test_an_albums_faces_stay_in_one_split_as_it_grows(here, camera):
    album_of = {
        camera.photo(here.videos / f"{album}/{n}.jpg"): album for album in "abcd" for n in range(3)
    }
    for newest in range(3, 5):
        rescore(here)
        for face in {face.content: face for face in queue.waiting(here)}.values():
            label(here, face)
        take_labels(here)
        album_of |= {camera.photo(here.videos / f"{a}/{newest}.jpg"): a for a in "abcd"}
    rows = pd.read_csv(here.labels / "review/labels.csv")
    splits = rows.groupby(rows["import_footage"].map(album_of))["split"].agg(set)
    assert sorted(map(sorted, splits)) == [["train"]] * 3 + [["validation"]]
    faces = Dataset.load(here.faces).table
    assert len(faces) == 16 and faces.groupby("group")["split"].nunique().tolist() == [1] * 4
