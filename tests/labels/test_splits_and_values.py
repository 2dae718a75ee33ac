"""Seeded properties of splitting and of reading typed values."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smilereel.labels import values
from smilereel.labels.splits import Claim, assign, group_pictures

SHARES = {"train": 0.65, "validation": 0.2, "test": 0.15}
seeded = settings(derandomize=True, deadline=None, database=None)
ties = st.lists(st.sampled_from([f"tie{n}" for n in range(15)]), max_size=2).map(tuple)
pictures = st.integers(0, 60).map(str)
free_claims = st.lists(st.builds(Claim, pictures, ties, st.just(values.SPLITS)))
stated = st.sampled_from([values.SPLITS, ("test",), ("train",), ("train", "validation")])
any_claims = st.lists(st.builds(Claim, pictures, ties, stated))


@seeded
@given(free_claims, st.randoms())
def test_a_group_is_on_one_side_whatever_the_order_of_the_rows(claims, random):
    sides, groups = assign(claims, {}, SHARES), group_pictures(claims)
    assert len({(groups[c.picture], sides[c.picture]) for c in claims}) == len(set(groups.values()))
    assert assign(random.sample(claims, len(claims)), {}, SHARES) == sides


@seeded
@given(any_claims, any_claims, any_claims)
def test_no_picture_ever_changes_side(first, second, third):
    ledger = assign(first, {}, SHARES)
    assert assign(first + third, assign(second, ledger, SHARES), SHARES).items() >= ledger.items()


@seeded
@given(any_claims)
def test_a_picture_that_any_row_puts_in_test_is_in_test(claims):
    sides = assign(claims, {}, SHARES)
    assert all(sides[claim.picture] == "test" for claim in claims if claim.allowed == ("test",))


def test_a_subject_keeps_its_side_even_after_its_first_pictures_have_gone():
    ledger = assign([Claim("a", ("subject",), ("test",))], {}, SHARES)
    assert assign([Claim("b", ("subject",))], ledger, SHARES)["b"] == "test"


def test_the_shares_are_met():
    sides = assign([Claim(str(n), ()) for n in range(200)], {}, SHARES)
    assert Counter(sides.values()) == {"train": 130, "validation": 40, "test": 30}


@seeded
@given(st.integers(0, 2_000_000), st.sampled_from(".,"))
def test_a_time_reads_the_same_however_it_is_written(hundredths, mark):
    minutes, seconds = divmod(hundredths / 100, 60)
    hours, minute = divmod(int(minutes), 60)
    for text in (
        f"{hundredths / 100}",
        f"{minutes:.0f}:{seconds:05.2f}",
        f"{hours}:{minute:02}:{seconds:05.2f}",
    ):
        assert values.seconds(text.replace(".", mark)) == pytest.approx(hundredths / 100)


@seeded
@given(st.text() | st.floats().map(str))
def test_any_text_is_a_grade_on_the_scale_or_an_error_that_quotes_it(text):
    try:
        assert 0 <= values.grade("smile", text) <= 5
    except ValueError as error:
        assert repr(text) in str(error)


def test_a_number_that_contradicts_its_stage_is_refused():
    with pytest.raises(ValueError, match="stage's name"):
        values.grade("smile", "4 Small Laugh")
