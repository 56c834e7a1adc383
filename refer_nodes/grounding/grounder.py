"""Answering descriptions with trained InstanceRefer weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from refer_nodes.errors import InputError
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import class_index, label_doubt, label_input, label_names, scene_input
from refer_nodes.grounding.network import EXCLUDED, EncodedLanguage, EncodedScene, InstanceRefer
from refer_nodes.grounding.query import corrected, query_words
from refer_nodes.nn.devices import resolve_device
from refer_nodes.nn.text import EncodedWords, Glove, WordVectors, padded_vectors
from refer_nodes.nn.weights import load_weights
from refer_nodes.scene import Scene
from refer_nodes.words import label_words

FOUND_AT = 0.5  # likelier than all else together,
FOUND_LEAD = 2.0  # and this many times likelier than the runner-up
ABSENT_AT = 2 / 3  # "none of them" must be twice as likely as all of them
RIVAL_SHARE = 0.2  # of the best match's probability
MAX_MATCHES = 8
MAX_COMPARED = 400  # objects; every pair of them is measured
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
    ) -> None:
        self.device = resolve_device(device)
        header, state = load_weights(weights, "grounder")
        self.config = GrounderConfig(**header["config"])
        self.network = InstanceRefer(self.config)
        self.network.load_state_dict(state)
        self.network.to(self.device).eval()
        self.vectors = vectors or word_vectors(self.config, glove)
        self._trained_words = header.get("words", "").split()
        self._encoded: tuple[Scene, EncodedScene] | None = None

    def ground(self, scene: Scene, text: str, target_class: str | None = None) -> Answer:
        """`target_class` overrides a closed vocabulary's predicted class, as in the paper's starred row."""
        return self._ground(scene, [text], target_class)[0]

    def ground_each(self, scene: Scene, texts: Sequence[str]) -> list[Answer]:
        """Faster than one at a time."""
        count = len(scene.objects)
        size = 1 if count > MAX_COMPARED else max(1, min(64, _PAIRS_AT_ONCE // (count**2 + 1)))
        return [
            answer
            for start in range(0, len(texts), size)
            for answer in self._ground(scene, texts[start : start + size])
        ]

    @torch.inference_mode()
    def _ground(self, scene: Scene, texts: Sequence[str], target_class: str | None = None) -> list[Answer]:
        descriptions = [query_words(text) for text in texts]
        if not scene.objects:
            return [Answer(text, "not_found") for text in texts]
        language = self._encode_language(descriptions, scene)
        if target_class is not None:
            language = self._given_class(language, target_class)
        if len(scene.objects) > MAX_COMPARED:
            scene = self._relevant_part(scene, language)
        probabilities = self.network(self._encode_scene(scene), language).logits.softmax(dim=1).cpu().numpy()
        return [_decide(text, scene, row) for text, row in zip(texts, probabilities, strict=True)]

    def _encode_language(self, descriptions: Sequence[list[str]], scene: Scene) -> EncodedLanguage:
        labelled = [word for label in {item.label for item in scene.objects} for word in label_words(label)]
        expected = dict.fromkeys([*sorted(labelled), *self._trained_words])
        mended = [corrected(words, expected, self.vectors.knows) for words in descriptions]
        vectors, mask = padded_vectors(self.vectors, mended)
        return self.network.encode_language(vectors.to(self.device), mask.to(self.device))

    def _given_class(self, language: EncodedLanguage, name: str) -> EncodedLanguage:
        if language.class_logits is None:
            raise InputError("only the paper preset takes a target class; these weights have an open vocabulary")
        given = torch.full_like(language.class_logits, EXCLUDED)
        given[:, class_index(name, self.config.classes)] = 0
        return replace(language, class_logits=given)

    def _encode_scene(self, scene: Scene) -> EncodedScene:
        if self._encoded is None or self._encoded[0] is not scene:
            names = label_names(scene.objects)
            inputs = scene_input(scene, names, self.config).to(self.device)
            self._encoded = scene, self.network.encode_scene(inputs, label_input(names, self.vectors, self.device))
        return self._encoded[1]

    def _relevant_part(self, scene: Scene, language: EncodedLanguage) -> Scene:
        """The objects that the nouns name. If even those are too many, the ones nearest to the rarest noun's."""
        if language.mentions is None:
            assert language.class_logits is not None
            classes = [class_index(item.label, self.config.classes) for item in scene.objects]
            named = (np.array(classes) == int(language.class_logits.argmax()))[None]
        else:
            names, matcher = label_names(scene.objects), self.network.label_matcher
            fit = matcher(language.mentions.noun, matcher.label_vectors(label_input(names, self.vectors, self.device)))[
                0
            ].cpu()
            fit = (fit[:, None] + label_doubt(scene.objects, names)).amax(dim=-1)
            spoken = language.mentions.present[0].cpu() > 0.5
            named = (fit > (fit.amax(dim=1, keepdim=True) - 3).clamp(min=0))[spoken].numpy()
        centers = torch.tensor([item.box.center for item in scene.objects])
        seeds = min((row for row in named if row.any()), key=np.sum, default=np.ones(len(centers), bool))
        distance = torch.cdist(centers, centers[seeds][:MAX_COMPARED]).amin(dim=1).numpy()
        kept = np.lexsort((distance, ~named.any(axis=0)))[:MAX_COMPARED]
        return replace(scene, objects=tuple(scene.objects[index] for index in sorted(kept)))


def _decide(text: str, scene: Scene, probabilities: np.ndarray) -> Answer:
    """`probabilities` has one entry for each object, then one for "none of them"."""
    if probabilities[-1] > ABSENT_AT:
        return Answer(text, "not_found")
    order = np.argsort(-probabilities[:-1], kind="stable")[:MAX_MATCHES]
    matches = [replace(scene.objects[index], score=float(probabilities[index])) for index in order]
    if matches[0].score >= max(FOUND_AT, FOUND_LEAD * sum(match.score for match in matches[1:2])):
        return Answer(text, "found", (matches[0],))
    return Answer(text, "ambiguous", tuple(match for match in matches if match.score >= RIVAL_SHARE * matches[0].score))
