"""Notices when one export mixes what should be kept apart: judges, or projects."""

from collections import defaultdict

from judgecal.core.errors import Mistake
from judgecal.core.text import encodable, excerpt, listing
from judgecal.dataset.importers.export import Export, ExportedItem


class JudgeNames:
    """The models that gave the verdicts on each metric."""

    def __init__(self) -> None:
        self._by_metric: defaultdict[str, set[str]] = defaultdict(set)

    def add(self, metric: str, judge: str | None) -> None:
        if judge:
            self._by_metric[metric].add(judge)

    def with_warnings(self, export: Export) -> Export:
        warnings = list(export.warnings)
        for metric in dict.fromkeys(rating.metric for rating in export.ratings):
            judges = sorted(self._by_metric[metric])
            if len(judges) > 1:
                warnings.append(
                    f"The verdicts on {quoted(metric)} come from {len(judges):,} judges"
                    f" ({listing(map(quoted, judges))}), and each item's newest counts."
                    " To measure one of them, export only its verdicts."
                )
        return export._replace(warnings=warnings)


class UsedIds:
    """The ids met so far, in a tool where two projects can have the same ones."""

    def __init__(self) -> None:
        self._items: dict[str, ExportedItem] = {}

    def check(self, item: ExportedItem) -> None:
        """Pages may overlap, so an item may come twice, but not with other content."""
        first = self._items.setdefault(item.id, item)
        if first.fields != item.fields:
            raise Mistake.at(
                item.place,
                f"this has the same id as {first.place}, but other content. Export"
                " one project at a time, with an id of its own for each answer.",
            )


def quoted(name: str) -> str:
    """A name from an export, as a message shows it."""
    return f"'{excerpt(encodable(name))}'"
