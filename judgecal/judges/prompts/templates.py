"""Compiles a prompt's template, and fills it in for each item."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations
from typing import Any, NamedTuple

import jinja2
from jinja2 import TemplateSyntaxError, UndefinedError, meta, nodes

from judgecal.core import limits
from judgecal.core.text import excerpt, field_name
from judgecal.judges.prompts.instrument import Instrumenter
from judgecal.judges.prompts.metering import METER_KEY, Meter, check_length
from judgecal.judges.prompts.sandbox import Sandbox, UndefinedVariable, check_allowed
from judgecal.judges.prompts.structured_values import NumberValue, template_value
from judgecal.judges.prompts.template_errors import BadTemplate, PastLimit

_CLOSING_TAG = re.compile(r"</([A-Za-z][\w\-]*)>")  # </answer>
_ORDERINGS = {"lt", "lteq", "gt", "gteq"}


class Template:
    """A checked template, for one pass over the items.

    An item's text is substituted once, and is never itself read as a template.
    """

    def __init__(self, source: str) -> None:
        compiled = _compile(source)
        self.variables = compiled.variables
        self._template = compiled.template
        self._escape_tags = compiled.escape_tags
        self._used_as_numbers = compiled.used_as_numbers

        self._free_steps = limits.ITEM_STEPS + len(source) // limits.CHARACTERS_PER_STEP
        self._excess_steps = 0
        # A prompt is made again when it is sent, which must not count as a further
        # item. So items are remembered by `id`, and kept so that no id is used again.
        self._counted_items: dict[int, Mapping[str, str]] = {}

    def render(self, fields: Mapping[str, str], given: Mapping[str, Any]) -> str:
        """Fill in an item's `fields`, and the values in `given`, which go unescaped."""
        values = {}
        for name in self.variables:
            field = field_name(name)
            if name in given:
                values[name] = given[name]
            elif field in fields:
                values[name] = template_value(field, fields[field], self._escape_tags)

        meter = Meter()
        text = self._fill(values, meter)
        steps = meter.steps + len(text) // limits.CHARACTERS_PER_STEP
        if steps > self._free_steps and id(fields) not in self._counted_items:
            self._count_excess(steps, values=values, fields=fields)
        return text.strip()

    def _fill(self, values: Mapping[str, Any], meter: Meter) -> str:
        parts = []
        length = 0
        try:
            for part in self._template.generate({**values, METER_KEY: meter}):
                parts.append(part)
                length += len(part)
                if length > limits.PROMPT_CHARACTERS:  # saves a call for each part
                    check_length(length)
        except BadTemplate:
            raise
        except Exception as error:  # an author's expression can fail in any way
            raise BadTemplate(self._explain(error, values)) from None
        return "".join(parts)

    def _explain(self, error: Exception, values: Mapping[str, Any]) -> str:
        """Say why the template could not be filled in, and how to fix it."""
        if isinstance(error, UndefinedVariable) and error.name in self.variables:
            name = error.name
            return f"this item has no '{name}'. Add it, or ask {{% if {name} %}}"
        if isinstance(error, UndefinedError):
            return (
                f"the prompt asks for something that is not there ({error}). Remove it"
            )
        if isinstance(error, TypeError | AttributeError):
            return self._explain_wrong_kind(values)
        cause = excerpt(str(error))
        return f"the prompt cannot be filled in ({cause}). Simplify it"

    def _explain_wrong_kind(self, values: Mapping[str, Any]) -> str:
        for name in self._used_as_numbers:
            if name in values and not isinstance(values[name], NumberValue):
                return (
                    f"'{name}' is text, but the prompt uses it as a number. Write"
                    f" '{name} | float' there"
                )
        return (
            "the prompt cannot be filled in, as it uses text, a number or a list where"
            " that does not fit. To use text as a number, write '| float' after it"
        )

    def _count_excess(
        self, steps: int, *, values: Mapping[str, Any], fields: Mapping[str, str]
    ) -> None:
        """Charge work out of proportion to an item to one allowance for all items."""
        characters = sum(len(str(value)) for value in values.values())
        allowed_steps = self._free_steps + characters * limits.STEPS_PER_CHARACTER
        if steps <= allowed_steps:
            return

        self._counted_items[id(fields)] = fields
        self._excess_steps += steps - allowed_steps
        if self._excess_steps > limits.TEMPLATE_STEPS:
            raise PastLimit(
                "over the items so far, the prompt takes more than the limit of"
                f" {limits.TEMPLATE_STEPS:,} steps beyond what their text allows. Do"
                " less inside its loops"
            )


