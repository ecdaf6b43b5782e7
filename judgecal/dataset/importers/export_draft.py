"""Gathering an export's items and ratings, and counting what is not imported."""

from collections import Counter, defaultdict

from judgecal.core.text import count, encodable, listing
from judgecal.dataset.importers.export import Export, ExportedItem, ExportedRating
from judgecal.dataset.importers.export_checks import quoted

_NO_ITEM = "Their answers are not in the export. Export those too, for the same dates."
_NO_ANSWER = "They are about entries that failed or hold no answer."


class ExportDraft:
    """An export that is being read. Ratings may come before their items."""

    def __init__(self) -> None:
        self._items: dict[str, ExportedItem] = {}
        self._ratings: list[ExportedRating] = []
        self._left_out: set[str] = set()
        self._skipped: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._unnamed: Counter[tuple[str, str]] = Counter()
        self._warnings: dict[str, None] = {}  # in order, each once

    def add_item(self, item: ExportedItem) -> None:
        """Add an item, once however often pages or files repeat it."""
        fields = {}
        for name, value in item.fields.items():
            if value not in (None, "", [], {}):
                fields[name] = value
        self._items[item.id] = item._replace(fields=fields)

    def leave_out(self, id: str) -> None:
        """Count an entry that is no answer."""
        self._left_out.add(id)

    def add_rating(self, rating: ExportedRating) -> None:
        if not (rating.metric + rating.rater).isascii():  # both become column names
            rating = rating._replace(
                metric=encodable(rating.metric), rater=encodable(rating.rater)
            )
        self._ratings.append(rating)

    def add_unnamed_rating(self, rating: ExportedRating) -> None:
        """Add a rating from a tool that keeps one a person, but does not say whose.

        A second rating of the same thing is then a second person's.
        """
        key = (rating.item, rating.metric)
        self._unnamed[key] += 1
        if self._unnamed[key] > 1:
            rating = rating._replace(rater=f"reviewer {self._unnamed[key]}")
        self.add_rating(rating)

    def skip_rating(self, metric: str, why: str) -> None:
        """Count a rating that is not imported. `why` is sentences about all such."""
        self._skipped[why][metric] += 1

    def warn(self, text: str) -> None:
        self._warnings[text] = None

    def add_items_without_text(self, warning: str) -> None:
        """Make an item of each thing that is rated, for labels that came alone."""
        for rating in self._ratings:
            if rating.item not in self._items:
                self.add_item(ExportedItem(rating.item, rating.place))
                self.warn(warning)

    def finish(self) -> Export:
        ratings = []
        for rating in self._ratings:
            if rating.item in self._items:
                ratings.append(rating)
            elif rating.item not in self._left_out:
                self.skip_rating(rating.metric, _NO_ITEM)
            elif rating.value is not None:
                self.skip_rating(rating.metric, _NO_ANSWER)

        for why, metrics in self._skipped.items():
            names = listing(map(quoted, metrics))
            self.warn(f"Left out {count(metrics.total(), 'rating')} of {names}. {why}")
        return Export(
            items=list(self._items.values()),
            ratings=ratings,
            left_out=len(self._left_out - self._items.keys()),
            warnings=list(self._warnings),
        )
