"""What a description means, before it is put into words."""

from dataclasses import dataclass, field

import numpy as np


@dataclass(eq=False)
class Mention:
    """A noun phrase. Indexes are into the room's items."""

    noun: str
    referent: int | None  # None: nothing in the scene
    members: np.ndarray  # (N,) mask of all that the phrase fits
    clauses: list["Clause"] = field(default_factory=list)
    plural: bool = False
    alike: bool = False  # every member is meant as much as the referent
    number: int | None = None  # said aloud: "two chairs"
    another: bool = False  # of the same kind as what it describes
    deferred: bool = False  # its clause is said in a later sentence
    kindred: int = 1  # how many the noun alone fits


@dataclass(eq=False)
class Clause:
    meaning: str  # a key of `meanings` in phrases.yaml, or "unverifiable"
    holds: np.ndarray  # (N,) mask of the items that it is true of
    anchors: list[Mention] = field(default_factory=list)
    number: int | None = None
    color: str | None = None
    shade: str = ""  # "dark" or "light", before the colour
