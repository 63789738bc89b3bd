"""Which document the page asks, its follow-ups, its failures, and what it keeps over a reload."""

import json
import os

from browsing import (
    altering,
    answer_to,
    ask,
    bodies_sent,
    enter_key,
    expect,
    holding,
    paste,
    press,
    upload,
)
from files import saved, write_pdf
from serving import KEY
from support import ROOT

WHO = "Who won the race?"


def test_after_a_click_on_an_older_question_the_next_goes_to_its_document(page, note):
    paste(page, "Tom won the race.")
    assert answer_to(page, WHO) == "Tom"
    expect(page.locator(".step cite").first).to_have_text("Pasted text, line 1")
    paste(page, "Something else.")
    upload(page, note)
    assert answer_to(page, "Who won?") == "Ann"
    press(page, WHO)
    expect(page.locator("#subject")).to_have_text("about an earlier text")
    assert answer_to(page, "Who won the race today?") == "Tom"
    page.get_by_role("radio", name="pasted text").check()
    expect(page.get_by_role("textbox", name="Document")).to_have_value("Something else.")


def test_a_file_that_is_chosen_while_an_answer_is_pending_stays_with_its_error(
    page, note, tmp_path
):
    paste(page, "Tom won the race.")
    held = [holding(page, "**/v1/answer"), holding(page, "**/v1/select")]
    ask(page, WHO)
    upload(page, note)
    expect(page.locator("#title")).to_have_text("note.txt")
    held.pop()()
    expect(page.locator(".details")).to_contain_text("Being read")
    expect(page.locator("#evidence")).to_have_text("Ann won the race.")
    upload(page, saved(tmp_path / "a.pdf", "x"))
    expect(page.get_by_role("alert")).to_contain_text("a.pdf can't be read")
    held.pop()()
    expect(page.locator(".answer")).to_have_text("Tom")
    expect(page.get_by_role("alert")).to_contain_text("a.pdf can't be read")
    expect(page.locator("#viewer")).to_be_hidden()


def test_a_follow_up_brings_the_last_three_turns_about_its_source(page, note):
    sent = bodies_sent(page, "/v1/answer")
    paste(page, "Tom won the race.")
    altering(page, answer="Tom", understood=None)
    answer_to(page, "First?")
    answer_to(page, "Second?")
    altering(page, answer="3", understood="How many ran?", explanation="count of rows: 3")
    answer_to(page, "And how many?")
    expect(page.locator(".current .understood")).to_have_text("Understood as: How many ran?")
    expect(page.locator(".current .answer + .explanation")).to_have_text("Count of rows: 3.")
    altering(
        page, answer=None, understood=None, explanation="It doesn't summarise. Ask for a fact."
    )
    assert answer_to(page, "Summarise it") == "It doesn't summarise. Ask for a fact."
    upload(page, note)
    answer_to(page, "Elsewhere?")
    page.get_by_role("radio", name="pasted text").check()
    answer_to(page, "Last?")
    assert sent[-2]["earlier"] == []
    assert sent[-1]["earlier"] == [
        {"question": "Second?", "answer": "Tom"},
        {"question": "How many ran?", "answer": "3"},
        {"question": "Summarise it", "answer": None},
    ]


def test_a_failed_question_leaves_no_highlight_and_can_be_edited_or_sent_elsewhere(page, note):
    paste(page, "Tom won the race.")
    ask(page, "   ")
    expect(page.get_by_role("alert")).to_have_text("Type a question first.")
    answer_to(page, WHO)
    expect(page.locator(".entry")).to_have_count(1)
    expect(page.locator("mark.supports")).to_have_count(1)
    page.route("**/v1/answer", lambda route: route.abort(), times=2)
    ask(page, "Who wno?")
    press(page, "Edit")
    expect(page.locator("mark")).to_have_count(0)
    expect(page.locator("#question")).to_have_value("Who wno?")
    ask(page, "Who won?")
    expect(page.locator(".failure")).to_contain_text("can't be reached")
    upload(page, note)
    press(page, "Ask note.txt instead")
    expect(page.locator(".answer")).to_have_text(["Ann", "Tom"])
    expect(page.locator(".entry")).to_have_count(2)


