"""The model in use, the other versions, and what choosing one of them would change."""

from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, examining, ui
from smilereel.pipeline.evaluate import held_out_figures
from smilereel.registry import versions
from smilereel.registry.metrics import GP, Figures
from smilereel.reporting import examination, regrading, trust
from smilereel.reporting.catalogue import Catalogue
from smilereel.reporting.places import shown_path
from smilereel.reporting.report import place
from smilereel.scoring.choice import STARTER, Champion, choose_model
from smilereel.servers.addresses import mlflow_link
from smilereel.training.paper_tables import FILE_NAME, FourWays
from smilereel.workspace import jobs
from smilereel.workspace.layout import Workspace

ERROR = "Average error, in stages"
GLOSSARY = """
- A **stage** is one step on the scale from 0 (Neutral) to 5 (Thrilled). **Usually** means for
  three faces in four.
- The **starter** is the model that comes with smilereel. Each retrain learns a new **version** from
  your labels. To **promote** one is to put it in use, and the one in use is the **champion**.
- The automatic check, or **gate**, promotes a version only if it does better than the one in use.
- Models learn from the **training** faces. The check judges them on the **validation** faces, and
  the **test** faces are kept only to report on.
- The **reader** is the part of a model that looks at a face's pixels.
- **Prefect** keeps a log of each retrain, and **MLflow** keeps each version's settings and figures.
"""
workspace = Workspace.current()
champion = Champion.of(workspace)
known = {version.version: version for version in versions.versions(workspace)}
names = [*reversed(known), STARTER]


def titled(version: str) -> str:
    return "Starter" if version == STARTER else f"Version {version}"


def propose(version: str, back: bool) -> None:
    """Keep what was on screen, so that confirming later cannot mean something else."""
    proposal = version, back, champion
    access.act(lambda _: st.session_state.update(proposal=proposal), editor=True)


def drop_proposal() -> None:
    st.session_state.pop("proposal", None)


def change_model(version: str, back: bool, seen: Champion, why: str, who: str) -> None:
    if back:
        versions.rollback(workspace, who, why, seen)
    else:
        versions.promote(workspace, version, who, why, seen)
    jobs.start(workspace, "models", "mirror")


@st.dialog("Change the model in use?", on_dismiss=drop_proposal)
def confirm(version: str, back: bool, seen: Champion) -> None:
    pause = " New versions will then wait for a person to promote them." if back else ""
    st.markdown(
        f"New footage will be graded by **{trust.name_of(version)}**, in place of "
        f"{trust.name_of(seen.version)}. Earlier results stay until they are rescored.{pause}"
    )
    for doubt in trust.doubts_about(version, seen, known, held_out_figures(workspace).by_version):
        st.warning(ui.plain(doubt), icon=":material/warning:")
    with st.form("confirm", border=False):
        why = st.text_input("Why? Everyone will see this.", max_chars=300)
        if st.form_submit_button("Yes, roll back" if back else "Yes, promote", type="primary"):
            drop_proposal()
            access.act(partial(change_model, version, back, seen, why.strip()), editor=True)
            st.rerun()


def error_chart(figures: dict[str, Figures], ours: str) -> None:
    rows = [{"name": n, "ours": n == ours} | each.model_dump() for n, each in figures.items()]
    colour = alt.condition("datum.ours", alt.value(ui.ORANGE), alt.value(ui.GREY))
    base = alt.Chart(pd.DataFrame(rows), height=alt.Step(34)).encode(
        y=alt.Y("name", title=None, sort=None, axis=alt.Axis(labelLimit=220))
    )
    bars = base.mark_bar(size=20).encode(x=alt.X("mae", title=ERROR), color=colour)
    doubt = base.mark_rule(color="#777").encode(x=alt.X("mae_low", title=ERROR), x2="mae_high")
    st.altair_chart(alt.layer(bars, doubt))


