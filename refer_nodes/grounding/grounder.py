"""Answering descriptions with trained InstanceRefer weights."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from scipy.special import softmax

from refer_nodes.classes.synonyms import entries_named
from refer_nodes.errors import InputError
from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.catalogue import Catalogue
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.decision import Compared, the_one
from refer_nodes.grounding.encoding import PreparedScene, SceneEncoder
from refer_nodes.grounding.fast import FastQuery
from refer_nodes.grounding.inputs import class_index
from refer_nodes.grounding.lookup import Among, Lookup
from refer_nodes.grounding.mentions import MAX_MENTIONS
from refer_nodes.grounding.names import Vocabulary
from refer_nodes.grounding.network import EXCLUDED, EncodedLanguage, InstanceRefer
from refer_nodes.grounding.phrases import phrases_of
from refer_nodes.grounding.query import corrected, query_words
from refer_nodes.grounding.search import SHIPPED_WEIGHTS, Search
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.linear import read_weights
from refer_nodes.nn.phrases import PhraseVectors
from refer_nodes.nn.pins import NAMER
from refer_nodes.nn.text import EncodedWords, Glove, WordVectors, padded_vectors
from refer_nodes.nn.weights import load_network
from refer_nodes.scene import Scene, SceneObject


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
        self.trained_words = dict.fromkeys(header.get("words", "").split())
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

    def prepared(self, scene: Scene | PreparedScene) -> PreparedScene:
        if isinstance(scene, Scene):
            last = self._prepared
            scene = self._prepared = last if last and last.scene is scene else self.prepare(scene)
        return scene

    @torch.no_grad()
    def ground(
        self,
        scene: Scene | PreparedScene,
        text: str,
        target_class: str | None = None,
        among: Among | None = None,
        many: bool = False,
    ) -> Answer:
        """Takes all of `text` for a description: `refer_nodes.dialogue` first finds that within a request.

        `target_class` overrides a closed vocabulary's predicted class, as in the paper's starred row. `among` says
        which objects may be meant. With `many`, all that fit are.
        """
        words, scene = query_words(text), self.prepared(scene)
        words = corrected(words, dict.fromkeys(scene.words) | self.trained_words, self._is_english)
        if target_class is not None and self.config.open_vocabulary:
            raise InputError("only the paper preset takes a target class; these weights have an open vocabulary")
        if scene.catalogue:
            answer = Lookup(self, text, scene, scene.catalogue, among, many).answer(words)
        elif scene.shown:
            answer = self._classified(text, scene, self._given_class(self.read(words), target_class), among)
        else:
            answer = Answer(text, "not_found")
        return answer if answer.best or answer.reason else replace(answer, reason="no_such_object")

    def _is_english(self, word: str) -> bool:
        return self.vectors.knows(word) or bool(entries_named(word))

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

    def noun_in(self, words: list[str]) -> str:
        """What a description calls its target. A closed vocabulary cannot tell."""
        mentions = self.read(words).mentions
        return phrases_of(words, mentions.tags[0].argmax(dim=-1).tolist(), (), ())[0].noun if mentions else ""

    @torch.no_grad()
    def fits(self, noun: str, names: list[str]) -> np.ndarray:
        """Logits that a noun means each of the names."""
        if not (self.config.open_vocabulary and names):
            return np.array([-EXCLUDED if name == noun else EXCLUDED for name in names])
        vectors = self._encode.label_vectors([noun, *names])
        matches = self.network.label_matcher(vectors[None, :1], vectors[1:])[0, 0].cpu().numpy()
        return Vocabulary(names).informed(noun, matches)

    def _classified(self, text: str, scene: PreparedScene, language: EncodedLanguage, among: Among | None) -> Answer:
        """The paper's way: a predicted class filters the candidates."""
        assert language.class_logits is not None
        objects = scene.scene.objects
        classes = np.array([class_index(item.label, self.config.classes) for item in objects])
        if not (places := scene.part_for((classes == int(language.class_logits.argmax()))[None])):
            return Answer(text, "not_found")
        logits = self.network(scene.encoded(places), language).logits[0].cpu().numpy()
        beliefs = np.array([objects[at].score * (not among or among(objects[at])) for at in places])
        shares = softmax(logits)
        shares[:-1] = shares[:-1].sum() * softmax(logits[:-1] + np.log(beliefs + 1e-6))
        return the_one(text, Compared(lambda at: objects[places[at]], beliefs), shares)

    def odds(
        self, scene: PreparedScene, places: list[int], language: EncodedLanguage, named: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The network's logits for those objects, with "none of them" last; and its reasoner's, which has no limit."""
        encoded = scene.encoded(places)
        fits = torch.from_numpy(np.resize(named[:, places], (1, MAX_MENTIONS, len(places)))).float()
        if self._fast:
            logits, scores = self._fast.logits(encoded, language, fits)
        else:
            prediction = self.network(encoded, language, named=fits.to(self.device))
            assert prediction.reasoning
            logits, scores = prediction.logits, prediction.reasoning.scores
        return logits[0].cpu().numpy(), scores[0].cpu().numpy()

    def _given_class(self, language: EncodedLanguage, name: str | None) -> EncodedLanguage:
        if name is None or language.class_logits is None:
            return language
        given = torch.full_like(language.class_logits, EXCLUDED)
        given[:, class_index(name, self.config.classes)] = 0
        return replace(language, class_logits=given)
