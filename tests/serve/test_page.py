"""The web page, in Chromium."""

import shutil

import pytest
from fpdf import FPDF
from playwright.sync_api import expect, sync_playwright

from serving import KEY
from support import STORY, missing

QUESTION = "Why did Lord Aldermere refuse to sell?"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = (
        shutil.which("chromium")
        or shutil.which("chromium-browser")
        or shutil.which("google-chrome")
    )
    if not path:
        missing("Chromium on PATH")
    with sync_playwright() as playwright:
        # No name resolves, so the browser can reach nothing but the server under test.
        offline = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield playwright.chromium.launch(executable_path=path, args=[offline, "--disable-quic"])


@pytest.fixture
def page(browser, server):
    page = browser.new_page(viewport={"width": 360, "height": 640})
    faults = []
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith(server.url) or faults.append(r.url))
    page.goto(server.url)
    page.get_by_label("API key").fill(KEY)
    yield page
    page.close()
    assert faults == []


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_by_keyboard_on_a_phone_to_an_answer_read_aloud(page):
    text = "🦊🦊 " + STORY.read_text()
    page.evaluate(
        "() => { speechSynthesis.speak = (utterance) => (window.spoken = utterance.text) }"
    )
    page.get_by_role("textbox", name="Document").fill(text)
    for _ in ("upload", "key", "question"):
        page.keyboard.press("Tab")
    page.keyboard.type(QUESTION + "\n")
    expect(page.locator("#answer")).to_contain_text("pheasants")
    expect(page.locator("#answer")).to_be_focused()
    expect(page.locator("#causes")).to_contain_text("frighten his pheasants →")
    expect(page.locator("#evidence mark.supports")).to_contain_text("pheasants")
    expect(page.locator("#evidence mark.read")).not_to_have_count(0)
    assert page.locator("#evidence").text_content() == text
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.evaluate("window.spoken") == page.locator("#answer").text_content()


def test_the_index(page):
    page.get_by_label("the index").check()
    ask(page, QUESTION)
    expect(page.locator("#answer")).to_contain_text("pheasants")
    expect(page.locator("#evidence cite").first).to_contain_text(f"{STORY}:")


def test_an_uploaded_pdf(page, tmp_path):
    pdf = FPDF()
    pdf.add_page()
    pdf.set_font("helvetica")
    pdf.cell(text="Rain fell. Tom ran home.")
    pdf.output(str(tmp_path / "notes.PDF"))
    page.get_by_label("upload").set_input_files(tmp_path / "notes.PDF")
    expect(page.locator("#document")).to_have_value("Rain fell. Tom ran home.")


def test_html_shows_as_text(page):
    markup = "<img src=x onerror=alert(1)><b id=injected>bold</b>"

    def everywhere(route):  # The reader can't spell "<", so the answer's markup is added here.
        result = route.fetch().json()
        route.fulfill(
            json=result | {"answer": markup, "causes": [{"cause": markup, "effect": markup}]}
        )

    page.route("**/v1/answer", everywhere)
    page.locator("#document").fill(f"Tom wrote {markup} today.")
    ask(page, f"Who wrote {markup}?")
    for part in ("#answer", "#evidence", "#causes"):
        expect(page.locator(part)).to_contain_text(markup)
    expect(page.locator("img, #injected")).to_have_count(0)


def test_an_error_is_shown(page):
    page.get_by_label("API key").fill("wrong")
    page.locator("#document").fill("Tom ran.")
    ask(page, "Who ran?")
    expect(page.get_by_role("alert")).to_contain_text("API key")
