"""The baseline for a recording: stock DETR at 480 px on every third frame, and nothing else."""

import sys
from pathlib import Path

import torch
from transformers import AutoImageProcessor, AutoModelForObjectDetection

from refer_nodes.frame import Frame
from refer_nodes.inputs import InputOptions, open_input
from refer_nodes.nn.hub import model_folder

if __name__ == "__main__":
    folder = model_folder("facebook/detr-resnet-50")
    processor = AutoImageProcessor.from_pretrained(folder, size={"shortest_edge": 480, "longest_edge": 800})
    model = AutoModelForObjectDetection.from_pretrained(folder).eval()
    for number, capture in enumerate(open_input(Path(sys.argv[1]), InputOptions())):  # type: ignore[arg-type]
        if number % 3 == 0 and isinstance(frame := capture.decode(), Frame):
            with torch.inference_mode():
                processor.post_process_object_detection(model(**processor(images=frame.color, return_tensors="pt")))
