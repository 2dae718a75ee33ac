from itertools import combinations

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smilereel.moments import group
from smilereel.moments.looks import looks_of, steadiness
from smilereel.moments.merit import video_merit
from smilereel.moments.presence import Sightings, group_scores, through_gaps
from smilereel.moments.smoothing import rolling, smooth_tracks
from smilereel.moments.story import tell_story
from smilereel.moments.summary import summarise

seeded = settings(derandomize=True, deadline=None, database=None)
faces = st.lists(st.tuples(st.floats(0, 5), st.floats(5, 300), st.floats(0, 2000)), min_size=1)
curves = st.lists(st.just(np.nan) | st.floats(0, 5).map(lambda x: round(x, 4)), max_size=300)


def weighted(faces, alpha=0.3, beta=1):
    grades, sizes, distances = np.array(faces, float).T
    frame = np.zeros(len(faces), int)
    return group.maem_w(frame, grades, group.face_weights(frame, sizes, distances, alpha, beta), 1)[
        0
    ]


def test_a_row_of_three_faces():
    row = [(1, 30, 100), (4, 60, 0), (1, 30, 100)]
    assert group.maem(np.zeros(3, int), np.array([1, 4, 1]), 1)[0] == 2
    assert weighted(row) == pytest.approx(2.765, abs=5e-4)
    assert weighted(row, alpha=0) == pytest.approx(2.5)
    assert weighted(row, alpha=0, beta=2) == pytest.approx(1.25)


def test_a_frame_without_faces_has_no_score():
    assert np.isnan(group.maem(np.array([0, 2]), np.array([1.0, 3.0]), 3)).tolist() == [0, 1, 0]


@seeded
@given(faces)
def test_the_group_lies_between_its_faces_whatever_their_order_or_the_picture_size(faces):
    grades = [grade for grade, _, _ in faces]
    assert min(grades) - 1e-9 <= weighted(faces) <= max(grades) + 1e-9
    assert weighted(faces[::-1]) == pytest.approx(weighted(faces))
    if max(distance for _, _, distance in faces) > 1e-6:
        assert weighted([(g, 3 * s, 3 * d) for g, s, d in faces]) == pytest.approx(weighted(faces))


@seeded
@given(curves, st.integers(1, 12))
def test_a_summary_is_distinct_scored_ordered_and_as_long_as_it_can_be(curve, length):
    scores = np.array(curve, float)
    rows = summarise(scores, length)
    distinct = len(set(scores[~np.isnan(scores)]))
    assert len(rows) == len(set(scores[rows])) == min(length, distinct)
    assert (np.diff(rows) > 0).all() and not np.isnan(scores[rows]).any()


@pytest.mark.parametrize("seed", range(10))
def test_the_summary_is_the_best_k_means_clustering(seed):
    scores = np.random.default_rng(seed).uniform(0, 5, 25)
    splits = (np.split(np.sort(scores), cuts) for cuts in combinations(range(1, 25), 2))
    best = min(splits, key=lambda clusters: sum(len(c) * c.var() for c in clusters))
    expected = [cluster[np.abs(cluster - cluster.mean()).argmin()] for cluster in best]
    assert sorted(scores[summarise(scores, 3)]) == expected


def sightings(*people, sharpness=None, eyes_shut=None):
    """Each person is a grade per frame, at 25 a second: NaN where missed, and -1 where hidden."""
    grades = np.array(people, float).T
    frame, track = np.nonzero(~np.isnan(grades))
    times = np.arange(len(grades)) / 25
    seen = grades[frame, track]
    read = seen >= 0
    smooth = np.full(len(seen), np.nan)
    smooth[read] = smooth_tracks(track[read], times[frame[read]], seen[read], 0.2)
    ones = np.ones(len(frame))
    sharp = ones if sharpness is None else sharpness[frame]
    shut = 0 * ones if eyes_shut is None else eyes_shut[frame]
    return times, Sightings(frame, track, smooth, 0.3 * ones, 40 * ones, ones, sharp, shut, ones)


def group_of(times, faces):
    members = through_gaps(times, np.zeros(len(times), int), faces)
    return group_scores(members, faces, len(times), alpha=0.3, beta=1)


def apex_of(*people, **flaws):
    times, faces = sightings(*people, **flaws)
    group, shots = group_of(times, faces), np.zeros(len(times), int)
    merit = video_merit(times, shots, group, faces, looks_of(group, faces, times))
    return np.nanargmax(merit)


def smile(peak=3.0, at=150):
    return 1 + (peak - 1) * np.exp(-(((np.arange(250) - at) / 20) ** 2))


@pytest.mark.parametrize("where", [0, 40, 249])
def test_a_glitch_is_not_the_apex(where):
    grades = smile()
    grades[where] = 5
    assert abs(apex_of(grades) - 150) <= 4


def test_missing_the_unsmiling_person_is_not_the_apex():
    glum = np.zeros(250)
    glum[30:60] = np.nan
    assert abs(apex_of(smile() + 1, glum) - 150) <= 4


def test_a_glimpse_of_a_face_is_not_the_apex():
    person, glimpse = smile(), np.full(250, np.nan)
    person[:80], glimpse[5:7] = np.nan, 5
    assert abs(apex_of(person, glimpse) - 150) <= 4


def test_a_blurred_peak_yields_to_a_sharp_frame_beside_it():
    sharpness = np.ones(250)
    sharpness[145:156] = 0.5
    assert 5 < abs(apex_of(smile(), sharpness=sharpness) - 150) < 9


