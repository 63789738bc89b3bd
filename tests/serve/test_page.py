"""The web page, in Chromium."""

from browsing import (
    PHONE,
    altering,
    ask,
    check_one_indexed_pdf_is_asked_printed_and_reviewed,
    check_the_index_is_shown_and_opened_at_the_evidence,
    expect,
    holding,
    paste,
    press,
    upload,
)
from files import saved, write_pdf
from serving import KEY
from support import STORY

QUESTION = "Why did Lord Aldermere refuse to sell?"


def test_by_keyboard_on_a_phone_to_an_answer_read_aloud(phone):
    phone.evaluate("() => { speechSynthesis.speak = (utterance) => (window.spoken = utterance) }")
    paste(phone, "🦊🦊 " + STORY.read_text())
    phone.keyboard.press("Tab")
    phone.keyboard.type(QUESTION + "\n")
    expect(phone.locator(".answer")).to_contain_text("pheasants")
    expect(phone.locator(".causes")).to_contain_text("frighten his pheasants →")
    proof = phone.locator(".steps .excerpt").first.text_content()
    expect(phone.locator("#evidence mark.supports").first).to_have_text(proof)
    assert phone.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for key in ("Tab", "Tab", "Tab", "Enter"):
        phone.keyboard.press(key)
    assert phone.evaluate("spoken.text") == phone.locator(".answer").text_content()
    phone.keyboard.press("Tab")
    phone.keyboard.press("Enter")
    expect(phone.locator("#evidence .current")).to_be_in_viewport()
    phone.evaluate("spoken.dispatchEvent(new Event('error'))")
    expect(phone.get_by_role("alert")).to_contain_text("couldn't read the answer aloud")


def test_evidence_from_an_old_version_is_shown_to_be_old(page):
    paste(page, "Race results 2022 (superseded)\n\nAnn won the race.")
    ask(page, "Who won the race?")
    expect(page.locator(".step .edition.warning").first).to_contain_text("2022 · superseded")


def test_a_long_pdf_opens_at_the_evidence_with_its_page(page, tmp_path):
    lines = iter(STORY.read_text().split())
    pages = [
        [(50, 60 + 40 * n, f"Of {next(lines)} and {next(lines)}.") for n in range(15)]
        for _ in range(12)
    ]
    pages[9:11] = [[(50, 300, "Results", 20), (50, 330, "Tom won the race.")], []]
    upload(page, write_pdf(tmp_path / "long.PDF", *pages))
    expect(page.locator("#warnings")).to_have_text("No text on page 11 (blank, or a scan).")
    alone = {"sentences": 1}  # The small reader would be misled by the rest.
    page.route("**/v1/answer", lambda r: r.continue_(post_data=r.request.post_data_json | alone))
    ask(page, "Who won the race?")
    expect(page.locator(".answer")).to_have_text("Tom")
    expect(page.locator(".step cite").first).to_have_text("long.PDF, page 10 › Results")
    expect(page.get_by_alt_text("Page 10")).to_be_visible()
    press(page, "Show the text")
    for part in ("mark.current", "h3:text('Results')", ".page:text('Page 10')"):
        expect(page.locator(f"#evidence {part}")).to_be_in_viewport()


def test_the_sample_with_its_chain_its_table_and_earlier_questions(page):
    page.get_by_role("button", name="Try a sample").click()
    expect(page.locator("#question")).to_be_focused()
    page.keyboard.press("Enter")
    proof = page.locator("#evidence mark.supports.current").first.text_content()
    page.locator(".causes .deeper button").last.click()
    expect(page.locator("#evidence .current")).to_contain_text("the filter had not been changed")
    ask(page, "When is the next service of Pump 3?")
    expect(page.locator("#evidence tr.current")).to_contain_text("30 September")
    page.get_by_role("button", name="Why did Pump 2 stop?").click()
    expect(page.locator("#evidence .current")).to_contain_text(proof)


def test_the_evidence_is_shown_while_the_reader_reads(page):
    release = holding(page, "**/v1/answer")
    paste(page, "Tom ran home.")
    ask(page, "Who ran?")
    expect(page.locator(".details")).to_contain_text("Being read")
    expect(page.locator("#evidence mark")).to_have_text("Tom ran home.")
    release()
    expect(page.locator(".details")).to_contain_text("It rests on")


def test_other_answers(page):
    paste(
        page,
        "Ann keeps bees. It rained. The road is long. Night fell. Bob keeps goats. It is cold.",
    )
    ask(page, "Who keeps animals?")
    page.get_by_role("button", name="other answers").click()
    expect(page.locator(".alternative .answer").first).to_be_visible()


