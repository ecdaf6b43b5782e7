"""A number in a CSV file is text, which a prompt can turn into a number."""

import pytest

from judgecal.judges.prompts.template_errors import BadTemplate
from judgecal.judges.prompts.templates import Template


def render(source, total):
    return Template(source).render({"total": total, "answer": "Hi"}, {})


@pytest.mark.parametrize(
    ("source", "total", "advice"),
    [
        ("{% if answer > 'A' and total > 20 %}{% endif %}", "25", "'total | float'"),
        ("{% if 0.5 < total < 20 %}{% endif %}", "25", "'total | float'"),
        ("{{ total + 1 }}", "25", "'total | float'"),
        ("{{ total.sum > 20 }}", '{"sum": "25"}', "write '| float' after it"),
        ("{{ total | float }}", "1,250", "not a plain number"),
        ("{{ total | float }}", "", "'| float(0)'"),
    ],
)
def test_the_message_says_what_to_write(source, total, advice):
    with pytest.raises(BadTemplate) as caught:
        render(source, total)
    assert advice in str(caught.value)
    assert "'str'" not in str(caught.value)


@pytest.mark.parametrize(
    ("total", "is_large"), [("5", False), ("20.5", True), ("100", True), ("", False)]
)
def test_following_it_compares_numbers(total, is_large):
    assert render("{{ total | float(0) > 20 }}", total) == str(is_large)
