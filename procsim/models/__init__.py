"""Parametric models: a sampler and a log density, with a scalar or vector parameter."""

from collections.abc import Callable
from typing import Any

from scipy import stats

from procsim.checks import InputError, choose
from procsim.families import FAMILIES
from procsim.laws._exact import Floats
from procsim.models.base import Parametric
from procsim.models.location import Location

# A maker takes its own name in this table, or a frozen SciPy distribution of that family.
MODELS: dict[str, Callable[[Any], Parametric]] = {
    "normal": Location.of,
    "laplace": Location.of,
    "logistic": Location.of,
    "cauchy": Location.of,
    "student_t": Location.of,
    "gumbel": Location.of,
}
_PLAIN_NAMES = {family.scipy.name: name for name, family in FAMILIES.items()}


def resolve(model: Any, theta: Any = None) -> tuple[Parametric, Floats]:
    """The `model=` and `theta=` arguments, as a model and a flat θ in its parameter space."""
    found = model if isinstance(model, Parametric) else _built_in(model)
    point = found.vector(found.default if theta is None else theta, "theta")
    found.require(point)
    return found, point


def _built_in(model: Any) -> Parametric:
    kinds = stats.rv_continuous, stats.rv_discrete
    is_frozen = isinstance(getattr(model, "dist", None), kinds)
    if not (is_frozen or isinstance(model, (str, *kinds))):
        raise InputError(
            "model must be a name, a frozen SciPy distribution or a ps.Model, not a value of type "
            f"{type(model).__name__}"
        )
    spelling = model.dist.name if is_frozen else getattr(model, "name", model)
    name = choose(_PLAIN_NAMES.get(spelling, spelling), {name: name for name in MODELS}, "model")
    try:
        return MODELS[name](model if is_frozen else name)
    except InputError as error:
        raise InputError(str(error).replace("dist ", "model ")) from None
