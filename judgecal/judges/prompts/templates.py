"""Prompt templates: Jinja in its sandbox, cut down to what a prompt needs and bounded in work."""

import re
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from typing import Any, NamedTuple

import jinja2
from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError, meta, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import SandboxedEnvironment, safe_range

from judgecal.core import limits
from judgecal.core.text import excerpt, field_name, suggest
from judgecal.judges.prompts.metering import (
    BUDGET,
    METERS,
    BadTemplate,
    Meter,
    Metering,
    PastLimit,
    check_length,
    paid,
)

__all__ = [
    "BadTemplate",
    "PastLimit",
    "Template",
    "fields_in",
    "tag_escaper",
    "template",
]

_FILTERS = (
    "capitalize default first int join last length list lower replace sort title tojson"
    " trim truncate upper"
)
_INSTANT_FILTERS = {"default", "first", "last", "length"}
_METHODS = {
    "endswith",
    "items",
    "lower",
    "split",
    "splitlines",
    "startswith",
    "strip",
    "upper",
}
_UNBOUNDED = (
    *(
        nodes.Block,
        nodes.CallBlock,
        nodes.Extends,
        nodes.FromImport,
        nodes.Import,
        nodes.Include,
        nodes.Macro,
    ),
    *(
        nodes.AssignBlock,
        nodes.FilterBlock,
        nodes.With,
        nodes.Mod,
        nodes.Mul,
        nodes.Pow,
    ),
)
_TAG = re.compile(r"</([A-Za-z][\w\-]*)>")
_NOT_ALLOWED = (
    "a prompt can hold fields, simple filters, if, for and set, but not this. Remove it"
)


