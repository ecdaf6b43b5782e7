"""The part of Jinja that a prompt may use.

A spec can come from anyone, so a template must not run for ever or fill the memory.
Only a few filters and methods are allowed, and `metering` counts the work of each.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from jinja2 import StrictUndefined, UndefinedError, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import SandboxedEnvironment, safe_range

from judgecal.core.text import excerpt, suggest
from judgecal.judges.prompts.instrument import METER_FILTERS
from judgecal.judges.prompts.metering import METER_KEY, check_length, metered
from judgecal.judges.prompts.structured_values import (
    NumberValue,
    StructuredValue,
    as_data,
)
from judgecal.judges.prompts.template_errors import BadTemplate

_FILTERS = (
    "capitalize",
    "default",
    "first",
    "float",
    "int",
    "join",
    "last",
    "length",
    "list",
    "lower",
    "replace",
    "sort",
    "title",
    "tojson",
    "trim",
    "truncate",
    "upper",
)
_FREE_FILTERS = {"default", "first", "last", "length"}  # these take constant time
_TESTS_OF_TYPE = ("float", "integer", "mapping", "none", "number", "string")
_SPLITTING_METHODS = {"split", "splitlines"}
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
# The statements and operators whose work the meter could not bound.
_UNBOUNDED = (
    nodes.AssignBlock,
    nodes.Block,
    nodes.CallBlock,
    nodes.Extends,
    nodes.FilterBlock,
    nodes.FromImport,
    nodes.Import,
    nodes.Include,
    nodes.Macro,
    nodes.With,
    nodes.Mod,
    nodes.Mul,
    nodes.Pow,
)
_NOT_ALLOWED = (
    "a prompt can hold fields, simple filters, if, for and set, but not this. Remove it"
)


class UndefinedVariable(UndefinedError):
    """A template used a variable that has no value."""

    def __init__(self, name: str, message: str) -> None:
        super().__init__(message)
        self.name = name


class _Missing(StrictUndefined):
    """The value of what is not there: an error when printed, but false when tested.

    So `{% if notes %}` may ask about a field that only some items have.
    """

    def __init__(self, *args: Any, **details: Any) -> None:
        # For a missing variable, Jinja passes only its `name`. For a missing attribute,
        # as in `rubric.nothing`, it passes the `obj` too.
        is_variable = details.keys() == {"name"}
        if is_variable:
            details["exc"] = partial(UndefinedVariable, details["name"])
        super().__init__(*args, **details)

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


class Sandbox(SandboxedEnvironment):
    """The environment in which a prompt's template is compiled and filled in."""

    def __init__(self) -> None:
        super().__init__(
            undefined=_Missing, trim_blocks=True, lstrip_blocks=True, optimized=False
        )
        self.globals = {"range": safe_range}
        self.filters = self._allowed_filters() | METER_FILTERS
        for name in ("odd", "even", "divisibleby"):
            self.tests[name] = _of_numbers(self.tests[name])  # type: ignore[arg-type]
        for name in _TESTS_OF_TYPE:
            self.tests[name] = _of_structure(self.tests[name])  # type: ignore[arg-type]

    def _allowed_filters(self) -> dict[str, Any]:
        filters: dict[str, Any] = {name: self.filters[name] for name in _FILTERS}
        filters["float"] = _float
        filters["join"] = _join
        filters["list"] = list
        filters["replace"] = _replace

        # These are marked for Jinja to pass them their first argument. Wrapping them
        # in `metered` hides that mark, so the argument is bound here.
        filters["first"] = partial(filters["first"], self)
        filters["last"] = partial(filters["last"], self)
        filters["sort"] = partial(filters["sort"], self)
        filters["truncate"] = partial(filters["truncate"], self)
        filters["tojson"] = partial(filters["tojson"], nodes.EvalContext(self))

        for name in _FILTERS:
            if name in _FREE_FILTERS:
                filters[name] = _taking_structure(name, filters[name])
            else:
                filters[name] = metered(name, filters[name])
        return filters

    def getattr(self, obj: Any, attribute: str) -> Any:
        if isinstance(obj, StructuredValue):
            return self._look_inside(obj, attribute)
        return super().getattr(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        if isinstance(obj, StructuredValue):
            return self._look_inside(obj, argument)
        return super().getitem(obj, argument)

    def _look_inside(self, value: StructuredValue, key: Any) -> Any:
        """An entry, or else one of the allowed methods. Nothing else can be reached."""
        with suppress(LookupError, TypeError):
            return value.entries[key]
        if key == "items" and isinstance(value.entries, dict):
            return value.entries.items
        if key in _SPLITTING_METHODS:
            return getattr(value.lines, key)
        if key in _METHODS and key != "items":
            return getattr(value, key)
        return self.undefined(hint=f"it has no part '{excerpt(str(key))}'")

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        # Jinja's search for the insides of functions and frames is most of what a loop
        # costs, and these two types have none.
        if isinstance(obj, str | LoopContext):
            return not attr.startswith("_")
        return super().is_safe_attribute(obj, attr, value)

    def call(
        self, context: Context, function: Any, /, *args: Any, **options: Any
    ) -> Any:
        """Make a call for a template, if it is to `range` or to an allowed method.

        The method itself is checked, since `set` can give any method an allowed name.
        """
        options.pop("_loop_vars", None)  # Jinja adds these for its own use
        if isinstance(function, _Missing):
            return function()  # which raises the error that says what is missing
        if function is safe_range:
            return function(*args, **options)

        name = getattr(function, "__name__", "")
        if name not in _METHODS:
            raise BadTemplate(_NOT_ALLOWED)
        # The meter must know the size of the text that the method works on, so it is
        # given `str.split` and `answer` apart, in place of `answer.split`.
        subject = function.__self__
        method = getattr(type(subject), name)
        meter = context.parent[METER_KEY]
        return meter.run(name, method, subject, *args, **options)


def check_allowed(tree: nodes.Template) -> None:
    """Refuse a parsed template that uses anything which the sandbox leaves out."""
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Filter) and node.name not in _FILTERS:
            hint = suggest(node.name, _FILTERS).rstrip(".")
            problem = f"there is no filter called '{node.name}'. {hint}"
            raise BadTemplate(problem, node.lineno)
        if _is_unbounded(node):
            raise BadTemplate(_NOT_ALLOWED, node.lineno)


