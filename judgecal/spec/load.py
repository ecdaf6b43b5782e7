"""From a YAML file to a checked `Spec`.

Mistakes are collected along the way, and all reported at the end.
"""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, NamedTuple

from judgecal.core.errors import Mistake, Place, Problems
from judgecal.core.judge import Judge
from judgecal.core.labels import Criterion
from judgecal.core.paths import display_path
from judgecal.core.spec import Spec
from judgecal.core.text import suggest
from judgecal.dataset.assembled import Assembled
from judgecal.dataset.contents import Dataset
from judgecal.dataset.copies import mark_repeats
from judgecal.dataset.drafts import check_cells
from judgecal.dataset.reviews.item_index import FileItems
from judgecal.dataset.saved_rows import with_current_verdicts
from judgecal.dataset.sources import is_inline
from judgecal.files.located import Map
from judgecal.files.python_values import as_document, table_of
from judgecal.files.yamlfile import read_yaml
from judgecal.judges.kinds import parse_judges
from judgecal.measures.probes import PROBES
from judgecal.spec.assembly import assemble
from judgecal.spec.criteria import parse_criteria
from judgecal.spec.enough_labels import check_labels
from judgecal.spec.gates import Gates, limiting_fields, parse_gates, purpose_in_use
from judgecal.spec.probe_choice import parse_probes
from judgecal.spec.segment_choice import parse_segments
from judgecal.spec.show_choice import check_show
from judgecal.spec.validation import check_filled_in, validate
from judgecal.store.history_log import reading
from judgecal.store.project import Project

_DEFAULT_TRIALS = 3
_KEYS_ABOUT_ITEMS = frozenset({"items", "columns", "humans", "cases"})
_AGE = re.compile(r"(?P<number>\d+) *(?P<unit>day|week|month)")
_DAYS_IN = {"day": 1, "week": 7, "month": 30}
_OTHER_ITEMS_NEED_A_NAME = (
    "If these are other items that only have the same ids, pass name= to give them a"
    " history of their own."
)


class Overrides(NamedTuple):
    """What the command line, or a Python program, changes."""

    judge: str | None = None
    model: str | None = None
    trials: int | None = None
    # Labels are about to be added, so having too few is no mistake.
    labelling: bool = False
    # Rows from another file are about to be saved with their verdicts.
    watch_verdicts: bool = False
    # The user vouches that labels hold for texts that were edited.
    keep_labels: bool = False
    # These stand in for the spec's file, and for the items that it names.
    document: Mapping[str, Any] | None = None
    items: Iterable[Mapping[str, Any]] | None = None

    @property
    def are_from_python(self) -> bool:
        """Whether the spec or its items are a program's values, not a file's."""
        return self.document is not None or self.items is not None


class Loaded(NamedTuple):
    """A spec, and its own items, to which a review applies further labels."""

    spec: Spec
    file_items: FileItems


def load_spec(project: Project, overrides: Overrides) -> Spec:
    return load(project, overrides).spec


def load(project: Project, overrides: Overrides) -> Loaded:
    """Read a project's spec and check it, or raise all its mistakes at once."""
    problems = Problems()
    with reading(project):
        document = _document_for(project, overrides, problems)
        checker = _SpecChecker(
            document, project=project, overrides=overrides, problems=problems
        )
        return checker.check()


def load_criteria(project: Project) -> list[Criterion]:
    """The criteria that can be read, whatever else is wrong with the spec."""
    problems = Problems()
    try:
        document = _read_document(project, problems)
        check_filled_in(document)
    except Mistake:
        return []
    validate(document, problems)
    return parse_criteria(document, problems)


def _document_for(project: Project, overrides: Overrides, problems: Problems) -> Map:
    items = overrides.items
    if overrides.document is None:
        document = _read_document(project, problems)
    else:
        document = as_document(overrides.document, Place("spec"))
        if items is None and is_inline(document.get("items")):
            items = overrides.document["items"]
    if items is not None:
        document["items"] = table_of(items, "items")
    return document


