"""The HTML page, in headless Chromium."""

import pytest
from playwright.sync_api import expect
from support import write_system

import jointdec
from jointdec.view.canvas import FONT

TREE = "(VP (VV fabiao) (NN yanjiang))"


@pytest.fixture
def page(browser):
    """It fails the test if it logs anything, opens a dialog or asks for a second file."""
    page, trouble, requests = browser.new_page(offline=True), [], []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda what: trouble.append(str(what)))
    page.on("request", lambda request: requests.append(request.url))
    yield page
    page.close()
    assert not trouble
    assert len(requests) <= 1


@pytest.fixture
def visit(page, cli, tmp_path):
    def run(*flags, **options):
        cli("forest", *flags, "-o", "page.html", **options)
        page.goto((tmp_path / "page.html").as_uri())
        return page.locator("#details")

    return run


def number(value):
    return f"{value:.3f}".replace("-", "−")


def test_clicks_on_translations_and_words(page, visit, grammars):
    tree = (grammars / "demo" / "test.tree").read_text().splitlines()[0]
    # As many as the page lists, since a longer list may widen the search.
    first, second, *_ = jointdec.load().translate(tree=tree, nbest=10).nbest
    details = visit(stdin=tree)
    expect(page.locator("h1")).to_have_text(first.translation)
    expect(details).to_contain_text("Why it beats translation 2")
    expect(page.locator("#chart .constituent").last).to_contain_text("IP")

    page.locator("#nbest button").nth(1).click()
    expect(page.locator("h1")).to_have_text(f"2. {second.translation}")
    expect(details).to_contain_text("Why it loses to translation 1")
    totals = details.locator("tfoot .number")
    expect(totals).to_have_text([number(second.score - first.score), number(second.score)])
    written = page.locator("#derivation g[data-step]:not(:has(rect)) text")
    expect(written).to_have_text(list(second.words))

    page.locator("#nbest button").first.click()
    step = max((step for step in first.derivation if step.model), key=lambda step: step.span[0])
    page.locator(f'#derivation [data-span="{step.span[0]}-{step.span[1]}"] text').last.click()
    expect(details.locator("h2")).to_contain_text(f"→ {' '.join(step.words)}")
    expect(details.locator("code").last).to_have_text(step.rule)


def test_clicks_on_a_cell_and_an_alternative(page, visit, grammars):
    system = jointdec.load(grammars / "slides")
    best = system.translate(tree=TREE)
    other = system.force(tree=TREE, translation="give a yanjiang")
    details = visit("--system", system.folder, "--pop-limit", 0, stdin=TREE)
    page.locator('#chart .cell[data-span="1-2"]').click()
    expect(page.locator("#chart .lit text")).to_have_text(["yanjiang"])
    expect(details.locator("summary [dir]")).to_have_text(["talk", "yanjiang"])
    copy = details.locator("details").last
    copy.locator("summary").click()
    expect(copy.locator("ins", has_text="yanjiang")).to_be_visible()
    expect(copy.locator("tbody")).to_contain_text("hiero.unknown")
    loss = number(other.score - best.score)
    expect(copy.locator("summary .number, tfoot .number")).to_have_text([loss, loss])


def test_markup_is_text(page, visit, markup):
    words, flags = markup
    details = visit(*flags)
    expect(page.locator("#source")).to_have_text(" ".join(words))
    expect(page.locator("h1")).to_have_text(" ".join([words[0], "<img>", *words[2:]]))
    expect(page.locator("#chart [data-word] text")).to_have_text(words)
    expect(page.locator("#setting")).to_contain_text("<i>")
    expect(details).to_contain_text("hiero.<u>")
    page.locator('#chart [data-word="1"]').click()
    expect(details.locator("summary [dir]")).to_have_text(["<img>", "&", '"'])
    expect(page.locator("img, i, u, main script")).to_have_count(0)


