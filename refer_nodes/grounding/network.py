"""InstanceRefer (figure 2). Scene and language are encoded apart, so that each can be kept and reused."""

from dataclasses import dataclass

import torch
from torch import nn

from refer_nodes.grounding.attributes import AttributePerception
from refer_nodes.grounding.config import GrounderConfig
from refer_nodes.grounding.inputs import LabelInput, SceneInput
from refer_nodes.grounding.language import LanguageEncoder, TargetClassifier, attention_pooling
from refer_nodes.grounding.localization import GlobalLocalizationPerception
from refer_nodes.grounding.matching import CoAttentionMatching, CosineMatching
from refer_nodes.grounding.mentions import MEANING_DIM, LabelMatcher, Mentions, MentionTagger
from refer_nodes.grounding.reasoning import Reasoner, Reasoning
from refer_nodes.grounding.relations import RelationPerception
from refer_nodes.nn.features import LOOK_FEATURES, PLACE_FEATURES, ROOM_REACH
from refer_nodes.nn.layers import mlp

EXCLUDED = -1e4
_SEMANTIC_DIM = 16


@dataclass(frozen=True)
class EncodedLanguage:
    words: torch.Tensor  # (Q, T, D)
    mask: torch.Tensor  # (Q, T)
    sentence: torch.Tensor  # (Q, D)
    class_logits: torch.Tensor | None  # (Q, classes); a closed vocabulary has these,
    mentions: Mentions | None  # and an open one these

    def __getitem__(self, rows: slice) -> "EncodedLanguage":
        logits = None if self.class_logits is None else self.class_logits[rows]
        return EncodedLanguage(
            self.words[rows], self.mask[rows], self.sentence[rows], logits, self.mentions and self.mentions[rows]
        )


@dataclass(frozen=True)
class EncodedScene:
    input: SceneInput
    features: torch.Tensor  # (N, ...): F^A and F^R side by side, where they are in use
    view: torch.Tensor | None  # GLP's bird's-eye view
    # Open vocabulary only.
    labels: torch.Tensor | None = None  # (L, 2, word_dim)
    objects: torch.Tensor | None = None  # (N, MEANING_DIM)
    pairs: torch.Tensor | None = None  # (N, N, PAIR_DIM)


@dataclass(frozen=True)
class Prediction:
    logits: torch.Tensor  # (Q, N + 1). The last column is "none of them"; EXCLUDED marks what was filtered out.
    area_logits: torch.Tensor | None  # (Q, 9)
    label_logits: torch.Tensor | None  # (Q, S, L)
    reasoning: Reasoning | None


