"""The kernels of `m_estimator`. Each draws samples, and returns the estimate less the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array, lax

from procsim.families.base import Family
from procsim.families.fitting import fit
from procsim.kernels.location import huber_location
from procsim.kernels.sample import Layout, Sample, drawn
from procsim.kernels.stream import Stream
from procsim.kernels.variates import Variates

_MOST_STEPS, _MOST_RESTARTS = 1000, 10


@dataclass(frozen=True)
class Mean:
    def __call__(self, sample: Sample, truth: Array, constants: Array) -> Array:
        return truth + sample.mean(lambda x: x - truth[0])[:, None]


@dataclass(frozen=True)
class Huber:
    def loss(self, theta: Array, x: Array, cutoff: Array) -> Array:
        z = x - theta[0]
        return jnp.where(abs(z) < cutoff, z * z / 2, cutoff * (abs(z) - cutoff / 2))

    def __call__(self, sample: Sample, truth: Array, constants: Array) -> Array:
        return huber_location(sample, constants[0], jnp.full(sample.replicates, truth[0]))[:, None]


@dataclass(frozen=True)
class Likelihood:
    """The constants are all the family's parameters, of which θ replaces the free ones."""

    family: Family
    free: tuple[str, ...]

    def loss(self, theta: Array, x: Array, *constants: Array) -> Array:
        parameters = self._parameters(theta, constants)
        # Every parameter but loc is positive. Elsewhere the loss and its gradient are NaN.
        domain = sum(0 * jnp.sqrt(value) for name, value in parameters.items() if name != "loc")
        return domain - self.family.log_pdf(x, parameters)

    def __call__(self, sample: Sample, truth: Array, constants: Array) -> Array:
        found = fit(self.family, sample, self._parameters(truth, constants), self.free)
        return jnp.stack([found[name] for name in self.free], axis=1)

    def _parameters(self, theta: Array, constants: Any) -> dict[str, Array]:
        known = dict(zip(self.family.parameters, constants, strict=True))
        return known | dict(zip(self.free, theta, strict=True))


@dataclass(frozen=True)
class BuiltIn:
    """An estimator from the points shift + stretch·X, whose error is multiplied by `units`."""

    estimate: Callable[[Sample, Array, Array], Array]
    family: Family
    layout: Layout
    coordinates: tuple[str, ...]

    def __call__(
        self,
        stream: Stream,
        replicates: Array,
        n: Array,
        shapes: Array,
        shift: Array,
        stretch: Array,
        truth: Array,
        constants: Array,
        units: Array,
    ) -> dict[str, Array]:
        def draw(variates: Variates) -> Array:
            return shift + stretch * self.family.draw(variates, *shapes)

        estimate = self.estimate(drawn(stream, replicates, n, self.layout, draw), truth, constants)
        return _outputs(units * (estimate - truth), self.coordinates, n)


@dataclass(frozen=True)
class OwnLoss:
    """A user's m(θ, x) as a function of a vector θ."""

    m: Callable[[Array, Array], Array]
    shape: tuple[int, ...]

    def __call__(self, theta: Array, x: Array) -> Array:
        return jnp.asarray(self.m(theta.reshape(self.shape), x), float).reshape(())


@dataclass(frozen=True)
class Own:
    """Optimistix's descent from the start: BFGS, or Nelder and Mead's where the gradient jumps."""

    loss: OwnLoss
    is_smooth: bool
    family: Family
    n: int
    coordinates: tuple[str, ...]

    def __call__(
        self,
        stream: Stream,
        replicates: Array,
        shapes: Array,
        loc: Array,
        scale: Array,
        start: Array,
        truth: Array,
        units: Array,
        loss_unit: Array,
    ) -> dict[str, Array]:
        import optimistix

        def losses(u: Array, x: Array) -> Array:
            return jax.vmap(self.loss, (None, 0))(truth + units * (u - 1), x) / loss_unit

        def estimate(x: Array) -> Array:
            base = losses(jnp.ones_like(start), x)  # or an outlier would swamp the sum's digits

            def objective(u: Array, _: None) -> Array:
                mean = (losses(u, x) - base).mean()
                return jnp.where(jnp.isnan(mean), np.inf, mean)

            def descend(solver: Any, u: Array) -> Any:
                return optimistix.minimise(objective, solver, u, max_steps=_MOST_STEPS, throw=False)

            u = 1 + (start - truth) / units
            if self.is_smooth:
                u = descend(optimistix.BFGS(1e-10, 1e-10), u).value
                converged = abs(jax.grad(objective)(u, None)).max() < 1e-6
            else:
                solver: Any = optimistix.NelderMead(1e-10, 1e-10, rdelta=0.0, adelta=0.25)

                def restart(state: Any) -> Any:
                    turn, _, u = state
                    found = descend(solver, u)
                    gain = objective(u, None) - objective(found.value, None)
                    stopped = found.result == optimistix.RESULTS.successful
                    return turn + 1, stopped & (gain < 1e-9) & (turn > 0), found.value

                # A simplex can collapse at a kink, so a fresh one has to confirm its value.
                _, converged, u = lax.while_loop(
                    lambda state: (state[0] < _MOST_RESTARTS) & ~state[1], restart, (0, False, u)
                )
            return jnp.where(converged, units * (u - 1), np.nan)

        pairs = Variates(stream, replicates[:, None], jnp.arange(-(-self.n // 2)))
        x = self.family.draw(pairs, *shapes).reshape(replicates.size, -1)[:, : self.n]
        return _outputs(jax.vmap(estimate)(loc + scale * x), self.coordinates, self.n)


def _outputs(error: Array, coordinates: tuple[str, ...], n: Array | int) -> dict[str, Array]:
    """A scalar parameter has no coordinates."""
    scaled = {f"error_{name}": n**0.5 * error[:, j] for j, name in enumerate(coordinates)}
    return {"raw_error": error if coordinates else error[:, 0], **scaled}
