"""Drives report.html as a reader would."""

import shutil
from dataclasses import replace
from itertools import combinations

import pandas as pd
import pytest

from tests.report.corpora import HOSTILE_CLASSES, crowded, table_of
from textlasso.report.words import listed_rows

sync_api = pytest.importorskip("playwright.sync_api")
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
QUIET = ["gpu", "quic", "background-networking", "component-update", "sync"]
WORDS = "#terms tbody:visible th"


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        flags = [f"--disable-{name}" for name in QUIET]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=flags)


@pytest.fixture
def visit(browser, saved):
    """Opens a result's report, and fails the test on any error, dialog or request."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    requests, opened = [], []
    page.on("request", lambda request: requests.append(request.url))

    def open_report(result):
        opened.append((saved(result) / "report.html").as_uri())
        page.goto(opened[-1])
        return page

    yield open_report
    page.close()
    assert not trouble
    assert [url for url in requests if not url.startswith("data:")] == opened


def test_sort(visit, bare):
    page = visit(replace(bare, asides=()))
    by_coef = bare.terms.sort_values("coef")["word"].tolist()
    page.get_by_role("button", name="coef").click()
    assert page.locator(WORDS).all_inner_texts() == by_coef[::-1]
    page.get_by_role("button", name="coef").press("Enter")
    assert page.locator(WORDS).all_inner_texts() == by_coef
    page.get_by_role("button", name="word", exact=True).click()
    assert page.locator(WORDS).all_inner_texts() == sorted(by_coef)


def test_search_finds_spellings_whatever_the_case_and_accents(visit, binary):
    page = visit(binary)
    for typed, found in [("REFORMS", ["reform"]), ("cafe", ["café"]), ("(nothing", [])]:
        page.get_by_role("searchbox").fill(typed)
        assert page.locator(WORDS).all_inner_texts() == found
    assert page.get_by_role("status").inner_text() == "No listed word matches."


def test_a_word_opens_by_click_and_closes_by_keyboard(visit, binary):
    page = visit(binary)
    page.locator("#terms").get_by_role("button", name="taxes").click()
    spellings = [f"{spelling} {uses}" for spelling, uses in binary.spellings["tax"]]
    assert page.locator(".chip").all_inner_texts() == spellings
    for side in (0, 1):
        marked = page.locator(".sides > div").nth(side).locator("mark").all_inner_texts()
        assert marked and set(marked) <= {"tax", "taxes"}
    page.keyboard.press("Enter")
    assert page.locator(".detail").count() == 0


def test_a_word_in_the_chart_opens_its_row_despite_a_search(visit, multiclass):
    page = visit(multiclass)
    page.get_by_role("searchbox").fill("taxes")
    page.locator(".panel.up", has_text="right").get_by_role("link", name="ocean").click()
    assert page.locator("tbody:visible:has(.detail) .side").inner_text() == "right"


def test_a_long_table_is_folded_but_searched_and_printed_whole(visit, bare):
    terms = pd.concat([bare.terms.iloc[:1]] * 80).assign(word=[f"w{n}" for n in range(80)])
    page = visit(replace(bare, selected=table_of(terms), asides=()))
    assert page.locator(WORDS).count() == 30
    page.emulate_media(media="print")
    assert page.locator(WORDS).count() == 80
    page.emulate_media(media="screen")
    page.get_by_role("searchbox").fill("w79")
    assert page.locator(WORDS).all_inner_texts() == ["w79"]
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Show all").click()
    assert page.locator(WORDS).count() == 80
    page.keyboard.press("Tab")
    assert page.locator(":focus").inner_text() == "w31"


def test_a_print_says_that_it_is_filtered(visit, bare):
    page = visit(bare)
    assert not page.locator("#filtered").is_visible()
    page.get_by_role("searchbox").fill("tax")
    page.emulate_media(media="print")
    assert page.get_by_text(f"search “tax”: 1 of {len(listed_rows(bare))} rows").is_visible()


def test_every_report_fits_a_phone(visit, any_result):
    page = visit(any_result)
    page.set_viewport_size({"width": 360, "height": 740})
    if not any_result.terms.empty:
        page.locator(WORDS).first.click()
        assert page.locator(".detail").bounding_box()["width"] <= 360
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 500)")


def test_markup_is_shown_as_it_was_written(visit, hostile):
    page = visit(hostile)
    page.locator(WORDS).first.click()
    assert HOSTILE_CLASSES[0] in page.locator("h1").inner_text()
    assert HOSTILE_CLASSES[0] in page.locator(".detail").inner_text()


def test_search_folds_the_query_as_the_text_was_folded(visit, folded):
    page = visit(folded)
    typings = {"wouldn’t": "wouldn't", "ausser": "außer", "gruenen": "grünen", "GRUNEN": "grünen"}
    for typed, word in typings.items():
        page.get_by_role("searchbox").fill(typed)
        assert page.locator(WORDS).all_inner_texts() == [word]
        assert page.locator(".label.found").all_text_contents() == [word]
    assert page.locator(".panel h2 bdi").all_inner_texts() == ["label = 0", "label = 1"]


def test_search_finds_a_class(visit, multiclass):
    page = visit(multiclass)
    page.get_by_role("searchbox").fill("Centre")
    own = multiclass.terms[multiclass.terms["class"] == "centre"]["word"]
    assert set(own) <= set(page.locator(WORDS).all_inner_texts())
    assert set(page.locator("tbody:visible .side").all_inner_texts()) <= {"centre", "not centre"}


def test_numeric_excerpts_show_their_values_and_no_heading_is_empty(visit, numeric):
    lower = [excerpt for excerpt in numeric.excerpts["tax"] if excerpt.side == 0]
    page = visit(replace(numeric, excerpts={"tax": lower}))
    page.locator("#terms").get_by_role("button", name="taxes").click()
    assert page.locator(".detail h3 bdi").all_inner_texts() == ["lower rating"]
    assert page.locator("blockquote b").all_inner_texts() == [excerpt.value for excerpt in lower]


def test_the_table_leads_with_the_verdict_and_fits_a_laptop(visit, everything):
    page = visit(everything)
    page.set_viewport_size({"width": 1265, "height": 800})  # 1,280 less a scroll bar
    assert page.locator("#terms thead th").all_inner_texts()[:2] == ["word", "verdict"]
    assert page.locator(".scroll").first.evaluate("box => box.scrollWidth <= box.clientWidth")
    assert "stable" in page.locator(".verdict").first.inner_text()
    assert "bold" not in page.locator("main").inner_text()


def test_the_dark_scheme_is_for_screens_only(visit, bare):
    page, paper = visit(bare), "getComputedStyle(document.body).backgroundColor"
    page.emulate_media(color_scheme="dark")
    assert page.evaluate(paper) == "rgb(20, 23, 26)"
    page.emulate_media(media="print")
    assert page.evaluate(paper) == "rgb(255, 255, 255)"


def test_a_word_on_the_map_opens_its_sentences_by_click_and_by_keyboard(visit, binary):
    page = visit(binary)
    labels = page.locator(".label")
    assert set(binary.terms["word"]) <= set(labels.all_text_contents())
    labels.filter(has_text="taxes").click()
    assert set(page.locator("#chosen mark").all_inner_texts()) <= {"tax", "taxes"}
    assert page.locator("#chosen mark").count() == 6
    page.get_by_role("searchbox").focus()
    for key in ("Tab", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    assert page.locator("#chosen > p > b").inner_text() == labels.nth(1).text_content()
    page.keyboard.press("Escape")
    assert page.locator("#chosen").inner_text() == ""


def test_the_map_finds_a_word_that_no_list_has(visit, empty):
    page = visit(empty)
    page.get_by_role("searchbox").fill("gardens")
    assert page.locator("#found").inner_text().startswith("garden not selected")
    ring = page.locator(".ring")
    ring.scroll_into_view_if_needed()
    box = ring.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert page.locator("#chosen b").inner_text() == "garden"


def test_each_class_has_its_map(visit, multiclass):
    page = visit(multiclass)
    page.get_by_role("combobox").select_option("right")
    assert "ocean" in page.locator(".label.established.up").all_text_contents()


@pytest.fixture(scope="module")
def vast(bare):
    return crowded(bare, 20_000)


@pytest.mark.parametrize("width", [360, 1280])
def test_labels_never_overlap_among_20000_terms(visit, vast, width):
    page = visit(vast)
    page.set_viewport_size({"width": width, "height": 800})
    page.get_by_role("searchbox").fill("word19999")
    assert page.locator(".label.found").all_text_contents() == ["word19999"]
    boxes = page.locator(".label").evaluate_all(
        "all => all.map(label => DOMRect.fromRect(label.getBBox()).toJSON())"
    )
    assert len(boxes) > width / 30 and page.locator("#map svg *").count() < 300
    for a, b in combinations(boxes, 2):
        is_beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert is_beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
