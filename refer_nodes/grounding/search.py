"""InstanceRefer's candidate filter, for maps: which of the M objects a mention may be, by their labels and looks."""

from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from refer_nodes.classes import priors
from refer_nodes.grounding.appearance import Appearances
from refer_nodes.grounding.catalogue import Catalogue
from refer_nodes.grounding.phrases import Look, Phrase
from refer_nodes.nn.linear import Weights, logits
from refer_nodes.scene import SceneObject

SHIPPED_WEIGHTS = Path(__file__).with_suffix(".json")  # `python -m training search` fits them
OFFERED_AT, SURE_AT = 0.17, 0.5  # probabilities of being such a thing: worth asking about, and worth going to
_SCANNED_AT, _HARDLY_SCANNED_AT = 0.25, 0.03  # the first of those in a scan: for furniture, and for all else
_NAMED, _UNNAMED = 6.3, -8.0  # the matcher's logits for a noun's own label, and for one that it cannot mean
_DRAWN, _SAME_NAME = 0.3, 1.0  # what is drawn has this probability at least, for a noun this near its label
_FARTHEST_NAME = 2.5  # logits that a wrong label costs a candidate at most
_MOST_DOUBTFUL = 12  # for each mention
_RIVAL = 0.25  # of the best candidate's probability, or of its weight
LEAST_BELIEF = 0.1  # what has no name among the classes is doubted for that alone
# No labelled data fits these. Each is in the namer's logits, or for each of them.
_LOOK_SHARPNESS = 0.5
_MODIFIER_SLACK, _CLEAR_LEAD = 3.0, 1.0


class Candidates(NamedTuple):
    named: np.ndarray  # (M,) the logits that the network takes for "the noun fits"
    probability: np.ndarray  # (M,) that each is such a thing


class Search:
    def __init__(self, weights: Mapping[str, Weights]) -> None:
        self._weights = weights

    def __call__(self, catalogue: Catalogue, phrase: Phrase, matches: np.ndarray) -> Candidates:
        """`matches` holds the (L,) logits that the noun means each label."""
        by_label, judged = catalogue.by_label(matches), catalogue.is_judged & bool(phrase.noun)
        # Blurred looks refute nothing, and speak only for a noun that no label fits.
        judged &= ~(catalogue.is_blurred & (matches.max() > 0))
        belief, fit = catalogue.beliefs * expit(by_label), np.ones(len(by_label))
        if phrase.noun in catalogue.own_names:  # a user's name means what they gave it to
            belief = belief * ~judged
        elif phrase.noun and catalogue.has_looks.any():
            belief = np.where(judged, self.probability(catalogue, phrase, matches), belief)
            fit = np.where(catalogue.has_looks & ~catalogue.is_blurred, _fit(catalogue, phrase), 1.0)
        scanned = catalogue.is_scanned & (matches.max() > 0) & (phrase.noun not in catalogue.own_names)
        belief = np.where(scanned, catalogue.as_scanned(matches), belief) if scanned.any() else belief
        drawn = catalogue.is_shown & (by_label > 0)
        its_label = drawn & judged & _is_plain(phrase) & (by_label > matches.max() - _SAME_NAME)
        if " " in phrase.name:  # a narrower name is for its own class alone: a backpack is no plastic bag
            own = priors.prior(phrase.name).name
            its_label[its_label] = [item.label == own for item in compress(catalogue.objects, its_label)]
        belief = np.maximum(belief, its_label * _DRAWN) * fit
        listed = catalogue.is_shown & ~judged & ~scanned & (fit > OFFERED_AT)
        weight = np.where(judged, belief, fit) * catalogue.beliefs.clip(min=LEAST_BELIEF * judged) + 1e-6
        weight = np.where(scanned, belief**2 + 1e-6, weight)
        # A scrap of a thing may look most like it. That shows that there is one, and belief then says which is whole.
        likely = (belief > _RIVAL * belief.max()) & (belief > _offered_at(catalogue, scanned, matches)).any()
        passed = _without_fragments(catalogue, likely, weight)
        # Where a table and a counter both pass for "table", the nearer name is meant.
        rivals, nearness = passed | drawn & listed, by_label.clip(_NAMED - _FARTHEST_NAME, _NAMED)
        weight = weight * np.where(judged, np.exp(nearness - nearness[rivals].max(initial=0)), 1)
        behind = np.log(weight / weight[rivals].max(initial=1e-9))
        named = np.where(passed | listed, np.where(judged | scanned, _NAMED, by_label) + behind.clip(max=0), _UNNAMED)
        return Candidates(named, np.where(listed, fit, belief * passed))

    def probability(self, catalogue: Catalogue, phrase: Phrase, matches: np.ndarray) -> np.ndarray:
        """(M,) that each object is what the phrase's noun and modifiers name."""
        known = logits(self._weights["known"], catalogue.as_known(phrase.noun, matches))
        known = expit(known - catalogue.looks.crowding)
        own, meant = catalogue.looks.similarity(phrase.name)[0], catalogue.meant(matches)
        if matches.max() < 0 or not meant.any():
            known = np.zeros_like(known)
        elif " " in phrase.name:  # a foosball table is a table, but few tables are foosball tables
            known = known * expit(own - catalogue.looks.of_classes[meant].max(axis=0) + _MODIFIER_SLACK)
        return known if _is_plain(phrase) else np.maximum(known, self.by_looks(catalogue.looks, phrase.name))

    def by_looks(self, looks: Appearances, name: str) -> np.ndarray:
        """The same for a name that no class has."""
        return expit(logits(self._weights["unknown"], looks.as_unknown(name, looks.unrelated(name))) - looks.crowding)


