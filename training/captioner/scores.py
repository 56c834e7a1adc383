"""Dense captions scored as Scan2Cap and RGBD2Cap score theirs: a caption counts only if its box overlaps enough."""

import shutil
from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torchvision.ops import box_iou

from refer_nodes.captioning.paper.captioner import PaperCaptioner
from refer_nodes.classes.priors import prior
from refer_nodes.errors import InputError
from refer_nodes.frame import Frame
from refer_nodes.perception.instances import Detection
from refer_nodes.words import split_words
from training.report import Table

Said = list[tuple[Detection, str]]
_IOUS = (0.0, 0.25, 0.5)


def dense_captions(captioner: PaperCaptioner, frame: Frame, given: list[Detection] | None) -> Said:
    features = captioner.look(frame)
    found = captioner.detect(frame, features) if given is None else given
    texts = captioner.describe(frame, [one.box for one in found], features)
    return [(one, text) for one, (text, _) in zip(found, texts, strict=True)]


def _tokens(text: str) -> str:
    return " ".join(word for word in split_words(text) if word.isalnum()) or "nothing"


class DenseScores:
    def __init__(self, by_family: bool = True) -> None:
        from torchmetrics.detection import MeanAveragePrecision

        try:
            self._precision = MeanAveragePrecision(iou_thresholds=[0.5])
        except ModuleNotFoundError as error:
            raise InputError("caption scores need the evaluation extra: pip install -e '.[evaluation]'") from error
        self._by_family = by_family
        self._classes: dict[str, int] = {}
        self._cases: list[tuple[list[str], str, float]] = []

    def _regions(self, found: list[Detection]) -> dict[str, torch.Tensor]:
        names = (prior(one.label).family if self._by_family else one.label for one in found)
        return {
            "boxes": torch.tensor([one.box for one in found]).float().reshape(-1, 4),
            "labels": torch.tensor([self._classes.setdefault(name, len(self._classes)) for name in names]).long(),
            "scores": torch.tensor([one.score for one in found]),
        }

    def add(
        self, true: list[Detection], references: Mapping[int, Sequence[str]], said: Said
    ) -> dict[int, tuple[float, str]]:
        """One frame. For each true object with references: the best overlap, and the caption of that box."""
        truth, found = self._regions(true), self._regions([one for one, _ in said])
        self._precision.update([found], [truth])
        overlaps, matches = torch.nn.functional.pad(box_iou(truth["boxes"], found["boxes"]), (0, 1)), {}
        for subject, texts in references.items():
            overlap = float(overlaps[subject].max())
            matches[subject] = overlap, said[int(overlaps[subject].argmax())][1] if overlap else ""
            self._cases.append((list(map(_tokens, texts)), _tokens(matches[subject][1]), overlap))
        return matches

    def table(self) -> Table:
        from pycocoevalcap.bleu.bleu import Bleu
        from pycocoevalcap.cider.cider import Cider
        from pycocoevalcap.meteor.meteor import Meteor
        from pycocoevalcap.rouge.rouge import Rouge

        references, captions, overlaps = zip(*self._cases, strict=True)
        truth, said = dict(enumerate(references)), {index: [text] for index, text in enumerate(captions)}
        scores = {f"BLEU-{n}": each for n, each in enumerate(Bleu(4).compute_score(truth, said, 0)[1], 1)}
        scorers = {"CIDEr": Cider, "ROUGE-L": Rouge} | ({"METEOR": Meteor} if shutil.which("java") else {})
        scores |= {name: scorer().compute_score(truth, said)[1] for name, scorer in scorers.items()}
        rows = []
        for least in _IOUS:
            counted = (np.array(overlaps) >= least) & (np.array(overlaps) > 0)
            rows.append([str(least), *(f"{100 * np.mean(counted * each):.1f}" for each in scores.values())])
        title = f"{len(captions)} objects; mAP at IoU 0.5: {100 * self._precision.compute()['map_50']:.1f}"
        return Table(title, ["IoU", *scores], rows)