def test_the_frame_in_which_a_face_is_first_found_is_not_the_apex():
    grades = np.linspace(3.2, 2.5, 250)
    assert apex_of(grades) < 5  # the video's own start says nothing against it
    grades[:50] = np.nan
    assert 55 < apex_of(grades) < 70


def test_a_blink_is_avoided_but_eyes_narrowed_by_laughter_are_not():
    blink = np.zeros(250)
    blink[146:155] = 0.9
    assert 4 < abs(apex_of(smile(), eyes_shut=blink) - 150) < 13
    assert abs(apex_of(smile(), eyes_shut=smile() / 15) - 150) <= 4


@pytest.mark.parametrize("lost", [np.nan, -1])
def test_the_group_holds_steady_while_someone_is_lost_or_hidden_for_a_moment(lost):
    glum = np.zeros(250)
    glum[100:140] = lost
    scores = group_of(*sightings(np.full(250, 4), glum))
    assert scores.score == pytest.approx(2)
    assert scores.std[120] > 1.5 * scores.std[50]


def test_someone_who_leaves_fades_from_the_group():
    glum = np.zeros(250)
    glum[100:] = np.nan
    curve = group_of(*sightings(np.full(250, 4), glum)).score
    assert (curve[99], curve[130]) == pytest.approx((2, 4))
    assert np.abs(np.diff(curve)).max() < 0.2


def test_one_face_does_not_speak_for_those_who_cannot_be_read():
    laugher = np.r_[np.full(125, 4), np.full(125, 3)]
    others = np.r_[np.full(125, -1), np.full(125, 3)]
    assert apex_of(laugher, others, others) >= 125
    scores = group_of(*sightings(laugher, others, others))
    assert scores.std[0] > 1 > 0.3 > scores.std[200]


def story(*people, length=5, shots=None, **flaws):
    times, faces = sightings(*people, **flaws)
    scores = group_of(times, faces)
    shots = np.zeros(len(times), int) if shots is None else shots
    counts = np.bincount(faces.frame, faces.scored, len(times))
    frames = {"time": times, "shot": shots, "n_faces": counts}
    frames |= {"group": scores.score, "group_std": scores.std}
    merit = {
        "merit": video_merit(times, shots, scores, faces, looks_of(scores, faces, times)),
        "looks": looks_of(scores, faces, times).overall,
    }
    return tell_story(frames, merit, length)


@seeded
@given(curves.filter(lambda curve: np.isfinite(curve).any()), st.integers(1, 12))
def test_a_story_has_the_apex_and_no_two_frames_close_together(curve, length):
    rows = story(curve, length=length)
    assert apex_of(curve) in rows and len(rows) <= length
    assert (np.diff(rows) / 25 >= 0.5).all() and not np.isnan(np.array(curve)[rows]).any()


def test_a_story_has_a_frame_of_each_cluster():
    moods = np.repeat([1, 0, 4, 2, 3], [300, 40, 40, 40, 40])
    assert moods[story(moods)].tolist() == [1, 0, 4, 2, 3]


def test_a_quick_onset_does_not_take_the_whole_story():
    onset = np.interp(np.arange(500), [100, 107], [0, 4])
    assert np.sort(np.diff(summarise(onset, 5)))[1] < 5
    rows = story(onset)
    assert len(rows) == 5 and np.diff(rows).min() >= 13 and np.ptp(rows) > 350


def test_a_story_shows_a_held_expression_sooner_than_one_in_passing():
    curve = np.interp(np.arange(500), [100, 125, 300, 310, 400, 410], [0, 4, 4, 1.6, 1.6, 0])
    assert sorted(curve[story(curve, length=3)]) == pytest.approx([0, 1.6, 4])


def test_a_story_is_short_sooner_than_alike():
    assert len(story(np.full(40, 3))) == 1


def test_a_story_shows_no_blur_blink_or_hidden_face():
    wave = 2 + 2 * np.sin(np.arange(1000) / 60)
    beat = np.arange(1000) % 50
    rows = story(
        wave,
        np.where((beat >= 25) & (beat < 35), -1, wave),
        sharpness=np.where(beat < 12, 0.3, 1),
        eyes_shut=np.where((beat >= 12) & (beat < 25), 0.9, 0),
    )
    assert len(rows) == 5 and (beat[rows] >= 35).all()


def test_a_story_visits_each_shot():
    shots = np.repeat([0, 1, 2], [300, 100, 100])
    assert shots[story(np.full(500, 2), length=3, shots=shots)].tolist() == [0, 1, 2]


def test_where_nobody_smiles_the_apex_is_not_a_blink():
    flicker = np.where(abs(np.arange(250) - 100) < 10, 0.3, 0.1)
    assert abs(apex_of(flicker, eyes_shut=np.where(flicker > 0.2, 0.9, 0)) - 100) >= 10


def test_a_face_is_steady_unless_it_crosses_its_own_width_several_times_a_second():
    times = np.arange(20) / 20
    lefts = np.r_[np.zeros(10), 20 * np.arange(10)]  # then 400 pixels a second
    outlines = np.c_[lefts, np.zeros(20), np.full((20, 2), 100)]
    steady = steadiness(np.zeros(20, int), times, outlines)
    assert steady[:9] == pytest.approx(1) and steady[12:] == pytest.approx(0.5)


def test_a_window_spans_seconds_and_not_samples_where_a_skim_is_sparse_or_close():
    times = np.r_[np.arange(20), 20 + np.arange(8) / 7.5, np.arange(22, 40)]
    blinks = np.isin(np.arange(len(times)), [10, 24]).astype(float)
    assert np.flatnonzero(rolling(blinks, times, 0.5, np.max)).tolist() == [10, 22, 23, 24, 25, 26]