def test_several_sentences_with_faults_and_given_translations(page, visit, grammars, tmp_path):
    (tmp_path / "refs").write_text("give talk\n\nx\ntalk give\n")
    flags = ["--system", grammars / "slides", "--force", "refs", "--nbest", 1]
    details = visit(*flags, stdin=f"{TREE}\n\n(((\n{TREE}\n", status=1)
    page.locator("#nbest button", has_text="given").click()
    expect(page.locator("h1")).to_have_text("2. give talk")
    expect(details).to_contain_text("Why it loses to translation 1")
    page.select_option("#sentences", index=1)
    expect(page.locator("h1")).to_have_text("")
    page.select_option("#sentences", index=2)
    expect(page.locator("#fault")).to_contain_text("line 3")
    expect(page.locator("main")).to_be_hidden()
    page.select_option("#sentences", index=3)
    expect(page.locator("#unreached")).to_contain_text("no derivation reaches it: talk give")


# The texts of each picture that run into another, or out of their box.
COLLISIONS = """() => [...document.querySelectorAll("svg")].flatMap((svg) => {
  const texts = [...svg.querySelectorAll("text")].filter((text) => text.textContent);
  const boxes = texts.map((text) => text.getBoundingClientRect());
  const middle = (box) => (box.top + box.bottom) / 2;
  return texts.filter((text, at) => {
    const own = boxes[at];
    const frame = (text.parentNode.querySelector(":scope > rect") ?? svg).getBoundingClientRect();
    const meets = (box) => Math.abs(middle(box) - middle(own)) < 4
      && box.left < own.right + 2 && own.left < box.right + 2;
    return own.left < frame.left || own.right > frame.right || boxes.filter(meets).length > 1;
  }).map((text) => text.textContent);
})"""
WIDE_WORDS = ["Wohnmobilbesitzerinnen", "trifft", "ЖИЗНЬ", "широкую", "ᏣᎳᎩ", "Θεσσαλονίκη", "1000"]


@pytest.mark.parametrize("font", ["DejaVu Sans", "DejaVu Sans Mono"])
def test_no_text_runs_into_another_or_out_of_its_box(page, tmp_path, font):
    rules = [f"[X] ||| {a} ||| {b} {a} ||| p={len(b)}" for a in WIDE_WORDS for b in WIDE_WORDS]
    rules.append("[X] ||| trifft [X,1] ||| [X,1] illiterate ||| p=9")
    weights = "hiero.p = 1\nhiero.unknown = 0\nhiero.rules = 0\nglue = 0\nwords = 0"
    system = jointdec.load(write_system(tmp_path, hiero=rules, weights=weights))
    picture = system.forest(" ".join(WIDE_WORDS), lm=True).draw()
    picture.save(tmp_path / "page.html")
    html = (tmp_path / "page.html").read_text().replace(FONT, font)
    page.set_content(html)
    assert page.locator("svg text").count() > 50
    assert page.evaluate(COLLISIONS) == []
    # A still picture has no script to narrow its text, so DejaVu Sans must fit as it is.
    assert font != "DejaVu Sans" or page.locator("[textLength]").count() == 0


def test_features_are_explained_and_no_translation_is_certain(page, visit, grammars):
    details = visit(
        stdin="".join((grammars / "demo" / "test.tree").read_text().splitlines(True)[:4])
    )
    for index in range(4):
        page.select_option("#sentences", index=index)
        expect(page.locator("#nbest button")).to_have_count(10)
        expect(details).not_to_contain_text("100%")
    row = details.locator("tr", has_text="t2s.pef").last
    expect(row).to_contain_text("how likely the rules' output is, given their input")
    expect(details).not_to_contain_text("a value that this model gives")


def test_the_page_works_in_a_notebooks_frame(page, grammars):
    forest = jointdec.load(grammars / "slides").forest(tree=TREE, lm=True)
    page.set_content(forest.draw()._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator('#chart [data-word="0"]').click()
    expect(frame.locator("#details h2")).to_have_text("fabiao → give")
