"""Figures as the meter sends them."""

from __future__ import annotations

# Importing `typing` would take longer than all the rest of the package.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Figure:
    """A value with its unit, kind, boundary, interval and source. Printing it says all that counts.

    `kind` is "measured", "estimated" or "missing". A missing figure has a `reason` and no value.
    `high` is None beside a `low` if the value is only a lower bound. `state` says whether an idle
    baseline was "bare" or "loaded".
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        self.value: float | None = fields.get("value")
        self.unit: str = fields.get("unit", "")
        self.kind: str = fields.get("kind", "missing")
        self.boundary: list[str] = fields.get("boundary", [])
        self.low: float | None = fields.get("low")
        self.high: float | None = fields.get("high")
        self.uncertainty: dict[str, float | None] = fields.get("uncertainty", {})
        self.source: str | None = fields.get("source")
        self.reason: str | None = fields.get("reason")
        self.work_unmeasured: bool = fields.get("work_unmeasured", False)
        self.state: str | None = fields.get("state")
        self._text: str = fields.get("text") or f"[to be measured] ({self.reason})"

    def __repr__(self) -> str:
        return self._text

    def __float__(self) -> float:
        """The bare value; NaN if it is missing."""
        return float("nan") if self.value is None else float(self.value)


def figure_of(fields: dict[str, Any], key: str) -> Figure:
    reason = fields.get("absent", "the run did not record it; see `joulemark show --all`")
    return Figure(fields.get(key) or {"reason": reason})


class Result:
    """The figures of a run, a region or one span. Reading one may wait two sensor ticks."""

    __slots__ = ()

    def to_dict(self) -> dict[str, Any]:
        """As the JSON of `joulemark show`; {"absent": why} if no meter could answer."""
        raise NotImplementedError

    @property
    def energy(self) -> Figure:
        return figure_of(self.to_dict(), "energy")

    @property
    def above_idle(self) -> Figure:
        return figure_of(self.to_dict(), "above_idle")

    @property
    def per_unit(self) -> Figure:
        return figure_of(self.to_dict(), "per_unit")

    @property
    def per_unit_of(self) -> str | None:
        """The region of a run whose energy `per_unit` divides; None if it divides all of this."""
        name: str | None = self.to_dict().get("per_unit_of", {}).get("name")
        return name

    @property
    def above_idle_per_unit(self) -> Figure:
        return figure_of(self.to_dict(), "above_idle_per_unit")

    @property
    def mean_power(self) -> Figure:
        return figure_of(self.to_dict(), "mean_power")

    @property
    def duration_s(self) -> float | None:
        return self.to_dict().get("duration_s")

    @property
    def baseline(self) -> str | None:
        """What above-idle figures rest on: "bare" or "loaded" idle. The two do not compare."""
        fields = self.to_dict()
        return fields.get("baseline") or figure_of(fields, "idle").state


class Snapshot(Result):
    """Figures that were read once."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self._fields = fields

    def to_dict(self) -> dict[str, Any]:
        return self._fields

    def __repr__(self) -> str:
        return f"<region {self._fields.get('name')!r}: {self.energy}>"
