"""A shared drive, from a question to a correction and a new model, in a real server."""

import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import yaml

from browsing import ask, expect, opened, press
from in_process import client_of, grant
from serving import error_of, running_server, wait_until
from support import survivors, write_lines
from zoomqa import Index, load_dataset
from zoomqa.settings.saved import SavedModel

QUESTION = "How many days of leave do staff get?"
PASSAGE = "From the second year it is 30 days."
HANDBOOK = f"""# Handbook 🦊

Notice is 30 days. Ask [the office](http://example.org/a-long-address) first.

## Leave

New staff get **25** days of [leave](http://example.org/leave). {PASSAGE} Book it early.

Desks are shared. Lunch is at one. Doors shut at six.
"""
RIGHT = "25, and <b>30</b> from the second year"
SELECT_THE_LAST = """text => {
  const pane = document.getElementById("evidence");
  const walker = document.createTreeWalker(pane, NodeFilter.SHOW_TEXT);
  let last;
  while (walker.nextNode()) if (walker.currentNode.data.includes(text)) last = walker.currentNode;
  const at = last.data.indexOf(text);
  getSelection().setBaseAndExtent(last, at, last, at + text.length);
}"""


@pytest.mark.slow
def test_the_whole_loop_and_a_kill(browser, tmp_path, monkeypatch, zoomqa):
    """Several things in one test, as a server is slow to start."""
    monkeypatch.chdir(tmp_path)
    Path("drive").mkdir()
    Path("drive/handbook.md").write_text(HANDBOOK)
    write_lines(Path("hr/board/rows.jsonl"), [{"text": "The salary is numbat."}])
    Path("hr/board/minutes.md").write_text("The salary is axolotl.")
    Path("hr/pay.md").write_text("The salary is quokka.")
    people = {"ann": {"read": "drive"}, "hal": {"change": "drive"}}
    grant(**people)
    Path("model.txt").write_text("default\n")
    options = ["drive", "hr", "--exclude", "*.jsonl"]
    options += ["--access", "access.yaml", "--feedback", "feedback"]
    options += ["--model-file", "model.txt", "--selector", "bm25", "--min-confidence", 0, "--set"]
    options += [f"{stage}.max_replicas=1" for stage in ("retrieval", "selection", "generation")]
    earlier = scratch_folders()
    with running_server(*options) as server:
        with opened(browser, server) as asker, opened(browser, server) as owner:
            check_an_asker_gives_the_right_answer(asker)
            check_an_owner_accepts_it(owner)
            ask(asker, "how many days of leave do the staff get")
            card = asker.locator(".entry").first
            expect(card.locator(".answer")).to_have_text(RIGHT)
            expect(card.locator(".corrected")).to_contain_text(QUESTION)
            expect(asker.locator("#evidence mark.supports")).to_have_text(PASSAGE)
            card.get_by_role("button", name="Right").click()
            expect(card.get_by_role("status")).to_have_text("Thank you.")
        assert server.metric('zoomqa_answers_total{outcome="refused"}') == 1
        check_the_model_changes_under_load(server)
        check_the_drive_and_the_access_file_are_followed(server, yaml.safe_load(zoomqa("key")[1]))
        (scratch,) = (each for each in scratch_folders() - earlier if (each / "index").exists())
        check_it_ends_loudly_when_ray_dies(server, scratch)
    grant(**people)
    Index("index").update("drive")
    again = client_of("index", access="access.yaml", feedback="feedback")
    assert again("ann", "POST", "answer", {"question": QUESTION}).json()["answer"] == RIGHT
    assert again("hal", "GET", "feedback", list="right").json()["total"] == 1
    assert [example.answers for example in load_dataset("feedback")] == [(RIGHT,)] * 2


def scratch_folders():
    return set(Path(tempfile.gettempdir()).glob("zoomqa-serve-*"))


