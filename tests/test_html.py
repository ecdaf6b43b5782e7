"""The HTML report, from scripted verdicts, as headless Chromium shows it."""

import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgspec
import pytest
import support
from playwright.sync_api import sync_playwright
from standin import as_told, error, verdict
from support import (
    COLUMN_JUDGE,
    MODEL_JUDGE,
    items_for,
    report,
    result,
    table,
    write_csv,
    write_spec,
)

from judgecal.analysis.results import Report
from judgecal.core.grades import Wording
from judgecal.measures.metrics import METRICS
from judgecal.report import html
from judgecal.report.content import ReportContent
from judgecal.report.figures import title_of
from judgecal.report.reading import LONGEST_TEXT, MOST_LISTED

PAGE = Path("reports/demo.html")
PHONE = {"width": 360, "height": 740}
MARKUP = (
    '"></title></pre><img src=x onerror=alert(1)><script>alert(1)</script> **bold**'
    " [a](b) {{ 7 }} &lt;"
)
TWO_JUDGES = {"old": {"verdicts": "old"}, "new": {"verdicts": "judge"}}


def run(*options):
    """Run on another thread, since Playwright keeps an event loop on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(support.run, *options).result()


@pytest.fixture(scope="module")
def browser():
    program = next(
        filter(
            None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))
        ),
        None,
    )
    if not program:
        pytest.skip("Chromium is not installed")
    quiet = [
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--no-first-run",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=quiet)


@pytest.fixture(scope="module")
def tab(browser):
    page = browser.new_page()
    page.set_default_timeout(10_000)
    return page


@pytest.fixture
def show(tab):
    """Opens the report on a phone.

    It must fit, ask for nothing, and raise no error or policy violation.
    """
    events = []
    listeners = {
        "request": lambda request: (
            request.is_navigation_request() or events.append(request.url)
        ),
        "console": lambda message: events.append(message.text),
        "pageerror": lambda problem: events.append(problem),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def opened():
        tab.set_viewport_size(PHONE)
        tab.emulate_media(media="screen", color_scheme="light")
        tab.goto(PAGE.resolve().as_uri())
        tab.evaluate(
            "document.querySelectorAll('details').forEach(details => details.open ="
            " true)"
        )
        assert tab.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        return tab

    yield opened
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert events == []


def rows_of(page, selector):
    return page.locator(f"{selector} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )


def listed(page):
    return page.locator(".item:visible summary > b").all_inner_texts()


def missing_from(page):
    """The Markdown report's sentences, cells and item texts that the page lacks."""

    def words(text):
        return "".join(re.findall(r"\w", text.lower()))

    markdown = Path("reports/demo.md").read_text(encoding="utf-8")
    for name, metric in result()["metrics"].items():
        if metric["value"] is None:
            meaning = f"- {title_of(name)}: {METRICS[name].meaning}"
            markdown = markdown.replace(meaning, "")
    markdown = re.sub(r"</?(details|summary)>|```text|&\w+;", "", markdown)
    pieces = re.split(r"[|\n]|: |\. ", re.sub(r"(?m)^\|.*\n\| ---.*", "", markdown))
    whole = words(page.locator("main").text_content())
    folds = {"What the figures mean", "Pairs of people, and disputed items"}
    in_matrix = re.compile(r"\s*judge \S+\s*")
    return [
        piece
        for piece in pieces
        if words(piece) not in whole
        and piece not in folds
        and not in_matrix.fullmatch(piece)
    ]


