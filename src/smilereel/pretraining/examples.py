"""Make the reader's training examples: a face, misplaced and damaged, and what is true of it."""

from dataclasses import dataclass, field

import cv2
import numpy as np
import pandas as pd
from numpy.random import Generator

from smilereel.arrays import Bools, Floats, Image
from smilereel.expressions import ACTION_UNITS, SMILE
from smilereel.faces import reader
from smilereel.faces.placement import CENTRE, box_in_chip, correction_of
from smilereel.geometry import CHIP, Similarity, jitter
from smilereel.pretraining import augment, occluders
from smilereel.pretraining.corpus import STATES, decode
from smilereel.pretraining.profiles import Profile, graft
from smilereel.pretraining.survey import Survey
from smilereel.pretraining.turns import TO_STAGE, render_turn

SHARES = {
    "events": 0.2,
    "news": 0.255,
    "profiles": 0.18,
    "genki": 0.18,
    "ferplus graded": 0.05,
    "ferplus": 0.12,
    "lfpw": 0.015,
}
STAGE_EMPHASIS = np.array([1, 1.6, 1.4, 1.1, 1.7, 2.3])  # the rare stages are drawn more often
# How far off a crop is placed, how often, and how much its expression then counts.
MISPLACEMENTS = np.array([1, 2.5, 5.5])
MISPLACEMENT_CHANCES = np.array([0.76, 0.15, 0.09])
MISPLACEMENT_WEIGHTS = np.array([1, 0.7, 0.15])
COARSE = 0.7  # picture pixels per chip pixel, below which a face has no detail to lose
COVERED, CLEAR = 0.7, 0.25  # shares of the mouth; between them people would disagree
IN_PLACE = Similarity(1, 0)
UPRIGHT = np.radians(25)  # a box fits a face that is rolled further only loosely


def _unknown(count: int) -> Floats:
    return np.full(count, np.nan)


@dataclass
class Example:
    """A crop and its targets. NaN stands for a target that is not known."""

    crop: Image
    face: float = np.nan
    hidden: float = np.nan
    eyes_shut: float = np.nan
    tongue: float = np.nan
    smile: float = np.nan
    weight: float = 0  # of the smile's loss
    correction: Floats = field(default_factory=lambda: _unknown(4))
    box: Floats = field(default_factory=lambda: _unknown(4))
    row: int = -1  # the face whose other labels still hold, if any