def test_the_index(page, story_index, tmp_path):
    check_the_index_is_shown_and_opened_at_the_evidence(page)
    press(page, "Ask only this document")
    expect(page.locator("#subject")).to_have_text(f"about {STORY}")
    check_one_indexed_pdf_is_asked_printed_and_reviewed(page, story_index, tmp_path)


def test_a_doubtful_answer_looks_it_and_a_refusal_highlights_nothing(page):
    paste(page, "Tom ran home.")
    altering(page, confidence=0.799)
    ask(page, "Who ran?")
    expect(page.locator(".doubtful")).to_contain_text("only 79% confident")
    expect(page.locator("mark")).to_have_count(1)
    altering(page, confidence=0.8)
    ask(page, "Who ran home?")
    expect(page.locator(".verdict:not(.doubtful) .quiet")).to_have_text("80% confident")
    altering(page, answer=None)
    ask(page, "Who swam?")
    expect(page.locator(".refusal")).to_be_visible()
    expect(page.locator("mark")).to_have_count(0)


def test_a_question_waits_for_its_file_and_typing_survives(page, note):
    paste(page, "Tom won the race.")
    release = holding(page, "**/v1/extract*")
    upload(page, note)
    ask(page, "Who won the race?")
    page.keyboard.type("And who")
    release()
    expect(page.locator(".answer")).to_have_text("Ann")
    page.keyboard.type(" lost?")
    expect(page.locator("#question")).to_have_value("And who lost?")
    page.get_by_label("pasted text").check()
    expect(page.get_by_role("textbox", name="Document")).to_have_value("Tom won the race.")


def test_a_failed_upload_is_in_view_and_gives_no_answer_from_the_old_text(phone, tmp_path):
    paste(phone, "Tom won the race.")
    upload(phone, saved(tmp_path / "a.pdf", "x"))
    expect(phone.get_by_role("alert")).to_be_in_viewport(ratio=1)
    ask(phone, "Who won the race?")
    expect(phone.locator(".entry")).to_contain_text("Not answered. a.pdf can't be read. Not a read")


def test_the_same_file_loads_once_the_server_is_back(page, note):
    page.route("**/v1/extract*", lambda route: route.abort(), times=1)
    upload(page, note)
    expect(page.get_by_role("alert")).to_contain_text("can't be reached")
    upload(page, note)
    expect(page.locator("#evidence")).to_have_text("Ann won the race.")
    page.route("**/v1/answer", lambda route: route.fulfill(status=404, json={}), times=1)
    ask(page, "Who won the race?")  # The handle has expired.
    expect(page.locator(".answer")).to_have_text("Ann")


def test_a_dropped_file(page):
    files = page.evaluate_handle(
        "() => { const d = new DataTransfer(); d.items.add(new File(['# Hi'], 'a.md')); return d }"
    )
    page.dispatch_event("main", "drop", {"dataTransfer": files})
    expect(page.locator("#evidence h3")).to_have_text("Hi")


def test_faults_are_told_in_plain_words(page, tmp_path, note):
    upload(page, saved(tmp_path / "big.txt", "a" * 4_000_000))
    expect(page.get_by_role("alert")).to_contain_text("has 3.8 MB, and this server takes 2.9 MB")
    upload(page, saved(tmp_path / "close.txt", "a" * 3_000_001))
    expect(page.get_by_role("alert")).to_contain_text("just over the 2.9 MB that this server takes")
    for key, words in {"": "needs an API key", "x": "didn't accept", "a–b": "holds “–”"}.items():
        page.get_by_label("API key").fill(key)
        upload(page, note)
        expect(page.get_by_role("alert")).to_contain_text(words)
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Tab")
    expect(page.locator("#evidence")).to_have_text("Ann won the race.")


def test_a_request_that_hangs_says_so_and_can_be_cancelled(page, note):
    page.clock.install()
    holding(page, "**/v1/answer")
    upload(page, note)
    expect(page.locator("#evidence")).to_be_visible()
    ask(page, "Who won the race?")
    expect(page.locator(".entry")).to_contain_text("Being read")
    page.clock.fast_forward(31_000)
    expect(page.locator(".entry")).to_contain_text("longer than usual")
    page.locator(".entry").get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Try again").click()
    expect(page.locator(".answer")).to_have_text("Ann")


def test_html_shows_as_text(page):
    markup = "<img src=x onerror=alert(1)><b id=injected>bold</b>"
    cause = {"cause": markup, "effect": markup, "location": markup, "start": None}
    altering(page, answer=markup, causes=[cause], chain=[])  # The reader can't spell "<".
    paste(page, f"Tom wrote {markup} today.")
    ask(page, f"Who wrote {markup}?")
    for part in (".question", ".answer", "#evidence", ".causes"):
        expect(page.locator(part)).to_contain_text(markup)
    expect(page.locator("img, #injected")).to_have_count(0)