def write_everything(api):
    """Run a spec with two judges and people who differ.

    It has segments, probes, abstention, lost verdicts and a history.
    """
    items = table(22, 5, 3, 18)
    for at, item in enumerate(items):
        item["kind"] = "refund" if at % 3 else "delivery"
        item["ana"] = item.pop("human")
        item["ben"] = "fail" if at == 1 else item["ana"]
        item["old"] = "pass" if at % 2 else item["ana"]

    def script(request):
        if "Answer 004" in request.prompt:
            return "I would rather not say."
        return (
            verdict("fail")
            if "Answer 005" in request.prompt and request.trial == 1
            else as_told(request)
        )

    api.script = script
    keys = {
        "humans": ["ana", "ben"],
        "segments": ["kind"],
        "probes": ["padding"],
        "unsure": "ask a person",
    }
    for some in (items[:36], items):
        write_spec(some, {"old": {"verdicts": "old"}} | MODEL_JUDGE, **keys)
        run()


def write_scale(scale, labels, n=60, **keys):
    pairs = [
        (labels[at % len(labels)], labels[(at + (at % 7 == 0)) % len(labels)])
        for at in range(n)
    ]
    items = items_for(*pairs, (labels[0], "gibberish"))
    write_spec(items, COLUMN_JUDGE, scale, **keys)
    run()


def test_the_verdict_and_next_step_come_first_in_the_terminals_words(show):
    write_spec(table(10, 2, 0, 12), COLUMN_JUDGE)
    outcome = run()
    page = show()
    headline, sure, step = (
        page.inner_text(f".verdict {part}") for part in ("h2", ".sure", ".notice")
    )
    assert headline == "NOT READY (uncertain)"
    assert f"{headline}. {sure} {step}" in outcome.text
    assert page.locator(".verdict .notice").bounding_box()["y"] < PHONE["height"]


def test_each_bar_is_drawn_with_its_value_and_interval_against_its_threshold(show):
    write_spec(table(10, 2, 0, 12), COLUMN_JUDGE, gate={"fails_caught": "90%"})
    run()
    line, caught = (
        show().locator(".lines li").first,
        result()["metrics"]["fails_caught"],
    )
    marks = [
        ("circle", "cx"),
        (".range", "x1"),
        (".range", "x2"),
        (".mark", "x1"),
        (".zone", "width"),
    ]
    drawn = [
        float(line.locator(mark).get_attribute(name)[:-1]) / 100 for mark, name in marks
    ]
    assert drawn == pytest.approx(
        [caught["value"], *caught["interval"], 0.9, 0.1], abs=0.001
    )
    assert re.match(
        r"fails caught: at least 90%.*86%.*MISSED uncertain",
        line.inner_text(),
        re.DOTALL,
    )


def test_a_negative_kappa_stays_on_its_axis(show):
    write_spec(table(3, 9, 7, 5), COLUMN_JUDGE, gate={"kappa": 0.8})
    run()
    gauge = show().locator(".gauge").first
    assert gauge.locator("text").all_text_contents() == ["-1.00", "1.00"]
    assert gauge.locator("circle").get_attribute("cx") == "33.3%"


def test_the_page_holds_all_that_the_markdown_report_does(api, show):
    write_everything(api)
    page = show()
    assert missing_from(page) == []
    headings = set(page.locator("h3, h4").all_inner_texts())
    assert {
        "Segments",
        "Bias probes",
        "Leaving items to people",
        "People",
        "History",
        "Calls",
    } <= headings
    assert (
        page.locator(".trend").first.locator("circle").count()
        == len(report()["history"])
        == 2
    )


@pytest.mark.parametrize(
    ("scale", "labels"),
    [
        ("0-10", range(11)),
        (["billing", "delivery", "other"],) * 2,
        ("pairwise", ["a", "b", "tie"]),
    ],
)
def test_every_scale_has_a_heat_map_with_a_row_for_lost_verdicts(show, scale, labels):
    write_scale(scale, labels)
    page = show()
    rows = rows_of(page, ".matrix")
    assert [row[0] for row in rows] == [*map(str, labels), "no verdict"]
    assert rows[-1][1:] == ["1", *["0"] * (len(labels) - 1)]
    assert sum(int(n) for row in rows for n in row[1:]) == 61
    assert missing_from(page) == []


