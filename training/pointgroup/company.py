"""Counting which classes stand near each other in generated rooms."""

import random
from pathlib import Path

import numpy as np
import torch
from tqdm import trange

from refer_nodes.classes import priors
from refer_nodes.nn.weights import save_weights
from refer_nodes.perception.company import Company, CompanyConfig, neighbours
from training.rooms.crowded import crowded_room

_SMALLEST = 0.1  # metres of an object's second side; a scan does not show less
_PRIOR = 10.0  # neighbours, of the usual mix, that each class is given before any is counted


def count_company(rooms: int, out: Path) -> Path:
    config = CompanyConfig(tuple(priors.classes()))
    counts = np.zeros((len(config.classes),) * 2)
    for number in trange(rooms, desc="Rooms", mininterval=10):
        items = crowded_room(random.Random(number), lambda _: True).items
        if items := [item for item in items if not item.is_structure and sorted(item.box.size)[1] > _SMALLEST]:
            classes = priors.as_known_classes(tuple(item.kind.name for item in items))
            places = np.array([item.box.center[:2] for item in items])
            counts += classes.T @ (neighbours(places, classes.sum(axis=1)) @ classes)
    usual = (counts.sum(axis=0) + 1) / (counts.sum(axis=0) + 1).sum()
    lifts = (counts + _PRIOR * usual) / (counts.sum(axis=1, keepdims=True) + _PRIOR) / usual
    np.fill_diagonal(lifts, 1.0)  # or one mistake would repeat itself along a row
    lifts[:, ~counts.any(axis=0)] = 1.0
    company = Company(config)
    company.lifts = torch.from_numpy(lifts).half()
    save_weights(out, "company", config, company)
    return out
