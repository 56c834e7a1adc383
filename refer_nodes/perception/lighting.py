"""Undoing a room's light, so that an object's colour is its own."""

import numpy as np

_BRIGHTEST = 215.0  # what the brightest surfaces of a well-lit picture come to
_MOST_GAIN = 2.2
_LAMP_TINT = 0.22  # a stronger tint is the wall's paint


def light_gains(colors: np.ndarray, walls: np.ndarray) -> np.ndarray:
    """(3,) factors for an (h, w, 3) picture. `walls` masks walls and ceiling, which are mostly white or gray."""
    gains = np.full(3, np.clip(_BRIGHTEST / max(float(np.quantile(colors.max(axis=-1), 0.97)), 1.0), 1.0, _MOST_GAIN))
    if walls.mean() > 0.03:
        wall = np.median(colors[walls], axis=0) + 1.0
        tint = wall / wall.mean()
        # Lamps run from orange to blue. A green or a pink wall is paint.
        if np.abs(tint - 1).max() < _LAMP_TINT and abs(tint[1] - 1) < 0.06:
            gains /= tint**0.7
    return gains


def relit(colors: np.ndarray, gains: np.ndarray) -> np.ndarray:
    return (colors * gains).clip(0, 255).astype(np.uint8)
