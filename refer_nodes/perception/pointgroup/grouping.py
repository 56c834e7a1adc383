"""Grouping superpoints into objects. Any superpoint can be a seed, from which the mask of its whole object grows.

B samples, M voxels, V superpoints and Q seeds in each sample, C channels. Heights are from the floor.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import nn
from torch.nn.functional import normalize, softplus

from refer_nodes.nn.layers import mlp
from refer_nodes.perception.pointgroup.superpoints import cell_middles, summed, superpoints

_CODE = 12  # numbers that stand for a class
_CENTER_SCALE, _COLOR_SCALE = 0.4, 1.0  # differences that weigh as much as one of class: metres; half the range
_NEIGHBOURS, _LAYERS, _ROUNDS = 12, 4, 3
_KEY, _SHAPE, _EXTENT, _BETWEEN, _PULLS = 48, 13, 11, 15, 6
_RECESS = 0.08  # metres off a plane, as a door lies off its wall
_FAR = 1e4


@dataclass(frozen=True)
class Nodes:
    """Superpoints. A sample with fewer than V is filled up with empty ones."""

    of_voxel: torch.Tensor  # (M,) index into B × V
    sizes: torch.Tensor  # (B, V) voxels
    points: torch.Tensor  # (B, V, 3)
    centers: torch.Tensor  # (B, V, 3): where each takes the middle of its object to be
    normals: torch.Tensor  # (B, V, 3), of either sign
    tones: torch.Tensor  # (B, V, 3) log colours, whose differences are the same in any light
    states: torch.Tensor  # (B, V, C)
    logits: torch.Tensor  # (B, V, classes)


@dataclass(frozen=True)
class Proposals:
    masks: list[torch.Tensor]  # (B, Q, V) log odds, after each round
    logits: torch.Tensor  # (B, Q, classes)
    wholeness: torch.Tensor  # (B, Q) log odds that the last mask is one whole object


def rows(values: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    """(B, ..., C) from (B, V, C) values and (B, ...) indexes into each sample's."""
    starts = torch.arange(len(values), device=index.device)[:, None] * values.shape[1]
    return values.flatten(0, 1).index_select(0, (index.flatten(1) + starts).flatten()).view(*index.shape, -1)