def side_by_side() -> None:
    measured = held_out_figures(workspace)
    figures = {
        n: each for n in names if (each := measured.by_version.get(n)) and each.mae is not None
    }
    if figures:
        st.markdown(
            f"**Every version on the same {measured.description}**, which none of them learnt "
            "from. A shorter bar is better, and orange is in use. The thin line is the range in "
            "which the true error probably lies."
        )
        error_chart(
            {titled(name): each for name, each in figures.items()}, titled(champion.version)
        )
    rows = [
        {
            "Version": name,
            "Trained": ui.when(version.training.finished),
            "Labelled faces": sum(version.training.faces.values()),
            "Today it": trust.standing(version, champion),
            "What the check found": version.decision.reason if version.decision else "",
            "In MLflow": mlflow_link(workspace, version.training),
        }
        for name, version in reversed(known.items())
    ]
    columns = {"In MLflow": st.column_config.LinkColumn(display_text="Open run")}
    st.dataframe(rows, hide_index=True, column_config=columns, placeholder="")


def own_videos(version: str) -> None:
    if version == champion.version:
        st.info("Choose a version that is not in use, to see what it would change.")
        return
    old, new = (choose_model(name, workspace=workspace) for name in (champion.version, version))
    with st.spinner("Grading the best moments of your newest footage with both models…"):
        changes = list(regrading.changes(Catalogue.of(workspace).listings, old, new))
    if not changes:
        st.info("There is no scored footage to try it on.")
        return
    moved = sum(change.before.moment != change.after.moment for change in changes)
    shift = sum(change.after.grade - change.before.grade for change in changes) / len(changes)
    st.markdown(
        f"With **{trust.name_of(version)}**, the best moment would be another one in **{moved} of "
        f"your {len(changes)}** newest videos and albums, and its faces' grades would change by "
        f"{shift:+.1f} of a stage on average. This compares the {regrading.MOMENTS_EACH} best "
        "moments of each, so a full rescore may find others."
    )
    for (listing, before, after), card in ui.cards(changes):
        with card:
            st.html("".join(ui.thumbnail(listing, m) for m in dict.fromkeys([before[0], after[0]])))
            st.text(shown_path(workspace, listing.result.source))
            st.caption(
                f"Now {before.grade:.1f} at {ui.plain(place(before.moment))}, then "
                f"{after.grade:.1f} at {ui.plain(place(after.moment))}"
            )


def more_labels() -> None:
    with st.spinner("Training on growing shares of your labels…"):
        curve = examination.curve(workspace)
    if curve is None:
        st.info("There are no labels yet. Add some on the Labels page.")
        return
    st.markdown(ui.plain(curve.advice))
    if len(curve.points):
        line = alt.Chart(curve.points, height=280).mark_line(
            color=ui.ORANGE, point={"color": ui.ORANGE}
        )
        labels = alt.X("labels", title="Labels learnt from (0 is the starter)")
        st.altair_chart(line.encode(x=labels, y=alt.Y("mae", title=ERROR)))


def differences(
    title: str, before: dict[str, object], after: dict[str, object], blank: object
) -> None:
    keys = [key for key in sorted({*before, *after}) if before.get(key) != after.get(key)]
    st.markdown(f"**{title}**")
    if keys:
        ui.table(
            pd.DataFrame(
                [(k, str(before.get(k, blank)), str(after.get(k, blank))) for k in keys],
                columns=["What", "From", "To"],
            )
        )
    else:
        st.caption("No change.")


