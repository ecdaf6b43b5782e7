"""Prompt templates: Jinja in its sandbox, cut down to what a prompt needs and bounded in work."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from jinja2 import StrictUndefined, TemplateSyntaxError, UndefinedError, meta, nodes
from jinja2.sandbox import SandboxedEnvironment

from judgecal import limits
from judgecal.text import excerpt, field_name, suggest

_FILTERS = (
    "capitalize default first int join last length list lower replace sort title tojson trim truncate upper"
)
_METHODS = {"endswith", "items", "lower", "split", "splitlines", "startswith", "strip", "upper"}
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
    *(nodes.AssignBlock, nodes.FilterBlock, nodes.With, nodes.Mod, nodes.Mul, nodes.Pow),
)
_TAG = re.compile(r"</([A-Za-z][\w\-]*)>")
_TOO_LONG = f"the prompt grows past the limit of {limits.PROMPT_CHARACTERS:,} characters. Shorten it"


class BadTemplate(Exception):
    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class PastLimit(BadTemplate):
    """The template does too much work, so it is not tried on further items."""


class _Missing(StrictUndefined):
    """An error when printed, but `{% if notes %}` may ask about a field that only some items have."""

    def __bool__(self) -> bool:  # type: ignore[override]
        return False


def _bounded(value: Any) -> Any:
    if len(str(value)) > limits.PROMPT_CHARACTERS:
        raise PastLimit(_TOO_LONG)
    return value


def _replace(text: str, old: str, new: str) -> str:
    if str(text).count(old) * len(new) > limits.PROMPT_CHARACTERS:
        raise PastLimit(_TOO_LONG)
    return str(text).replace(old, new)


def _join(parts: Iterable[Any], between: str = "") -> str:
    texts = [str(part) for part in parts]
    if len(texts) * len(between) > limits.PROMPT_CHARACTERS:
        raise PastLimit(_TOO_LONG)
    return between.join(texts)


def tag_escaper(tags: Iterable[str]) -> Callable[[str], str]:
    """Keeps a field from opening or closing the tags put around fields, such as `</answer>`."""
    names = "|".join(map(re.escape, sorted(set(tags))))
    pattern = re.compile(rf"<(?=[\s/]{{0,9}}(?:{names})\s{{0,9}}>)", re.IGNORECASE)
    return lambda text: pattern.sub("&lt;", text) if names and "<" in text else text


class Template:
    """A checked template. Data is substituted once and never rendered."""

    def __init__(self, source: str) -> None:
        if len(source) > limits.TEMPLATE_CHARACTERS:
            raise BadTemplate(
                f"this is past the limit of {limits.TEMPLATE_CHARACTERS:,} characters. Shorten it"
            )
        self._loops = 0
        environment = SandboxedEnvironment(
            undefined=_Missing, trim_blocks=True, lstrip_blocks=True, optimized=False
        )
        environment.filters = {name: environment.filters[name] for name in _FILTERS.split()}
        environment.filters |= {"join": _join, "replace": _replace}
        environment.globals = {"range": environment.globals["range"]}
        try:
            tree = environment.parse(source)
            _refuse_unbounded(tree, environment.filters)
            lines = {node.name: node.lineno for node in reversed(list(tree.find_all(nodes.Name)))}
            self.variables = {
                name: lines.get(name, 1) for name in sorted(meta.find_undeclared_variables(tree))
            }
            for loop in tree.find_all(nodes.For):
                loop.iter = nodes.Filter(loop.iter, "_counted", [], [], None, None, lineno=loop.lineno)
            for assign in tree.find_all(nodes.Assign):
                assign.node = nodes.Filter(assign.node, "_bounded", [], [], None, None, lineno=assign.lineno)
            environment.filters |= {"_counted": self._counted, "_bounded": _bounded}
            self._template = environment.from_string(tree.set_environment(environment))  # type: ignore[arg-type]
        except TemplateSyntaxError as error:
            problem = (
                f"the prompt cannot be read ({error.message}). Write a field as {{{{ name }}}}, with _ for"
                " spaces"
            )
            raise BadTemplate(problem, error.lineno) from None
        except (RecursionError, SyntaxError):
            raise BadTemplate("the prompt is nested too deeply. Simplify it") from None
        except ValueError:
            raise BadTemplate("the prompt holds a number that is too long. Simplify it") from None
        self.as_text = tag_escaper(_TAG.findall(source))

    def _counted(self, values: Iterable[Any]) -> Iterator[Any]:
        for value in values:
            self._loops += 1
            if self._loops > limits.TEMPLATE_LOOPS:
                raise PastLimit(
                    f"the prompt loops more than the limit of {limits.TEMPLATE_LOOPS:,} times. Loop less"
                )
            yield _bounded(value)

    def render(self, fields: Mapping[str, str], given: Mapping[str, Any]) -> str:
        names = {
            name: given[name] if name in given else self.as_text(fields[field])
            for name in self.variables
            if (field := field_name(name)) in fields or name in given
        }
        self._loops, parts, size = 0, [], 0
        try:
            for part in self._template.generate(names):
                parts.append(part)
                if (size := size + len(part)) > limits.PROMPT_CHARACTERS:
                    raise PastLimit(_TOO_LONG)
        except BadTemplate:
            raise
        except UndefinedError as error:
            absent = [name for name in self.variables if name not in names and f"'{name}'" in str(error)]
            if absent:
                raise BadTemplate(
                    f"this item has no '{absent[0]}'. Add it, or ask {{% if {absent[0]} %}}"
                ) from None
            raise BadTemplate(
                f"the prompt asks for something that is not there ({error}). Remove it"
            ) from None
        except Exception as error:  # an author's expression can fail in any way
            raise BadTemplate(
                f"the prompt cannot be filled in ({excerpt(str(error))}). Simplify it"
            ) from None
        return "".join(parts).strip()


def _refuse_unbounded(tree: nodes.Template, filters: Mapping[str, Any]) -> None:
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Filter) and node.name not in filters:
            hint = suggest(node.name, filters).rstrip(".")
            raise BadTemplate(f"there is no filter called '{node.name}'. {hint}", node.lineno)
        called = (
            getattr(node.node, "attr", getattr(node.node, "name", ""))
            if isinstance(node, nodes.Call)
            else "range"
        )
        if (
            isinstance(node, _UNBOUNDED)
            or called not in {"range", *_METHODS}
            or getattr(node, "recursive", False)
        ):
            problem = "a prompt can hold fields, simple filters, if, for and set, but not this. Remove it"
            raise BadTemplate(problem, node.lineno)


@cache
def template(source: str) -> Template:
    return Template(source)


def fields_in(*sources: str | None) -> tuple[str, ...]:
    """The item's fields that these templates use, by line. A broken template is reported elsewhere."""
    try:
        used = [(line, name) for source in sources for name, line in template(source or "").variables.items()]
    except BadTemplate:
        return ()
    return tuple(
        dict.fromkeys(field_name(name) for _, name in sorted(used) if name not in ("rubric", "examples"))
    )
