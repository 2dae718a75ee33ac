"""The champion, its challengers, and how they differ."""

import altair as alt
import pandas as pd
import streamlit as st

from smilereel.dashboards.parts import access, data, examining, jobs, trust, ui
from smilereel.registry import versions
from smilereel.scoring.choice import STARTER, Champion
from smilereel.servers.addresses import mlflow_link
from smilereel.training.paper_tables import FILE_NAME, FourWays

OUTCOMES = {
    "promoted": ("won, and was put in use", st.success),
    "refused": ("did not win", st.info),
    "waiting": ("won, and waits for someone to promote it", st.warning),
    "ready": ("won, and the next retrain will put it in use", st.warning),
}
workspace = data.workspace()
champion, known = Champion.of(workspace), {v.version: v for v in versions.versions(workspace)}
names = [*reversed(known), STARTER]


def titled(version: str) -> str:
    return "Starter" if version == STARTER else f"Version {version}"


@st.dialog("Change the model in use?")
def confirm(version: str, back: bool) -> None:
    pause = " Automatic promotion pauses until someone promotes again." if back else ""
    st.markdown(
        f"New videos will be graded by **{trust.name_of(version)}**. Earlier results stay as they "
        f"are.{pause}"
    )
    if (
        st.button("Yes, roll back" if back else "Yes, promote", type="primary")
        and access.is_editor()
    ):
        with ui.explaining_errors():
            versions.rollback(workspace) if back else versions.promote(workspace, version)
            jobs.start("models", "mirror")
            st.rerun()


def error_chart(rows: pd.DataFrame, mark: str) -> alt.LayerChart:
    colour = alt.condition("datum.ours", alt.value(ui.ORANGE), alt.value(ui.GREY))
    base = alt.Chart(rows, height=260).encode(
        x=alt.X("name", title=None, sort=None, axis=alt.Axis(labelAngle=0))
    )
    title = "Average error, in stages"
    marks = (
        base.mark_bar(size=40)
        if mark == "bar"
        else base.mark_point(filled=True, size=140, opacity=1)
    )
    whiskers = base.mark_rule().encode(y=alt.Y("mae_low", title=title), y2="mae_high")
    return alt.layer(
        marks.encode(y=alt.Y("mae", title=title), color=colour, tooltip=["name", "mae"]), whiskers
    )  # type: ignore[return-value]


def history() -> None:
    rows = [
        {"name": titled(name), "ours": name == champion.version} | figures.model_dump()
        for name, version in known.items()
        if (figures := version.training.metrics.ranking().methods.get("gp"))
    ]
    side, methods = known[names[0]].training.metrics.ranking()
    left, right = st.columns(2, gap="large")
    if rows:
        left.markdown("**Error across versions.** Lower is better; orange is in use.")
        left.altair_chart(error_chart(pd.DataFrame(rows[-12:]), "point"))
    if methods:
        right.markdown(f"**Version {names[0]} (GP) against other methods**, on the {side} faces.")
        bars = [
            {"name": n.title() if n == STARTER else n.upper(), "ours": n == "gp"} | m.model_dump()
            for n, m in methods.items()
        ]
        right.altair_chart(error_chart(pd.DataFrame(bars), "bar"))
    st.dataframe(
        [
            {
                "Version": name,
                "Trained": ui.when(version.training.finished),
                "Faces": sum(version.training.faces.values()),
                "Gate": version.decision.outcome if version.decision else "",
                "Why": version.decision.reason if version.decision else "",
                "MLflow": mlflow_link(workspace, version.training),
            }
            for name, version in reversed(known.items())
        ],
        hide_index=True,
        column_config={
            "MLflow": st.column_config.LinkColumn(display_text="Open run"),
            "Why": st.column_config.TextColumn(width="large"),
        },
        placeholder="",
    )
    if not mlflow_link(workspace, known[names[0]].training):
        st.caption("Links to MLflow appear while `smilereel up` is running.")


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
    old, new = map(examining.graded, pair)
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


def expressions() -> None:
    figures = trust.champion_figures(needing="au_f1") or {}
    figures = figures | (trust.champion_figures(needing="emotion_accuracy") or {})
    with st.container(horizontal=True):
        for key, label in (
            ("au_f1", "Action units, weighted F1"),
            ("emotion_accuracy", "Emotions, share right"),
        ):
            if key in figures:
                st.metric(label, f"{figures[key]:.2f}", width=240)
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
st.markdown(f"##### {trust.champion_in_words()}")
if known and (decision := known[names[0]].decision):
    words, box = OUTCOMES[decision.outcome]
    box(f"**The last challenger, version {names[0]}, {words}.** {ui.plain(decision.reason)}")
elif not known:
    st.info(
        "No model has been trained here yet. Add labels, then press **Retrain now** under "
        "Operations."
    )
if champion.paused:
    st.warning(
        "Automatic promotion is paused since the rollback. Promoting any version resumes it."
    )

if known:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Version",
            names,
            format_func=lambda v: titled(v) + (" (in use)" if v == champion.version else ""),
            width=220,
        )
        locked = not access.is_editor()
        if st.button(
            "Promote", disabled=locked or (chosen == champion.version and not champion.paused)
        ):
            confirm(chosen, back=False)
        if st.button("Roll back", disabled=locked or not champion.earlier):
            confirm(champion.earlier[-1], back=True)
else:
    chosen = STARTER

views = {"History": history, "What changed": what_changed} if known else {}
views |= {
    "A closer look": lambda: examining.show_checks(chosen),
    "Action units and emotions": expressions,
}
for tab, view in zip(
    st.tabs(list(views), key="view", on_change="rerun"), views.values(), strict=True
):
    if tab.open:
        with tab, ui.explaining_errors():
            view()
