"""A meter that Python starts itself, and the idle baseline."""

from __future__ import annotations

from . import _native, _run
from ._figure import Figure, Result, Snapshot, figure_of
from ._gpu import wait

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

FIGURES = ("energy", "above_idle", "per_unit", "above_idle_per_unit")


class Meter(Result):
    """Meters this process and its children for the length of a `with` block, and stores the run.

    The arguments are the options of `joulemark run`; `options` takes any others as they are typed.
    A bad one raises ValueError. Any other fault gives a MeterWarning and missing figures.
    """

    _started_by_hand: Meter | None = None

    def __init__(
        self,
        name: str | None = None,
        *,
        idle: float | None = None,
        gpu: int | str | None = None,
        tdp: float | None = None,
        sensor: str | Sequence[str] = (),
        boundary: str | None = None,
        with_estimates: bool = False,
        measured_only: bool = False,
        options: Sequence[str] = (),
    ) -> None:
        values = {"name": name, "idle": idle, "gpu": gpu, "tdp": tdp, "boundary": boundary}
        flags = {"--with-estimates": with_estimates, "--measured-only": measured_only}
        self._options = [f"--{key}={value}" for key, value in values.items() if value is not None]
        specs = [sensor] if isinstance(sensor, str) else sensor
        self._options += [f"--sensor={spec}" for spec in specs]
        self._options += [flag for flag, is_set in flags.items() if is_set] + list(options)
        self._run = _run.Run(None, "the meter has not been started")

    def __enter__(self) -> Meter:
        self._run.stop(_run.INTERRUPTED)
        wait()
        self._run = _run.start(self._options)
        return self

    def __exit__(self, error_type: object = None, error: object = None, _: object = None) -> None:
        if error_type is None or (isinstance(error, SystemExit) and not error.code):
            ending = _run.COMPLETE
        else:
            ending = _run.INTERRUPTED if error_type is KeyboardInterrupt else _run.FAILED
        try:
            wait()
        finally:
            self._run.stop(ending)

    def start(self) -> Meter:
        """For metering across notebook cells. First stops any meter that was started this way."""
        if Meter._started_by_hand:
            Meter._started_by_hand._run.stop(_run.INTERRUPTED)
        Meter._started_by_hand = self
        return self.__enter__()

    def stop(self) -> Meter:
        self.__exit__()
        return self

    def to_dict(self) -> dict[str, Any]:
        return self._run.whole()

    def __getitem__(self, region: str) -> Result:
        """All the spans of a region so far, from every thread and process."""
        return Snapshot(self._run.region(region))

    __iter__ = None  # or Python would try m[0], m[1] and so on

    @property
    def idle(self) -> Figure:
        """The baseline that above-idle figures rest on."""
        return figure_of(self.to_dict(), "idle")

    @property
    def notes(self) -> list[str]:
        return [note["text"] for note in self.to_dict().get("notes", [])]

    def to_pandas(self) -> Any:
        """A DataFrame in joules: the whole run, then a row for each region. Unknown is NaN."""
        import pandas

        run = self.to_dict()
        state = figure_of(run, "idle").state
        rows = [{**run, "name": "whole run", "count": 1}, *run.get("regions", [])]
        return pandas.DataFrame([_row(fields, state) for fields in rows]).set_index("region")

    def __repr__(self) -> str:
        return self._run.report(_run.TEXT) or f"<meter: {self.energy}>"

    def _repr_html_(self) -> str | None:
        return self._run.report(_run.HTML)


def _row(fields: dict[str, Any], baseline: str | None) -> dict[str, Any]:
    energy = figure_of(fields, "energy")
    nan = float("nan")
    return {
        "region": fields["name"],
        **{key: fields.get(key) for key in ("count", "units", "unit", "duration_s")},
        **{f"{key}_j": float(figure_of(fields, key)) for key in FIGURES},
        "per_unit_of": fields.get("per_unit_of", {}).get("name"),
        "energy_low_j": nan if energy.low is None else energy.low,
        "energy_high_j": nan if energy.high is None else energy.high,
        "mean_power_w": float(figure_of(fields, "mean_power")),
        "kind": energy.kind,
        "boundary": "+".join(energy.boundary),
        "baseline": baseline,
        "work_unmeasured": energy.work_unmeasured,
        "reason": energy.reason,
    }


def idle(seconds: float | None = None) -> Figure:
    """Does nothing for so long, or until the draw is steady, and records the power as a baseline.

    Call it once the model is loaded. Returns the run's loaded baseline, or else its bare one.
    """
    run = _run.runs[-1]
    if not (live := run.live):
        return Figure({"unit": "W", "reason": run.why_absent})
    wait()
    try:
        _native.idle(live, seconds or 0)
    except OSError as error:
        _run.warn(f"joulemark took no baseline: {error}")
        return Figure({"unit": "W", "reason": str(error)})
    fields = run.whole()
    return figure_of(fields, "idle_loaded" if "idle_loaded" in fields else "idle")
