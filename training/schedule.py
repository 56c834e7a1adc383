"""What every training run is told."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from refer_nodes.errors import InputError
from refer_nodes.sources.object_list import first_problem

_Config = TypeVar("_Config")


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int = 0
    device: str = "auto"
    workers: int = 0
    checkpoint_steps: int = 250
    epochs: int = 0  # of a data set; if given, they decide the steps
    epoch_steps: int = 250
    batch: int = 0  # in each process; 0 for the model's usual one
    optimizer: str = "adamw"  # or "muon", with warm-up and a linear fall; or "adam" with `decay`, as in the papers
    weight_decay: float = 0.02
    decay: float = 1.0
    decay_epochs: int = 10
    devices: int = 1  # on each machine
    machines: int = 1
    precision: str = "auto"
    network: Mapping[str, Any] = field(default_factory=dict)  # changes to the preset

    @property
    def processes(self) -> int:
        return self.devices * self.machines

    def over(self, batches: int) -> "Schedule":
        """For a data set of so many batches."""
        epoch_steps = math.ceil(batches / self.processes)
        return replace(self, epoch_steps=epoch_steps, steps=self.epochs * epoch_steps or self.steps)

    def rate(self, step: int) -> float:
        """As a share of the learning rate."""
        if self.optimizer == "adam":
            return self.decay ** (step // (self.decay_epochs * self.epoch_steps))
        warm_up = math.ceil(min(200, self.steps / 10))
        return min((step + 1) / warm_up, 1.0, 1.6 * (1 - step / self.steps) + 0.01)

    def configured(self, preset: _Config, build: Callable[[_Config], object] | None = None) -> _Config:
        """The preset with the user's changes. `build` makes a network of it, to see that its sizes go together."""
        values = asdict(preset)  # type: ignore[call-overload]
        if unknown := self.network.keys() - values.keys():
            raise InputError(f"the network has no setting {min(map(str, unknown))!r}; it has {', '.join(values)}")
        try:
            config = TypeAdapter(type(preset)).validate_python(values | dict(self.network))
            if build and self.network:
                build(config)
        except ValidationError as error:
            raise InputError(f"the network's {first_problem(error)}") from error
        except (AssertionError, IndexError, RuntimeError, ValueError, ZeroDivisionError) as error:
            raise InputError(f"no network can be built with {dict(self.network)}: {error}") from error
        return config


@lru_cache(maxsize=2)
def _shuffled(count: int, seed: int, epoch: int) -> list[int]:
    return random.Random(f"{seed} epoch {epoch}").sample(range(count), count)


def in_epochs(count: int, size: int, seed: int, number: int) -> list[int]:
    """The members of batch `number`, where each epoch takes all `count` once, in an order of its own."""
    epoch, batch = divmod(number, math.ceil(count / size))
    return _shuffled(count, seed, epoch)[batch * size : (batch + 1) * size]
