"""Training and scoring RGBD2Cap on ScanRefer's rendered viewpoints."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from tqdm import tqdm

from refer_nodes.captioning.paper.captioner import PaperCaptioner
from refer_nodes.captioning.paper.config import PaperConfig
from refer_nodes.frame import Keyframe
from refer_nodes.geometry.boxes import Box
from refer_nodes.grounding.config import SCANREFER_CLASSES
from refer_nodes.scene import Scene, SceneObject
from refer_nodes.viz.frame_picture import draw_frame
from refer_nodes.viz.style import FOUND
from training.cache import Tensors
from training.captioner.paper import example_of, first_network, fit_paper_captioner
from training.captioner.scores import DenseScores, dense_captions
from training.report import Case, embedded, write_page
from training.scannet.descriptions import Utterance
from training.scannet.views import View
from training.schedule import Schedule


@dataclass(frozen=True)
class _Examples(Sequence[Tensors]):
    """Read when asked for: ScanRefer's would fill 130 GB."""

    views: list[View]
    config: PaperConfig

    def __len__(self) -> int:
        return len(self.views)

    def __getitem__(self, index: Any) -> Any:
        view = self.views[index]
        texts = {view.utterance.object_id: view.utterance.text}
        objects = [(one.label, one.box, texts.get(number, "")) for number, one in view.objects.items()]
        return example_of(view.frame(), objects, self.config)


def train_on_views(config: PaperConfig, views: list[View], schedule: Schedule, folder: Path) -> Path:
    views = [view for view in views if view.utterance.object_id in view.objects]
    words = tuple(sorted({word for view in views for word in view.utterance.words}))
    network = first_network(replace(config, words=words, classes=SCANREFER_CLASSES), schedule.seed)
    return fit_paper_captioner(network, _Examples(views, network.config), schedule, folder)


def report(
    captioner: PaperCaptioner,
    views: list[View],
    utterances: list[Utterance],
    true_boxes: bool,
    folder: Path,
    drawn: int,
) -> str:
    """Each object is scored once, in the first view that shows it, against all of its descriptions."""
    references = defaultdict(list)
    for one in utterances:
        references[one.scene, one.object_id].append(one.tokens)
    shown: dict[tuple[str, int], View] = {}
    for view in views:
        if view.utterance.object_id in view.objects:
            shown.setdefault((view.utterance.scene, view.utterance.object_id), view)
    scores, cases, counts = DenseScores(by_family=False), [], Counter[str]()
    for key in (unseen := [key for key in references if key not in shown]):
        scores.miss(references[key])
    for key, view in tqdm(shown.items(), "Views", leave=False, mininterval=5):
        said, frame, true = view.utterance, view.frame(), list(view.objects.values())
        subject = list(view.objects).index(said.object_id)
        captions = dense_captions(captioner, frame, true if true_boxes else None)
        overlap, text = scores.add(true, {subject: references[key]}, captions)[subject]
        section = "Found at IoU 0.5" if overlap > 0.5 else "Missed"
        if counts[section] < drawn:
            counts[section] += 1
            scene = Scene((SceneObject(0, true[subject].label, Box((0, 0, 0), (0, 0, 0))),))
            picture = draw_frame(Keyframe(frame, {0: true[subject].box}), scene, {}, {0: FOUND})
            cases.append(Case(section, text or "No caption", f"ScanRefer: {said.text}", [embedded(picture)]))
    table = scores.table()
    write_page(folder / "cases.html", "Dense captions", [table], cases)
    hidden = f"{len(unseen)} objects that no viewpoint shows count as missed."
    return "\n".join([table.text(), hidden, f"Cases: {folder / 'cases.html'}"])
