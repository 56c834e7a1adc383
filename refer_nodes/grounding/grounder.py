"""Answering descriptions with trained InstanceRefer weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.encoding import MAX_COMPARED, PreparedScene, SceneEncoder
from refer_nodes.grounding.fast import FastQuery
from refer_nodes.grounding.inputs import class_index
from refer_nodes.grounding.mentions import MAX_MENTIONS
from refer_nodes.grounding.network import EXCLUDED, EncodedLanguage, InstanceRefer
from refer_nodes.grounding.query import corrected, query_words
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.text import EncodedWords, Glove, WordVectors, padded_vectors
from refer_nodes.nn.weights import load_network
from refer_nodes.scene import Scene, SceneObject

FOUND_AT = 0.5  # likelier than all else together,
FOUND_LEAD = 2.0  # and this many times likelier than the runner-up
ABSENT_AT = 2 / 3  # "none of them" must be twice as likely as all of them
RIVAL_SHARE = 0.2  # of the best match's probability
MAX_MATCHES = 8
_BELIEF_POWER = 2
_PAIRS_AT_ONCE = 200_000


def word_vectors(config: GrounderConfig, glove: str | Path | None) -> WordVectors:
    if config.text_encoder:
        return EncodedWords(config.text_encoder)
    if not glove:
        raise InputError("these weights read words through GloVe: name the file that they were trained with")
    return Glove(glove, config.word_dim)


class Grounder:
    """Keeps the last scene's encoding, so that further descriptions of it cost only the language side."""

    def __init__(
        self,
        weights: str | Path | None = None,
        device: str = "auto",
        glove: str | Path | None = None,
        vectors: WordVectors | None = None,
        eager: bool = False,
    ) -> None:
        """`eager` keeps to PyTorch, on `device`, and remembers nothing from one scene to the next."""
        offered, cpu = resolve_device(device), torch.device("cpu")
        network, self.config, header = load_network(weights, "grounder", GrounderConfig, InstanceRefer, cpu)
        exportable = self.config.open_vocabulary and self.config.use_glp and not eager
        # One core runs a query's thousand small operations sooner than a GPU is handed them.
        self.device = cpu if exportable else offered
        self.network = placed(network, self.device)
        self.vectors = vectors or word_vectors(self.config, glove)
        self._trained_words = dict.fromkeys(header.get("words", "").split())
        self._encode = SceneEncoder(self.network, self.vectors, self.device, remember=not eager)
        self._prepared: PreparedScene | None = None
        self._fast = FastQuery(self.network) if exportable else None

    def warm_up(self) -> None:
        """Loads what the first queries would otherwise wait for."""
        scene = Scene(tuple(SceneObject(n, "box", Box((n, 0, 0), (1, 1, 1))) for n in range(20)))
        for anchors in range(MAX_MENTIONS):
            self.ground(
                scene, "the box" + "".join([" on the table", " next to the sofa", " under the window"][:anchors])
            )

    def prepare(self, scene: Scene) -> PreparedScene:
        """Any thread may do this, ahead of the queries."""
        return PreparedScene(scene, self._encode)

    def ground(self, scene: Scene | PreparedScene, text: str, target_class: str | None = None) -> Answer:
        """`target_class` overrides a closed vocabulary's predicted class, as in the paper's starred row."""
        return self._ground(scene, [text], target_class)[0]

    def ground_each(self, scene: Scene, texts: Sequence[str]) -> list[Answer]:
        count = len(scene.objects)
        size = 1 if count > MAX_COMPARED or self._fast else max(1, min(64, _PAIRS_AT_ONCE // (count**2 + 1)))
        return [
            answer
            for start in range(0, len(texts), size)
            for answer in self._ground(scene, texts[start : start + size])
        ]

    @torch.no_grad()
    def _ground(
        self, given: Scene | PreparedScene, texts: Sequence[str], target_class: str | None = None
    ) -> list[Answer]:
        descriptions = [query_words(text) for text in texts]
        if isinstance(given, Scene):
            last = self._prepared
            given = self._prepared = last if last and last.scene is given else self.prepare(given)
        if not given.scene.objects:
            return [Answer(text, "not_found") for text in texts]
        language = self._encode_language(descriptions, given.words)
        if target_class is not None:
            language = self._given_class(language, target_class)
        scene, encoded = given.part_for(language)
        logits = self._fast.logits(encoded, language) if self._fast else self.network(encoded, language).logits
        rows = logits.softmax(dim=1).cpu().numpy()
        return [_decide(text, scene, row) for text, row in zip(texts, rows, strict=True)]

    def _encode_language(self, descriptions: Sequence[list[str]], label_words: list[str]) -> EncodedLanguage:
        expected = dict.fromkeys(label_words) | self._trained_words
        mended = [corrected(words, expected, self.vectors.knows) for words in descriptions]
        if self._fast:
            return self._fast.language(self.vectors(*mended)[None])
        vectors, mask = padded_vectors(self.vectors, mended)
        return self.network.encode_language(vectors.to(self.device), mask.to(self.device))

    def _given_class(self, language: EncodedLanguage, name: str) -> EncodedLanguage:
        if language.class_logits is None:
            raise InputError("only the paper preset takes a target class; these weights have an open vocabulary")
        given = torch.full_like(language.class_logits, EXCLUDED)
        given[:, class_index(name, self.config.classes)] = 0
        return replace(language, class_logits=given)


def _with_belief(scene: Scene, probabilities: np.ndarray) -> np.ndarray:
    """A sure object gains on a doubtful one. Doubtful ones are false more often in real maps than in training."""
    weighted = probabilities[:-1] * np.array([item.score for item in scene.objects]) ** _BELIEF_POWER + 1e-12
    return np.append(weighted * probabilities[:-1].sum() / weighted.sum(), probabilities[-1])


def _decide(text: str, scene: Scene, probabilities: np.ndarray) -> Answer:
    """`probabilities` has one entry for each object, then one for "none of them"."""
    if probabilities[-1] > ABSENT_AT:
        return Answer(text, "not_found")
    probabilities = _with_belief(scene, probabilities)
    order = np.argsort(-probabilities[:-1], kind="stable")[:MAX_MATCHES]
    matches = [replace(scene.objects[index], score=float(probabilities[index])) for index in order]
    if matches[0].score >= max(FOUND_AT, FOUND_LEAD * sum(match.score for match in matches[1:2])):
        return Answer(text, "found", (matches[0],))
    return Answer(text, "ambiguous", tuple(match for match in matches if match.score >= RIVAL_SHARE * matches[0].score))
