"""The real command in its own process, worked by keyboard in headless Chromium."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support import SPEC, report, result, run, table, write_spec

CHROMIUM = next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))),
    None,
)
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]
MARKUP = "<b id=injected>bold</b><script>document.title = 'ran'</script>"

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


@pytest.fixture
def start():
    """Starts `judgecal review`, and gives its process and address."""
    processes = []

    def start():
        command = [
            sys.executable,
            "-m",
            "judgecal",
            "review",
            SPEC,
            "--no-browser",
            "--as",
            "rater_1",
        ]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        processes.append(process)
        address = next(
            (line.strip() for line in process.stdout if "http://" in line), None
        )
        assert address, process.stderr.read()
        return process, address

    yield start
    for process in processes:
        process.kill()
        assert process.communicate()[1] == ""


def press(page, *keys, then):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#progress")).to_have_text(then)


def test_work_done_by_keyboard_outlives_the_server_and_reaches_the_next_run(
    page, start
):
    new = [
        {"id": f"u{n}", "answer": f"{MARKUP} {n}", "judge": "pass"} for n in range(3)
    ]
    items = [item | {"why": "It reads well."} for item in table(4, 2, 0, 4) + new]
    write_spec(items, {"existing": {"verdicts": "judge", "reasons": "why"}})
    process, address = start()
    page.goto(address)
    press(page, then="0 done, 3 left")
    expect(page.locator("#texts")).to_contain_text(MARKUP)
    assert page.locator("#injected").count() == 0
    press(page, "p", then="1 done, 2 left")
    second = page.inner_text("#id")
    press(page, "f", then="2 done, 1 left")
    press(page, "u", then="1 done, 2 left")
    assert page.inner_text("#id") == second
    press(page, "p", then="2 done, 1 left")

    page.get_by_role("link", name="Disagreements").click()
    expect(page.locator("#reason")).to_have_text("It reads well.")
    page.keyboard.type("2Says nothing of refunds.")
    page.reload()
    expect(page.locator("#note")).to_have_value("Says nothing of refunds.")
    press(page, "Enter", then="1 done, 1 left")

    process.kill()
    process.wait()
    press(page, "4", "Enter", then="1 done, 1 left")
    expect(page.get_by_role("alert")).to_contain_text("Not saved.")

    page.goto(start()[1] + "#disagreements")
    expect(page.locator("#id")).to_have_text("i006")
    press(page, "4", "Enter", then="2 done, 0 left")
    page.get_by_role("link", name="Random").click()
    press(page, then="2 done, 1 left")
    page.get_by_role("button", name="Pass").click()
    press(page, then="3 done, 0 left")

    run()
    about = report()["criteria"][0]
    assert (result()["n"], result()["buckets"], about["corrected"]) == (
        13,
        {"unclear rubric": 1},
        1,
    )
    assert about["reviewed"] == {"unclear rubric": 1, "label was wrong": 1}
    for ending in ("md", "html"):
        assert "Says nothing of refunds" in Path(f"reports/demo.{ending}").read_text(
            encoding="utf-8"
        )


def test_every_kind_of_scale_can_be_typed(page, start):
    scales = {
        "-2 to 2": "-1",
        "0-100": "75",
        "1-10": "1",
        "pairwise": "tie",
        "topic": "shipping",
    }
    criteria = {
        f"c{at}": {
            "description": "Good.",
            "scale": ["billing", "shipping", "other"] if scale == "topic" else scale,
        }
        for at, scale in enumerate(scales)
    }
    item = {"id": "one", "answer": "Text", "answer_a": "First", "answer_b": "Second"}
    write_spec([item], {"built in": {}}, criteria=criteria)
    page.goto(start()[1])
    press(page, then="0 done, 5 left")
    page.get_by_label("Your name").fill("rater_2")
    with page.expect_response("**/open"):
        page.keyboard.press("Enter")
    expect(page.locator("#work")).to_be_visible()
    for done, keys in enumerate(
        [["-", "1"], ["1", "Escape", "7", "5"], ["1", "Enter"], ["t"], ["2"]], 1
    ):
        press(page, *keys, then=f"{done} done, {5 - done} left")
    rows = [
        row.split(",")
        for row in Path("specs/demo.review.csv")
        .read_text(encoding="utf-8")
        .splitlines()
    ]
    assert [(row[1], row[6]) for row in rows[1:]] == [
        ("rater_2", label) for label in scales.values()
    ]


def test_does_not_apply_has_a_key_and_a_button(page, start):
    new = [{"id": f"u{n}", "answer": f"Hello {n}", "judge": "pass"} for n in range(2)]
    items = table(4, 0, 0, 4) + new
    items[0]["judge"] = "N/A"
    criteria = {"refund": {"description": "Right.", "applies": "A refund is wanted."}}
    write_spec(items, {"existing": {"verdicts": "judge"}}, criteria=criteria)
    page.goto(start()[1])
    press(page, then="0 done, 2 left")
    expect(page.locator("#applies")).to_have_text("Applies when: A refund is wanted.")
    press(page, "n", then="1 done, 1 left")
    press(page, "u", then="0 done, 2 left")
    press(page, "n", then="1 done, 1 left")
    page.get_by_role("button", name="Does not apply").click()
    press(page, then="2 done, 0 left")

    page.get_by_role("link", name="Disagreements").click()
    expect(page.locator("#judge")).to_have_text("does not apply")
    press(page, "4", "n", "Enter", then="1 done, 0 left")
    run()
    assert (result()["n"], report()["criteria"][0]["not_applicable"]) == (7, 3)
