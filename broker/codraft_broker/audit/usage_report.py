"""The Audit page's answer about use: totals by user, form and model, and over time."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo

from codraft_broker.audit.usage import Total, Totals, Use, sum_of
from codraft_contracts.audit import PeriodUnit, UsageCounts, UsageGroup, UsageGroups, UsagePeriod

# The longest span that is still shown in hours, and in days.
IN_HOURS = timedelta(days=2)
IN_DAYS = timedelta(days=92)


class UsageReport:
    """Periods begin by the clocks of `zone`, or else this machine's."""

    def __init__(self, zone: tzinfo | None) -> None:
        self._zone = zone
        self.by_user = Totals(lambda use: (use.user,))
        self.by_form = Totals(lambda use: (use.form,))
        self.by_model = Totals(lambda use: (use.recipient,))
        self._by_hour: dict[datetime, Total] = defaultdict(Total)

    def add(self, use: Use) -> None:
        for totals in (self.by_user, self.by_form, self.by_model):
            totals.add(use)
        self._by_hour[_start_of("hour", use.at.astimezone(self._zone).replace(tzinfo=None))].add(use)

    def total(self) -> UsageCounts:
        return sum_of(total.counts for total in self._by_hour.values())

    def over_time(self) -> tuple[PeriodUnit, list[UsagePeriod]]:
        """From the first use to the last, with the periods between that had none."""
        if not self._by_hour:
            return "day", []
        first, last = min(self._by_hour), max(self._by_hour)
        unit: PeriodUnit = "hour" if last - first <= IN_HOURS else "day" if last - first <= IN_DAYS else "month"
        counts: dict[datetime, list[UsageCounts]] = {start: [] for start in _starts(unit, first, last)}
        for hour, total in self._by_hour.items():
            counts[_start_of(unit, hour)].append(total.counts)
        return unit, [UsagePeriod(start=start.isoformat(), counts=sum_of(some)) for start, some in counts.items()]


def largest(totals: Totals, most: int) -> UsageGroups:
    """By tokens, then by values."""

    def order(group: UsageGroup) -> tuple[int, int, str]:
        counts = group.counts
        return -(counts.input_tokens + counts.output_tokens), -(counts.applied + counts.suggested), group.name

    groups = [
        UsageGroup(name=name, counts=total.counts, answered_by=sorted(total.answered_by))
        for (name,), total in totals.by_key.items()
    ]
    return UsageGroups(groups=sorted(groups, key=order)[:most], left_out=max(len(groups) - most, 0))


def _start_of(unit: PeriodUnit, moment: datetime) -> datetime:
    hour = moment.replace(minute=0, second=0, microsecond=0, fold=0)
    return hour if unit == "hour" else hour.replace(hour=0, day=1 if unit == "month" else hour.day)


def _starts(unit: PeriodUnit, first: datetime, last: datetime) -> Iterator[datetime]:
    # From the first of a month, 32 days on is always in the next.
    step = {"hour": timedelta(hours=1), "day": timedelta(days=1), "month": timedelta(days=32)}[unit]
    start = _start_of(unit, first)
    while start <= last:
        yield start
        start = _start_of(unit, start + step)
