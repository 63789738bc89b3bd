"""A machine with no internet."""

import os
import shutil
import subprocess

import pytest

from support import EXAMPLES, SMALL_CHAT_MODEL, SMALL_READER, ZOOMQA, proxy
from zoomqa import ZoomQAError
from zoomqa.pretrained import hub


@pytest.mark.slow
def test_with_the_fetched_folder_nothing_asks_the_hub(zoomqa, tmp_path):
    assert zoomqa("fetch", tmp_path / "made", "--reader", SMALL_READER, SMALL_CHAT_MODEL)[0] == 0
    models = (tmp_path / "made").rename(tmp_path / "copied")
    (note := tmp_path / "note.txt").write_text("Das Spiel fiel aus, weil es stark geregnet hat.")
    rows = "".join((EXAMPLES / "val.csv").read_text().splitlines(keepends=True)[:3])
    shutil.copy(EXAMPLES / "kestrel-valley.md", tmp_path)
    (data := tmp_path / "data.csv").write_text(rows)
    training = ["train", "reader", "--train", data, "--val", data, "--out", tmp_path / "run"]
    asked = []
    with proxy("http://127.0.0.1/", lambda r, _: asked.append(r.path) or (404, {})) as stand_in:
        bare = {"HF_HOME": str(tmp_path / "hf"), "ZOOMQA_CACHE": str(tmp_path / "cache")}
        bare |= {"HF_ENDPOINT": stand_in.rstrip("/"), "ZOOMQA_MODELS": str(models)}
        for command in (
            ["ask", "Warum fiel das Spiel aus?", note, "--reader", SMALL_CHAT_MODEL],
            [*training, "--workers", "0", "--set", f"reader={SMALL_READER}", "epochs=1"],
        ):
            done = subprocess.run([*ZOOMQA, *command], env=os.environ | bare, capture_output=True)
            assert done.returncode == 0, done.stderr.decode()
            assert b"converting Hugging" not in done.stderr
    assert asked == []
    assert not list(tmp_path.glob("hf/hub/models*"))
    shutil.rmtree(models)


def test_a_model_that_the_folder_lacks_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("ZOOMQA_MODELS", str(tmp_path))
    with pytest.raises(ZoomQAError, match="not a folder that zoomqa fetch has made"):
        hub.fetch(SMALL_READER)
    (tmp_path / "models.json").write_text('{"format_version": 1}')
    with pytest.raises(ZoomQAError, match="add it with zoomqa fetch"):
        hub.fetch(SMALL_READER)