def check_the_drive_and_the_access_file_are_followed(server, made):
    bob = {"Authorization": f"Bearer {made['key']}"}

    def seen():
        text = server.post("/v1/select", {"question": "What is the salary?"}, bob).text
        return {word for word in ("axolotl", "quokka", "numbat") if word in text}

    grant(bob={"key_sha256": made["key_sha256"], "read": "hr/board"})
    assert seen() == {"axolotl"}
    Path("hr/board/minutes.md").rename("hr/minutes.md")
    wait_until(lambda: not seen(), 60)
    grant(bob={"key_sha256": made["key_sha256"], "change": "hr"})
    assert seen() == {"axolotl", "quokka"}
    added = {"documents": [{"id": "hr/new", "text": "New."}]}
    assert error_of(server.post("/v1/documents", added, bob))[0] == 403  # It would be lost.


def check_it_ends_loudly_when_ray_dies(server, scratch):
    """It kills its replicas, so they get no chance to save anything."""
    assert server.upload(Path("hr/pay.md")).ok
    assert list(scratch.glob("uploads/*"))
    children = server.process.children(recursive=True)
    (raylet,) = (child for child in children if child.name() == "raylet")
    raylet.kill()
    assert server.process.wait(30) == 1
    assert "raylet has died" in server.log.read()
    assert survivors(children) == []
    assert not scratch.exists()


def check_an_asker_gives_the_right_answer(page):
    page.get_by_label("API key").fill("ann")
    expect(page.locator(".recording")).to_contain_text("recorded for 90 days")
    page.get_by_label("the index", exact=True).check()
    ask(page, "Xylophones?")
    expect(page.locator(".refusal")).to_be_visible()
    ask(page, QUESTION)
    card = page.locator(".entry").first
    card.get_by_role("button", name="Wrong").click()
    expect(page.locator("#evidence mark.supports").first).to_be_visible()
    card.get_by_label("The right answer").fill(RIGHT)
    page.evaluate(SELECT_THE_LAST, "30 days")
    expect(card.locator("form")).to_contain_text(f"Evidence: {PASSAGE}")
    press(page, "Send")
    expect(card.get_by_role("status")).to_contain_text("once an owner accepts it")


def check_an_owner_accepts_it(page):
    page.get_by_role("link", name="look after").click()
    page.get_by_label("API key").fill("ann")
    page.keyboard.press("Enter")
    expect(page.locator("#error")).to_contain_text("only to those who may change a folder")
    page.get_by_label("API key").fill("hal")
    page.keyboard.press("Enter")
    expect(page.get_by_label("The right answer")).to_have_value(RIGHT)
    expect(page.locator("label:has(:checked)")).to_contain_text(PASSAGE)
    press(page, "Accept")
    expect(page.locator("#status")).to_have_text(
        "Accepted. It applies from now on. There are none."
    )
    press(page, "Corrections")
    expect(page.locator(".answer")).to_have_text(RIGHT)
    press(page, "Refused")
    expect(page.locator("h3")).to_have_text("Xylophones?")
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.locator("#status")).to_have_text("Deleted. There are none.")


def check_the_model_changes_under_load(server):
    """The new one picks a single sentence."""
    shipped = SavedModel.load(None)
    shipped.copy_to(Path("new"))
    replace(
        shipped, folder=Path("new"), settings=shipped.settings.with_changes(sample_size=1)
    ).write()
    enough, picks = threading.Event(), []

    def client():
        while not enough.is_set():
            response = server.ask("When is lunch?", HANDBOOK)
            picks.append(response.ok and len(response.json()["evidence"]))

    def picks_after(name, wanted):
        Path("model.txt").write_text(name)
        wait_until(lambda: picks[-2:] == [wanted] * 2, 60)

    with ThreadPoolExecutor(2) as pool:
        clients = [pool.submit(client) for _ in range(2)]
        try:
            usual = wait_until(lambda: picks)[0]
            picks_after("new", 1)
            assert server.metric('zoomqa_model_info{name="new"}') == 1
            Path("model.txt").write_text("missing")
            wait_until(lambda: server.metric("zoomqa_model_failures_total"), 60)
            wait_until(lambda: "missing: not a saved model" in server.log.read(), 20)
            assert picks[-1] == 1
            picks_after("default", usual)
        finally:
            enough.set()
    assert [each.result() for each in clients] == [None, None]
    assert (usual > 1, set(picks)) == (True, {usual, 1})