def test_a_scale_of_101_labels_draws_only_the_squares_in_use(show):
    write_scale("0-100", range(101), n=101, gate={"agreement": "50%"})
    page = show()
    assert page.locator(".large-matrix rect").count() == 102
    assert "no verdict: people 0 (1)" in page.inner_text(".maps")


def test_each_criterion_has_its_own_verdict_and_section(show):
    items = [
        {
            "id": f"i{at}",
            "answer": f"Hello {at}",
            "human.tone": label,
            "human.facts": label,
        }
        | {"judge.tone": label, "judge.facts": "pass"}
        for at, label in enumerate(["pass", "fail"] * 12)
    ]
    criteria = {
        name: {"description": f"Good {name}.", "scale": "pass/fail"}
        for name in ("tone", "facts")
    }
    write_spec(items, COLUMN_JUDGE, criteria=criteria)
    run()
    page = show()
    assert page.inner_text(".verdict h2") == "NOT READY on facts"
    assert (
        page.locator(".verdict h3").all_inner_texts()
        == page.locator("article h2").all_inner_texts()
    )
    assert [page.locator(f"#items-{number} .item").count() for number in (1, 2)] == [
        0,
        12,
    ]
    assert missing_from(page) == []


def test_markup_in_anything_a_user_wrote_stays_text(show):
    label = "<i>" + "long" * 15
    items = items_for(*[(label, label), ("b", "b"), ("b", label)] * 8)
    for item in items:
        item |= {
            "id": MARKUP + item["id"],
            "answer": MARKUP + "x" * 300,
            "why": MARKUP,
            "kind": MARKUP,
            "row": item["id"],
        }
    criteria = {
        "correct": {"description": MARKUP, "scale": [label, "b"], "passing": "neither"}
    }
    judges = {"existing": {"verdicts": "judge", "reasons": "why"}}
    write_spec(items, judges, title=MARKUP, criteria=criteria, segments=["kind"])
    run()
    page = show()
    assert page.locator("img, i, strong, main script, a:not([href^='#'])").count() == 0
    assert page.inner_text("h1") == MARKUP
    assert page.title().startswith(MARKUP)
    assert listed(page)[0] == MARKUP + "i003"
    assert page.locator(".item").first.locator("dd").all_inner_texts() == [
        MARKUP + "x" * 300,
        MARKUP,
    ]
    assert rows_of(page, ".matrix")[0][0] == label


def test_markup_in_names_notes_prompts_and_warnings_stays_text(show):
    write_two_judges()
    found = msgspec.convert(report(), Report)
    found.warnings, found.criteria[0].notes = [MARKUP], {"i011": MARKUP}
    found.candidate = found.results[-1].judge = MARKUP
    found.results[-1].prompt = Wording(MARKUP, MARKUP)
    PAGE.write_text(html.render(ReportContent(found)), encoding="utf-8")
    page = show()
    assert page.locator("img, main script").count() == 0
    assert page.inner_text(".notice.warn") == f"Note: {MARKUP}"
    assert page.locator("pre").all_inner_texts() == [MARKUP, MARKUP]
    assert page.inner_text("section:has(> h3:text('Notes from review')) dd") == MARKUP
    assert page.locator("[name=judge] option").all_text_contents() == [
        "All",
        MARKUP,
        "old",
    ]


def test_the_trend_falls_and_marks_the_calibration_that_drifted(show):
    for counts in ((15, 0, 0, 15), (15, 12, 0, 3)):
        write_spec(
            [item | {"answer": item["id"]} for item in table(*counts)], COLUMN_JUDGE
        )
        run()
    trend = show().locator(".trend").first
    marks = trend.locator("circle").evaluate_all(
        "all => all.map(c => [c.classList[0], c.getAttribute('cy')])"
    )
    assert marks == [["good", "0.0%"], ["bad", "40.0%"]]
    assert trend.locator(".drift").get_attribute("x") == trend.locator(
        "circle"
    ).last.get_attribute("cx")


