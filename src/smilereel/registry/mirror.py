"""Keep MLflow's registry in step with the workspace's versions and champion."""

from pathlib import Path

import mlflow
from filelock import FileLock
from mlflow.entities.model_registry import ModelVersion

from smilereel.models.bundle import FILE_NAME, STARTERS
from smilereel.registry.metrics import GP
from smilereel.registry.mlflow_store import log_origin, tracking
from smilereel.registry.model_card import LIMITS
from smilereel.registry.packaging import log_model
from smilereel.registry.versions import CARD, MERGED_FROM, MERGED_ONTO, Training, Version, versions
from smilereel.scoring.choice import STARTER, Champion
from smilereel.storage import files
from smilereel.workspace.layout import Workspace

ALIAS = "champion"
LAST_PLACED = "champion_as_placed_by_smilereel"  # a tag that shows whether a person moved the alias


def mirror(workspace: Workspace, by_a_person: bool = False) -> str | None:
    """Register what is missing, tag the gate's decisions and move the alias. It is safe to repeat.

    An alias that somebody moved in MLflow is moved again only `by_a_person`. The note that is
    returned says what became of it.
    """
    champion = Champion.of(workspace)
    with tracking(workspace) as experiment, FileLock(workspace.state / "registry.lock"):
        registry = _Registry(workspace.params.tracking.model, experiment)
        entries = {}
        # A later starter is registered only when it is needed, as it takes up a version number.
        if not registry.entries or champion.version == STARTER:
            entries[STARTER] = registry.add_starter()
        for version in versions(workspace):
            path = workspace.models / version.version / FILE_NAME
            if path.exists() or version.training.digest in registry.entries:  # else not pulled
                entries[version.version] = registry.add_version(version, path)
        if champion.version not in entries:
            return None
        return registry.move_alias(entries[champion.version], champion, by_a_person)


class _Registry:
    """One registered model, whose entries are known by their bundles' digests."""

    def __init__(self, name: str, experiment: str) -> None:
        self.name = name
        self.experiment = experiment
        self.client = mlflow.MlflowClient()
        if not self.client.search_registered_models(f"name = {name!r}"):
            self.client.create_registered_model(name, description="Grades smiles from 0 to 5.")
        found = mlflow.search_model_versions(filter_string=f"name = {name!r}")
        self.entries = {entry.tags.get("digest"): entry for entry in found}

    def add_starter(self) -> ModelVersion:
        digest = files.sha256(STARTERS[STARTER])
        if digest not in self.entries:
            with mlflow.start_run(experiment_id=self.experiment, run_name=STARTER) as run:
                tags = {"digest": digest, "version": STARTER}
                self._register(STARTERS[STARTER], run.info.run_id, tags, LIMITS)
        return self.entries[digest]

    def add_version(self, version: Version, path: Path) -> ModelVersion:
        training = version.training
        if training.digest not in self.entries:
            tags = {
                "digest": training.digest,
                "version": version.version,
                "data_hash": training.data_hash,
                "git_commit": training.git_commit,
            }
            with self._run_for(training) as run:
                self._register(path, run.info.run_id, tags, path.with_name(CARD).read_text())
        entry = self.entries[training.digest]
        self._describe(entry, version)
        return entry

    def move_alias(self, target: ModelVersion, champion: Champion, by_a_person: bool) -> str | None:
        model = self.client.get_registered_model(self.name)
        held = str(model.aliases.get(ALIAS, ""))
        wanted = str(target.version)
        names = {str(entry.version): entry.tags.get("version") for entry in self.entries.values()}
        if LAST_PLACED in model.tags:
            was_moved = held not in (wanted, model.tags[LAST_PLACED])
        else:  # a registry from before the tag, where we can only have left it on the last champion
            was_moved = held not in ("", wanted) and (names.get(held),) != champion.earlier[-1:]

        where = f"to version {names.get(held) or held}" if held else "off every version"
        note = f"Somebody moved MLflow's `{ALIAS}` alias {where}."
        if was_moved and not by_a_person:
            return (
                f"{note} It stays there, while this workspace scores with {champion.version}. "
                "`smilereel models promote VERSION` sets both."
            )
        if held != wanted:
            self.client.set_registered_model_alias(self.name, ALIAS, wanted)
        if model.tags.get(LAST_PLACED) != wanted:
            self.client.set_registered_model_tag(self.name, LAST_PLACED, wanted)
        return f"{note} It now names {champion.version}." if was_moved else None

    def _run_for(self, training: Training) -> mlflow.ActiveRun:
        """Resume the run that trained a version, or else start one that stands for it."""
        params = training.params
        if MERGED_FROM in params:
            name = f"parts of {params[MERGED_FROM]} on {params[MERGED_ONTO]}"
        elif self._run_if_known(training.mlflow_run):
            return mlflow.start_run(training.mlflow_run)
        else:
            name = "pulled"
        return mlflow.start_run(experiment_id=self.experiment, run_name=name)

    def _register(self, bundle: Path, run_id: str, tags: dict[str, str], card: str) -> None:
        logged = log_model(bundle, tags["version"])
        self.entries[tags["digest"]] = self.client.create_model_version(
            self.name, logged.model_uri, run_id, tags, description=card, model_id=logged.model_id
        )

    def _describe(self, entry: ModelVersion, version: Version) -> None:
        """Bring an entry and its run up to date with the version's record."""
        tags = {"described": "true"}
        if version.decision:
            tags |= {"gate": version.decision.outcome, "gate_reason": version.decision.reason}
        changes = dict(tags.items() - entry.tags.items())
        if changes and (run_id := self._run_if_known(entry.run_id)):
            if "described" in changes:
                if run_id != version.training.mlflow_run:  # it was pulled or merged
                    with mlflow.start_run(run_id):
                        log_origin(version.training, GP)
                name = self.client.get_run(run_id).info.run_name
                self.client.update_run(run_id, name=f"version {version.version}: {name}")
            for key, value in changes.items():
                self.client.set_tag(run_id, key, value)
        for key, value in changes.items():
            self.client.set_model_version_tag(self.name, entry.version, key, value)

    def _run_if_known(self, run_id: str | None) -> str | None:
        """Give the run's id if this store has it, which a clone's does not."""
        found = self.client.search_runs([self.experiment], f"attributes.run_id = '{run_id}'")
        return run_id if found else None