class Examples:
    """Draws examples from the training faces. `turned=False` leaves out every turned face."""

    def __init__(self, faces: pd.DataFrame, survey: Survey, turned: bool = True) -> None:
        self.faces = faces
        self.survey = survey
        self.allowed = turned | survey.frontal
        self._turned = turned
        self._frontal = survey.frontal
        self.pictures = [decode(image) for image in faces["image"]]
        self._source = faces["source"].to_numpy()
        self._states = faces[STATES].to_numpy()
        # A face that none of its ten taggers called happy is very likely a 0.
        self._presumed = (faces[SMILE].isna() & (faces["votes_happiness"] == 0)).to_numpy()
        self._smile = np.where(self._presumed, 0, faces[SMILE])
        usable = ~faces["held_out"].to_numpy() & self.allowed
        self._cumulative_chance = np.cumsum(_chances(faces, usable))
        self._with_background = np.flatnonzero(usable & (self._source != "ferplus"))
        self.alone = np.flatnonzero(usable & survey.alone & survey.exact)
        detailed = np.abs(survey.placements[:, 0]) > COARSE
        self._covered = np.flatnonzero(usable & detailed & (faces["hidden"] == 1))
        self.profiles = {
            row: Profile.of(self.pictures[row], survey.placement(row), points)
            for row, points in faces["profile_points"][faces["hidden"] == 0].dropna().items()
        }
        self._hosts = [profile for row, profile in self.profiles.items() if usable[row]]

    def chip(self, row: int, error: Similarity = IN_PLACE) -> Image:
        """Give a face's crop, undamaged."""
        return CHIP.cut(self.pictures[row], self.survey.placement(row) @ error)

    def draw(self, rng: Generator) -> Example:
        if rng.random() < 0.02:
            return Example(augment.degrade(self._toppled(rng), rng, 0.15), face=0, hidden=1)
        row = int(np.searchsorted(self._cumulative_chance, rng.random()))
        return self.of_face(row, rng)

    def of_face(self, row: int, rng: Generator) -> Example:
        example, face = self._placed(row, rng)
        if example.hidden != 1:
            self._alter(example, face, rng)
        coarse = abs(self.survey.placement(row).a) < COARSE
        example.crop = augment.degrade(example.crop, rng, 0.06 if coarse else 0.19)
        if rng.random() < 0.5:
            example.crop = cv2.flip(example.crop, 1)
            example.correction = example.correction * reader.MIRROR[reader.CORRECTION]
            example.box = example.box * reader.MIRROR[reader.BOX]
        return example

    def _placed(self, row: int, rng: Generator) -> tuple[Example, Similarity]:
        """The face's own labels on a misplaced crop, and where the face lies in that crop."""
        picture, placement = self.pictures[row], self.survey.placement(row)
        hidden, eyes_shut, tongue = self._states[row]
        exact = self.survey.exact[row]
        box = _unknown(4)
        if exact and abs(np.angle(placement.a)) < UPRIGHT:
            box = box_in_chip(self.survey.boxes[row], placement)
        can_turn = self._turned and self._frontal[row] and abs(placement.a) > COARSE and hidden != 1
        if can_turn and rng.random() < 0.4:
            picture = render_turn(picture, placement, self._background(rng), rng)
            placement, box = TO_STAGE, _unknown(4)
        elif row in self.profiles and rng.random() < 0.5:
            picture = graft(self.profiles[row], self._hosts[rng.integers(len(self._hosts))], rng)
            placement, box, eyes_shut = TO_STAGE, _unknown(4), np.nan

        # The reader places an unreadable face badly, and must know it wherever it ends up.
        level = rng.choice(len(MISPLACEMENTS), p=None if hidden == 1 else MISPLACEMENT_CHANCES)
        off = MISPLACEMENTS[level]
        error = jitter(CHIP, rng, 0.04 * off, 0.04 * off, 4.5 * off)
        crop = CHIP.cut(picture, placement @ error)
        if rng.random() < 0.4:
            crop, _ = augment.turn(crop, CHIP.base, rng, 0.04)
        if np.isnan(hidden) and (exact or rng.random() < 0.3):
            hidden = 0  # the posed sets have few covered mouths
        example = Example(
            crop,
            face=np.nan if hidden == 1 else 1,
            hidden=hidden,
            eyes_shut=np.nan if hidden == 1 else eyes_shut,
            tongue=tongue,
            smile=self._smile[row],
            weight=MISPLACEMENT_WEIGHTS[level] * (0.15 if self._presumed[row] else 1),
            correction=correction_of(error.inverse) if exact else _unknown(4),
            box=box,
            row=row,
        )
        return example, error.inverse

    def _alter(self, example: Example, face: Similarity, rng: Generator) -> None:
        """By chance, cover the face, blur it, cut it off or draw a tongue on it."""
        row, chance = example.row, rng.random()
        if chance < 0.17:
            self._occlude(example, face, rng)
        elif chance < 0.19:
            example.crop = augment.blur_beyond_reading(example.crop, rng)
            example.hidden = 1
            example.weight *= 0.1
            example.face = example.eyes_shut = example.tongue = np.nan
            example.row = -1
        elif chance < 0.23:
            example.crop = augment.cut_by_edge(example.crop, rng)
            example.eyes_shut = np.nan
        elif chance < 0.26 and self._frontal[row] and np.isfinite(example.box[0]):
            to_crop = face @ self.survey.placement(row).inverse
            shape = to_crop(self.survey.shapes[row])
            example.crop = occluders.stick_out_tongue(example.crop, shape, rng)
            example.tongue = 1
            example.smile = np.minimum(example.smile / 2, 1.5)
            example.row = -1

    def _occlude(self, example: Example, face: Similarity, rng: Generator) -> None:
        covered = 0.0
        for _ in range(1 + (rng.random() < 0.3)):  # such as a cup, and the hand that holds it
            texture = self._obstacle(rng) if rng.random() < 0.5 else self._background(rng)
            example.crop, share = occluders.occlude(example.crop, face, texture, rng)
            covered = max(covered, share)
        example.eyes_shut = np.nan
        if covered > CLEAR:
            example.hidden = min((covered - CLEAR) / (COVERED - CLEAR), 1)
            example.weight *= 0.1 if covered > COVERED else 0.5
            example.tongue = np.nan
            example.row = -1

    def _toppled(self, rng: Generator) -> Image:
        """A face too far on its side to be set upright in one step."""
        row = int(rng.choice(self._with_background))
        turn = complex(np.exp(1j * np.radians(rng.uniform(75, 285))))
        error = jitter(CHIP, rng, 0.15, 0.15, 0) @ Similarity(turn, CENTRE - turn * CENTRE)
        return self.chip(row, error)

    def _obstacle(self, rng: Generator) -> Image:
        """A crop of a face labelled hidden, which has a real hand or the like over its mouth."""
        if not len(self._covered):
            return self._background(rng)
        return self.chip(int(rng.choice(self._covered)), jitter(CHIP, rng, 0.1, 0.1, 12))

    def _background(self, rng: Generator) -> Image:
        """A crop from beside a face: hair, a shoulder, a wall."""
        return self.chip(int(rng.choice(self._with_background)), augment.astray(CHIP, rng))


def _chances(faces: pd.DataFrame, usable: Bools) -> Floats:
    """Each face's chance of being drawn: its set's share, divided in favour of rare labels."""
    smile = faces[SMILE]
    labelled = smile.notna() | faces[ACTION_UNITS[0]].notna()
    group = faces["source"].mask((faces["source"] == "ferplus") & labelled, "ferplus graded")
    emphasis = pd.Series(STAGE_EMPHASIS[smile.fillna(0).round().astype(int)] * usable)
    emphasis *= np.where((group == "profiles") & (smile >= 2), 1.8, 1)
    emphasis *= 1 + 1.5 * faces["eyes_shut"].fillna(0) + 5 * faces["tongue"].fillna(0)
    emphasis *= 1 + faces["hidden"].fillna(0)
    chances = (group.map(SHARES) * emphasis / emphasis.groupby(group).transform("sum")).fillna(0)
    return np.asarray(chances / chances.sum())