def what_changed() -> None:
    with st.container(horizontal=True):
        pair = [
            st.selectbox(label, names, index, titled, width=200)
            for label, index in (("From", 1), ("To", 0))
        ]
    before, after = (known[name].training.model_dump() if name in known else {} for name in pair)
    for column, (title, key) in zip(
        st.columns(3),
        (
            ("Labels by source", "by_source"),
            ("Labels by rater", "by_rater"),
            ("Settings", "params"),
        ),
        strict=True,
    ):
        with column:
            if key == "params" and not (before and after):
                st.markdown("**Settings**")
                st.caption("The starter was not trained here.")
            else:
                differences(
                    title, before.get(key, {}), after.get(key, {}), "" if key == "params" else 0
                )
    old, new = (examination.graded(workspace, name) for name in pair)
    if old is not None and new is not None:
        errors = [(faces["grade"] - faces["label"]).abs().mean() for faces in (old, new)]
        st.markdown(
            f"**On the same {len(new):,} faces** the average error goes from {errors[0]:.2f} to "
            f"{errors[1]:.2f}. They differ most on these:"
        )
        rows = (new["grade"] - old["grade"]).abs().nlargest(examining.ACROSS).index
        examining.face_strip(
            new.loc[rows],
            [
                f"label {new['label'][r]:g}: {old['grade'][r]:.1f} → {new['grade'][r]:.1f}"
                for r in rows
            ],
        )


def for_specialists() -> None:
    if known and (ranking := known[names[0]].training.metrics.ranking()).methods:
        st.markdown(
            f"**Version {names[0]} against other ways to learn from the same labels**, on its "
            f"{ranking.split} faces. smilereel's own way is a Gaussian Process (GP); SVR is "
            "support vector regression, and KPLS is kernel partial least squares."
        )
        error_chart({name.upper(): each for name, each in ranking.methods.items()}, GP.upper())
    others = {
        "au_f1": "Action units (single muscle movements): F1, from 0 to a perfect 1",
        "emotion_accuracy": "Emotions: the share that it gets right",
    }
    for key, label in others.items():
        if figures := trust.champion_figures(workspace, needing=key):
            st.metric(label, f"{getattr(figures, key):.2f}")
    path = workspace.metrics / FILE_NAME
    if not path.exists():
        st.info(
            "With action unit or emotion labels, `smilereel compare` puts paper 2's tables here."
        )
        return
    for title, table in FourWays.model_validate_json(path.read_bytes()).titled().items():
        st.markdown(f"**{title}**")
        st.table(table.map(lambda value: "" if pd.isna(value) else f"{value:g}"), width="content")


st.title("Models")
st.markdown(f"##### {trust.champion_in_words(workspace)}")
st.markdown(ui.plain(trust.how_it_was_chosen(champion, known)))
with st.expander("What the words mean"):
    st.markdown(GLOSSARY)
if not known:
    st.info("Nothing has been trained here yet. Add labels, then **Retrain now** under Operations.")
elif names[0] != champion.version:
    newest = known[names[0]]
    found = f" The check said: {ui.plain(newest.decision.reason)}" if newest.decision else ""
    st.info(f"**The newest, version {names[0]}, {trust.standing(newest, champion)}.**{found}")
if champion.paused:
    st.warning("Since the rollback, new versions wait for a person. Promoting any one ends that.")

chosen = STARTER
if known:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Version",
            names,
            format_func=lambda v: titled(v) + (" (in use)" if v == champion.version else ""),
            width=220,
        )
        is_locked = not access.is_editor()
        is_settled = chosen == champion.version and not champion.paused
        st.button(
            "Promote",
            f"promote {chosen}",
            on_click=propose,
            args=(chosen, False),
            disabled=is_locked or is_settled,
        )
        if champion.earlier:
            label = f"Roll back to {trust.name_of(champion.earlier[-1])}"
            st.button(
                label, on_click=propose, args=(champion.earlier[-1], True), disabled=is_locked
            )

views = {
    "All versions": side_by_side,
    "In your videos": lambda: own_videos(chosen),
    "What changed": what_changed,
}
views = (views if known else {}) | {
    "Would more labels help?": more_labels,
    "A closer look": lambda: examining.show_checks(workspace, chosen),
    "For specialists": for_specialists,
}
tabs = st.tabs(list(views), key="view", on_change="rerun")
for tab, view in zip(tabs, views.values(), strict=True):
    if tab.open:
        with tab, ui.explaining_errors():
            view()
ui.server_links(workspace)
if "proposal" in st.session_state:
    confirm(*st.session_state["proposal"])
