"""The page's grid, and its main path in Firefox."""

import csv
import re

import openpyxl

from browsing import (
    bodies_sent,
    enter_key,
    expect,
    press,
    review,
    upload,
)
from files import saved, write_pdf
from firefox import ENTER, firefox
from serving import KEY

WHO, WHERE = "Who won the race?", "Where was the race?"


def downloaded(page, button, folder):
    with page.expect_download() as download:
        press(page, button)
    download.value.save_as(path := folder / download.value.suggested_filename)
    return path


def test_a_grid_is_stopped_continued_opened_and_downloaded(page, note, tmp_path):
    sent = bodies_sent(page, "/v1/answer")
    changes = [{"confidence": 0.9}, {"answer": None, "withheld": None}, None]
    changes += [{"confidence": 0.7}, {"answer": None, "withheld": "Leeds"}]

    def answer(route):
        if change := changes.pop(0):  # The third never comes.
            route.fulfill(json=route.fetch().json() | change | {"explanation": None})

    page.route("**/v1/answer", answer)
    press(page, "Review many")
    (tmp_path / "other").mkdir()
    upload(page, note, saved(tmp_path / "bad.pdf", "x"))
    upload(page, saved(tmp_path / "other" / "note.txt", "It rained. Tom won the race."))
    review(page, WHO, " ", WHERE)
    expect(page.locator("#filled")).to_have_text("4 of 6 cells done. Reading note (2).txt…")
    while len(changes) > 2:
        page.wait_for_timeout(20)
    press(page, "Stop")
    expect(page.get_by_role("button", name="Continue")).to_be_visible()
    page.reload()
    enter_key(page)
    press(page, "Continue")
    expect(page.locator("#filled")).to_have_text("6 of 6 cells done.")
    assert len(sent) == 5
    cells = [
        "note.txt",
        "Ann",
        "not stated",
        re.compile("bad.pdf can't be read. Not a readable PDF"),
    ]
    cells += ["not read", "not read", "note (2).txt", "TomCheck", "not statedCheck"]
    expect(page.locator("#grid td")).to_have_text(cells)
    press(page, "Tom")
    expect(page.locator("#cell")).to_contain_text("the confidence is below 80%")
    expect(page.locator("#cell .doubtful")).to_contain_text("only 70% confident")
    expect(page.locator("#evidence mark.current")).to_have_text("Tom won the race.")

    with downloaded(page, "CSV", tmp_path).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row[f"Q1. {WHO}"] for row in rows] == ["Ann", "not read", "Tom"]
    assert [bool(row[f"Q{n} note"]) for row in rows[::2] for n in (1, 2)] == [0, 0, 1, 1]
    assert rows[2]["Q1 quotation"] == "Tom won the race."
    assert openpyxl.load_workbook(downloaded(page, "Excel", tmp_path)).active["C2"].value == "Ann"


def test_in_firefox(server, note, tmp_path):
    with firefox(tmp_path / "profile") as tab:
        tab.open(server.url)
        tab.type("#key", KEY)
        tab.upload(write_pdf(tmp_path / "a.pdf", [(50, 700, "Tom won the race.")]), note)
        tab.type("#question", WHO + ENTER)
        tab.visible(".answer", "Tom")
        tab.visible(".printed mark.supports")
        tab.reload()
        tab.visible(".answer", "Tom")
        tab.type("#key", KEY + ENTER)
        tab.visible(".printed mark.supports")
        tab.click("#to-review")
        tab.type("#columns", WHO)
        tab.click("#fill")
        tab.click("#grid tr:last-child button")
        tab.visible("#cell .answer", "Ann")
        tab.visible("#evidence mark.current", "Ann won the race.")
