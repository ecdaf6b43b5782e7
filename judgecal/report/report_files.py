"""The files that judgecal writes in a project's reports folder."""

from pathlib import Path

from judgecal.files.outputs import Output
from judgecal.report import marks, sheets
from judgecal.store.project import Project


class RunFiles:
    """The three reports of `judgecal run`."""

    def __init__(self, project: Project) -> None:
        self.json = Output(project.report("json"), marks.is_report_json)
        self.markdown = Output(project.report("md"), marks.is_report_markdown)
        self.html = Output(project.report("html"), marks.is_report_html)
        self.all = [self.json, self.markdown, self.html]


class ScoreFiles:
    """The files of `judgecal score`: two summaries, the rows, and their stamp.

    The stamp is a fingerprint of the rows as they were written, and of the name of
    the file that was scored.
    """

    def __init__(self, project: Project) -> None:
        self.markdown = Output(project.report("scores.md"), marks.is_scores_markdown)
        self.json = Output(project.report("scores.json"), marks.is_scores_json)
        self.summaries = [self.markdown, self.json]

        stamp_path = project.reports / f".{project.name}.scores.stamp"
        self.stamp = Output(stamp_path, marks.is_stamp)

        self.rows: dict[str, Output] = {}  # by the kind of sheet
        for kind in sheets.KINDS:
            self.rows[kind] = Output(project.report(f"scores.{kind}"), self._are_rows)

        self.all = [*self.rows.values(), *self.summaries, self.stamp]
        self.earlier_folder = project.reports / "earlier"

    def _are_rows(self, path: Path) -> bool:
        """Whether judgecal wrote these rows, even if a person has since edited them.

        So they are known by the columns that it added, and by the files beside them.
        """
        companions = [self.stamp, *self.summaries]
        return any(file.is_ours() for file in companions) and sheets.has_verdicts(path)