def test_enter_in_the_keys_box_retries_and_an_error_covers_nothing(phone):
    phone.get_by_label("API key").fill("wrong")
    paste(phone, "Tom won the race.")
    ask(phone, WHO)
    expect(phone.locator(".failure")).to_contain_text("didn't accept")
    enter_key(phone)
    expect(phone.locator(".answer")).to_have_text("Tom")
    ask(phone, " ")
    expect(phone.get_by_role("alert")).to_be_in_viewport(ratio=1)
    fault, rest = (phone.locator(part).bounding_box() for part in ("#fault", "main"))
    assert fault["y"] + fault["height"] <= rest["y"]
    press(phone, "Dismiss")
    expect(phone.locator("#error")).to_be_empty()


def test_the_api_link_and_a_reload_lose_nothing_but_the_key(page, tmp_path):
    paste(page, "A draft.")
    upload(page, write_pdf(tmp_path / "a.pdf", [(50, 60, "Ann won the race.")]))
    answer_to(page, WHO)
    page.locator("#question").fill("Who won?")
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("/v1/extract").first).to_be_visible()
    page.go_back()
    page.reload()
    expect(page.locator(".answer")).to_have_text("Ann")
    expect(page.get_by_label("API key")).to_have_value("")
    assert KEY not in page.evaluate("JSON.stringify(sessionStorage)")
    assert page.evaluate("[localStorage.length, document.cookie]") == [0, ""]
    enter_key(page)
    expect(page.locator(".printed mark.supports")).to_be_visible()
    page.locator("#question").press("Enter")
    expect(page.locator(".answer")).to_have_text(["Ann", "Ann"])
    expect(page.locator("#document")).to_have_value("A draft.")
    page.on("dialog", lambda dialog: dialog.accept())
    with page.expect_navigation():
        press(page, "Clear all")
    assert page.evaluate("sessionStorage.length") == 0
    expect(page.locator(".entry")).to_have_count(0)


def test_a_file_that_the_tab_has_no_room_for_is_asked_by_its_handle(page, tmp_path):
    big = saved(tmp_path / "big.html", f"<p>Ann won the race.<!--{os.urandom(500_000).hex()}-->")
    page.evaluate("sessionStorage.other = 'x'.repeat(4_500_000)")
    upload(page, big)
    expect(page.locator("#evidence")).to_have_text("Ann won the race.")
    page.reload()
    enter_key(page)
    assert answer_to(page, WHO) == "Ann"
    expect(page.locator("mark.supports")).to_have_text("Ann won the race.")
    page.route("**/v1/select", lambda route: route.fulfill(status=404, json={}), times=1)
    ask(page, "Who won?")  # The handle has expired.
    expect(page.locator(".failure")).to_contain_text("Upload it again")
    upload(page, big)
    press(page, "Try again")
    expect(page.locator(".answer")).to_have_text(["Ann", "Ann"])


def test_each_example_in_the_api_docs_works(page, server):
    page.goto(f"{server.url}/docs")
    for route in ("/v1/answer", "/v1/select", "/v1/causes"):
        operation = page.locator(".opblock", has=page.locator(f"[data-path='{route}']"))
        operation.locator(".opblock-summary-control").click()
        operation.get_by_role("button", name="Try it out").click()
        example = json.loads(operation.locator("textarea").input_value())
        assert server.post(route, example).status_code == 200


def test_a_tab_of_the_first_release_is_restored(page):
    kept = (ROOT / "tests" / "formats" / "v1" / "page.json").read_text()
    page.add_init_script(f"Object.assign(sessionStorage, {kept})")
    page.reload()
    expect(page.locator("#history .answer")).to_have_text("Ann")
    expect(page.locator("#grid .excerpt")).to_have_text(["Ann"])
    enter_key(page)
    expect(page.locator("mark.supports")).to_have_text("Ann won the race.")