class _NoSuchName(UndefinedError):
    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class _Missing(StrictUndefined):
    """An error when printed, but `{% if notes %}` may ask about a field that only some items have."""

    def __init__(self, *args: Any, **details: Any) -> None:
        if details.keys() == {"name"}:  # a variable, not a part of one
            details["exc"] = partial(_NoSuchName, details["name"])
        super().__init__(*args, **details)

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def _replace(text: str, old: str, new: str) -> str:
    text = str(text)
    if len(new) > len(old):
        check_length(len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _join(parts: Iterable[Any], between: str = "") -> str:
    texts = [str(part) for part in parts]
    check_length(sum(map(len, texts)) + (len(texts) - 1) * len(between))
    return between.join(texts)


def _of_numbers(test: Callable[..., bool]) -> Callable[..., bool]:
    """These tests use %, which pads a text such as '%999999999d' to any length."""

    def checked(value: Any, *args: Any, **options: Any) -> bool:
        if isinstance(value, str):
            raise TypeError("only a number can be odd, even or divisible")
        return test(value, *args, **options)

    return checked


class _Sandbox(SandboxedEnvironment):
    def __init__(self) -> None:
        super().__init__(
            undefined=_Missing, trim_blocks=True, lstrip_blocks=True, optimized=False
        )
        self.globals = {"range": safe_range}
        filters: dict[str, Any] = {
            name: self.filters[name] for name in _FILTERS.split()
        }
        filters["join"] = _join
        filters["list"] = list
        filters["replace"] = _replace
        filters["sort"] = partial(filters["sort"], self)
        filters["truncate"] = partial(filters["truncate"], self)
        filters["tojson"] = partial(filters["tojson"], nodes.EvalContext(self))
        for name in filters.keys() - _INSTANT_FILTERS:
            filters[name] = paid(name, filters[name])
        self.filters = filters | METERS
        for name in ("odd", "even", "divisibleby"):
            self.tests[name] = _of_numbers(self.tests[name])  # type: ignore[arg-type]

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Jinja's search for the insides of functions and frames is most of what a loop costs.
        if isinstance(obj, str | LoopContext):
            return not attr.startswith("_")
        return super().is_safe_attribute(obj, attr, value)

    def call(
        self, context: Context, function: Any, /, *args: Any, **options: Any
    ) -> Any:
        """The method itself is checked, since `set` can give any method an allowed name."""
        options.pop("_loop_vars", None)  # Jinja adds these for its own use
        if function is safe_range or isinstance(function, _Missing):
            return function(*args, **options)
        name = getattr(function, "__name__", "")
        if name not in _METHODS:
            raise BadTemplate(_NOT_ALLOWED)
        subject = function.__self__
        return context.parent[BUDGET].run(
            name, getattr(type(subject), name), subject, *args, **options
        )


def tag_escaper(tags: Iterable[str]) -> Callable[[str], str]:
    """Keeps a field from opening or closing the tags put around fields, such as `</answer>`."""
    names = "|".join(map(re.escape, sorted(set(tags))))
    pattern = re.compile(rf"<(?=[\s/]{{0,9}}(?:{names})\s{{0,9}}>)", re.IGNORECASE)
    return lambda text: pattern.sub("&lt;", text) if names and "<" in text else text


class _Compiled(NamedTuple):
    template: jinja2.Template
    variables: dict[str, int]  # each with the line of its first use
    as_text: Callable[[str], str]


@cache
def _compile(source: str) -> _Compiled:
    if len(source) > limits.TEMPLATE_CHARACTERS:
        raise BadTemplate(
            f"this is past the limit of {limits.TEMPLATE_CHARACTERS:,} characters."
            " Shorten it"
        )
    environment = _Sandbox()
    try:
        tree = environment.parse(source)
        _refuse_unbounded(tree)
        lines = {
            node.name: node.lineno for node in reversed(list(tree.find_all(nodes.Name)))
        }
        # Metered first, since even the search for variables works out constant expressions.
        Metering().visit(tree)
        tree.set_environment(environment)
        variables = {
            name: lines.get(name, 1)
            for name in sorted(meta.find_undeclared_variables(tree))
        }
        return _Compiled(
            environment.from_string(tree), variables, tag_escaper(_TAG.findall(source))
        )
    except TemplateSyntaxError as error:
        problem = (
            f"the prompt cannot be read ({error.message}). Write a field as {{{{ name"
            " }}, with _ for spaces"
        )
        raise BadTemplate(problem, error.lineno) from None
    except (RecursionError, SyntaxError):
        raise BadTemplate("the prompt is nested too deeply. Simplify it") from None
    except ValueError:
        raise BadTemplate(
            "the prompt holds a number that is too long. Simplify it"
        ) from None


class Template:
    """A checked template, for one pass over the items. Data is substituted once and never rendered."""

    def __init__(self, source: str) -> None:
        self._template, self.variables, self.as_text = _compile(source)
        self._free_steps = limits.ITEM_STEPS + len(source) // limits.CHARACTERS_PER_STEP
        self._excess_steps = 0
        # By identity: a prompt is made again when it is sent, and that must not count as a further item.
        self._counted: dict[int, Mapping[str, str]] = {}

    def render(self, fields: Mapping[str, str], given: Mapping[str, Any]) -> str:
        names = {
            name: given[name] if name in given else self.as_text(fields[field])
            for name in self.variables
            if (field := field_name(name)) in fields or name in given
        }
        budget = Meter()
        text = self._fill(names, budget)
        steps = budget.steps + len(text) // limits.CHARACTERS_PER_STEP
        if steps > self._free_steps and id(fields) not in self._counted:
            self._count_excess(steps, names, fields)
        return text.strip()

    def _count_excess(
        self, steps: int, names: Mapping[str, Any], fields: Mapping[str, str]
    ) -> None:
        """Work that is out of proportion to an item comes from one allowance for all of them."""
        characters = sum(len(str(value)) for value in names.values())
        excess = steps - self._free_steps - characters * limits.STEPS_PER_CHARACTER
        if excess <= 0:
            return
        self._counted[id(fields)] = fields
        self._excess_steps += excess
        if self._excess_steps > limits.TEMPLATE_STEPS:
            raise PastLimit(
                "over the items so far, the prompt takes more than the limit of"
                f" {limits.TEMPLATE_STEPS:,} steps beyond what their text allows. Do"
                " less inside its loops"
            )

    def _fill(self, names: Mapping[str, Any], budget: Meter) -> str:
        parts = []
        size = 0
        try:
            for part in self._template.generate({**names, BUDGET: budget}):
                parts.append(part)
                size += len(part)
                if size > limits.PROMPT_CHARACTERS:
                    check_length(size)
        except BadTemplate:
            raise
        except UndefinedError as error:
            if isinstance(error, _NoSuchName) and error.name in self.variables:
                raise BadTemplate(
                    f"this item has no '{error.name}'. Add it, or ask {{% if"
                    f" {error.name} %}}"
                ) from None
            raise BadTemplate(
                f"the prompt asks for something that is not there ({error}). Remove it"
            ) from None
        except Exception as error:  # an author's expression can fail in any way
            raise BadTemplate(
                f"the prompt cannot be filled in ({excerpt(str(error))}). Simplify it"
            ) from None
        return "".join(parts)


def _refuse_unbounded(tree: nodes.Template) -> None:
    filters = _FILTERS.split()
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Filter) and node.name not in filters:
            hint = suggest(node.name, filters).rstrip(".")
            raise BadTemplate(
                f"there is no filter called '{node.name}'. {hint}", node.lineno
            )
        if isinstance(node, _UNBOUNDED) or getattr(node, "recursive", False):
            raise BadTemplate(_NOT_ALLOWED, node.lineno)
        if isinstance(node, nodes.Call):
            called = getattr(node.node, "attr", getattr(node.node, "name", ""))
            if called not in {"range", *_METHODS}:
                raise BadTemplate(_NOT_ALLOWED, node.lineno)


def template(source: str) -> Template:
    return Template(source)


def fields_in(*sources: str | None) -> tuple[str, ...]:
    """The item's fields that these templates use, by line. A broken template is reported elsewhere."""
    try:
        used = [
            (line, name)
            for source in sources
            for name, line in template(source or "").variables.items()
        ]
    except BadTemplate:
        return ()
    return tuple(
        dict.fromkeys(
            field_name(name)
            for _, name in sorted(used)
            if name not in ("rubric", "examples")
        )
    )
