"""Answering descriptions with trained InstanceRefer weights."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path

import numpy as np
import torch
from scipy.special import softmax

from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.catalogue import Catalogue
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.encoding import PreparedScene, SceneEncoder
from refer_nodes.grounding.fast import FastQuery
from refer_nodes.grounding.inputs import class_index
from refer_nodes.grounding.mentions import MAX_MENTIONS
from refer_nodes.grounding.network import EXCLUDED, EncodedLanguage, InstanceRefer
from refer_nodes.grounding.phrases import Phrase, part_and_whole, phrases_of
from refer_nodes.grounding.query import corrected, query_words
from refer_nodes.grounding.reasoning import spoken_anchors
from refer_nodes.grounding.search import SHIPPED_WEIGHTS, SURE_AT, Search, unchecked
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.linear import read_weights
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.nn.pins import NAMER
from refer_nodes.nn.text import EncodedWords, Glove, WordVectors, padded_vectors
from refer_nodes.nn.weights import load_network
from refer_nodes.scene import Scene, SceneObject

FOUND_AT = 0.5  # likelier than all else together,
FOUND_LEAD = 2.0  # and this many times likelier than the runner-up
ABSENT_AT = 2 / 3  # "none of them" must be twice as likely as all of them
RIVAL_SHARE = 0.2  # of the best match's probability
MAX_MATCHES = 8
_PART_SLACK = 0.1  # metres
_NEAR_FIT = 3.0  # logits below the best, within which a noun picks out the part of a large map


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
        namer: str = NAMER,
    ) -> None:
        """`eager` keeps to PyTorch, on `device`, and remembers nothing from one scene to the next.

        `namer` is the model that the objects' embeddings come from. If it is empty, their looks are not used.
        """
        offered, cpu = resolve_device(device), torch.device("cpu")
        network, self.config, header = load_network(weights, "grounder", GrounderConfig, InstanceRefer, cpu)
        exportable = self.config.open_vocabulary and self.config.use_glp and not eager
        # One core runs a query's thousand small operations sooner than a GPU is handed them.
        self.device = cpu if exportable else offered
        self.network = placed(network, self.device)
        self.vectors = vectors or word_vectors(self.config, glove)
        self._trained_words = dict.fromkeys(header.get("words", "").split())
        self._encode = SceneEncoder(self.network, self.vectors, self.device, remember=not eager)
        self._phrases = PhraseVectors(namer) if namer else None
        self.search = Search(read_weights(SHIPPED_WEIGHTS))
        self._prepared: PreparedScene | None = None
        self._fast = FastQuery(self.network) if exportable else None

    def warm_up(self) -> None:
        """Loads what the first queries would otherwise wait for."""
        if self._phrases:
            self._phrases.warm_up()
        scene = Scene(tuple(SceneObject(n, "box", Box((n, 0, 0), (1, 1, 1))) for n in range(20)))
        for anchors in range(MAX_MENTIONS):
            self.ground(
                scene, "the box" + "".join([" on the table", " next to the sofa", " under the window"][:anchors])
            )

    def prepare(self, scene: Scene) -> PreparedScene:
        """Any thread may do this, ahead of the queries."""
        return PreparedScene(scene, self._encode, self._phrases)

    @torch.no_grad()
    def ground(self, scene: Scene | PreparedScene, text: str, target_class: str | None = None) -> Answer:
        """`target_class` overrides a closed vocabulary's predicted class, as in the paper's starred row."""
        words = query_words(text)
        if isinstance(scene, Scene):
            last = self._prepared
            scene = self._prepared = last if last and last.scene is scene else self.prepare(scene)
        words = corrected(words, dict.fromkeys(scene.words) | self._trained_words, self.vectors.knows)
        language = self.read(words)
        if target_class is not None:
            language = self._given_class(language, target_class)
        if scene.catalogue:
            return self._searched(text, scene, words, language)
        return self._classified(text, scene, language) if scene.scene.objects else Answer(text, "not_found")

    def ground_each(self, scene: Scene, texts: Sequence[str]) -> list[Answer]:
        return [self.ground(scene, text) for text in texts]

    def read(self, words: list[str]) -> EncodedLanguage:
        if self._fast:
            return self._fast.language(self.vectors(words)[None])
        vectors, mask = padded_vectors(self.vectors, [words])
        return self.network.encode_language(vectors.to(self.device), mask.to(self.device))

    @torch.no_grad()
    def matches(self, language: EncodedLanguage, catalogue: Catalogue, mentions: int = 1) -> np.ndarray:
        """(mentions, L) logits that each one's noun means each of the catalogue's labels."""
        assert language.mentions
        nouns = language.mentions.noun[:, :mentions]
        return self.network.label_matcher(nouns, catalogue.label_vectors)[0].cpu().numpy()

    def _classified(self, text: str, prepared: PreparedScene, language: EncodedLanguage) -> Answer:
        """The paper's way: a predicted class filters the candidates."""
        assert language.class_logits is not None
        objects = prepared.scene.objects
        classes = np.array([class_index(item.label, self.config.classes) for item in objects])
        places, encoded = prepared.part_for((classes == int(language.class_logits.argmax()))[None])
        logits = self.network(encoded, language).logits[0].cpu().numpy()
        shares, beliefs = softmax(logits), np.array([objects[place].score for place in places])
        shares[:-1] = shares[:-1].sum() * softmax(logits[:-1] + np.log(beliefs + 1e-6))
        return self._decide(text, [objects[place] for place in places], shares, np.ones(len(places)))

    def _searched(
        self, text: str, scene: PreparedScene, words: list[str], language: EncodedLanguage, said: Phrase | None = None
    ) -> Answer:
        """`said` is the target's whole phrase, if `words` are cut short before its detail."""
        catalogue, mentions = scene.catalogue, language.mentions
        assert catalogue and mentions
        count = 1 + int(spoken_anchors(mentions, MAX_MENTIONS - 1).sum())
        tags = mentions.tags[0].argmax(dim=-1).tolist()
        target, *anchors = phrases_of(words, tags, self._trained_words, catalogue.own_names)[:count]
        target = said or target
        if (asked := part_and_whole(words, target)) and not catalogue.lists(asked[0]):
            whole = self._searched(text, scene, asked[1], self.read(asked[1]))
            if whole.best or (catalogue.is_judged.any() and "of" not in words):  # no oven, no oven door
                return self._part(catalogue, whole, asked[0])
        # A detail that names an anchor is for the network to judge, as a relation.
        phrases = [replace(one, detail=()) for one in (target, *anchors)] if anchors else [target]
        each = zip(phrases, self.matches(language, catalogue, count), strict=True)
        candidates = [self.search(catalogue, phrase, matches) for phrase, matches in each]
        places, shares = self._shares(scene, language, np.stack([one.named for one in candidates]))
        objects = [catalogue.as_asked(place, target.name) for place in places]
        answer = self._decide(text, objects, shares, candidates[0].probability[places])
        if answer.best:
            best = next(place for place in places if catalogue.objects[place].id == answer.best.id)
            # An anchor's looks are reported of the object that it most likely is.
            meant = [best, *(int(one.named.argmax()) for one in candidates[1:])]
            unsure = (word for pair in zip(phrases, meant, strict=True) for word in unchecked(catalogue, *pair))
            return replace(answer, unchecked=tuple(dict.fromkeys(unsure)))
        if not target.detail or not catalogue.has_looks.any():
            return answer
        bare = words[: target.end]
        if anchors:  # the flowers on a mug are no object of the map, but they are in its looks
            return self._searched(text, scene, bare, self.read(bare), target)
        if said:
            return answer
        # That print or a small feature does not show is no proof against it.
        return _leaving(" ".join(target.detail), self._searched(text, scene, bare, self.read(bare)))

    def _part(self, catalogue: Catalogue, whole: Answer, part: str) -> Answer:
        """The part's own region, if the whole surely has one."""
        if whole.status == "found" and catalogue.is_judged.any():
            matches, best = self.matches(self.read(["the", part]), catalogue)[0], whole.matches[0]
            probability = self.search.probability(catalogue, Phrase(part), matches) * catalogue.is_judged
            for index in np.argsort(-probability)[: (probability > SURE_AT).sum()]:
                item = catalogue.objects[index]
                if item.id != best.id and best.box.contains(item.box.corners(), _PART_SLACK).all():
                    return replace(whole, matches=(replace(item, label=part, score=best.score),))
        return _leaving(part, whole)

    def _shares(
        self, scene: PreparedScene, language: EncodedLanguage, named: np.ndarray
    ) -> tuple[list[int], np.ndarray]:
        """The objects that the network compares, given each mention's logits for all; and its probabilities."""
        places, encoded = scene.part_for(named > (named.max(axis=1, keepdims=True) - _NEAR_FIT).clip(min=0))
        if not encoded:
            return [], np.ones(1)
        fits = torch.from_numpy(np.resize(named[:, places], (1, MAX_MENTIONS, len(places)))).float()
        if self._fast:
            logits = self._fast.logits(encoded, language, fits)
        else:
            logits = self.network(encoded, language, named=fits.to(self.device)).logits
        return places, logits[0].softmax(dim=0).cpu().numpy()

    def _decide(self, text: str, objects: list[SceneObject], shares: np.ndarray, sureness: np.ndarray) -> Answer:
        """`shares` ends with that of "none of them". `sureness` is the probability that each is such a thing."""
        order = np.argsort(-shares[:-1], kind="stable")[:MAX_MATCHES]
        order = order[sureness[order] > 0]
        if shares[-1] > ABSENT_AT or not len(order):
            return Answer(text, "not_found")
        best, sure = shares[order[0]], sureness[order[0]]
        matches = [replace(objects[at], score=float(shares[at] * sure)) for at in order]
        if best >= max(FOUND_AT, FOUND_LEAD * shares[order[1:2]].sum()) and sure >= SURE_AT:
            return Answer(text, "found", (matches[0],))
        return Answer(text, "ambiguous", tuple(compress(matches, shares[order] >= RIVAL_SHARE * best)))

    def _given_class(self, language: EncodedLanguage, name: str) -> EncodedLanguage:
        if language.class_logits is None:
            raise InputError("only the paper preset takes a target class; these weights have an open vocabulary")
        given = torch.full_like(language.class_logits, EXCLUDED)
        given[:, class_index(name, self.config.classes)] = 0
        return replace(language, class_logits=given)


def _leaving(words: str, answer: Answer) -> Answer:
    return replace(answer, unchecked=(words, *answer.unchecked)) if answer.best else answer