def _is_unbounded(node: nodes.Node) -> bool:
    if isinstance(node, nodes.For):
        return node.recursive
    if isinstance(node, nodes.Call):
        return _name_called(node) not in {"range", *_METHODS}
    return isinstance(node, _UNBOUNDED)


def _name_called(call: nodes.Call) -> str | None:
    """The `split` of `answer.split()`, or the `range` of `range(3)`."""
    if isinstance(call.node, nodes.Getattr):
        return call.node.attr
    return getattr(call.node, "name", None)


def _float(value: Any, default: Any = None) -> Any:
    """The `float` filter. Jinja's own would take "1,250" or "$25" for 0."""
    with suppress(ValueError):
        return float(value)
    if default is None:
        raise BadTemplate(
            "'| float' was given text that is not a plain number such as 1250.5."
            " Correct it, or write '| float(0)' to take such text as 0"
        )
    return default


def _replace(text: str, old: str, new: str) -> str:
    """The `replace` filter, which checks the length of its result before making it."""
    text = str(text)
    growth = len(new) - len(old)
    if growth > 0:
        check_length(len(text) + text.count(old) * growth)
    return text.replace(old, new)


def _join(parts: Iterable[Any], between: str = "") -> str:
    """The `join` filter, which checks the length of its result before making it."""
    texts = [str(part) for part in parts]
    gaps = len(texts) - 1
    check_length(sum(map(len, texts)) + gaps * len(between))
    return between.join(texts)


def _taking_structure(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a free filter so that it gets a field's entries, where it has them."""

    def unwrapping(subject: Any, *args: Any, **options: Any) -> Any:
        if isinstance(subject, StructuredValue):
            subject = subject.for_filter(name)
        return function(subject, *args, **options)

    return unwrapping


def _of_structure(test: Callable[[Any], bool]) -> Callable[[Any], bool]:
    """Wrap a test such as `mapping` so that it asks what a field stands for."""

    def unwrapping(value: Any) -> bool:
        if isinstance(value, StructuredValue | NumberValue):
            value = as_data(value)
        return test(value)

    return unwrapping


def _of_numbers(test: Callable[..., bool]) -> Callable[..., bool]:
    """Wrap a test such as `odd` so that it refuses text.

    These tests use `%`, which would pad a text such as "%999999999d" to any length.
    """

    def checked(value: Any, *args: Any, **options: Any) -> bool:
        if isinstance(value, NumberValue):
            value = value.number
        if isinstance(value, str):
            raise BadTemplate(
                "only a number can be odd, even or divisible. Write '| int' after the"
                " text"
            )
        return test(value, *args, **options)

    return checked
