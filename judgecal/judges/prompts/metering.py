"""One budget for all the work of filling in a template.

Work is counted in steps and not timed, so a template passes or fails on every computer alike. An operation
pays for the size of what it reads before it runs, and for the size of what it makes afterwards.
"""

from collections.abc import Callable, ItemsView, Iterable, Iterator
from typing import Any

from jinja2 import Undefined, nodes, pass_context
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from judgecal.core import limits

BUDGET = (
    "the budget"  # its key among a template's variables, which no template can spell
)
_PER_STEP = limits.CHARACTERS_PER_STEP
_CALL_STEPS = 3
_SHORT = (
    _CALL_STEPS * _PER_STEP
)  # one pass over a text this short is paid for with the loop that holds it
_ONE_PASS = {"capitalize", "lower", "trim", "upper"}
_CALLS = (nodes.Call, nodes.Filter, nodes.For, nodes.Getattr, nodes.Getitem, nodes.Test)
_TESTS_OF_TYPE = {
    "defined",
    "undefined",
    "none",
    "string",
    "number",
    "mapping",
    "sequence",
    "iterable",
}


class BadTemplate(Exception):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class PastLimit(BadTemplate):
    """The template does too much work, so it is not tried on further items."""


def check_length(characters: int) -> None:
    if characters > limits.PROMPT_CHARACTERS:
        raise PastLimit(
            f"the prompt grows past the limit of {limits.PROMPT_CHARACTERS:,}"
            " characters. Shorten it"
        )


