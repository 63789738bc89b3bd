import csv
import json
import os
import re
import shutil
import stat
import subprocess
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import openpyxl
import pytest

from support import ZOOMQA, EchoReader, write_lines
from zoomqa import Document, Index, ZoomQAError, review
from zoomqa.core.errors import BusyError, ReaderUnavailableError
from zoomqa.reviews import work
from zoomqa.reviews.journal import journal_for, model_digest
from zoomqa.settings.saved import DEFAULT_MODEL

QUESTIONS = ["How long is the notice?", "How long is the warranty?"]
QUICK = {"selector": "bm25", "sentences": 1, "min_confidence": 0}
JOURNAL = Path(".out.csv.journal")


def agreement(days):
    return f"# Terms\n\nThe notice is {days} days.\n\nThe warranty is {days + 1} days.\n"


class Endpoint(BaseHTTPRequestHandler):
    """Answers with the days that it is shown, once the server's `status` for them has returned."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        found, status = re.search(r"(\d+) days", body["messages"][-1]["content"]), 200
        if found:
            self.server.read.append(int(found[1]))
            status = self.server.status(int(found[1]))
        reply = {"choices": [{"message": {"content": found[0] if found else "Tom"}}]}
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    monkeypatch.setenv("ZOOMQA_READER_RETRIES", "0")
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.read, server.status = [], lambda days: 200
        server.reader = f"http://127.0.0.1:{server.server_port}/v1#m"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def pile(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("pile").mkdir()
    for name, days in zip("abc", (10, 20, 30), strict=True):
        Path(f"pile/{name}.md").write_text(agreement(days))
    Path("questions.txt").write_text("\n".join(QUESTIONS))


def command(endpoint, out="out.csv", source=("pile",)):
    options = ["--selector", "bm25", "--sentences", "1", "--min-confidence", "0"]
    return ["review", "questions.txt", *source, "--out", out, "--reader", endpoint.reader, *options]


def lines(name="out.csv"):
    return list(csv.reader(Path(name).read_text("utf-8-sig").splitlines(keepends=True)))[1:]


def answers(result):
    return {row.document: [cell.answer for cell in row.cells] for row in result.rows}


def test_each_file_gets_a_row_and_is_parsed_once(zoomqa, endpoint, monkeypatch):
    Path("pile/d.pdf").write_bytes(b"")
    Path("pile/e.xyz").write_text("The notice is 1 days.")
    Path("pile/f.txt").write_bytes(agreement(40).encode() + b"\nCaf\xe9.")
    Path("pile/g.txt").write_text("...")
    write_lines(Path("pile/h.jsonl"), [{"id": "lease", "text": agreement(50)}])
    parsed, parse = [], work.read_file_bytes
    monkeypatch.setattr(work, "read_file_bytes", lambda d, n: parsed.append(n) or parse(d, n))
    status, out, err = zoomqa(*command(endpoint, source=["pile", "pile/a.md"]))
    assert (status, out) == (0, "")
    a, _, _, d, e, f, g, h = lines()
    assert [a[0], a[2], *a[4:6]] == [
        "pile/a.md",
        "10 days",
        "The notice is 10 days.",
        "line 3 (Terms)",
    ]
    assert [d[2], e[2], f[7], g[2], h[7]] == [
        "not read",
        "not read",
        "41 days",
        "not read",
        "51 days",
    ]
    assert d[1] and e[1].startswith("not a .txt") and g[1] == "the document holds no words"
    assert f[1].startswith("read as Windows-1252")
    assert len(parsed) == len(set(parsed)) == 6
    assert re.search(r"10 of 10 answers, 00:00 left", err)
    assert err.endswith("documents not read: 3 of 8\n")
    assert stat.S_IMODE(Path("out.csv").stat().st_mode) == 0o600


@pytest.mark.slow
def test_a_review_that_is_killed_half_way_and_resumed_gives_the_same_sheet(zoomqa, endpoint):
    assert zoomqa(*command(endpoint, "whole.csv"))[0] == 0
    Path("out.csv").write_text("an earlier sheet")
    reached, killed = threading.Event(), threading.Event()
    endpoint.status = lambda days: (days == 21 and (reached.set() or killed.wait(120)), 200)[1]
    with subprocess.Popen([*ZOOMQA, *command(endpoint)]) as run:
        assert reached.wait(120)
        run.kill()
    killed.set()
    assert Path("out.csv").read_text() == "an earlier sheet"
    assert stat.S_IMODE(JOURNAL.stat().st_mode) == 0o700
    with (JOURNAL / "cells.jsonl").open("a") as file:
        file.write('\n{"key": "cut sho')
    endpoint.read.clear()
    assert zoomqa(*command(endpoint))[0] == 0
    assert set(endpoint.read) == {21, 30, 31}
    assert Path("out.csv").read_bytes() == Path("whole.csv").read_bytes()
    assert sorted(os.listdir()) == ["out.csv", "pile", "questions.txt", "whole.csv"]  # noqa: PTH208


@pytest.mark.parametrize(
    ("change", "read_again"),
    [(None, set()), ("document", {70, 71}), ("question", {11, 21}), ("model", {10, 11, 20, 21})],
)
def test_a_reader_that_is_down_stops_it_and_only_what_still_holds_is_kept(
    endpoint, change, read_again
):
    options = {"out": "out.csv", "reader": endpoint.reader, **QUICK}
    endpoint.status = lambda days: 503 if days == 30 else 200
    with pytest.raises(ReaderUnavailableError):
        review(QUESTIONS, "pile", **options)
    assert not Path("out.csv").exists()
    endpoint.read, endpoint.status = [], lambda days: 200
    if change == "document":
        Path("pile/a.md").write_text(agreement(70))
    if change == "model":
        options["reader"] += "2"
    questions = [QUESTIONS[0], "What is the warranty?"] if change == "question" else QUESTIONS
    assert answers(review(questions, "pile", **options))["pile/b.md"] == ["20 days", "21 days"]
    assert set(endpoint.read) == {30, 31} | read_again


def test_a_model_that_is_trained_again_is_another_model():
    arguments = {"model": shutil.copytree(DEFAULT_MODEL, "model"), "reader": "fast"}
    before = model_digest(arguments)
    assert model_digest(arguments) == before
    Path("model/selector.safetensors").write_bytes(b"other weights")
    assert model_digest(arguments) != before


def test_a_fault_of_one_cell_is_shown_there_and_one_of_every_cell_stops_it(endpoint):
    endpoint.status = lambda days: 400 if days == 20 else 200
    refused, answered = review(QUESTIONS, "pile", reader=endpoint.reader, **QUICK).rows[1].cells
    assert (refused.text, answered.text) == ("not answered", "21 days")
    assert refused.explanation.startswith("the reader refused this question")

    class Broken(EchoReader):
        def read(self, questions, contexts):
            raise ZoomQAError("its weights are missing")

    with pytest.raises(ZoomQAError, match="its weights are missing"):
        review(QUESTIONS, "pile", out="out.csv", reader=Broken(), **QUICK)
    assert not JOURNAL.exists()


def test_two_runs_do_not_share_a_journal():
    with journal_for(Path("out.csv")), pytest.raises(BusyError):
        review(QUESTIONS, "pile", out="out.csv", reader=EchoReader(), **QUICK)


@pytest.mark.parametrize("out", ["pile/review.xlsx", "pile/review.csv"])
def test_the_sheet_and_the_questions_are_not_reviewed(out):
    questions = shutil.move("questions.txt", "pile")
    for _ in range(2):
        result = review(questions, "pile", out=out, exclude=["c.*"], reader=EchoReader(), **QUICK)
        assert list(answers(result)) == ["pile/a.md", "pile/b.md"]


def test_no_input_is_overwritten(refusal):
    Path("pile/prices.csv").write_text("Item,Price\nTea,2\n")
    openpyxl.Workbook().save("pile/blank.xlsx")
    Path("q.csv").write_text("Who?")
    Index("index").update("pile/prices.csv")
    for arguments, cause in [
        (["pile", "--out", "pile/prices.csv"], "overwrite a document"),
        (["pile", "--out", "pile/../pile/blank.xlsx"], "overwrite a document"),
        (["--index", "index", "--out", "pile/prices.csv"], "overwrite a document"),
        (["pile", "--out", "./q.csv"], "overwrite the questions"),
        (["pile", "--out", "pile/a.md"], "an .xlsx or a .csv file"),
        (["pile", "--index", "index", "--out", "out.csv"], "either files and folders, or an index"),
        (["--index", "index", "--within", "hr", "--out", "out.csv"], "no document within hr"),
        (["heap", "--out", "out.csv"], "no such file or folder"),
    ]:
        assert cause in refusal("review", "q.csv", *arguments)


def test_an_index_gives_the_sheet_that_its_files_give(zoomqa, endpoint):
    Index("index").update("pile", Document("other", agreement(90)))
    assert zoomqa(*command(endpoint, "files.csv"))[0] == 0
    shutil.rmtree("pile")
    assert zoomqa(*command(endpoint, source=["--index", "index", "--within", "pile"]))[0] == 0
    assert lines() == lines("files.csv")


def test_a_row_of_an_index_has_nothing_from_a_document_below_its_id():
    Index("index").update(Document("acme", "Rain fell."), Document("acme/annex", agreement(10)))
    found = answers(review(QUESTIONS[:1], index="index", reader=EchoReader(), **QUICK))
    assert "10 days" in found["acme/annex"][0]
    assert "days" not in (found["acme"][0] or "")


def test_ray_gives_the_same_sheet_and_journals_what_comes_first(ray_cluster, zoomqa, endpoint):
    Path("pile/d.pdf").write_bytes(b"")
    assert zoomqa(*command(endpoint, "here.csv"))[0] == 0
    answered, in_time = threading.Event(), []
    endpoint.status = lambda days: (days == 10 and in_time.append(answered.wait(60)), 200)[1]

    def on_progress(asked, total):
        if b" days" in (JOURNAL / "cells.jsonl").read_bytes():
            answered.set()

    options = {"reader": endpoint.reader, "on_progress": on_progress, **QUICK}
    review(QUESTIONS, "pile", out="out.csv", workers=2, **options)
    assert set(in_time) == {True}  # The first document was held up until another was journalled.
    assert Path("out.csv").read_bytes() == Path("here.csv").read_bytes()