class InstanceRefer(nn.Module):
    def __init__(self, config: GrounderConfig) -> None:
        super().__init__()
        self.config = config
        self.language = LanguageEncoder(config)
        visual_dim = config.dim * (config.use_ap + config.use_rp) + config.coattention_dim * config.use_glp
        if config.open_vocabulary:
            self.tagger = MentionTagger(config)
            self.label_matcher = LabelMatcher(config)
            self.semantics = nn.Linear(config.word_dim, _SEMANTIC_DIM)
            self.object_meaning = mlp(config.dim + PLACE_FEATURES, config.dim, MEANING_DIM)
            measured = config.ap_channels[-1] + LOOK_FEATURES + PLACE_FEATURES
            self.object_shortcut = nn.Linear(measured, MEANING_DIM, bias=False) if config.use_ap else None
            self.reasoner = Reasoner(config)
            visual_dim += 3 + self.reasoner.anchor_count
        else:
            self.classifier = TargetClassifier(config)
        self.ap = AttributePerception(config) if config.use_ap else None
        self.rp = RelationPerception(config, len(config.classes) or _SEMANTIC_DIM) if config.use_rp else None
        self.glp = GlobalLocalizationPerception(config) if config.use_glp else None
        self.matching = (CoAttentionMatching if config.coattention_layers else CosineMatching)(config, visual_dim)

    def _within_room(self, positions: torch.Tensor) -> torch.Tensor:
        """The robot preset meets buildings far larger than any room that it has learnt."""
        return positions.clamp(-ROOM_REACH, ROOM_REACH) if self.config.open_vocabulary else positions

    def encode_language(self, vectors: torch.Tensor, mask: torch.Tensor | None) -> EncodedLanguage:
        words = self.language(vectors, mask)
        mask = torch.ones_like(words[..., 0], dtype=torch.bool) if mask is None else mask
        sentence = attention_pooling(words, mask)
        if self.config.open_vocabulary:
            return EncodedLanguage(words, mask, sentence, None, self.tagger(words, vectors, mask))
        return EncodedLanguage(words, mask, sentence, self.classifier(words, mask), None)

    def _meanings(
        self, attributes: torch.Tensor, shapes: torch.Tensor | None, look: torch.Tensor, place: torch.Tensor
    ) -> torch.Tensor:
        place = place * self.config.use_glp
        objects = self.object_meaning(torch.cat([attributes, place], dim=-1))
        if self.object_shortcut and shapes is not None:
            return objects + self.object_shortcut(torch.cat([shapes, look, place], dim=-1))
        return objects

    def evidence_alone(self, measured: torch.Tensor, attribute: torch.Tensor, is_anchor: bool) -> torch.Tensor:
        """(N,) logits that each object has a mention's attributes, from its own look and place features alone."""
        look, place = measured.split([LOOK_FEATURES, PLACE_FEATURES], dim=-1)
        shapes = look.new_zeros(len(look), self.config.ap_channels[-1])
        attributes = self.ap(shapes, look) if self.ap else look.new_zeros(len(look), self.config.dim)
        return self.reasoner.attributes.alone(self._meanings(attributes, shapes, look, place), attribute, is_anchor)

    def encode_scene(self, scene: SceneInput, labels: LabelInput, shapes: torch.Tensor | None = None) -> EncodedScene:
        """`shapes` stands in for AP's sparse encoder where its output is cached."""
        config = self.config
        attributes = scene.look.new_zeros(len(scene.look), config.dim)
        if self.ap:
            shapes = self.ap.shapes(scene.object_voxels) if shapes is None else shapes
            attributes = self.ap(shapes, scene.look)
        label_vectors = objects = pairs = None
        if config.open_vocabulary:
            label_vectors = self.label_matcher.label_vectors(labels)
            semantics = self.semantics(label_vectors[:, 0])[scene.label_doubt.argmax(dim=1)]
            objects = self._meanings(attributes, shapes, scene.look, scene.place)
            pairs = self.reasoner.pairs(scene.pairs)
        else:
            semantics = nn.functional.one_hot(scene.classes, len(config.classes)).float()
        features = [attributes if self.ap else attributes[:, :0]]
        if self.rp:
            features.append(self.rp(self._within_room(scene.center), semantics))
        view = self.glp.birds_eye_view(scene.scene_voxels) if self.glp else None
        return EncodedScene(scene, torch.cat(features, dim=-1), view, label_vectors, objects, pairs)

    def forward(
        self,
        scene: EncodedScene,
        language: EncodedLanguage,
        keep: torch.Tensor | None = None,
        named: torch.Tensor | None = None,
    ) -> Prediction:
        """`keep`, a (Q, N) mask, passes objects through the filter: the positives, in training.

        `named`, (Q, S, N) logits that each mention fits each object, stands in for what their labels alone say.
        """
        label_logits = reasoning = None
        if language.mentions is not None:
            assert scene.objects is not None and scene.pairs is not None
            if named is None:
                label_logits = self.label_matcher(language.mentions.noun, scene.labels)
                named = (label_logits[:, :, None] + scene.input.label_doubt).amax(dim=-1)
            # Ranks turn on differences that mixed precision would round away.
            with torch.autocast(named.device.type, enabled=False):
                objects, pairs, named = (part.float() for part in (scene.objects, scene.pairs, named))
                reasoning = self.reasoner(scene.input, objects, pairs, language.mentions.float(), named)
            prior = reasoning.scores
        else:
            assert language.class_logits is not None
            prior = torch.where(
                scene.input.classes == language.class_logits.argmax(dim=-1, keepdim=True), 0.0, EXCLUDED
            )
            if keep is not None:
                prior = prior.masked_fill(keep, 0.0)

        ranked = prior if keep is None else prior.masked_fill(keep, torch.inf)
        candidates = ranked.argsort(dim=1, descending=True)[:, : self.config.max_candidates]  # (Q, C)
        chosen = prior.gather(1, candidates)
        visual = [scene.features[candidates]]
        area_logits = None
        if self.glp:
            points = scene.input.object_points[candidates]
            located, area_logits = self.glp(
                scene.view, language.sentence, self._within_room(points), scene.input.room_size
            )
            visual.append(located)
        if reasoning is not None:
            rows = torch.arange(len(candidates), device=candidates.device)[:, None]
            behind = chosen - chosen.amax(dim=1, keepdim=True)
            visual.append(
                torch.tanh(torch.cat([reasoning.evidence[rows, candidates], behind[..., None]], dim=-1) / 6) * 3
            )

        valid = chosen > EXCLUDED
        valid[:, 0] = True  # attention needs something to attend to
        scores = chosen + self.matching(
            torch.cat(visual, dim=-1), valid, language.words, language.mask, language.sentence
        )
        logits = torch.full_like(prior, EXCLUDED).scatter(1, candidates, scores)
        # The paper always answers, unless its filter leaves nothing.
        nothing = 0.0 if self.config.open_vocabulary else EXCLUDED / 2
        return Prediction(nn.functional.pad(logits, (0, 1), value=nothing), area_logits, label_logits, reasoning)
