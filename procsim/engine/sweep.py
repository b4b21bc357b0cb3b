"""One experiment over a grid of sample sizes and other parameters."""

import hashlib
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from procsim.checks import InputError, choose, listed, same, whole_number
from procsim.digits import plus_minus
from procsim.engine.experiment import Experiment
from procsim.engine.result import Result
from procsim.engine.simulate import checked_seed, simulate_each
from procsim.engine.stopping import Stopping, Target

if TYPE_CHECKING:
    import pandas as pd

_SIZES = {name: name for name in ("mean_abs", "median_abs", "std")}


@dataclass(frozen=True)
class Rate:
    """The line log size = `intercept` + `value`·log n, with the slope's Monte Carlo `stderr`."""

    value: float
    stderr: float
    intercept: float

    def __repr__(self) -> str:
        return f"<slope {plus_minus(self.value, self.stderr)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Mapping[Any, Result]):
    """Results by grid point: `sweep[n]`, or `sweep[n, value]` with more axes, in `axes` order."""

    axes: dict[str, list[Any]]
    seed: int
    _results: list[Result]

    def __getitem__(self, point: Any) -> Result:
        values = point if len(self.axes) > 1 and isinstance(point, tuple) else (point,)
        if len(values) == len(self.axes):
            for result in self._where(dict(zip(self.axes, values, strict=True))):
                return result
        raise KeyError(f"no point {point!r}; give a value for each of {self.axes}")

    def __iter__(self) -> Iterator[Any]:
        points = itertools.product(*self.axes.values())
        return (point if len(point) > 1 else point[0] for point in points)

    def __len__(self) -> int:
        return len(self._results)

    def at(self, **fixed: Any) -> "Sweep":
        """The sweep that is left when some axes are held at a value, as in `at(dist="cauchy")`."""
        for name, value in fixed.items():
            if name not in self.axes or not self._where({name: value}):
                raise InputError(f"the sweep has no {name} = {value!r}; its axes are {self.axes}")
        axes = {name: values for name, values in self.axes.items() if name not in fixed}
        if not axes:
            raise InputError("that holds every axis; index the sweep to get one result")
        return Sweep(axes, self.seed, self._where(fixed))

    def lines(self, axis: str = "n") -> list[tuple[dict[str, Any], "Sweep"]]:
        """The sweeps along one axis, each with the values at which it holds the others."""
        others = {name: values for name, values in self.axes.items() if name != axis}
        return [(held, self.at(**held)) for held in _points(others)]

    def table(self) -> "pd.DataFrame":
        """A row for each point and scalar output: the axes, then `Result.table`'s columns."""
        import pandas as pd  # slow to import, and a simulation does not need it

        tables = [result.table() for result in self._results]
        pairs = zip(_points(self.axes), tables, strict=True)
        points = [point for point, table in pairs for _ in range(len(table))]
        where = pd.DataFrame(points, columns=list(self.axes))
        return pd.concat([where, pd.concat(tables, ignore_index=True)], axis=1)

    def rate(self, output: str, of: str = "mean_abs", **fixed: Any) -> Rate:
        """The least-squares slope of log `of` against log n: "mean_abs", "median_abs" or "std".

        Keywords hold the other axes. The error is Monte Carlo error alone: it does not say how far
        these n are from the limit.
        """
        line = self.at(**fixed)
        if list(line.axes) != ["n"] or len(line) < 2:
            raise InputError(f"a rate needs two or more n, and every other axis held: {line.axes}")
        of, laws = choose(of, _SIZES, "size"), [result[output] for result in line._results]
        if laws[0].shape:
            raise InputError(f"a rate needs a scalar output, and {output!r} is an array")
        sizes = np.array([getattr(law, of)() for law in laws])
        errors = np.array([getattr(law.stderr, of)() for law in laws])
        if not np.all((sizes > 0) & np.isfinite(sizes)):
            raise InputError(f"{output!r} has no rate: its {of} is {sizes.tolist()} over n")
        log_n = np.log(np.array(line.axes["n"], np.float64))
        slope, intercept = np.linalg.pinv(np.vander(log_n, 2))
        value, stderr = slope @ np.log(sizes), np.linalg.norm(slope * errors / sizes)
        return Rate(float(value), float(stderr), float(intercept @ np.log(sizes)))

    def _where(self, fixed: Mapping[str, Any]) -> list[Result]:
        return [
            result
            for point, result in zip(_points(self.axes), self._results, strict=True)
            if all(same(point[name], value) for name, value in fixed.items())
        ]

    def __repr__(self) -> str:
        return f"<sweep of {self._results[0].experiment} over {self.axes}, seed {self.seed}>"


def sweep(
    factory: Callable[..., Experiment],
    n: float | Iterable[float] | None = None,
    over: Mapping[str, Iterable[Any]] | None = None,
    *,
    reps: float | None = None,
    seed: int | None = None,
    tol: float | None = None,
    target: Target | None = None,
    draws: int | None = None,
    progress: bool = True,
    **parameters: Any,
) -> Sweep:
    """Simulate `factory(n=..., **parameters)` at each n and each value in `over`.

    Each point has an independent stream, named by its values. So the rest of the grid does not
    affect it, unless a value is a function or the like, which goes by its place on its axis. The
    keywords from `reps` to `progress` are those of `simulate`, for each point.
    """
    if isinstance(factory, Experiment):
        raise InputError("sweep takes a function that makes an experiment, such as experiments.edf")
    axes = {} if n is None else {"n": listed([whole_number(x, "n") for x in listed(n, "n")], "n")}
    for name, values in (over or {}).items():
        if name in axes or name in parameters:
            raise InputError(f"{name} is given twice: in over, and on its own")
        axes[name] = listed(values, name)
    if not axes:
        raise InputError("a sweep needs an axis: give n, or over")
    seed, stopping = checked_seed(seed), Stopping.checked(reps, tol, target)
    jobs = []
    for point in _points(axes):
        places = {name: [x is point[name] for x in axis].index(True) for name, axis in axes.items()}
        names = {name: _name_of(value, places[name]) for name, value in point.items()}
        jobs.append((factory(**point, **parameters), point_seed(seed, **names)))
    return Sweep(axes, seed, list(simulate_each(jobs, stopping, draws, progress)))


def point_seed(seed: int, /, **point: object) -> int:
    """The seed of one point of a grid."""
    digest = hashlib.sha256(repr((seed, sorted(point.items()))).encode()).digest()
    return int.from_bytes(digest[:8])


def _points(axes: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(axes, point, strict=True)) for point in itertools.product(*axes.values())]


def _name_of(value: Any, place: int) -> object:
    """What names a value in every process. Failing all else, its place on its axis."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Real):
        return int(float(value)) if float(value).is_integer() else float(value)
    if isinstance(value, str | None):
        return value
    if isinstance(value, list | tuple):
        return [_name_of(item, place) for item in value]
    if hasattr(value, "dist"):  # a frozen SciPy distribution
        return _name_of([value.dist.name, value.args, sorted(value.kwds.items())], place)
    return ("place", place)
