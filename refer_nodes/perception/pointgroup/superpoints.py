"""Superpoints: the cells of a coarse grid, each cut until its voxels are alike. M voxels, V superpoints."""

import torch

_CELL = 0.4  # metres
_CUTS = 3  # so at most eight to a cell
_UNLIKE = 4.0  # the sum of squared differences from their mean above which voxels are parted
_SIDE = 1 << 12  # cells; a tile has far fewer


def summed(values: torch.Tensor, group: torch.Tensor, groups: int) -> torch.Tensor:
    return values.new_zeros(groups, *values.shape[1:]).index_add(0, group, values)


def cell_middles(points: torch.Tensor) -> torch.Tensor:
    return ((points / _CELL).floor() + 0.5) * _CELL


@torch.no_grad()
def superpoints(points: torch.Tensor, sample: torch.Tensor, traits: torch.Tensor) -> torch.Tensor:
    """(M,) numbers, which rise with the (M,) sample. Voxels of unlike things differ by about 1 in (M, D) traits."""
    x, y, z = ((points / _CELL).floor().long() % _SIDE).T
    keys, group = (((sample * _SIDE + x) * _SIDE + y) * _SIDE + z).unique(return_inverse=True)
    for _ in range(_CUTS):
        means = summed(traits, group, len(keys)) / torch.bincount(group)[:, None]
        away = traits - means.index_select(0, group)
        spread = away.square().sum(dim=1)
        along = spread.square()  # the oddest voxels start the search for the axis along which the rest differ most
        for _ in range(2):
            along = (away * summed(away * along[:, None], group, len(keys)).index_select(0, group)).sum(dim=1)
        parted = (summed(spread, group, len(keys)) > _UNLIKE)[group]
        keys, group = (2 * group + (parted & (along > 0))).unique(return_inverse=True)
    return group
