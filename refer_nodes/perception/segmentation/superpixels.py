"""A frame as a graph: V superpixels, and E edges between those that touch."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import cv2
import numpy as np
import torch
from scipy import ndimage, sparse
from skimage.segmentation import slic

from refer_nodes.perception.surface import Surface

PATCHES = 432
NODE_FEATURES = 13
EDGE_FEATURES = 13
_SUPERPIXELS = 620
_COLOR_STEP, _FEATURE_STEP = 0, 3  # among the edge features


@dataclass(frozen=True)
class Graph:
    looks: torch.Tensor  # (V, 384) DINOv2 features
    nodes: torch.Tensor  # (V, NODE_FEATURES); the first three are zero where the floor is unknown
    ends: torch.Tensor  # (2, 2E): every edge one way, then every edge the other way
    edges: torch.Tensor  # (2E, EDGE_FEATURES)

    @property
    def contrast(self) -> torch.Tensor:
        """(E,) across each border, in colour and in DINOv2's features."""
        forward = self.edges[: len(self.edges) // 2]
        return forward[:, _COLOR_STEP] + forward[:, _FEATURE_STEP]

    def to(self, device: torch.device) -> "Graph":
        return Graph(*(getattr(self, field.name).to(device) for field in fields(self)))

    @staticmethod
    def joined(graphs: Sequence["Graph"]) -> "Graph":
        starts = np.cumsum([0, *(len(graph.nodes) for graph in graphs)])
        shifted = [replace(graph, ends=graph.ends + int(start)) for graph, start in zip(graphs, starts, strict=False)]
        return Graph(
            torch.cat([graph.looks for graph in graphs]),
            torch.cat([graph.nodes for graph in graphs]),
            torch.cat([graph.ends.view(2, 2, -1) for graph in shifted], dim=2).flatten(1),
            torch.cat([graph.edges.view(2, -1, EDGE_FEATURES) for graph in graphs], dim=1).flatten(0, 1),
        )


def _group_means(group: np.ndarray, values: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """(groups, C) from (N,) groups and (N, C) values; zero for a group with no weight."""
    weights = np.ones(len(group)) if weights is None else weights.astype(float)
    members = sparse.csr_array((weights, (group, np.arange(len(group)))))
    return members @ values / members.sum(axis=1)[:, None].clip(min=1e-6)


def patch_shares(superpixels: np.ndarray, rows: int, columns: int) -> np.ndarray:
    """(V, rows × columns): each superpixel's cells, spread bilinearly over a grid of patches."""
    down, across = (
        ((np.arange(cells) + 0.5) * patches / cells - 0.5).clip(0, patches - 1)
        for cells, patches in zip(superpixels.shape, (rows, columns), strict=True)
    )
    shares = np.zeros((superpixels.max() + 1) * rows * columns)
    for row, row_weight in ((np.floor(down), 1 - down % 1), (np.ceil(down), down % 1)):
        for column, column_weight in ((np.floor(across), 1 - across % 1), (np.ceil(across), across % 1)):
            slot = (superpixels * rows + row[:, None].astype(int)) * columns + column.astype(int)
            shares += np.bincount(slot.ravel(), np.outer(row_weight, column_weight).ravel(), len(shares))
    return shares.reshape(-1, rows * columns).astype(np.float32)


def _borders(superpixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The flat indexes of neighbouring cells in different superpixels, the lower-numbered one's first."""
    index, flat = np.arange(superpixels.size).reshape(superpixels.shape), superpixels.ravel()
    first = np.concatenate([index[:, :-1].ravel(), index[:-1].ravel()])
    second = np.concatenate([index[:, 1:].ravel(), index[1:].ravel()])
    first, second = (cells[flat[first] != flat[second]] for cells in (first, second))
    swapped = flat[first] > flat[second]
    return np.where(swapped, second, first), np.where(swapped, first, second)


def superpixel_graph(surface: Surface, patches: torch.Tensor, floor: float | None) -> tuple[np.ndarray, Graph]:
    """The (h, w) superpixel of each cell, and their graph. `patches` is DINOv2's grid for the frame."""
    coded = cv2.cvtColor(np.ascontiguousarray(surface.colors), cv2.COLOR_RGB2Lab).astype(np.float32)
    lab = cv2.GaussianBlur(coded, (3, 3), 0.5) / [255, 128, 128] - [0.5, 1, 1]
    nearest = ndimage.distance_transform_edt(~surface.valid, return_distances=False, return_indices=True)
    log_depth = np.log(surface.depth[tuple(nearest)].clip(min=0.1))
    cues = np.dstack([lab, 2 * log_depth, 0.12 * surface.normals]).astype(np.float32)
    # slic scales its input to the range 0 to 1, so the compactness must follow.
    compactness = 0.11 / max(float(np.ptp(cues)), 1e-3)
    superpixels = slic(cues, _SUPERPIXELS, compactness, 4, convert2lab=False, start_label=0, min_size_factor=0.25)

    flat, valid = superpixels.ravel(), surface.valid.ravel()
    lab, log_depth, normals = lab.reshape(-1, 3), log_depth.reshape(-1, 1), surface.normals.reshape(-1, 3)
    place = np.indices(superpixels.shape).reshape(2, -1).T / np.sqrt(superpixels.size / _SUPERPIXELS)
    seen = _group_means(flat, np.hstack([valid[:, None], lab, log_depth, place]))
    measured, color, distance, place = seen[:, :1], seen[:, 1:4], seen[:, 4:5], seen[:, 5:]
    center, normal = np.hsplit(_group_means(flat, np.hstack([surface.points.reshape(-1, 3), normals]), valid), 2)
    has_depth = measured > 0
    known = has_depth & (floor is not None)
    height = (center[:, 2:] - (floor or 0.0)).clip(-1, 4)
    ray = _group_means(flat, surface.rays.reshape(-1, 3))
    nodes = [
        known,
        known * (height - 1),
        known * np.exp(-np.abs(height) / 0.06) * 2,
        has_depth * (center[:, 2:] - surface.map_from_camera[2, 3]).clip(-3, 3),
        2 * measured - 1,
        distance - 1,
        2 * normal[:, 2:],
        2 * np.linalg.norm(normal, axis=1, keepdims=True) - 1,
        (normal * ray).sum(axis=1, keepdims=True),
        ray[:, 2:],
        2 * color,
    ]
    shares = torch.from_numpy(patch_shares(superpixels, *patches.shape[:2]))
    looks = shares / shares.sum(dim=1, keepdim=True) @ patches.flatten(0, 1)

    first, second = _borders(superpixels)
    pairs, edge, length = np.unique(flat[first] * len(looks) + flat[second], return_inverse=True, return_counts=True)
    steps = [np.abs(lab[first] - lab[second]).sum(axis=1), np.tanh(20 * np.abs(log_depth[first] - log_depth[second]))]
    border = np.column_stack([_group_means(edge, np.column_stack(steps)) * [6, 2], np.log(length) - 1.5])
    ends = np.stack(np.divmod(pairs, len(looks)))
    here, there = ends = np.hstack([ends, ends[::-1]])
    both = has_depth[here] & has_depth[there]
    offset = (center[there] - center[here]) * both
    direction = torch.nn.functional.normalize(looks, dim=1).numpy()
    edges = [
        np.vstack([border, border]),
        4 * np.sqrt((1 - (direction[here] * direction[there]).sum(axis=1)).clip(min=0)) - 1,
        3 * np.sqrt(np.abs(color[here] - color[there]).sum(axis=1)) - 1,
        both,
        (normal[here] * normal[there]).sum(axis=1),
        *(2 * np.tanh((normal[end] * offset).sum(axis=1) / 0.05) for end in (here, there)),
        np.tanh(offset[:, 2] / 0.1),
        np.log(np.linalg.norm(offset, axis=1) + 0.03) + 2,
        np.tanh(5 * (distance[there] - distance[here])),
        place[there, 0] - place[here, 0],
    ]
    return superpixels, Graph(
        looks,
        torch.from_numpy(np.hstack(nodes)).float(),
        torch.from_numpy(ends),
        torch.from_numpy(np.column_stack(edges)).float(),
    )
