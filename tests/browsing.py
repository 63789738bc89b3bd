"""What a person does on the web page."""

from contextlib import contextmanager

from playwright.sync_api import expect

from files import saved, write_pdf
from serving import KEY, wait_until
from support import STORY
from zoomqa import Index

PHONE, DESKTOP = {"width": 360, "height": 640}, {"width": 1280, "height": 720}
expect.set_options(timeout=30_000)


def altering(page, **changes):
    page.route("**/v1/answer", lambda route: route.fulfill(json=route.fetch().json() | changes))


def holding(page, pattern):
    """Gives a function that lets the first such request go on."""
    held = []
    page.route(pattern, lambda route: held.append(route), times=1)
    return lambda: wait_until(lambda: page.wait_for_timeout(20) or held, 20)[0].continue_()


def bodies_sent(page, route):
    """A list that grows with each such request."""
    bodies = []
    page.on("request", lambda r: r.url.endswith(route) and bodies.append(r.post_data_json))
    return bodies


@contextmanager
def opened(browser, server, size=DESKTOP):
    """No script may fail, and nothing may be fetched from elsewhere."""
    page, faults = browser.new_page(viewport=size), []
    page.on("pageerror", faults.append)
    own = (server.url, f"blob:{server.url}", "data:")
    page.on("request", lambda r: r.url.startswith(own) or faults.append(r.url))
    page.goto(server.url)
    if server.get("/healthz").json()["api_key"]:
        page.get_by_label("API key").fill(KEY)
    yield page
    page.close()
    assert faults == []


def paste(page, text):
    page.get_by_role("textbox", name="Document").fill(text)


def upload(page, *paths):
    page.locator("#file").set_input_files(paths)


def press(page, name):
    page.get_by_role("button", name=name).click()


def enter_key(page):
    page.get_by_label("API key").fill(KEY)
    page.keyboard.press("Enter")


def ask(page, question):
    page.locator("#question").fill(question)
    page.keyboard.press("Enter")


def answer_to(page, question):
    ask(page, question)
    return page.locator(".entry").first.locator(".answer").text_content()


def review(page, *questions):
    page.get_by_label("A column for each line").fill("\n".join(questions))
    press(page, "Fill the grid")


def check_the_index_is_shown_and_opened_at_the_evidence(page):
    page.get_by_label("the index", exact=True).check()
    press(page, str(STORY))
    expect(page.locator("#evidence h3")).to_contain_text("Kestrel Valley")
    page.get_by_label("the index", exact=True).check()
    ask(page, "Why did Lord Aldermere refuse to sell?")
    expect(page.locator(".answer")).to_contain_text("pheasants")
    expect(page.locator("#evidence .current")).to_contain_text("pheasants")
    expect(page.locator("#evidence .current")).to_be_in_viewport()


def check_one_indexed_pdf_is_asked_printed_and_reviewed(page, location, folder):
    """Another document would give another answer."""
    (folder := folder / "races").mkdir()
    pdf = write_pdf(folder / "2024.pdf", [(50, 60, "It rained.")], [(50, 400, "Tom won the race.")])
    other = saved(folder / "2025.txt", "Ann won the race. Who won the race? Ann did.")
    Index(location).update(folder)
    try:
        page.get_by_label("the index", exact=True).check()
        page.get_by_label("Find by name").fill("races")
        press(page, str(pdf))
        expect(page.locator("#subject")).to_have_text(f"about {pdf}")
        assert answer_to(page, "Who won the race?") == "Tom"
        expect(page.get_by_alt_text("Page 2")).to_be_visible()
        expect(page.locator(".printed mark.supports")).to_be_in_viewport()
        press(page, "Review many")
        page.get_by_label("Folder").fill("races/")
        review(page, "Who won the race?")
        expect(page.locator("#grid td:first-child")).to_have_text([str(pdf), str(other)])
        expect(page.locator("#grid .excerpt")).to_have_text(["Tom", "Ann"])
        write_pdf(pdf, [(50, 60, "It rained.")], [(50, 400, "Sue won the race.")])
        page.locator("#grid button").first.click()
        expect(page.locator("#warnings")).to_contain_text(
            "has changed or gone since it was indexed"
        )
        expect(page.locator("#evidence mark.current")).to_have_text("Tom won the race.")
    finally:
        Index(location).remove(folder)
