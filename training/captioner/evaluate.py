"""Dense captions of rendered frames with held-out furniture, scored as Scan2Cap and RGBD2Cap score theirs."""

import random
import shutil
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torchvision.ops import box_iou
from tqdm import tqdm

from refer_nodes.api import Refer
from refer_nodes.captioning.paper.captioner import PaperCaptioner
from refer_nodes.captioning.truths import Truths
from refer_nodes.captioning.vocabulary import STYLES
from refer_nodes.frame import Keyframe
from refer_nodes.geometry.boxes import vector3
from refer_nodes.perception.instances import Detection
from refer_nodes.perception.lighting import light_gains, relit
from refer_nodes.perception.priors import prior
from refer_nodes.scene import Scene
from refer_nodes.words import split_words
from training.captioner.frames import LabelledFrame, labelled_frames
from training.captioner.judge import verdicts
from training.rendering.library import MeshLibrary

Said = list[tuple[Detection, str]]
_SIZE = (360, 480)
_IOUS = (0.0, 0.25, 0.5)


def _speaker(refer: Refer, true_boxes: bool) -> Callable[[LabelledFrame], Said]:
    captioner = refer.captioner

    def by_paper(labelled: LabelledFrame) -> Said:
        assert isinstance(captioner, PaperCaptioner)
        features = captioner.look(labelled.frame)
        found = _true_detections(labelled) if true_boxes else captioner.detect(labelled.frame, features)
        texts = captioner.describe(labelled.frame, [one.box for one in found], features)
        return [(one, text) for one, (text, _) in zip(found, texts, strict=True)]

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


def _language_scores(references: list[list[str]], captions: list[str], overlaps: list[float]) -> None:
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.meteor.meteor import Meteor
    from pycocoevalcap.rouge.rouge import Rouge

    def tokens(text: str) -> str:
        return " ".join(word for word in split_words(text) if word.isalnum()) or "nothing"

    truth = {index: list(map(tokens, texts)) for index, texts in enumerate(references)}
    said = {index: [tokens(text)] for index, text in enumerate(captions)}
    scores = dict(zip(("BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4"), Bleu(4).compute_score(truth, said, 0)[1], strict=True))
    scorers = {"CIDEr": Cider, "ROUGE-L": Rouge} | ({"METEOR": Meteor} if shutil.which("java") else {})
    scores |= {name: scorer().compute_score(truth, said)[1] for name, scorer in scorers.items()}
    for least in _IOUS:
        counted = (np.array(overlaps) >= least) & (np.array(overlaps) > 0)
        print(
            f"IoU {least:<4}", "  ".join(f"{name} {100 * np.mean(counted * each):.1f}" for name, each in scores.items())
        )


def report(library: MeshLibrary, weights: Path | None, device: str, rooms: int, true_boxes: bool) -> None:
    from torchmetrics.detection import MeanAveragePrecision

    speak, families = _speaker(Refer(device, captioner_weights=weights), true_boxes), dict[str, int]()
    precision = MeanAveragePrecision(iou_thresholds=[0.5])

    def regions(found: list[Detection]) -> dict[str, torch.Tensor]:
        labels = [families.setdefault(prior(one.label).family, len(families)) for one in found]
        return {
            "boxes": torch.tensor([one.box for one in found]).float().reshape(-1, 4),
            "labels": torch.tensor(labels).long(),
            "scores": torch.tensor([one.score for one in found]),
        }

    references: list[list[str]] = []
    captions, overlaps, right = [], [], defaultdict(list)
    for number in tqdm(range(rooms), "Rooms", leave=False, mininterval=10):
        rng = random.Random(f"caption evaluation {number}")
        for labelled in labelled_frames(library, 2, _SIZE, rng):
            said, truths = speak(labelled), Truths(Scene(labelled.scene.objects + labelled.glimpsed))
            true, found = regions(_true_detections(labelled)), regions([one for one, _ in said])
            precision.update([found], [true])
            references += map(list, zip(*(labelled.captions(style % STYLES, rng) for style in range(6)), strict=True))
            for subject, row in enumerate(torch.nn.functional.pad(box_iou(true["boxes"], found["boxes"]), (0, 1))):
                overlaps.append(float(row.max()))
                captions.append(said[int(row.argmax())][1] if overlaps[-1] else "")
                if overlaps[-1] >= 0.5:
                    for aspect, verdict in verdicts(captions[-1], subject, labelled, truths).items():
                        right[aspect].append(verdict)
    print(f"{len(captions)} objects; mAP at IoU 0.5, by family: {100 * precision.compute()['map_50']:.1f}")
    print(
        "Of those found:",
        ", ".join(f"{name} {100 * np.mean(each):.1f}% of {len(each)}" for name, each in right.items()),
    )
    _language_scores(references, captions, overlaps)
