"""A policy as tables for the terminal. Its words are wrapped in Text, so that none is read as markup."""

from collections.abc import Iterable, Iterator

from rich import box
from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from weatherwyze.domain.alerts import Alert, level_of
from weatherwyze.domain.limits import FORECAST_HEIGHT, RANK, AlertLevel, Level, Limit, Step, Work
from weatherwyze.domain.policy import Policy
from weatherwyze.domain.words import Phrase
from weatherwyze.policy.alert_table import EXPOSURES, titled
from weatherwyze.policy.values import write_height, write_lookback, written

_STYLES = {"stop": "bold red", "caution": "yellow", "note": "", "hide": "dim"}


def limit_tables(works: Iterable[Work], policy: Policy | None = None) -> Iterator[RenderableType]:
    """A table for each kind of work, and with `policy` for its machines and customers.

    Kinds share many sources, so those follow as numbered notes.
    """
    notes: dict[str, int] = {}
    for work in works:
        yield Text.assemble("\n", (work.name, "bold"), f" (exposure: {work.exposure})")
        if work.height > FORECAST_HEIGHT and work.exposure != "driving":
            yield Text(f"Its own wind limits apply to the wind estimated at {write_height(work.height)}.")
        if work.aliases:
            yield Text(f"Also called: {', '.join(work.aliases)}")
        if work.alerts:
            own = ", ".join(f"{titled(name)} ({level})" for name, level in work.alerts.items())
            yield Text(f"Own alert levels: {own}")
        yield (
            _limit_table(work.limits, work.label.en, notes)
            if work.limits
            else Text("No forecast limits of its own.")
        )
    for kind, owners in (("machine", policy.equipment), ("customer", policy.customers)) if policy else ():
        for owner in owners.values():
            yield Text.assemble("\n", (owner.name, "bold"), f" ({kind})")
            if owner.aliases:
                yield Text(f"Also called: {', '.join(owner.aliases)}")
            yield (
                _limit_table(owner.limits, owner.name, notes)
                if owner.limits
                else Text("No limits of its own.")
            )
    if policy:
        stop, caution, wait = policy.lightning
        aloft = f" Within {written(caution)} it is a caution for work aloft." if caution else ""
        yield Text(
            f"\nLightning within {written(stop)} stops work outdoors for {write_lookback(wait)}.{aloft}"
        )
    if notes:
        yield Text("\nSources and advice", "bold")
        grid = Table.grid(padding=(0, 1))
        for note, number in notes.items():
            grid.add_row(Text(f"[{number}]"), Text(note))
        yield grid


def alert_table(policy: Policy) -> Iterator[RenderableType]:
    table = _table("Alert", *(exposure.capitalize() for exposure in EXPOSURES))
    levels = {name: [rule.levels[column] for column in EXPOSURES] for name, rule in policy.alerts.items()}
    _add_alerts(table, levels)
    yield table
    yield Text("Every booking includes the drive, so the driving column also applies to all other work.")


def alerts_for(work: Work, policy: Policy) -> Iterator[RenderableType]:
    """The levels that a verdict would use: the work's own, its column and the drive together."""
    table = _table("Alert", f"Level for {work.name}")
    alerts = {name: Alert("", "NWS", Phrase(name), Phrase(), "other", None, None) for name in policy.alerts}
    _add_alerts(table, {name: [level_of(alert, work, policy)] for name, alert in alerts.items()})
    yield table


def _limit_table(limits: Iterable[Limit], whose: str, notes: dict[str, int]) -> Table:
    table = _table("Measure", "Caution", "Stop", "Lookback", "Basis", "Whose")
    table.columns[0].no_wrap = True
    for limit in limits:
        basis: str = limit.basis or "not stated"
        if note := _note(limit):
            basis += f" [{notes.setdefault(note, len(notes) + 1)}]"
        only_in = f"\n({limit.country} only)" if limit.country else ""
        table.add_row(
            Text(limit.measure + ("\n(optional)" if limit.optional else "") + only_in),
            _thresholds(limit, "caution"),
            _thresholds(limit, "stop"),
            write_lookback(limit.lookback) if limit.lookback else "",
            Text(basis),
            Text(limit.owner.en or whose),
        )
    return table


def _note(limit: Limit) -> str:
    advice = f"At a caution: {limit.advice.en}" if limit.advice.en else ""
    return "\n".join(filter(None, (limit.source, advice, *map(_step, limit.steps))))


def _step(step: Step) -> str:
    rest = f"Rest {write_lookback(step.rest)} in each hour." if step.rest else ""
    basis = f"Basis: {step.basis or 'not stated'}."
    start = f"{step.threshold.direction.capitalize()} {written(step.threshold)}:"
    return " ".join(filter(None, (start, step.advice.en, rest, basis, step.source)))


def _thresholds(limit: Limit, level: Level) -> Text:
    lines = (f"{t.direction} {written(t)}" for t in limit.thresholds if t.level == level)
    return Text("\n".join(lines), _STYLES[level])


def _add_alerts(table: Table, levels: dict[str, list[AlertLevel]]) -> None:
    """Worst first."""
    for name in sorted(levels, key=lambda name: ([-RANK[level] for level in levels[name]], name)):
        table.add_row(Text(titled(name)), *(Text(level, _STYLES[level]) for level in levels[name]))


def _table(*headings: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in headings:
        table.add_column(Text(heading), overflow="fold")
    return table
