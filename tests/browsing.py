"""What a person does on the web page."""

from contextlib import contextmanager

from playwright.sync_api import expect

from serving import KEY
from support import STORY

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 720}
expect.set_options(timeout=30_000)


@contextmanager
def opened(browser, server, size=DESKTOP):
    """No script may fail, and nothing may be fetched from elsewhere."""
    page, faults = browser.new_page(viewport=size), []
    page.on("pageerror", faults.append)
    page.on("request", lambda r: r.url.startswith((server.url, "data:")) or faults.append(r.url))
    page.goto(server.url)
    if server.get("/healthz").json()["api_key"]:
        page.get_by_label("API key").fill(KEY)
    yield page
    page.close()
    assert faults == []


def paste(page, text):
    page.get_by_role("textbox", name="Document").fill(text)


def upload(page, path):
    page.get_by_label("Upload").set_input_files(path)


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def check_the_index_is_shown_and_opened_at_the_evidence(page):
    page.get_by_label("the index").check()
    page.get_by_role("button", name=str(STORY)).click()
    expect(page.locator("#evidence h3")).to_contain_text("Kestrel Valley")
    ask(page, "Why did Lord Aldermere refuse to sell?")
    expect(page.locator(".answer")).to_contain_text("pheasants")
    expect(page.locator("#evidence .current")).to_contain_text("pheasants")
    expect(page.locator("#evidence .current")).to_be_in_viewport()
