import pytest

from smilereel import SmilereelError
from smilereel.config.params import Params


def read(tmp_path, content):
    (tmp_path / "params.yaml").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return Params.read(tmp_path / "params.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("scoer: {}", "scoer is not a setting; the keys here are score, ingest"),
        ("train: {grader: {compnents: 3}}", "train.grader.compnents is not .* components"),
        ("score: {alpha: 2}", "score.alpha cannot be 2: it should be less than 1"),
        ("score:\n  alpha: 0,3", "score.alpha cannot be '0,3': .* number"),
        ("score: {fps: .nan}", "finite"),
        ("train: {prior: champion}", "'starter' or 'none'"),
        ("train: {grader: {descriptors: [sift]}}", "'encoder', 'phog'"),
        ("ingest: {expressions: [weight]}", "not already columns"),
        ("ingest: {scales: {a: 5}}", "ingest.scales .* as in 1-5"),
        ("ingest: {scales: 1-5}", "ingest.scales should hold `key: value`"),
        ("schedule: {cron: nightly}", "schedule.cron .* minute, hour"),
        ("schedule: {timezone: Mars}", "Europe/London"),
        ("score: 3", "score should hold `key: value` lines"),
        ("score:\n\talpha: 1", "not valid YAML.* line 2"),
        ("gate: {}\ngate: {}", "duplicate key"),
    ],
)
def test_a_mistake_is_named_with_what_is_allowed(text, message, tmp_path):
    with pytest.raises(SmilereelError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_type_and_save_it(encoding, tmp_path):
    text = (
        "score:\r\ngate:\r\n  automatic: no\r\n  stage_worsening: 1e-1\r\ningest:\r\n  "
        "exclude_raters: 7\r\n"
    )
    params = read(tmp_path, text.encode(encoding))
    assert (params.gate.automatic, params.gate.stage_worsening) == (False, 0.1)
    assert params.ingest.exclude_raters == ("7",) and params.score == Params().score
