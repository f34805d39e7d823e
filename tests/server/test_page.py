"""The server's page, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import expect
from server.serving import serving

import jointdec

MARKUP = "<img src=x onerror=alert(1)></textarea><script>alert(2)</script>&amp;"


@pytest.fixture
def visit(browser):
    """The test fails if the page has a fault, opens a dialog or asks for another server's file."""
    context, trouble, servers = browser.new_context(permissions=["clipboard-read"]), [], []
    page = context.new_page()
    for event in "pageerror", "dialog":
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("console", lambda what: "Failed to load" in what.text or trouble.append(what.text))
    page.on("request", lambda sent: sent.url.startswith(*servers) or trouble.append(sent.url))

    def open_page(server):
        servers.append(server.url)
        page.goto(server.url)
        page.wait_for_selector(".term")
        return page

    yield open_page
    context.close()
    assert not trouble


def enter(page, text):
    page.fill("#source", text)
    expect(page.locator("#copy")).to_be_enabled()


def test_typing_gives_alternatives_and_reasons(visit, server, systems):
    line, page = "The dog sees a tree now.", visit(server)
    entries = jointdec.load(systems / "en-de").translate(line, nbest=5).nbest
    page.keyboard.type(line)
    expect(page.locator("#translation")).to_have_text(entries[0].translation)
    expect(page.locator("#alternatives .entry")).to_have_text(list(map(str, entries)))
    expect(page.locator("#rules")).to_contain_text("Baum")
    shown = page.locator("#reasons .number").all_inner_texts()
    lead = entries[0].score - entries[1].score
    assert sum(float(each.replace("−", "-")) for each in shown) == pytest.approx(lead, abs=0.04)

    second = page.locator("#alternatives button").nth(1)
    (differing,) = set(entries[1].words) - set(entries[0].words)
    expect(second.locator("mark")).to_have_text(differing)
    second.click()
    expect(page.locator("#translation")).to_have_text(entries[1].translation)
    expect(page.locator("#why")).to_contain_text(f"It scores {lead:.2f} below the best")
    page.click("#copy")
    assert page.evaluate("navigator.clipboard.readText()") == entries[1].translation


def test_links_and_doubts(visit, server):
    page = visit(server)
    enter(page, "😀😀 zebra\n\n  tree with park")
    expect(page.locator("#translation > div")).to_have_text(["😀😀 zebra", "", "Park samt Baum"])
    expect(page.locator("#translation .doubtful")).to_have_text(["zebra"])
    page.locator("#translation").get_by_text("Baum").hover()
    expect(page.locator(".linked")).to_have_text(["tree", "Baum"])
    # The word lies behind the textarea, which is what the pointer meets.
    page.locator("#backdrop").get_by_text("zebra").hover(force=True)
    expect(page.locator(".linked")).to_have_text(["zebra", "zebra"])
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".linked")).to_have_text(["park", "Park"])
    page.locator("#translation").get_by_text("zebra").click()
    expect(page.locator("#rules")).to_contain_text("zebra")


def test_the_glossary_is_kept_for_each_pair(visit, server):
    page = visit(server)
    enter(page, "tree")
    page.get_by_label("Term", exact=True).fill("tree")
    page.get_by_label("Its translation").first.fill("Eiche")
    expect(page.locator("#translation")).to_have_text("Eiche")
    page.reload()
    page.wait_for_selector(".term")
    enter(page, "tree")
    expect(page.locator("#translation")).to_have_text("Eiche")
    page.get_by_label("Remove this term").first.click()
    expect(page.locator("#translation")).to_have_text("Baum")
    page.click("#swap")
    expect(page.locator("#source")).to_have_value("Baum")
    expect(page.locator("#translation")).to_have_text("Tree")


def test_text_stays_text(visit, server):
    page = visit(server)
    page.get_by_label("Term", exact=True).fill("__proto__")
    page.get_by_label("Its translation").first.fill(MARKUP)
    enter(page, f"{MARKUP}\nThe dog sees a __proto__ now.")
    for part in "#translation > div:last-child", "#alternatives", "#rules":
        expect(page.locator(part)).to_contain_text("<script>alert(2)</script>")
    page.click("#correct")
    expect(page.locator("#teach")).to_be_disabled()
    expect(page.locator("main :is(img, script)")).to_have_count(0)


def test_a_line_past_a_limit_costs_no_other(visit, server):
    page = visit(server)
    page.fill("#source", f"{'tree ' * 1001}\npark")
    expect(page.locator("#translation > div")).to_contain_text(["limit of 5,000", "Park"])


def test_a_key_a_correction_and_a_server_that_stops(visit, systems, tmp_path):
    folder = shutil.copytree(systems / "en-de", tmp_path / "en-de")
    with serving("--system", folder, "--learn", key="secret") as server:
        page = visit(server)
        page.fill("#source", "The zebra sees a tree now.")
        expect(page.locator("#fault")).to_contain_text("api_key")
        page.get_by_label("API key").fill("secret")
        page.click("#correct")
        expect(page.locator("#fault")).to_be_hidden()
        page.fill("#corrected", "Das Zebra erblickt nun einen Baum.")
        page.keyboard.press("Enter")
        expect(page.locator("#translation")).to_have_text("Das Zebra erblickt nun einen Baum.")
        expect(page.locator("#why")).to_contain_text("was taught")
        server.stop()
        page.fill("#source", "tree")
        expect(page.locator("#fault")).to_contain_text("does not answer")