def _read_document(project: Project, problems: Problems) -> Map:
    document = read_yaml(project.spec, problems)
    if not isinstance(document, Map):
        problems.stop_if_any()
        raise Mistake.at(
            Place(display_path(project.spec)),
            "this is not a spec, which lists criteria, items and judges. Run"
            " 'judgecal init'.",
        )
    return document


class _SpecParts(NamedTuple):
    """The parts of a spec, once each has been read without a mistake."""

    assembled: Assembled
    judges: list[Judge]
    candidate: Judge
    segments: tuple[str, ...]
    probes: Mapping[str, str | None]
    gates: Gates


class _SpecChecker:
    """Checks a document, wherever it came from, and makes a `Spec` of it."""

    def __init__(
        self,
        document: Map,
        *,
        project: Project,
        overrides: Overrides,
        problems: Problems,
    ) -> None:
        self._document = document
        self._project = project
        self._overrides = overrides
        self._problems = problems

    def check(self) -> Loaded:
        check_filled_in(self._document)
        spoilt_keys = validate(self._document, self._problems)
        parts = self._read_parts(spoilt_keys)
        assembled = with_current_verdicts(
            parts.assembled,
            parts.judges,
            self._project,
            watch=self._overrides.watch_verdicts,
        )
        spec = self._make_spec(parts._replace(assembled=assembled))
        if not self._overrides.labelling and _has_only_outdated_verdicts(spec):
            raise Mistake(*assembled.set_aside)
        return Loaded(spec, assembled.file_items)

    @property
    def _trials(self) -> int:
        written: int = self._document.get("trials", _DEFAULT_TRIALS)
        return self._overrides.trials or written

    def _read_parts(self, spoilt_keys: Collection[str]) -> _SpecParts:
        """Read each part as far as the others allow, then stop if any had a mistake."""
        document = self._document
        problems = self._problems

        criteria = parse_criteria(document, problems)
        assembled = self._read_items(criteria, spoilt_keys)
        if assembled and assembled.set_aside and self._overrides.are_from_python:
            # Unrelated items can share a default name, and nobody may read a note.
            raise Mistake(*assembled.set_aside, _OTHER_ITEMS_NEED_A_NAME)
        if assembled and not self._overrides.labelling:
            self._check_labels(assembled)
        dataset = assembled.dataset if assembled else Dataset(criteria)

        judges_by_name = self._read_judges(dataset)
        judges = list(judges_by_name.values())
        candidate = self._choose_candidate(judges_by_name)
        check_show(document, dataset, problems)
        segments = parse_segments(document, dataset, problems)
        probes = parse_probes(document, judges, dataset, problems)
        self._check_enough_trials(probes)

        gates: Gates = {}
        if candidate:
            gates = parse_gates(
                document, dataset, problems, candidate=candidate, probes=probes
            )
        check_cells(dataset.items, limiting_fields(gates), dataset.layout, problems)

        problems.stop_if_any()
        assert assembled and candidate  # the lack of either is a problem
        return _SpecParts(
            assembled=assembled,
            judges=judges,
            candidate=candidate,
            segments=segments,
            probes=probes,
            gates=gates,
        )

    def _read_items(
        self, criteria: list[Criterion], spoilt_keys: Collection[str]
    ) -> Assembled | None:
        """The items with their labels, or None if a mistake is in the way."""
        document = self._document
        if "items" not in document or _KEYS_ABOUT_ITEMS.intersection(spoilt_keys):
            return None
        # `lines` still has the names of the criteria that were taken out as mistakes.
        if not criteria or len(criteria) != len(document["criteria"].lines):
            return None
        with self._problems.collecting(document.place_of("items")):
            return assemble(
                document,
                self._project,
                criteria,
                self._problems,
                keep_labels=self._overrides.keep_labels,
            )
        return None  # `assemble` raised a mistake, which is now among the problems

    def _check_labels(self, assembled: Assembled) -> None:
        """Report a lack of labels, and with it those that no longer count."""
        if check_labels(self._document, assembled, self._problems):
            return
        with self._problems.collecting(self._document.place_of("items")):
            raise Mistake(*assembled.set_aside)

    def _read_judges(self, dataset: Dataset) -> dict[str, Judge]:
        if "judges" not in self._document:
            return {}
        return parse_judges(
            self._document,
            dataset,
            self._problems,
            trials=self._trials,
            model_override=self._overrides.model,
        )

    def _choose_candidate(self, judges: dict[str, Judge]) -> Judge | None:
        """The judge that the command line names, else the spec, else the last one."""
        if not judges:
            return None
        document = self._document
        in_spec = document.get("candidate")
        on_command_line = self._overrides.judge
        self._check_judge_name(in_spec, document.place_of("candidate"), judges)
        self._check_judge_name(on_command_line, document.place, judges)
        last = list(judges)[-1]
        return judges.get(on_command_line or in_spec or last)

    def _check_judge_name(
        self, name: str | None, place: Place, judges: dict[str, Judge]
    ) -> None:
        # A judge that was taken out as a mistake is still in `lines`.
        if name is not None and name not in self._document["judges"].lines:
            hint = suggest(name, judges)
            self._problems.add(place, f"there is no judge called '{name}'. {hint}")

    def _check_enough_trials(self, probes: Collection[str]) -> None:
        for name in probes:
            if PROBES[name].rewords and self._trials == 1:
                self._problems.add(
                    self._document.place_of("probes"),
                    f"the {name} probe is measured against trial noise. Use more"
                    " trials, or remove it.",
                )

    def _make_spec(self, parts: _SpecParts) -> Spec:
        document = self._document
        assembled = parts.assembled
        dataset = assembled.dataset
        layout = dataset.layout
        recalibrate = document.get("recalibrate", {})
        return Spec(
            title=document.get("title", self._project.name).strip(),
            criteria=tuple(dataset.criteria),
            items=tuple(mark_repeats(dataset.items, layout)),
            judges=self._judges_to_run(parts),
            candidate=parts.candidate,
            trials=self._trials,
            gates=parts.gates,
            layout=layout,
            rows=assembled.rows,
            purpose=purpose_in_use(document, parts.gates),
            segments=parts.segments,
            probes=parts.probes,
            unsure="unsure" in document,
            has_holdout=layout.holdout is not None or layout.has_split,
            max_age_days=_in_days(recalibrate.get("after", "")),
            same_model=recalibrate.get("model_changes", True),
            warnings=(*self._problems.warnings, *assembled.set_aside),
            files=tuple(assembled.files),
            memory=assembled.memory,
            memory_is_new=self._is_memory_new(assembled),
            stale_labels=assembled.stale_labels,
        )

    def _judges_to_run(self, parts: _SpecParts) -> tuple[Judge, ...]:
        """Every judge, or only the one that the command line names and its members."""
        if not self._overrides.judge:
            return tuple(parts.judges)
        needed = [*parts.candidate.members, parts.candidate]
        return tuple(dict.fromkeys(needed))

    def _is_memory_new(self, assembled: Assembled) -> bool:
        """Whether the history has yet to store what is known of these items."""
        if assembled.past.lacks(assembled.memory):
            return True
        return self._overrides.keep_labels and assembled.past.is_format1


def _in_days(age: str) -> int | None:
    """The days in an age such as `2 weeks`, or None if no age is given."""
    match = _AGE.match(age.lower())
    if not match:
        return None
    return int(match["number"]) * _DAYS_IN[match["unit"]]


def _has_only_outdated_verdicts(spec: Spec) -> bool:
    """Whether outdated verdicts leave a criterion with no item to test the judge on."""
    for criterion in spec.criteria:
        if not spec.graded(spec.candidate, criterion):
            return any(item.outdated for item in spec.items)
    return False
