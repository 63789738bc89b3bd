import io
import json
import os
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from support import EXAMPLES, ROOT, SMALL_READER, STORY, ZOOMQA, write_lines
from zoomqa import Index
from zoomqa.settings.saved import SavedModel

QUICK = ["--reader", SMALL_READER]
QUESTION = "Why did Lord Aldermere refuse to sell?"
VAL = EXAMPLES / "val.csv"


def test_ask_shows_the_answer_with_file_and_line(zoomqa):
    status, out, _ = zoomqa("ask", QUESTION, *QUICK, STORY)
    line = next(
        n for n, text in enumerate(STORY.read_text().split("\n"), 1) if "He refused" in text
    )
    assert status == 0
    assert "pheasants" in out.splitlines()[0]
    assert f"{STORY}:{line}\n" in out


def test_a_terminal_shows_the_evidence_before_the_answer(zoomqa, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    _, out, err = zoomqa("ask", QUESTION, *QUICK, STORY, "--json")
    assert "Reading…" in err
    assert "refused" in err
    assert "pheasants" in json.loads(out)["answer"]


def test_ask_reads_stdin_and_prints_the_answer_object(zoomqa, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"Rain fell. Tom ran home.")))
    answer = json.loads(zoomqa("ask", "Who ran?", "--json", "--sentences", 1, *QUICK)[1])
    assert list(answer) == [
        "question",
        "answer",
        "confidence",
        "evidence",
        "causes",
        "alternatives",
        "span",
        "withheld",
        "chain",
        "disagreement",
        "set_aside",
        "understood",
        "explanation",
    ]
    assert answer["answer"] == "Tom"
    assert answer["evidence"][0].items() >= {"document_id": "stdin", "start": 11, "end": 24}.items()


def test_markup_and_escape_codes_in_a_document_stay_text(zoomqa, tmp_path):
    (tmp_path / "a.txt").write_text("Tom ran [/bold] home \x1b[2J today.")
    out = zoomqa("ask", "Who ran?", tmp_path / "a.txt", *QUICK)[1]
    assert "[/bold]" in out
    assert "\x1b" not in out


def test_an_ascii_locale_prints_any_text():
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [*ZOOMQA, "ask", "Who ran?", "--selector", "bm25", *QUICK]
    result = subprocess.run(
        command, input="Zoë ran.".encode(), env=os.environ | plain, capture_output=True
    )
    assert "Zoë ran." in result.stdout.decode()


def test_predict_then_eval_equals_eval(zoomqa, tmp_path):
    ours, theirs = tmp_path / "ours.jsonl", tmp_path / "theirs.jsonl"
    assert zoomqa("predict", VAL, "--out", ours, "--limit", 4, *QUICK)[:2] == (0, "")
    assert [json.loads(line)["id"] for line in ours.read_text().splitlines()] == list("1234")
    direct = json.loads(zoomqa("eval", VAL, "--limit", 4, "--json", *QUICK)[1])
    from_file = ["eval", VAL, "--limit", 4, "--predictions", ours]
    assert json.loads(zoomqa(*from_file, "--json")[1]) == direct

    write_lines(theirs, [{"id": n, "answer": None} for n in range(1, 5)])
    score = direct["metrics"]["rougeL"]["value"]
    assert score > 0
    assert f"+{score:.1f} [" in zoomqa(*from_file, "--against", theirs)[1]


def test_eval_refuses_a_file_that_lacks_questions(refusal, tmp_path):
    partial = write_lines(tmp_path / "p.jsonl", [{"id": "1", "answer": "sheep"}])
    assert "no prediction for 10 of 11" in refusal("eval", VAL, "--predictions", partial)


@pytest.mark.parametrize(
    "command",
    [
        "predict qa.csv --out story.txt",
        "predict qa.csv --out link.txt",
        "predict sq --out sq/dev.json",
        "eval qa.csv --against b.jsonl --out b.jsonl",
        "predict qa.csv --index index --out index/index.sqlite",
        "predict qa.csv --model model --out model/model.json",
    ],
)
def test_out_never_overwrites_an_input(refusal, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    Path("story.txt").write_text("Tom ran.")
    Path("link.txt").symlink_to("story.txt")
    Path("qa.csv").write_text("question,file,answer\nWho ran?,story.txt,Tom\n")
    paragraph = {"context": "Tom ran.", "qas": [{"question": "Who?", "answers": ["Tom"]}]}
    write_lines(Path("sq/dev.json"), [{"data": [{"paragraphs": [paragraph]}]}])
    write_lines(Path("b.jsonl"), [{"id": 1, "answer": "Tom"}])
    Index("index").update("story.txt")
    SavedModel.load(None).copy_to(Path("model"))
    out = Path(command.split()[-1])
    before = out.read_bytes()
    assert "--out would overwrite" in refusal(*command.split())
    assert out.read_bytes() == before


TRAIN = ["train", "selector", "--train", VAL, "--val", VAL, "--out", "unused"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["ask", "  ", STORY], "the question is blank"),
        (["ask", "Why?", STORY, "--jsno"], "unrecognized arguments: --jsno"),
        (["ask", "Why?", "gone.txt"], "gone.txt: No such file"),
        (["ask", "Why?", sys.executable], "binary"),
        (["ask", "Why?", STORY, "--model", EXAMPLES], "not a saved model"),
        (["ask", "Why?", STORY, "--sentences", 0], "must be 1 or more"),
        (["predict", VAL, "--out", VAL], "would overwrite the data set"),
        ([*TRAIN, "--set", "epoch=2"], 'unknown setting "epoch"; did you mean epochs?'),
        ([*TRAIN, "--set", "epochs=many"], "setting epochs=many"),
        ([*TRAIN, "--set", "epochs"], "KEY=VALUE"),
    ],
)
def test_bad_input_gets_one_line(refusal, arguments, cause):
    assert cause in refusal(*arguments)


@pytest.mark.slow
def test_an_unreachable_hub_gets_one_line(tmp_path):
    with socket.socket() as closed:  # Our own port, bound but not listening.
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_OFFLINE": "0"}
        caches = dict.fromkeys(["HF_HOME", "HF_HUB_CACHE", "ZOOMQA_CACHE"], str(tmp_path))
        result = subprocess.run(
            [*ZOOMQA, "ask", "Why?", STORY],
            env=os.environ | hub | caches,
            capture_output=True,
            text=True,
        )
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1
    assert "hub can't be reached" in line


@pytest.mark.slow
def test_ask_works_from_a_wheel_and_imports_nothing_slow(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = """
import sys, zoomqa.cli
assert "/site/" in zoomqa.cli.__file__ and "torch" not in sys.modules
zoomqa.cli.main(sys.argv[1:])
assert not {"ray", "scipy.stats"} & set(sys.modules)
"""
    result = subprocess.run(
        [sys.executable, "-c", script, "ask", QUESTION, STORY, *QUICK],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    assert "pheasants" in result.stdout.splitlines()[0]


def test_ctrl_c_in_an_import_is_an_interruption_but_a_failed_import_is_not(zoomqa, monkeypatch):
    error = ImportError("initialization failed")

    def fail(options):
        raise error

    monkeypatch.setattr("zoomqa.cli.key._key", fail)
    with pytest.raises(ImportError):
        zoomqa("key")
    error.__cause__ = KeyboardInterrupt()
    status, _, errors = zoomqa("key")
    assert status == 130
    assert "interrupted" in errors