def tag_escaper(tags: Iterable[str]) -> Callable[[str], str]:
    """A function that keeps a field from opening or closing any of these tags.

    A prompt puts tags around its fields, and an answer could hold `</answer>`.
    """
    names = "|".join(map(re.escape, sorted(set(tags))))
    # The "<" of "<answer>", "</answer>" or "< / ANSWER >".
    tag_start = re.compile(rf"<(?=[\s/]{{0,9}}(?:{names})\s{{0,9}}>)", re.IGNORECASE)

    def escape_tags(text: str) -> str:
        if names and "<" in text:
            return tag_start.sub("&lt;", text)
        return text

    return escape_tags


class _Compiled(NamedTuple):
    """The parts of a template that every pass over the items can share."""

    template: jinja2.Template
    variables: dict[str, int]  # each with the line of its first use
    escape_tags: Callable[[str], str]
    used_as_numbers: list[str]  # variables


@cache
def _compile(source: str) -> _Compiled:
    """Compile a template, or say what is wrong with it."""
    if len(source) > limits.TEMPLATE_CHARACTERS:
        raise BadTemplate(
            f"this is past the limit of {limits.TEMPLATE_CHARACTERS:,} characters."
            " Shorten it"
        )

    sandbox = Sandbox()
    try:
        tree = sandbox.parse(source)
        check_allowed(tree)
        used_as_numbers = _used_as_numbers(tree)
        # This comes first, since even the search for variables works out constants.
        Instrumenter().visit(tree)
        tree.set_environment(sandbox)
        variables = _undeclared_variables(tree)
        jinja_template = sandbox.from_string(tree)
    except TemplateSyntaxError as error:
        problem = (
            f"the prompt cannot be read ({error.message})."
            " Write a field as {{ name }}, with _ for spaces"
        )
        raise BadTemplate(problem, error.lineno) from None
    except (RecursionError, SyntaxError):
        raise BadTemplate("the prompt is nested too deeply. Simplify it") from None
    except ValueError:
        problem = "the prompt holds a number that is too long. Simplify it"
        raise BadTemplate(problem) from None

    escape_tags = tag_escaper(_CLOSING_TAG.findall(source))
    return _Compiled(jinja_template, variables, escape_tags, used_as_numbers)


def _sides_of_sums_and_orderings(
    tree: nodes.Template,
) -> Iterator[tuple[nodes.Expr, nodes.Expr]]:
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Add | nodes.Sub | nodes.Div | nodes.FloorDiv):
            yield node.left, node.right
        elif isinstance(node, nodes.Compare):
            left = node.expr
            for operand in node.ops:
                if operand.op in _ORDERINGS:
                    yield left, operand.expr
                left = operand.expr


def _used_as_numbers(tree: nodes.Template) -> list[str]:
    """The variables that stand against a number, as in `total > 20` or `1 + total`."""
    names = []
    for sides in _sides_of_sums_and_orderings(tree):
        for side, other in permutations(sides):
            match side, other:
                case nodes.Name(name=name), nodes.Const(value=int() | float()):
                    names.append(name)
    return names


def _undeclared_variables(tree: nodes.Template) -> dict[str, int]:
    """The variables that a template needs, each with the line of its first use."""
    first_lines: dict[str, int] = {}
    for node in tree.find_all(nodes.Name):
        first_lines.setdefault(node.name, node.lineno)
    names = sorted(meta.find_undeclared_variables(tree))
    return {name: first_lines.get(name, 1) for name in names}