@torch.no_grad()
def _nearest(places: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
    """(B, V, neighbours) indexes."""
    with torch.autocast(places.device.type, enabled=False):
        beyond = (places.square().sum(dim=2) + _FAR * (sizes == 0))[:, None]
        distances = torch.baddbmm(beyond, places, places.mT, alpha=-2)
    found = distances.topk(min(_NEIGHBOURS, places.shape[1]), largest=False).indices
    return torch.where(rows(sizes[..., None], found)[..., 0] > 0, found, found[..., :1])


def _normals(moments: torch.Tensor) -> torch.Tensor:
    """From (..., 6) covariances: xx, yy, zz, xz, xy, yz. The adjugate's rows lie along the axis of least spread."""
    covariance = moments[..., [0, 4, 3, 4, 1, 5, 3, 5, 2]].unflatten(-1, (3, 3))
    adjugate = torch.linalg.cross(covariance.roll(1, dims=-2), covariance.roll(2, dims=-2))
    largest = adjugate.take_along_dim(adjugate.square().sum(dim=-1).argmax(dim=-1)[..., None, None], dim=-2)
    return normalize((adjugate * normalize(largest, dim=-1)).sum(dim=-1), dim=-1)


def _between(traits: torch.Tensor, neighbours: torch.Tensor) -> torch.Tensor:
    """(B, V, neighbours, _BETWEEN), from (B, V, 12) points, centres, normals and tones."""
    here, there = traits[:, :, None].split(3, dim=3), rows(traits, neighbours).split(3, dim=3)
    step, shift, _, tint = (other - own for own, other in zip(here, there, strict=True))
    off = [((normal * step).sum(dim=3).abs() / _RECESS).tanh() for normal in (here[2], there[2])]
    lengths = [3 * step.norm(dim=3), 3 * shift.norm(dim=3), 3 * step[..., :2].norm(dim=3), tint.norm(dim=3)]
    turns = [(here[2] * there[2]).sum(dim=3).abs(), (tint - tint.mean(dim=3, keepdim=True)).norm(dim=3) * 3]
    return torch.cat(
        [3 * step, 3 * shift, 2 * torch.stack([*off, *turns, tint.mean(dim=3)], 3), torch.stack(lengths, 3)], 3
    )


class _Neighbourhood(nn.Module):
    """Each superpoint hears what lies round it, and where."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm, self.ends = nn.LayerNorm(width), nn.Linear(width, width)
        self.between = nn.Linear(_BETWEEN, width // 2)
        self.update = mlp(2 * width, 2 * width, width)

    def forward(self, states: torch.Tensor, neighbours: torch.Tensor, between: torch.Tensor) -> torch.Tensor:
        normed = self.norm(states)
        here, there = self.ends(normed).chunk(2, dim=2)
        heard = (here[:, :, None] + rows(there.contiguous(), neighbours) + self.between(between)).relu()
        return states + self.update(torch.cat([normed, heard.max(dim=2).values, heard.mean(dim=2)], dim=2))


def _distances(first: torch.Tensor, second: torch.Tensor) -> list[torch.Tensor]:
    """(B, Q, V) along the floor, and in height."""
    x, y, z = (first[:, :, None, axis] - second[:, None, :, axis] for axis in range(3))
    return [torch.hypot(x, y), z.abs()]


@torch.no_grad()
def _extent(nodes: Nodes, mask: torch.Tensor) -> tuple[torch.Tensor, ...]:
    """Of (B, Q, V) probabilities: the weights of what is inside and round them, their middles, and their shapes."""
    weights = (mask.square() + 1e-9) * nodes.sizes[:, None]
    total = weights.sum(dim=2, keepdim=True)
    inside, (x, y, z) = weights / total, nodes.points.unbind(dim=2)
    middle, voted = inside @ nodes.points, inside @ nodes.centers
    xx, yy, zz, xy = (inside @ torch.stack([x * x, y * y, z * z, x * y], dim=2)).unbind(dim=2)
    x, y, z = middle.unbind(dim=2)
    mean, half = (xx - x * x + yy - y * y) / 2, torch.hypot((xx - x * x - yy + y * y) / 2, xy - x * y)
    spreads = torch.stack([mean + half, mean - half, zz - z * z], dim=2).clamp(min=0).sqrt()
    heights = nodes.points[:, None, :, 2].where(mask > 0.5, z[..., None])
    across, up = _distances(middle, nodes.points)
    reach = 0.3 + 1.5 * spreads
    around = (
        ((across / reach[..., :1]) ** 2 + (up / reach[..., 2:]) ** 2).neg().exp() * (1 - mask) * nodes.sizes[:, None]
    )
    scattered = (inside * _distances(voted, nodes.centers)[0]).sum(dim=2)
    sure, near = (inside * mask).sum(dim=2), around.sum(dim=2, keepdim=True) + 1
    levels = torch.stack([z, heights.amin(dim=2), heights.amax(dim=2), 4 * sure - 3, 4 * scattered], dim=2)
    sizes = [(spreads + 0.02).log() + 2, (total + 1).log() / 2 - 2, near.log() / 2 - 2]
    return inside, around / near, voted, torch.cat([*sizes, levels, (middle - voted).norm(dim=2, keepdim=True)], dim=2)


class Grouper(nn.Module):
    codes: torch.Tensor
    things: torch.Tensor  # (classes,): 0 for wall, floor and ceiling

    def __init__(self, inputs: int, things: Sequence[bool], width: int) -> None:
        super().__init__()
        classes = len(things)
        self.register_buffer("things", torch.tensor(things).float())
        self.register_buffer("codes", torch.randn(classes, _CODE) / _CODE**0.5)
        self.node = mlp(inputs + _CODE + _SHAPE, width, width)
        self.layers = nn.ModuleList(_Neighbourhood(width) for _ in range(_LAYERS))
        self.norm, self.semantics = nn.LayerNorm(width), nn.Linear(width, classes)
        self.keys = mlp(width, width, _KEY)
        self.asks = nn.ModuleList(mlp(width, width, _KEY + _PULLS + 1) for _ in range(_ROUNDS))
        self.updates = nn.ModuleList(mlp(3 * width + _EXTENT, 2 * width, width) for _ in range(_ROUNDS))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(_ROUNDS))
        self.judge = nn.Sequential(nn.Dropout(0.1), mlp(width + _EXTENT, 2 * width, classes + 1))

    def nodes(
        self,
        features: torch.Tensor,
        sample: torch.Tensor,
        points: torch.Tensor,
        offsets: torch.Tensor,
        probabilities: torch.Tensor,
    ) -> Nodes:
        """From each voxel's (M, inputs) features, which begin with its colour."""
        codes = (probabilities @ self.codes).float()
        thing, cell = (probabilities @ self.things).float()[:, None], cell_middles(points)
        offsets = thing * offsets  # a wall has no middle
        shifted = (offsets + thing * (points - cell)) / _CENTER_SCALE
        group = superpoints(points, sample, torch.cat([codes, shifted, features[:, :3] / _COLOR_SCALE], dim=1))
        owner = sample.new_zeros(int(group.max()) + 1).index_put((group,), sample)
        counts = torch.bincount(owner)
        shape = len(counts), int(counts.max())
        of_voxel = group + (torch.arange(shape[0]).to(counts) * shape[1] - counts.cumsum(dim=0) + counts)[sample]
        sizes = torch.bincount(of_voxel, minlength=shape[0] * shape[1]).view(shape).float()

        def mean(values: torch.Tensor) -> torch.Tensor:
            return summed(values, of_voxel, sizes.numel()).view(*shape, -1) / sizes.clamp(min=1)[..., None]

        middles, shifts = mean(points), mean(offsets)
        away = 10 * (points - middles.flatten(0, 1)[of_voxel])
        moments = mean(torch.cat([away.square(), away * away.roll(1, dims=1)], dim=1))
        means, normals, centers = mean(features), _normals(moments), middles + shifts
        tones = (means[..., :3].detach() + 1.15).log()
        thickness = mean((away * normals.flatten(0, 1)[of_voxel]).sum(dim=1, keepdim=True).abs())
        shaped = [moments, shifts, shifts.norm(dim=2, keepdim=True), normals[..., 2:].abs(), 5 * thickness]
        states = self.node(torch.cat([means, mean(codes), *shaped, (sizes[..., None] + 1).log() - 2], dim=2)).float()
        # Neighbours that touch it, and those that may be of one object with it.
        near = [_nearest(places, sizes) for places in (middles, centers + (middles - centers) / 3)]
        graphs = [(one, _between(torch.cat([middles, centers, normals, tones], dim=2), one)) for one in near]
        for number, layer in enumerate(self.layers):
            states = layer(states, *graphs[number % 2])
        states = self.norm(states)
        return Nodes(of_voxel, sizes, middles, centers, normals, tones, states, self.semantics(states).float())

    def forward(self, nodes: Nodes, seeds: torch.Tensor) -> Proposals:
        """For (B, Q) superpoints. Each round draws a mask, and then looks at what it holds and what it leaves."""
        queries, middles, keys = rows(nodes.states, seeds), rows(nodes.centers, seeds), self.keys(nodes.states)
        masks, empty = [], _FAR * (nodes.sizes[:, None] == 0)
        with torch.autocast(seeds.device.type, enabled=False):
            normals = rows(nodes.normals, seeds)
            off = normals @ nodes.points.mT - (normals * rows(nodes.points, seeds)).sum(dim=2, keepdim=True)
            unlike = [(off.abs() / (2 * _RECESS)).tanh(), torch.cdist(rows(nodes.tones, seeds), nodes.tones) / 2]
        for ask, update, norm in zip(self.asks, self.updates, self.norms, strict=True):
            asked, pulls, bias = ask(queries).split([_KEY, _PULLS, 1], dim=2)
            mask = (asked @ keys.mT).float() / _KEY**0.5 + 3 * (bias.float() + 2) - empty
            distances = [*_distances(middles, nodes.centers), *_distances(middles, nodes.points), *unlike]
            for pull, distance in zip(4 * softplus(pulls.float()).movedim(2, 0), distances, strict=True):
                mask = mask - pull[..., None] * distance
            masks.append(mask)
            with torch.autocast(mask.device.type, enabled=False):
                inside, around, middles, extent = _extent(nodes, mask.sigmoid())
            seen = torch.cat([queries, inside @ nodes.states, around @ nodes.states, extent], dim=2)
            queries = norm(queries + update(seen))
        judged = self.judge(torch.cat([queries, extent], dim=2)).float()
        return Proposals(masks, judged[..., 1:], judged[..., 0])
