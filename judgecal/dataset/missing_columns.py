"""What to say about a name that no column has."""

from collections.abc import Collection

from judgecal.core.text import excerpt, field_name, listing, suggest
from judgecal.files.rows import Table


def no_such_column(name: str, table: Table) -> str:
    """The problem with a name that no column has."""
    if field_name(name) in table.repeated:
        start = f"{field_name(name)}_("
        columns = [text for key, text in table.columns.items() if key.startswith(start)]
        choices = listing((f"'{excerpt(heading)}'" for heading in columns), "or")
        return f"more than one column is called '{excerpt(name)}'. Write {choices}."
    hint = suggest_field(name, table.columns.values())
    return f"the items have no column or field called '{excerpt(name)}'. {hint}"


def suggest_field(name: str, known: Collection[str]) -> str:
    """A hint for an unknown field, which may be a list that lacks its brackets."""
    parts = [part.strip() for part in name.split(",")]
    known_fields = set(map(field_name, known))
    if len(parts) > 1 and known_fields.issuperset(map(field_name, parts)):
        names = ", ".join(parts)
        return f"For several, write them in brackets: [{names}]"
    return suggest(name, known)