def _offered_at(catalogue: Catalogue, scanned: np.ndarray, matches: np.ndarray) -> np.ndarray:
    """(M,). A scan would have shown a bed plainly. That it hardly shows a picture is no sign that there is none."""
    label = catalogue.labels[matches.argmax()]
    is_furniture = priors.has(label, "standing") and not priors.has(label, "flat")
    return np.where(scanned, _SCANNED_AT if is_furniture else _HARDLY_SCANNED_AT, OFFERED_AT)


def _without_fragments(catalogue: Catalogue, likely: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The (M,) mask, less the doubtful objects that are far behind, or that are other readings of a better one."""
    passed, least = likely & catalogue.is_shown, _RIVAL * weight[likely].max(initial=0)
    doubtful = np.flatnonzero(likely & ~passed & (weight > least))
    for index in doubtful[np.argsort(-weight[doubtful])][:_MOST_DOUBTFUL]:
        better = compress(catalogue.objects, passed & (weight > weight[index]))
        passed[index] = not overlaps(catalogue.objects[index], better)
    return passed


def overlaps(item: SceneObject, others: Iterable[SceneObject]) -> bool:
    """Whether its centre is in the box of any of the others, or theirs in its own."""
    own = item.box
    return any(one.box.contains(np.array(own.center)) or own.contains(np.array(one.box.center)) for one in others)


def _is_plain(phrase: Phrase) -> bool:
    return priors.is_name(phrase.name)


def _fit(catalogue: Catalogue, phrase: Phrase) -> np.ndarray:
    """(M,) from 0 to 1: how far each object has the phrase's looks, and shows its detail."""
    fit = np.ones(len(catalogue.objects))
    for look in phrase.looks:
        fit *= np.exp(_LOOK_SHARPNESS * _lead(catalogue, phrase.name, look).clip(max=0))
    if phrase.detail:
        detailed, bare = catalogue.looks.similarity(" ".join([phrase.name, *phrase.detail]), phrase.name)
        fit *= expit(detailed - bare - _CLEAR_LEAD)
    return fit


def _lead(catalogue: Catalogue, noun: str, look: Look) -> np.ndarray:
    """(M,) logits by which a look leads the best other of its group."""
    each, own = catalogue.looks.similarity(*look.wordings(noun)), look.group.index(look.name)
    return (each[own] - np.delete(each, own, axis=0).max(axis=0)) * (-1 if look.denied else 1)


def unchecked(catalogue: Catalogue, phrase: Phrase, index: int) -> list[str]:
    """The phrase's words that an object's looks do not bear out, though they do not refute them."""
    if catalogue.has_looks[index] and not catalogue.is_blurred[index]:
        unsure = (look.word for look in phrase.looks if _lead(catalogue, phrase.name, look)[index] < _CLEAR_LEAD)
        return [*unsure, *phrase.unseen]
    detail = [" ".join(phrase.detail)] if phrase.detail else []
    return [*phrase.modifiers, *(look.word for look in phrase.looks), *detail, *phrase.unseen]
