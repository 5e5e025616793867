"""A pytest plug-in that prints one row for each check, in place of tracebacks."""

import io
from collections import Counter
from collections.abc import Generator
from typing import NamedTuple

import pytest
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from live_checks.traffic import MOST_REQUESTS, Traffic
from weatherwyze.feeds.errors import SourceError
from weatherwyze.settings import SettingsError

RESULTS = {"passed": "passed", "failed": "FAILED", "skipped": "nothing to look at"}
LEAST_WIDTH = 120
_SELF_EXPLANATORY = (AssertionError, SettingsError, SourceError, pytest.fail.Exception, pytest.skip.Exception)


class Row(NamedTuple):
    group: str
    check: str
    outcome: str
    saw: str


class Results:
    def __init__(self, traffic: Traffic) -> None:
        self.traffic = traffic
        self.rows: dict[str, Row] = {}

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if call.when == "call" or not report.passed:
            notes = "; ".join(str(note) for _, note in item.user_properties)
            saw = _reason(call.excinfo.value) if call.excinfo else notes
            self.rows[item.nodeid] = Row(_words(item.path.stem), _words(item.name), report.outcome, saw)
        return report

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            reason = report.longreprtext.splitlines()[-1]
            self.rows[report.nodeid] = Row("could not be loaded", report.nodeid, "failed", reason)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if refused := self.traffic.refused:  # a full check hides a refusal in a gap
            saw = f"{refused.total()} requests were not sent, after its {' and '.join(refused)}"
            self.rows["bound"] = Row("the run", "stays within its bound", "failed", saw)
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        text = self._text(max(LEAST_WIDTH, Console().width))
        terminalreporter.write(f"\n{text}")
        if folder := self.traffic.folder:
            (folder / "results.txt").write_text(text, encoding="utf-8")
            terminalreporter.write_line(f"Replies are saved in {folder}")

    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        return (RESULTS["skipped"], "-", RESULTS["skipped"]) if report.skipped else None

    def _text(self, width: int) -> str:
        table = Table(box=box.ASCII2, show_edge=False)
        table.add_column("Check", overflow="fold", max_width=width // 2 - 8)
        table.add_column("Result", no_wrap=True)
        table.add_column("What it saw", overflow="fold")
        group = ""
        for row in self.rows.values():
            if row.group != group:
                group = row.group
                table.add_section()
                table.add_row(Text(group.upper()))
            table.add_row(Text(row.check), RESULTS[row.outcome], Text(row.saw))
        output = io.StringIO()
        Console(file=output, width=width, color_system=None).print(table)
        counts = Counter(row.outcome for row in self.rows.values())
        sent = ", ".join(f"{source} {count}" for source, count in self.traffic.sent.items())
        lines = [
            *(line.rstrip() for line in output.getvalue().splitlines()),
            "",
            f"{counts['passed']} passed, {counts['failed']} failed, "
            f"{counts['skipped']} with nothing to look at",
            f"{self.traffic.sent.total()} requests of at most {MOST_REQUESTS}" + (sent and f": {sent}"),
        ]
        return "\n".join(lines) + "\n"


def _words(name: str) -> str:
    function, _, case = name.removeprefix("test_").partition("[")
    return function.replace("_", " ") + (f": {case[:-1]}" if case else "")


def _reason(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0]
    # A service's own text must not steer the terminal.
    text = "".join(character if character.isprintable() else " " for character in first_line)
    return text if text and isinstance(error, _SELF_EXPLANATORY) else f"{type(error).__name__}: {text}"
