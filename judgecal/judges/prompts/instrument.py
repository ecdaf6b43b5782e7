"""Rewrites a parsed template so that its loops and operators pay for their work.

Jinja compiles these to plain Python, where the sandbox never sees them. So the values
that they read and make are sent through filters, which charge the prompt's meter.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from jinja2 import nodes, pass_context
from jinja2.runtime import Context
from jinja2.visitor import NodeTransformer

from judgecal.core import limits
from judgecal.judges.prompts.metering import (
    CALL_STEPS,
    METER_KEY,
    SHORT_TEXT,
    Meter,
    check_length,
)
from judgecal.judges.prompts.template_errors import PastLimit

_ARITHMETIC = (nodes.Add, nodes.Sub, nodes.Div, nodes.FloorDiv)
_COLLECTIONS = (nodes.List, nodes.Tuple, nodes.Dict)
_CALLS = (nodes.Call, nodes.Filter, nodes.For, nodes.Getattr, nodes.Getitem, nodes.Test)

# Tests such as `is defined`, which do not read what a value holds.
_TYPE_TESTS = {
    "defined",
    "undefined",
    "none",
    "string",
    "number",
    "mapping",
    "sequence",
    "iterable",
}


@pass_context
def _pay_to_read(context: Context, value: Any) -> Any:
    if type(value) is not str or len(value) >= SHORT_TEXT:
        context.parent[METER_KEY].read(value)
    return value


@pass_context
def _pay_to_make(context: Context, value: Any) -> Any:
    if isinstance(value, str):
        check_length(len(value))
    context.parent[METER_KEY].read(value)
    return value


@pass_context
def _pay_to_loop(
    context: Context, values: Iterable[Any], steps_per_turn: int
) -> Iterator[Any]:
    meter = context.parent[METER_KEY]
    for value in values:
        meter.loop_turns += 1
        if meter.loop_turns > limits.TEMPLATE_LOOPS:
            raise PastLimit(
                f"the prompt loops more than the limit of {limits.TEMPLATE_LOOPS:,}"
                " times. Loop less"
            )
        meter.spend(steps_per_turn)
        yield value


# An instrumented template needs these in its environment.
METER_FILTERS = {
    "_pay_to_read": _pay_to_read,
    "_pay_to_make": _pay_to_make,
    "_pay_to_loop": _pay_to_loop,
}


class Instrumenter(NodeTransformer):
    """Puts the meter's filters into the tree that it visits, from the leaves up."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        super().generic_visit(node)
        if isinstance(node, nodes.For):
            steps_per_turn = nodes.Const(_steps_in(node))
            node.iter = _filtered(node.iter, "_pay_to_loop", steps_per_turn)
            return node
        _meter_operands(node)
        return _meter_result(node)


def _meter_operands(node: nodes.Node) -> None:
    """Make an operator pay for the values that it reads."""
    if isinstance(node, nodes.Compare):
        if not _compares_with_constant(node):
            node.expr = _metered(node.expr)
    elif isinstance(node, nodes.Operand):  # the right side of a comparison
        node.expr = _metered(node.expr)
    elif isinstance(node, nodes.Test):
        _meter_test(node)
    elif isinstance(node, nodes.Neg | nodes.Pos):
        node.node = _metered(node.node)
    elif isinstance(node, _ARITHMETIC):
        node.left = _metered(node.left)
        node.right = _metered(node.right)
    elif isinstance(node, nodes.Concat):
        node.nodes = [_metered(part) for part in node.nodes]
    elif isinstance(node, nodes.Getitem) and not isinstance(node.arg, nodes.Slice):
        node.arg = _metered(node.arg)


def _meter_test(test: nodes.Test) -> None:
    """Make a test such as `x is in y` pay for its subject and all its arguments."""
    if test.name in _TYPE_TESTS:
        return
    test.node = _filtered(test.node, "_pay_to_read")
    test.args = [_metered(argument) for argument in test.args]
    for keyword in test.kwargs:
        keyword.value = _metered(keyword.value)
    if test.dyn_args:
        test.dyn_args = _metered(test.dyn_args)
    if test.dyn_kwargs:
        test.dyn_kwargs = _metered(test.dyn_kwargs)


def _meter_result(node: nodes.Node) -> nodes.Node:
    """The node, wrapped so that it pays for the value that it makes, if any."""
    if isinstance(node, (*_ARITHMETIC, nodes.Concat)):
        return _filtered(node, "_pay_to_make")
    if isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice):
        return _filtered(node, "_pay_to_read")
    if isinstance(node, _COLLECTIONS) and not _is_assigned_to(node):
        return _metered(node)
    return node


def _metered(expression: nodes.Expr) -> nodes.Expr:
    """The expression, wrapped so that reading its value is paid for."""
    if _is_constant(expression):
        return expression  # it is paid for with the loop that holds it
    return _filtered(expression, "_pay_to_read")


def _filtered(node: nodes.Node, name: str, *arguments: nodes.Expr) -> nodes.Filter:
    """The tree of `node | name(arguments)`."""
    # Jinja takes a node's fields by position only. The last three are `kwargs`,
    # `dyn_args` and `dyn_kwargs`.
    fields: tuple[Any, ...] = (node, name, list(arguments), [], None, None)
    return nodes.Filter(*fields, lineno=node.lineno)


def _steps_in(tree: nodes.Node) -> int:
    """The cost of one pass over a part of a template, leaving aside the data's size."""
    meter = Meter()
    for node in tree.find_all(nodes.Node):
        if isinstance(node, _CALLS):
            meter.spend(CALL_STEPS)
        else:
            meter.spend(1)
        if isinstance(node, nodes.Const):
            meter.read(node.value)
    return meter.steps


def _is_constant(node: nodes.Node) -> bool:
    """Whether a node is a constant, or a list of constants."""
    if isinstance(node, nodes.List | nodes.Tuple):
        return all(isinstance(entry, nodes.Const) for entry in node.items)
    return isinstance(node, nodes.Const)


def _compares_with_constant(comparison: nodes.Compare) -> bool:
    """Whether a comparison is like `x == "a"`, which reads only as far as the "a"."""
    operand = comparison.ops[0]
    return isinstance(operand.expr, nodes.Const) and operand.op not in ("in", "notin")


def _is_assigned_to(node: nodes.Node) -> bool:
    """Whether a node is a tuple of names, as in `for key, value in ...`."""
    return isinstance(node, nodes.Tuple) and node.ctx != "load"
