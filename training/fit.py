"""The Lightning loop that every model trains in."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger
from torch.utils.data import DataLoader, Dataset

from refer_nodes.nn.devices import resolve_device

Losses = dict[str, torch.Tensor]  # "loss" is minimised; the rest is logged


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    seed: int = 0
    device: str = "auto"
    workers: int = 0
    checkpoint_steps: int = 250


class _Batches(Dataset[Any]):
    def __init__(self, make_batch: Callable[[int], Any], steps: range) -> None:
        self.make_batch, self.steps = make_batch, steps

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Any:
        return self.make_batch(self.steps[index])


def _unchanged(batch: Any) -> Any:
    return batch


class _Run(lightning.LightningModule):
    def __init__(
        self,
        network: torch.nn.Module,
        make_batch: Callable[[int], Any],
        losses: Callable[[Any], Losses],
        schedule: Schedule,
    ) -> None:
        super().__init__()
        self.network, self.make_batch, self.losses, self.schedule = network, make_batch, losses, schedule

    def train_dataloader(self) -> DataLoader[Any]:
        # A batch is a function of its step, so a resumed run sees the data that an unbroken one would.
        first = self.global_step
        steps = range(first, min(first + self.schedule.checkpoint_steps, self.schedule.steps))
        return DataLoader(
            _Batches(self.make_batch, steps), batch_size=None, num_workers=self.schedule.workers, collate_fn=_unchanged
        )

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch.to(device)

    def training_step(self, batch: Any) -> torch.Tensor:
        losses = self.losses(batch)
        self.log_dict(losses, prog_bar=True, on_step=False, on_epoch=True, batch_size=1)
        return losses["loss"]

    def configure_optimizers(self) -> Any:
        steps = self.schedule.steps
        trained = [parameter for parameter in self.parameters() if parameter.requires_grad]
        optimizer = torch.optim.AdamW(trained, self.schedule.learning_rate, (0.9, 0.98), weight_decay=0.02, fused=True)
        warm_up = math.ceil(min(200, steps / 10))
        rates = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / warm_up, 1.0, 1.6 * (1 - step / steps) + 0.01)
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rates, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0, foreach=True)


def fit(
    network: torch.nn.Module,
    make_batch: Callable[[int], Any],
    losses: Callable[[Any], Losses],
    schedule: Schedule,
    folder: Path,
) -> None:
    """Train, resuming from the checkpoint in `folder` if there is one. A batch needs a `to(device)`."""
    device = resolve_device(schedule.device)
    checkpoint = folder / "last.ckpt"
    trainer = lightning.Trainer(
        accelerator=device.type,
        devices=[device.index or 0] if device.type == "cuda" else 1,
        max_epochs=math.ceil(schedule.steps / schedule.checkpoint_steps),
        reload_dataloaders_every_n_epochs=1,
        logger=TensorBoardLogger(folder, name="", version="log"),
        callbacks=[ModelCheckpoint(folder, "last", enable_version_counter=False), TQDMProgressBar(refresh_rate=50)],
        enable_model_summary=False,
        log_every_n_steps=1,
    )
    warnings.filterwarnings("ignore", module="lightning")  # of a folder to resume from, and of few workers
    run = _Run(network.train(), make_batch, losses, schedule)
    trainer.fit(run, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    network.cpu().eval()
