"""An item's conversations in a form that is the same for every shape of them."""

from collections.abc import Iterable, Sequence

from judgecal.core.conversation import TURN_KEYS
from judgecal.core.fields import CONVERSATION, turns_of
from judgecal.core.layout import Layout
from judgecal.core.structure import as_json, may_have_structure, structure_of
from judgecal.core.text import field_name
from judgecal.core.turns import Role, Turn
from judgecal.dataset.texts import Fields, tidy

_SEPARATOR = "\x1e"  # `tidy` takes it out of any text


def conversations_in(fields: Fields, layout: Layout) -> dict[str, str]:
    """By field, the form of each of the item's texts that is a conversation.

    A field that is only a part of one, as `chat.messages` is of `chat`, is blank here.
    """
    forms = {}
    forms_by_cell: dict[str, str] = {}  # a renamed column is there twice
    for name in layout.texts:
        cell = fields.get(name, "")
        if name != CONVERSATION and not may_have_structure(cell):
            continue
        if not forms_by_cell.get(cell):
            forms_by_cell[cell] = _form(turns_of(name, cell) or ())
        if forms_by_cell[cell]:
            forms[name] = forms_by_cell[cell]
    if not forms:
        return forms

    for name, form in list(forms.items()):
        forms.update(dict.fromkeys(layout.with_sources(name) & fields.keys(), form))
    return forms | dict.fromkeys(_repeated_parts(forms, fields, layout), "")


def _repeated_parts(wholes: Iterable[str], fields: Fields, layout: Layout) -> list[str]:
    """The fields inside these that hold their turns once more."""
    parts = []
    for whole in wholes:
        for key in TURN_KEYS:
            name = field_name(f"{whole}.{key}")
            if name in fields and "." in layout.written.get(name, "."):
                parts.append(name)
    return parts


def _form(turns: Sequence[Turn]) -> str:
    parts = []
    for turn in turns:
        parts.append(turn.role.value)
        if turn.role is Role.TOOL:
            parts += [turn.name, str(turn.is_error), _data_form(turn.text)]
        else:
            parts.append(tidy(turn.text))
        for call in turn.calls:
            parts += [call.name, _data_form(call.arguments)]
    return _SEPARATOR.join(parts)


def _data_form(text: str) -> str:
    """Arguments or a result, whatever the spacing of its JSON and the order of keys."""
    structure = structure_of(text)
    if not isinstance(structure, str):
        text = as_json(structure, sort_keys=True)
    return tidy(text)
