"""The variables that a prompt's template uses."""

from judgecal.core.text import field_name
from judgecal.judges.prompts.template_errors import BadTemplate

NOT_FIELDS = ("rubric", "examples")  # variables that judgecal itself fills in


def variables_in(source: str | None) -> dict[str, int]:
    """Each variable, with the line of its first use. Raises `BadTemplate`."""
    if not source:
        return {}
    # Jinja is slow to import, and many specs have no template.
    from judgecal.judges.prompts.templates import Template

    return Template(source).variables


def fields_in(*sources: str | None) -> tuple[str, ...]:
    """The item's fields that these templates use, ordered by the line of first use.

    There are none if a template is broken, which is reported elsewhere.
    """
    uses = []
    for source in sources:
        try:
            variables = variables_in(source)
        except BadTemplate:
            return ()
        for name, line in variables.items():
            if name not in NOT_FIELDS:
                uses.append((line, name))

    fields = [field_name(name) for _, name in sorted(uses)]
    return tuple(dict.fromkeys(fields))
