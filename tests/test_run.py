"""`judgecal run` from end to end, with scripted verdicts."""

import pytest
from support import report, result, run, table, value, write_spec


@pytest.mark.parametrize(
    ("counts", "kappa", "caught", "code", "headline"),
    [
        ((3, 9, 7, 5), -0.33, 5 / 14, 1, "NOT READY (clearly)"),
        ((10, 2, 0, 12), 0.83, 12 / 14, 1, "NOT READY (uncertain)"),
        ((10, 0, 0, 14), 1.0, 1.0, 0, "READY (provisional)"),
    ],
)
def test_terminal_json_and_exit_code_agree(api, counts, kappa, caught, code, headline):
    write_spec(table(*counts))
    outcome = run()
    assert (outcome.code, report()["ready"], result()["ready"]) == (code, not code, not code)
    assert f"\n{headline}." in outcome.output
    assert (round(value("kappa"), 2), value("fails_caught")) == (kappa, caught)
    cells = {(cell["human"], cell["judge"]): cell["count"] for cell in result()["confusion"]}
    assert tuple(cells[human, judge] for judge in ("pass", "fail") for human in ("pass", "fail")) == counts
    assert report()["calls"]["live"] == len(api.requests) == 72
