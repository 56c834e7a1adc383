"""Dense captions of rendered frames with held-out furniture, scored as Scan2Cap and RGBD2Cap score theirs."""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import tqdm

from refer_nodes.api import Refer
from refer_nodes.captioning.paper.captioner import PaperCaptioner
from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import STYLES
from refer_nodes.frame import Keyframe
from refer_nodes.geometry.boxes import vector3
from refer_nodes.perception.instances import Detection
from refer_nodes.perception.lighting import light_gains, relit
from refer_nodes.scene import Scene
from refer_nodes.words import split_words
from training.captioner.frames import LabelledFrame, labelled_frames
from training.captioner.judge import verdicts
from training.captioner.scores import DenseScores, Said, dense_captions
from training.rendering.library import MeshLibrary

_SIZE = (360, 480)


def _speaker(refer: Refer, true_boxes: bool) -> Callable[[LabelledFrame], Said]:
    captioner = refer.captioner

    def by_paper(labelled: LabelledFrame) -> Said:
        assert isinstance(captioner, PaperCaptioner)
        return dense_captions(captioner, labelled.frame, _true_detections(labelled) if true_boxes else None)

    def by_robot(labelled: LabelledFrame) -> Said:
        keyframes: list[Keyframe] = []
        if true_boxes:
            scene = _with_measured_colors(labelled)
            keyframes.append(Keyframe(labelled.frame, dict(enumerate(labelled.boxes))))
        else:
            scene = refer.map([labelled.frame], keyframes.append)
        captioner.retain(Scene())
        captioner.observe(keyframes[0])
        regions = keyframes[0].regions
        return [
            (Detection(one.object.label, one.object.score, regions[one.object.id]), one.text)
            for one in captioner.caption(scene, list(regions))
        ]

    return by_paper if isinstance(captioner, PaperCaptioner) else by_robot


def _true_detections(labelled: LabelledFrame) -> list[Detection]:
    return [Detection(item.label, 1.0, box) for item, box in zip(labelled.scene.objects, labelled.boxes, strict=True)]


def _with_measured_colors(labelled: LabelledFrame) -> Scene:
    colors = relit(labelled.frame.color, light_gains(labelled.frame.color, labelled.walls))
    measured = (vector3(np.median(colors[mask], axis=0)) for mask in labelled.masks)
    return Scene(
        tuple(replace(item, color=color) for item, color in zip(labelled.scene.objects, measured, strict=True))
    )


def report(library: MeshLibrary, weights: Path | None, device: str, rooms: int, true_boxes: bool) -> None:
    speak, scores, right = (
        _speaker(Refer(device, captioner_weights=weights), true_boxes),
        DenseScores(),
        defaultdict(list),
    )
    for number in tqdm(range(rooms), "Rooms", leave=False, mininterval=10):
        rng = random.Random(f"caption evaluation {number}")
        for labelled in labelled_frames(library, 2, _SIZE, rng):
            truths = Truths(Scene(objects := labelled.scene.objects + labelled.glimpsed))
            wordings = (map(split_words, labelled.captions(style % STYLES, rng)) for style in range(6))
            references = zip(*wordings, strict=True)
            matches = scores.add(_true_detections(labelled), dict(enumerate(references)), speak(labelled))
            for subject, (overlap, text) in matches.items():
                judged = verdicts(text, subject, objects, labelled.colors[subject], truths) if overlap >= 0.5 else {}
                for aspect, verdict in judged.items():
                    right[aspect].append(verdict)
    shares = (f"{name} {100 * np.mean(each):.1f}% of {len(each)}" for name, each in right.items())
    print("Of those found:", ", ".join(shares))
    print(scores.table().text())
