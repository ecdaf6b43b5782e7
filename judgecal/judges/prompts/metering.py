"""Counts the work of filling in a template, and stops it at a limit.

Work is counted in steps and not timed, so a template passes or fails on every computer
alike. An operation pays for the size of what it reads before it runs, and for the size
of what it makes afterwards.
"""

from collections.abc import Callable, ItemsView
from typing import Any

from jinja2 import Undefined, pass_context
from jinja2.runtime import Context

from judgecal.core import limits
from judgecal.core.limits import CHARACTERS_PER_STEP
from judgecal.judges.prompts.structured_values import StructuredValue, as_data
from judgecal.judges.prompts.template_errors import PastLimit

# The meter's key among a template's variables. No template can spell it.
METER_KEY = "the meter"

CALL_STEPS = 3
# One pass over a text shorter than this is paid for with the loop that holds it.
SHORT_TEXT = CALL_STEPS * CHARACTERS_PER_STEP

_BITS_PER_WORD = 64
_STEPS_PER_ENTRY = 2  # of a list or mapping, for each level of nesting
_TITLE_STEPS_PER_CHARACTER = 2
_SORT_STEPS_PER_ENTRY = 4
_SORT_STEPS_PER_ATTRIBUTE_CHARACTER = 2
_JSON_SETUP_STEPS = 20
_JSON_PASSES = 3

_ONE_PASS_FILTERS = {"capitalize", "lower", "trim", "upper"}


def check_length(characters: int) -> None:
    """Refuse to make a text that is longer than a prompt may be."""
    if characters > limits.PROMPT_CHARACTERS:
        raise PastLimit(
            f"the prompt grows past the limit of {limits.PROMPT_CHARACTERS:,}"
            " characters. Shorten it"
        )


class Meter:
    """The work done on one prompt."""

    def __init__(self) -> None:
        self.steps = 0
        self.loop_turns = 0

    def spend(self, steps: int) -> None:
        self.steps += steps
        if self.steps > limits.TEMPLATE_STEPS:
            raise PastLimit(
                f"the prompt takes more than the limit of {limits.TEMPLATE_STEPS:,}"
                " steps to fill in. Do less inside its loops"
            )

    def read(self, value: Any, depth: int = 1) -> None:
        """Pay for reading all that a value holds.

        It pays as it goes, since a list can hold another one very many times.
        """
        if isinstance(value, str):
            self.spend(len(value) // CHARACTERS_PER_STEP)
        elif isinstance(value, int):
            # Dividing or printing a long number takes quadratic time.
            words = value.bit_length() // _BITS_PER_WORD
            self.spend(words**2)
        elif isinstance(value, range):
            bits = max(value.start.bit_length(), value.stop.bit_length())
            words = 1 + bits // _BITS_PER_WORD
            self.spend(len(value) * words**2)
        elif isinstance(value, dict):
            self.read(value.items(), depth)
        elif isinstance(value, list | tuple | ItemsView):
            self.spend(CALL_STEPS + _STEPS_PER_ENTRY * depth * len(value))
            for entry in value:
                self.read(entry, depth + 1)
        elif not isinstance(value, Undefined):
            self.spend(CALL_STEPS + len(str(value)) // CHARACTERS_PER_STEP)

    def run(
        self,
        name: str,
        function: Callable[..., Any],
        subject: Any,
        *args: Any,
        **options: Any,
    ) -> Any:
        """Call a filter or a method on `subject`, and pay for it."""
        steps_before = self.steps
        self.read(subject)
        size = self.steps - steps_before + 1  # of the subject, in steps

        arguments = (*args, *options.values())
        for argument in arguments:
            self.read(argument)
        if name in _EXTRA_STEPS:
            self.spend(_EXTRA_STEPS[name](subject, size, arguments))

        result = function(subject, *args, **options)
        if isinstance(result, str):
            self.spend(CALL_STEPS + len(result) // CHARACTERS_PER_STEP)
        elif isinstance(result, list):
            self.spend(CALL_STEPS + len(result))
        return result


def _steps_to_iterate(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    """The cost of taking the entries one by one. A text's are its characters."""
    if isinstance(subject, str):
        return len(subject)
    return size


def _steps_to_title(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    return _TITLE_STEPS_PER_CHARACTER * len(str(subject))


def _steps_to_sort(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    """The cost of looking up each entry by each attribute that the arguments name."""
    steps_per_entry = _SORT_STEPS_PER_ENTRY
    for argument in arguments:
        if isinstance(argument, str):
            steps_per_entry += _SORT_STEPS_PER_ATTRIBUTE_CHARACTER * len(argument)
    return _steps_to_iterate(subject, size, arguments) * steps_per_entry


def _steps_to_strip(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    """The cost of seeking each character among those to strip."""
    if not arguments:
        return 0
    to_strip = str(arguments[0])
    return size * (len(to_strip) // CHARACTERS_PER_STEP)


def _steps_to_write_json(subject: Any, size: int, arguments: tuple[Any, ...]) -> int:
    """The cost of `tojson`. An indent that would make too long a text is refused."""
    for indent in arguments:
        width = indent if isinstance(indent, int) else len(str(indent))
        check_length(size * width)
    return _JSON_SETUP_STEPS + _JSON_PASSES * size


# The filters and methods that do more than pass once over what they read.
_EXTRA_STEPS = {
    "join": _steps_to_iterate,
    "list": _steps_to_iterate,
    "sort": _steps_to_sort,
    "strip": _steps_to_strip,
    "title": _steps_to_title,
    "tojson": _steps_to_write_json,
    "trim": _steps_to_strip,
}


def metered(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a filter so that it pays for its work.

    The wrapper takes the context, so Jinja cannot run it for free while compiling.
    """
    is_one_pass = name in _ONE_PASS_FILTERS

    @pass_context
    def paying(context: Context, subject: Any, /, *args: Any, **options: Any) -> Any:
        is_simple = is_one_pass and not args and not options
        if is_simple and type(subject) is str and len(subject) < SHORT_TEXT:
            return function(subject)
        meter = context.parent[METER_KEY]
        if name == "tojson":
            subject = as_data(subject)
        elif isinstance(subject, StructuredValue):
            meter.read(subject)
            subject = subject.for_filter(name)
        return meter.run(name, function, subject, *args, **options)

    return paying
