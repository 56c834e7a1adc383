"""Dense captions scored as in Scan2Cap's paper, but with 2D boxes, as in RGBD2Cap's.

Punctuation and the marks of a sentence's start and end count as words. An object that no box overlaps enough is
scored with an empty caption. BLEU is that of the whole corpus, not a mean over sentences.
"""

import shutil
from collections.abc import Mapping, Sequence
from typing import Any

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
References = Sequence[Sequence[str]]  # one object's descriptions, as tokens
_IOUS = (0.0, 0.25, 0.5)
_REFERENCE_TOKENS = 30


def dense_captions(captioner: PaperCaptioner, frame: Frame, given: list[Detection] | None) -> Said:
    features = captioner.look(frame)
    found = captioner.detect(frame, features) if given is None else given
    texts = captioner.describe(frame, [one.box for one in found], features)
    return [(one, text) for one, (text, _) in zip(found, texts, strict=True)]


def _marked(tokens: Sequence[str]) -> str:
    return " ".join(["sos", *tokens, "eos"])


def language_scores(references: Sequence[References], captions: Sequence[str], meteor: Any = None) -> dict[str, float]:
    """One caption for each object; that of a missed one is empty. `meteor` is a scorer, which is slow to start."""
    from pycocoevalcap.bleu.bleu import Bleu
    from pycocoevalcap.cider.cider import Cider
    from pycocoevalcap.rouge.rouge import Rouge

    truth = {index: [_marked(one[:_REFERENCE_TOKENS]) for one in own] for index, own in enumerate(references)}
    said = {index: [_marked(split_words(text))] for index, text in enumerate(captions)}
    scores = {f"BLEU-{n}": score for n, score in enumerate(Bleu(4).compute_score(truth, said, 0)[0], 1)}
    scorers = {"CIDEr": Cider(), "ROUGE-L": Rouge()} | ({"METEOR": meteor} if meteor else {})
    return scores | {name: float(scorer.compute_score(truth, said)[0]) for name, scorer in scorers.items()}


class DenseScores:
    def __init__(self, by_family: bool = True) -> None:
        from torchmetrics.detection import MeanAveragePrecision

        try:
            self._precision = MeanAveragePrecision(iou_thresholds=[0.5])
        except ModuleNotFoundError as error:
            raise InputError("caption scores need the evaluation extra: pip install -e '.[evaluation]'") from error
        self._by_family = by_family
        self._classes: dict[str, int] = {}
        self._cases: list[tuple[References, str, float]] = []

    def _regions(self, found: list[Detection]) -> dict[str, torch.Tensor]:
        names = (prior(one.label).family if self._by_family else one.label for one in found)
        return {
            "boxes": torch.tensor([one.box for one in found]).float().reshape(-1, 4),
            "labels": torch.tensor([self._classes.setdefault(name, len(self._classes)) for name in names]).long(),
            "scores": torch.tensor([one.score for one in found]),
        }

    def add(
        self, true: list[Detection], references: Mapping[int, References], said: Said
    ) -> dict[int, tuple[float, str]]:
        """One frame. For each true object with references: the best overlap, and the caption of that box."""
        truth, found = self._regions(true), self._regions([one for one, _ in said])
        self._precision.update([found], [truth])
        overlaps, matches = torch.nn.functional.pad(box_iou(truth["boxes"], found["boxes"]), (0, 1)), {}
        for subject, texts in references.items():
            overlap = float(overlaps[subject].max())
            matches[subject] = overlap, said[int(overlaps[subject].argmax())][1] if overlap else ""
            self._cases.append((texts, matches[subject][1], overlap))
        return matches

    def miss(self, references: References) -> None:
        """An object that is in no frame."""
        self._cases.append((references, "", 0.0))

    def table(self) -> Table:
        from pycocoevalcap.meteor.meteor import Meteor

        references, captions, overlaps = zip(*self._cases, strict=True)
        meteor, rows = Meteor() if shutil.which("java") else None, []
        for least in _IOUS:
            counted = [text if overlap > least else "" for text, overlap in zip(captions, overlaps, strict=True)]
            scores = language_scores(references, counted, meteor)
            rows.append([str(least), *(f"{100 * score:.1f}" for score in scores.values())])
        title = f"{len(captions)} objects; mAP at IoU 0.5: {100 * self._precision.compute()['map_50']:.1f}"
        return Table(title, ["IoU", *scores], rows)
