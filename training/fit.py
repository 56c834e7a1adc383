"""The Lightning loop that every model trains in."""

import sys
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lightning
import torch
from lightning.pytorch.callbacks import ModelCheckpoint, TQDMProgressBar
from lightning.pytorch.loggers import TensorBoardLogger
from threadpoolctl import threadpool_limits
from torch.utils.data import DataLoader, Dataset

from refer_nodes.errors import InputError
from refer_nodes.nn.devices import resolve_device
from training.muon import Muon
from training.schedule import Schedule

Losses = dict[str, torch.Tensor]  # "loss" is minimised; the rest is logged
_BATCHES_AHEAD = 6  # for each worker, so that one slow batch does not hold up the run
_OPTIMIZERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "adam": torch.optim.Adam,
    "adamw": partial(torch.optim.AdamW, betas=(0.9, 0.98)),
    "muon": Muon,
}


class _Batches(Dataset[Any]):
    def __init__(self, make_batch: Callable[[int], Any], steps: range) -> None:
        self.make_batch, self.steps = make_batch, steps

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Any:
        return self.make_batch(self.steps[index])


def _unchanged(batch: Any) -> Any:
    return batch


def _one_core(worker: int) -> None:
    """Or each worker's NumPy would start a thread for every core."""
    threadpool_limits(1)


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
        # A batch is a function of its number, so a resumed run sees the data that an unbroken one would.
        first, processes = self.global_step, self.schedule.processes
        last = min(first + self.schedule.checkpoint_steps, self.schedule.steps)
        numbers = range(first * processes + self.global_rank, last * processes, processes)
        return DataLoader(
            _Batches(self.make_batch, numbers),
            batch_size=None,
            num_workers=self.schedule.workers,
            collate_fn=_unchanged,
            worker_init_fn=_one_core,
            prefetch_factor=_BATCHES_AHEAD if self.schedule.workers else None,
            pin_memory=self.device.type == "cuda" and self.schedule.workers > 0,
        )

    def transfer_batch_to_device(self, batch: Any, device: torch.device, dataloader_idx: int) -> Any:
        return batch.to(device)

    def training_step(self, batch: Any) -> torch.Tensor:
        # Dropout, too, must not depend on where a run was broken off.
        torch.manual_seed(hash((self.schedule.seed, self.global_step, self.global_rank)))
        losses = self.losses(batch)
        self.log_dict(losses, prog_bar=True, on_step=False, on_epoch=True, batch_size=1)
        return losses["loss"]

    def configure_optimizers(self) -> Any:
        schedule, trained = self.schedule, [parameter for parameter in self.parameters() if parameter.requires_grad]
        kind = _OPTIMIZERS[schedule.optimizer]
        optimizer = kind(trained, schedule.learning_rate, weight_decay=schedule.weight_decay, fused=True)
        rates = torch.optim.lr_scheduler.LambdaLR(optimizer, schedule.rate)
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": rates, "interval": "step"}}

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        torch.nn.utils.clip_grad_norm_(self.parameters(), 1.0, foreach=True)


def _precision(schedule: Schedule, device: torch.device) -> Any:
    if schedule.precision != "auto":
        return schedule.precision
    return "bf16-mixed" if device.type == "cuda" and torch.cuda.is_bf16_supported(False) else "32-true"


def fit(
    network: torch.nn.Module,
    make_batch: Callable[[int], Any],
    losses: Callable[[Any], Losses],
    schedule: Schedule,
    folder: Path,
) -> None:
    """Train, resuming from the checkpoint in `folder` if there is one. A batch needs a `to(device)`."""
    device = resolve_device(schedule.device)
    if device.index is not None and schedule.devices > 1:
        raise InputError(f"{schedule.device} is one GPU, not {schedule.devices}: choose them by CUDA_VISIBLE_DEVICES")
    checkpoint = folder / "last.ckpt"
    bars = [TQDMProgressBar(refresh_rate=50)] if sys.stdout.isatty() else []
    trainer = lightning.Trainer(
        accelerator=device.type,
        devices=schedule.devices if device.index is None else [device.index],
        num_nodes=schedule.machines,
        # A batch without anchors, or without proposals, leaves some layers idle.
        strategy="ddp_find_unused_parameters_true" if schedule.processes > 1 else "auto",
        use_distributed_sampler=False,
        precision=_precision(schedule, device),
        max_steps=schedule.steps,
        max_epochs=-1,  # Lightning's epoch is the stretch between two checkpoints
        reload_dataloaders_every_n_epochs=1,
        logger=TensorBoardLogger(folder, name="", version="log"),
        callbacks=[ModelCheckpoint(folder, "last", enable_version_counter=False), *bars],
        enable_progress_bar=bool(bars),
        enable_model_summary=False,
        log_every_n_steps=1,
    )
    warnings.filterwarnings("ignore", module="lightning")  # of a folder to resume from, and of few workers
    run = _Run(network.train(), make_batch, losses, schedule)
    trainer.fit(run, ckpt_path=checkpoint if checkpoint.exists() else None, weights_only=True)
    if not trainer.is_global_zero:
        sys.exit()  # the first process alone writes the weights
    network.cpu().eval()
