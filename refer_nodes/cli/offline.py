"""The commands that need no ROS: map, ground, caption and teach."""

import argparse
from dataclasses import replace
from pathlib import Path

from refer_nodes.api import Refer
from refer_nodes.cli.printing import emit, emit_answer
from refer_nodes.errors import InputError
from refer_nodes.frame import Keyframe
from refer_nodes.grounding.answer import Answer
from refer_nodes.grounding.query import query_words
from refer_nodes.inputs import InputOptions
from refer_nodes.lines import object_line
from refer_nodes.mapping.storage import check_is_map, load_map, save_map
from refer_nodes.perception.config import PerceptionConfig
from refer_nodes.scene import ObjectId, Scene
from refer_nodes.sources.topics import named_topics
from refer_nodes.viz.style import marks


def refer_for(args: argparse.Namespace, **weights: Path | None) -> Refer:
    if args.depth_scale is not None and not 0 < args.depth_scale < 1e9:
        raise InputError(f"--depth-scale is the depth units in a metre, such as 1000, not {args.depth_scale:g}")
    settings = ("extra_labels", "classes_folder", "segmenter_weights", "pointgroup_weights")
    perception = PerceptionConfig(**{name: getattr(args, name) for name in settings})
    tf_topic = args.tf_topic and "/" + args.tf_topic.lstrip("/")
    topics = named_topics(lambda name, _: getattr(args, name), "")
    options = InputOptions(topics, args.map_frame, args.depth_scale, tf_topic)
    return Refer(
        args.device,
        replace(perception, detector=args.detector or perception.detector),
        options,
        progress=True,
        **weights,
    )


class _Picture:
    """What `--png` asks for, if it does."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        if path:
            from refer_nodes.viz.result import BestViews

            self._views = BestViews()

    def __call__(self, keyframe: Keyframe) -> None:
        if self._path:
            self._views.see(keyframe)

    def draw(self, scene: Scene, captions: dict[ObjectId, str], answer: Answer | None = None) -> None:
        if self._path:
            from refer_nodes.viz.result import draw_result

            draw_result(self._path, scene, captions, answer, self._views)


def map_command(args: argparse.Namespace) -> int:
    check_is_map(args.output)  # before the long work
    picture = _Picture(args.png)
    scene = refer_for(args).map(args.input, picture)
    save_map(scene, args.output)
    for item in scene.things:
        emit(item.to_json(), object_line(item), args.json)
    picture.draw(scene, {})
    return 0


def edit_command(args: argparse.Namespace) -> int:
    from refer_nodes.map_file import edit_saved
    from refer_nodes.mapping.editing import ACTIONS

    ids, name = (args.words[:1], args.words[1:]) if ACTIONS[args.action].takes_name else (args.words, [])
    emit({}, edit_saved(args.map, args.action, ids, " ".join(name)), as_json=False)
    return 0


def ground_command(args: argparse.Namespace) -> int:
    refer = refer_for(args, grounder_weights=args.weights, glove=args.glove)
    if args.batch:
        from refer_nodes.cli.batch import answer_batch

        if args.input or args.png:
            raise InputError("--batch takes its scenes from the file, and draws nothing: leave out INPUT and --png")
        answer_batch(refer, args.batch, args.json)
        return 0
    if args.input is None:
        raise InputError("give INPUT and TEXT, or --batch FILE")
    query_words(args.text)  # refuse a bad description before the long work
    picture = _Picture(args.png)
    scene = refer.map(args.input, picture)
    answer = refer.ground(scene, args.text)
    status = emit_answer(answer, args.json)
    if args.png:
        captions = refer.captioner.caption(scene, [match.id for match in marks(answer)])
        picture.draw(scene, {caption.object.id: caption.text for caption in captions}, answer)
    return status


def caption_command(args: argparse.Namespace) -> int:
    refer, picture = refer_for(args, captioner_weights=args.weights), _Picture(args.png)

    def observe(keyframe: Keyframe) -> None:
        picture(keyframe)
        refer.captioner.observe(keyframe)

    scene = refer.map(args.input, observe)
    captions = refer.captioner.caption(scene)
    for caption in captions:
        emit(caption.to_json(), f"{caption.object.label} {caption.object.id}: {caption.text}", args.json)
    picture.draw(scene, {caption.object.id: caption.text for caption in captions})
    return 0


def teach_command(args: argparse.Namespace) -> int:
    from refer_nodes.own_classes import OwnClasses
    from refer_nodes.sources.image_files import read_color

    examples = [read_color(path) for path in args.images]
    own = OwnClasses(PerceptionConfig(classes_folder=args.classes_folder), args.device)
    saved = load_map(args.map) if args.map else None
    emit({}, own.teach(args.name, examples, (lambda: own.applied(saved)) if saved else None), as_json=False)
    return 0