def test_the_policy_allows_only_the_pages_own_style_and_script():
    write_spec(table(10, 2, 0, 12), COLUMN_JUDGE)
    run()
    policy = re.search(
        r'Security-Policy" content="([^"]*)"', PAGE.read_text(encoding="utf-8")
    )[1]
    assert policy.startswith("default-src 'none'; style-src 'sha256-")
    assert set(re.findall(r"'([a-z0-9]+)[-']", policy)) == {"none", "sha256"}


def write_two_judges():
    items = table(10, 2, 1, 11)
    for item in items:
        item["old"] = {"i001": "fail", "i002": "gibberish", "i011": "pass"}.get(
            item["id"], item["human"]
        )
    write_spec(items, TWO_JUDGES)
    run()


def test_filters_narrow_the_list_together(show):
    write_two_judges()
    page = show()
    assert listed(page) == ["i011", "i012", "i013", "i001", "i011", "i002"]
    page.select_option("[name=bucket]", label="label may be wrong")
    assert listed(page) == ["i011", "i011"]
    page.select_option("[name=judge]", label="old")
    assert listed(page) == ["i011"]
    page.select_option("[name=bucket]", label="All")
    page.select_option("[name=kind]", label="No verdict")
    assert listed(page) == ["i002"]
    page.select_option("[name=kind]", label="All")
    page.get_by_label("search").fill("ANSWER 001")
    assert listed(page) == ["i001"]
    assert page.get_by_role("status").inner_text() == "Showing 1 of the 6 listed here."


def test_without_javascript_only_the_filters_are_gone(browser):
    write_two_judges()
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(PAGE.resolve().as_uri())
        assert not page.locator(".filters").is_visible()
        assert len(listed(page)) == 6
        assert page.locator(".gauge").first.is_visible()


def test_dark_screens_get_a_dark_page_and_paper_a_light_unfolded_one(show):
    write_two_judges()
    page = show()
    page.reload()
    background = "getComputedStyle(document.body).backgroundColor"
    folded = page.locator(".item dd").last
    page.emulate_media(color_scheme="dark")
    assert (page.evaluate(background), folded.is_visible()) == (
        "rgb(20, 23, 27)",
        False,
    )
    page.emulate_media(media="print")
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert (page.evaluate(background), folded.is_visible()) == (
        "rgb(255, 255, 255)",
        True,
    )


def test_holdout_items_appear_only_as_counts():
    items = table(20, 6, 6, 20)
    for at, item in enumerate(items):
        item |= {"split": "holdout" if at % 2 else "dev", "old": "pass"}
    write_spec(items, TWO_JUDGES, gate={"kappa": 0.8})
    run()
    text = PAGE.read_text(encoding="utf-8")
    shown = {int(number) for number in re.findall(r"(?:\bi|Answer )(\d{3})\b", text)}
    assert shown and all(items[number - 1]["split"] == "dev" for number in shown)
    assert "Disagreements: 12, of which 6 in the holdout." in text


def test_what_does_not_fit_is_counted():
    items = table(10, 1000, 0, 10)
    items[10]["answer"] = "x" * (LONGEST_TEXT + 25)
    write_csv("specs/items.csv", items)
    write_spec("items.csv", COLUMN_JUDGE)
    run()
    text = PAGE.read_text(encoding="utf-8")
    assert text.count('class="item"') == MOST_LISTED
    assert (
        "Disagreements: 1,000. The first 300 are here. The JSON report lists the other"
        " 700." in text
    )
    assert "The JSON report has the other 25 characters." in text


def test_an_unfinished_run_replaces_a_ready_page_and_says_why(api, show):
    write_spec(table(10, 0, 0, 14), trials=1)
    assert run().code == 0
    api.script = lambda request: error(401, "Bad key", "authentication_error")
    assert run("--fresh").code == 3
    page = show()
    assert page.inner_text(".verdict h2") == "NOT READY (unfinished)"
    assert page.text_content(".verdict pre") == report()["unfinished"]
    assert page.locator("article").count() == 0
