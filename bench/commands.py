"""Through `refer3d`, as whole processes."""

import json
import sys
import tempfile
from pathlib import Path

from bench.inputs import QUERIES, QUERY, scene_of
from bench.timing import Setup, process_ms, row
from refer_nodes.cli.demo import RECORDING
from refer_nodes.mapping.storage import save_map

REFER3D = Path(sys.executable).with_name("refer3d")


def start(setup: Setup) -> None:
    row("`refer3d --help`", min(process_ms(REFER3D, "--help") for _ in range(3)))
    with tempfile.TemporaryDirectory() as folder:
        for count in (100, 10_000):
            save_map(scene_of(count), path := Path(folder, "map"))
            times = [process_ms(REFER3D, "ground", path, QUERY, "--device", setup.device) for _ in range(2)]
            row(f"Start to first answer, on a saved map of {count:,} objects", min(times) / 1000, unit="s")


def recording(setup: Setup) -> None:
    bag, texts = setup.recording or RECORDING, list(QUERIES)
    if setup.queries:
        texts = [json.loads(line)["text"] for line in setup.queries.read_text().splitlines() if line.strip()]
    with tempfile.TemporaryDirectory() as folder:
        batch = Path(folder, "batch.jsonl")
        batch.write_text("".join(json.dumps({"scene": str(bag.resolve()), "text": text}) + "\n" for text in texts))
        ours = process_ms(REFER3D, "ground", "--batch", batch, "--device", setup.device)
    baseline = process_ms(sys.executable, "-m", "bench.stock_detr", bag)
    row(f"The recording mapped, and {len(texts)} queries answered", ours / 1000, baseline / 1000, "s")
