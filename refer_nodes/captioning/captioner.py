"""Captioning a Scene with trained RGBD2Cap weights."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import torch

from refer_nodes.captioning.backbone import FusionBackbone, view_features
from refer_nodes.captioning.beam import beam_search
from refer_nodes.captioning.caption import Caption
from refer_nodes.captioning.config import CaptionerConfig
from refer_nodes.captioning.inputs import FrameFeatures, caption_input
from refer_nodes.captioning.network import RGBD2Cap
from refer_nodes.captioning.selection import Candidate, borne_out, select
from refer_nodes.captioning.truths import Truths
from refer_nodes.frame import BETTER_VIEW, Keyframe
from refer_nodes.grounding.grounder import Grounder
from refer_nodes.nn.devices import placed, resolve_device
from refer_nodes.nn.text import EncodedWords
from refer_nodes.nn.weights import load_network
from refer_nodes.scene import ObjectId, Scene

_CHUNK = 120  # objects compared pairwise at once


class Captioner:
    """Remembers each object's best view. An object that was never in a frame is captioned from the map alone."""

    def __init__(self, grounder: Grounder, weights: str | Path | None = None, device: str = "auto") -> None:
        """The grounder listens to each caption, to see that it leads back to its object."""
        self.device, self._grounder = resolve_device(device), grounder
        self.network, self.config, _ = load_network(weights, "captioner", CaptionerConfig, RGBD2Cap, self.device)
        shared = grounder.config.text_encoder == self.config.text_encoder
        self._vectors = grounder.vectors if shared else EncodedWords(self.config.text_encoder)
        self._frame_features: dict[ObjectId, FrameFeatures] = {}
        self._areas: dict[ObjectId, float] = {}

    @cached_property
    def backbone(self) -> FusionBackbone:
        return placed(FusionBackbone.pretrained(self.config.backbone), self.device)

    def observe(self, keyframe: Keyframe) -> None:
        areas = keyframe.areas
        better = [identity for identity, area in areas.items() if area > BETTER_VIEW * self._areas.get(identity, 0.0)]
        if better:
            whole, regions = view_features(
                self.backbone, keyframe.frame, [keyframe.regions[identity] for identity in better], self.config
            )
            for identity, region in zip(better, regions, strict=True):
                self._frame_features[identity], self._areas[identity] = FrameFeatures(whole, region), areas[identity]

    def retain(self, scene: Scene) -> None:
        """Forgets the views of objects that are not in the scene."""
        for identity in self._frame_features.keys() - {item.id for item in scene.objects}:
            del self._frame_features[identity], self._areas[identity]

    def caption(
        self,
        scene: Scene,
        ids: Sequence[ObjectId] | None = None,
        frame_features: Mapping[ObjectId, FrameFeatures] | None = None,
    ) -> list[Caption]:
        """In the scene's order: for `ids`, or for everything but floor, walls and ceiling."""
        frame_features = self._frame_features if frame_features is None else frame_features
        chosen = None if ids is None else set(ids)
        wanted = [
            index
            for index, item in enumerate(scene.objects)
            if not item.is_structure and (chosen is None or item.id in chosen)
        ]
        if len(scene.objects) <= _CHUNK:
            return self._caption(scene, wanted, frame_features) if wanted else []
        # A large map is captioned in compact patches, each with the objects round it.
        from scipy.spatial import KDTree

        centers = np.array([item.box.center for item in scene.objects])
        tree, waiting = KDTree(centers), dict.fromkeys(wanted)
        captions: dict[ObjectId, Caption] = {}
        while waiting:
            seed = next(iter(waiting))
            around = list(dict.fromkeys([seed, *tree.query(centers[seed], _CHUNK)[1].tolist()]))
            subjects = [place for place, index in enumerate(around[: _CHUNK // 2]) if index in waiting]
            patch = replace(scene, objects=tuple(scene.objects[index] for index in around))
            captions |= {caption.object.id: caption for caption in self._caption(patch, subjects, frame_features)}
            for place in subjects:
                del waiting[around[place]]
        return [captions[identity] for index in wanted if (identity := scene.objects[index].id) in captions]

    def _caption(
        self, scene: Scene, subjects: list[int], frame_features: Mapping[ObjectId, FrameFeatures]
    ) -> list[Caption]:
        truths, labels = Truths(scene), [item.label for item in scene.objects]
        inputs, neighbours = caption_input(scene, truths, subjects, frame_features, self._vectors, self.config)
        with torch.inference_mode():
            memory = self.network.encode(inputs.to(self.device))
        beams = beam_search(self.network.decoder, memory, self.config.beams, self.config.max_tokens)
        candidates = {
            subject: [
                Candidate(borne_out(said, subject, truths), math.exp(score / (len(tokens) + 1)), score)
                for tokens, score in beam
                if (said := self.network.vocabulary.read(tokens, labels, subject, around))
            ]
            for subject, around, beam in zip(subjects, neighbours.tolist(), beams, strict=True)
        }
        return select(scene, truths, candidates, self._grounder)