class Meter:
    """The work done on one prompt."""

    def __init__(self) -> None:
        self.steps = 0
        self.turns = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > limits.TEMPLATE_STEPS:
            raise PastLimit(
                f"the prompt takes more than the limit of {limits.TEMPLATE_STEPS:,}"
                " steps to fill in. Do less inside its loops"
            )

    def read(self, value: Any, depth: int = 1) -> None:
        """Pay for all that a value holds. It pays as it goes, since a list can hold another many times."""
        if isinstance(value, str):
            self.spend(len(value) // _PER_STEP)
        elif isinstance(value, int):
            self.spend(
                (value.bit_length() // 64) ** 2
            )  # as dividing or printing a long number does
        elif isinstance(value, range):
            self.spend(
                len(value)
                * (1 + max(value.start.bit_length(), value.stop.bit_length()) // 64)
                ** 2
            )
        elif isinstance(value, dict):
            self.read(value.items(), depth)
        elif isinstance(value, list | tuple | ItemsView):
            self.spend(_CALL_STEPS + 2 * depth * len(value))
            for entry in value:
                self.read(entry, depth + 1)
        elif not isinstance(value, Undefined):
            self.spend(_CALL_STEPS + len(str(value)) // _PER_STEP)

    def run(
        self,
        name: str,
        function: Callable[..., Any],
        subject: Any,
        *args: Any,
        **options: Any,
    ) -> Any:
        """Call a filter or a method of `subject`."""
        before = self.steps
        self.read(subject)
        size = self.steps - before + 1
        arguments = (*args, *options.values())
        for argument in arguments:
            self.read(argument)
        if name in _EXTRA_STEPS:
            self.spend(_EXTRA_STEPS[name](subject, size, arguments))
        result = function(subject, *args, **options)
        if isinstance(result, str):
            self.spend(_CALL_STEPS + len(result) // _PER_STEP)
        elif isinstance(result, list):
            self.spend(_CALL_STEPS + len(result))
        return result


def _each_character(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    return len(subject) if isinstance(subject, str) else size


def _each_word(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    return 2 * len(str(subject))


def _sorting(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    """Each entry is looked up by each attribute that the arguments name."""
    attributes = sum(
        len(argument) for argument in arguments if isinstance(argument, str)
    )
    return _each_character(subject, size, arguments) * (4 + 2 * attributes)


def _stripping(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    """Each character is sought among those to strip."""
    if not arguments:
        return 0
    return size * (len(str(arguments[0])) // _PER_STEP)


def _indenting(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    for indent in arguments:
        width = indent if isinstance(indent, int) else len(str(indent))
        check_length(size * width)
    return 20 + 3 * size


# The operations that do more than pass once over what they read.
_EXTRA_STEPS = {
    "join": _each_character,
    "list": _each_character,
    "sort": _sorting,
    "strip": _stripping,
    "title": _each_word,
    "tojson": _indenting,
    "trim": _stripping,
}


def paid(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A filter that pays. As it takes the context, Jinja cannot run it for free while compiling."""
    is_one_pass = name in _ONE_PASS

    @pass_context
    def paying(context: Context, subject: Any, /, *args: Any, **options: Any) -> Any:
        if (
            is_one_pass
            and type(subject) is str
            and len(subject) < _SHORT
            and not args
            and not options
        ):
            return function(subject)
        return context.parent[BUDGET].run(name, function, subject, *args, **options)

    return paying


@pass_context
def _read(context: Context, value: Any) -> Any:
    if type(value) is not str or len(value) >= _SHORT:
        context.parent[BUDGET].read(value)
    return value


@pass_context
def _made(context: Context, value: Any) -> Any:
    if isinstance(value, str):
        check_length(len(value))
    context.parent[BUDGET].read(value)
    return value


@pass_context
def _turns(context: Context, values: Iterable[Any], steps: int) -> Iterator[Any]:
    budget = context.parent[BUDGET]
    for value in values:
        budget.turns += 1
        if budget.turns > limits.TEMPLATE_LOOPS:
            raise PastLimit(
                f"the prompt loops more than the limit of {limits.TEMPLATE_LOOPS:,}"
                " times. Loop less"
            )
        budget.spend(steps)
        yield value


METERS = {"_read": _read, "_made": _made, "_turns": _turns}


def _through(meter: str, node: nodes.Node, *arguments: nodes.Expr) -> nodes.Filter:
    return nodes.Filter(
        node, meter, list(arguments), [], None, None, lineno=node.lineno
    )


def _is_constant(node: nodes.Node) -> bool:
    """A constant, or a list of them, is paid for with the loop that holds it."""
    if isinstance(node, nodes.List | nodes.Tuple):
        return all(isinstance(entry, nodes.Const) for entry in node.items)
    return isinstance(node, nodes.Const)


def _reading(node: nodes.Expr) -> nodes.Expr:
    return node if _is_constant(node) else _through("_read", node)


def _steps_in(tree: nodes.Node) -> int:
    """The cost of passing once over a part of a template, apart from the size of the data."""
    budget = Meter()
    for node in tree.find_all(nodes.Node):
        budget.spend(_CALL_STEPS if isinstance(node, _CALLS) else 1)
        if isinstance(node, nodes.Const):
            budget.read(node.value)
    return budget.steps


class Metering(NodeTransformer):
    """Makes a template pay for the operations that Jinja compiles to plain Python."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, nodes.For):
            node.iter = _through("_turns", node.iter, nodes.Const(_steps_in(node)))
        elif isinstance(node, nodes.Operand) or (
            isinstance(node, nodes.Compare) and not _is_quick(node)
        ):
            node.expr = _reading(node.expr)
        elif isinstance(node, nodes.Test) and node.name not in _TESTS_OF_TYPE:
            node.node = _through("_read", node.node)
            for keyword in node.kwargs:
                keyword.value = _reading(keyword.value)
            node.dyn_args = node.dyn_args and _reading(node.dyn_args)
            node.dyn_kwargs = node.dyn_kwargs and _reading(node.dyn_kwargs)
            node.args = [_reading(argument) for argument in node.args]
        elif isinstance(node, nodes.Neg | nodes.Pos):
            node.node = _reading(node.node)
        elif isinstance(node, nodes.Add | nodes.Sub | nodes.Div | nodes.FloorDiv):
            node.left = _reading(node.left)
            node.right = _reading(node.right)
            return _through("_made", node)
        elif isinstance(node, nodes.Concat):
            node.nodes = [_reading(part) for part in node.nodes]
            return _through("_made", node)
        elif isinstance(node, nodes.Getitem):
            if isinstance(node.arg, nodes.Slice):
                return _through("_read", node)
            node.arg = _reading(node.arg)
        elif isinstance(node, nodes.List | nodes.Tuple | nodes.Dict) and not _is_target(
            node
        ):
            return _reading(node)
        return node


def _is_quick(comparison: nodes.Compare) -> bool:
    """Comparing with a constant reads no more than the constant."""
    first = comparison.ops[0]
    return isinstance(first.expr, nodes.Const) and first.op not in ("in", "notin")


def _is_target(node: nodes.Node) -> bool:
    """Such as the names in `for key, value in ...`."""
    return isinstance(node, nodes.Tuple) and node.ctx != "load"
