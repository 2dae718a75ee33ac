"""In any order of events, nothing that was not named is lost, and nothing forgotten remains."""

import shutil
from itertools import count
from pathlib import Path
from tempfile import mkdtemp

import pandas as pd
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from helpers.shoots import (
    Camera,
    bare_workspace,
    forget,
    gallery,
    label,
    rescore,
    sha256,
    snapshot,
    take_labels,
)
from smilereel.labels.dataset import Dataset
from smilereel.reporting import previews
from smilereel.review import journal, queue
from smilereel.review.candidates import candidates_of
from smilereel.review.opinions import Opinions, remark

FOLDERS = st.sampled_from(["card", "day 1", "day 2"])
NAMES = st.sampled_from(["C0001.MP4", "C0002.MP4", "IMG_1.jpg", "IMG_2.jpg", "IMG_3.jpg"])
ANY = st.integers(0, 50)


def pick(options, number):
    return sorted(options)[number % len(options)]


class Shoot(RuleBasedStateMachine):
    def __init__(self, camera, scratch):
        super().__init__()
        self.camera, self.numbers = camera, count()
        self.here = bare_workspace(Path(mkdtemp(dir=scratch)))
        self.scored_videos = set()
        self.comments = {}  # text: the footage that it was about
        self.grades = {}  # the pixel hash of a labelled picture: its footage and its grade
        self.traces = {}  # a picture that we made: its footage
        self.forgotten = set()

    def files(self):
        return {path: sha256(path) for path in self.here.videos.glob("*/*")}

    @initialize()
    def start(self):
        for name in ("C0001.MP4", "IMG_1.jpg", "IMG_2.jpg"):
            self.add("card", name)
        self.rescore()

    @rule(folder=FOLDERS, name=NAMES)
    def add(self, folder, name):
        """Over a file that is there already, it is a swapped card."""
        shoot = self.camera.video if name.endswith("MP4") else self.camera.photo
        shoot(self.here.videos / folder / name)

    @rule(folder=FOLDERS)
    def swap_the_whole_card(self, folder):
        for path in sorted(self.here.videos.glob(f"{folder}/*")):
            self.add(folder, path.name)

    @rule(which=ANY, folder=FOLDERS, rename=st.booleans())
    def move_or_rename(self, which, folder, rename):
        path = pick(self.files(), which)
        to = self.here.videos / folder / path.name
        to = to.with_stem(f"take {next(self.numbers)}") if rename or to.exists() else to
        to.parent.mkdir(exist_ok=True)
        path.rename(to)

    @rule(folder=FOLDERS, to=FOLDERS)
    def move_a_folder(self, folder, to):
        if (self.here.videos / folder).exists() and not (self.here.videos / to).exists():
            shutil.move(self.here.videos / folder, self.here.videos / to)

    @rule()
    def rescore(self):
        rescore(self.here)
        results = gallery(self.here).values()
        for path, content in self.files().items():
            holders = [r for r in results if (path, content) in {i[::2] for i in r.items.values()}]
            assert len(holders) == (content not in self.forgotten)
            if holders and path.suffix == ".MP4":
                self.scored_videos.add(content)
                assert sum(content in result.contents for result in results) == 1
        for result in results:
            self.traces |= {
                f.picture(self.here): f.content for f in candidates_of(self.here, result)
            }
            if (result.folder / "apex.jpg").exists():
                [preview] = previews.frames(self.here, result, [result.apex])
                for picture in (preview, result.folder / "apex.jpg"):
                    self.traces[picture.read_bytes()] = result.item_at(result.apex).sha256

    @precondition(lambda self: gallery(self.here))
    @rule(which=ANY)
    def review(self, which):
        result = gallery(self.here)[pick(gallery(self.here), which)]
        text = f"Comment {next(self.numbers)}"
        remark(result, journal.Comment, "rater-1", text=text).add(self.here)
        self.comments[text] = result.contents

    @precondition(lambda self: queue.waiting(self.here))
    @rule(grade=st.integers(2, 4))
    def label_in_the_dashboard(self, grade):
        face = queue.waiting(self.here)[0]
        label(self.here, face, grade)
        self.note_new_label(face.content, grade)

    @rule(which=ANY, grade=st.integers(2, 4), dropped=st.booleans())
    def label_in_a_table(self, which, grade, dropped):
        path, content = pick(self.files().items(), which)
        if content in self.forgotten or any(content == known for known, _ in self.grades.values()):
            return
        table = (self.here.labels if dropped else self.here.root) / f"{next(self.numbers)}.csv"
        place = (
            f"video,time\n{grade},{path},0.4" if path.suffix == ".MP4" else f"image\n{grade},{path}"
        )
        table.write_text(f"smile,{place}\n")
        self.note_new_label(content, grade, *[table] * (not dropped))

    def note_new_label(self, content, grade, *sources):
        take_labels(self.here, *sources)
        [new] = set(Dataset.load(self.here.faces).table["picture"]) - self.grades.keys()
        self.grades[new] = content, grade

    @rule(which=ANY, by_result=st.booleans())
    def forget(self, which, by_result):
        if by_result and (results := gallery(self.here)):
            result = results[pick(results, which)]
            name, contents = result.folder, result.contents
        else:
            name, content = pick(self.files().items(), which)
            contents = {content}
        originals = snapshot(self.here.videos)
        others = {c for result in gallery(self.here).values() for c in result.contents} - contents
        forget(self.here, name)
        self.forgotten |= contents
        assert snapshot(self.here.videos) == originals
        assert {c for result in gallery(self.here).values() for c in result.contents} == others

    @invariant()
    def what_was_not_named_is_kept(self):
        results = gallery(self.here).values()
        assert self.scored_videos - self.forgotten <= {r.report.source_digest for r in results}
        said = {entry.text for entry in journal.entries(self.here, journal.Comment)}
        opinions = Opinions.of(self.here)
        for text, contents in self.comments.items():
            assert (text in said) == (not contents <= self.forgotten) or len(contents) > 1
            assert text in said or contents & self.forgotten
            for result in (result for result in results if result.contents == contents):
                assert text in [comment.text for comment in opinions.on(result, journal.Comment)]
        if self.grades:
            faces = Dataset.load(self.here.faces)
            now = pd.Series(faces.labels("smile")[:, 0], faces.table["picture"]).to_dict()
            kept = self.grades.items()
            assert now == {face: grade for face, (of, grade) in kept if of not in self.forgotten}

    @invariant()
    def what_was_forgotten_is_gone(self):
        held = snapshot(self.here.root)
        ours = {content for path, content in held.items() if self.here.videos not in path.parents}
        assert not ours & {trace for trace, of in self.traces.items() if of in self.forgotten}
        assert not self.forgotten & {sha256(path) for path in self.here.labels.rglob("*.jpg")}
        assert not any(self.forgotten & result.contents for result in gallery(self.here).values())
        assert not self.forgotten & {entry.content for entry in journal.all_entries(self.here)}
        assert not self.forgotten & {face.content for face in queue.waiting(self.here)}


def test_any_order_of_events(smile_frames, tmp_path):
    limits = settings(
        max_examples=12,
        stateful_step_count=20,
        deadline=None,
        database=None,
        phases=[Phase.generate],  # shrinking would take an hour
        suppress_health_check=list(HealthCheck),
    )
    machine = seed(0)(lambda: Shoot(Camera(smile_frames), tmp_path))
    run_state_machine_as_test(machine, settings=limits)
