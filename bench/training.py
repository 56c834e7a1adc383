"""Training on rooms in ScanNet's formats: what the cache gains, and what preparing them takes."""

import subprocess
import sys
import tempfile
from pathlib import Path

from bench.timing import Setup, each_ms, row
from refer_nodes.grounding.grounder import Grounder
from training.grounder.losses import grounder_losses
from training.rendering.library import MeshLibrary
from training.scannet.dataset import ScanNet
from training.scannet.descriptions import read_utterances
from training.scannet.export import export_rooms
from training.scannet.grounding import Task, scan_batches
from training.schedule import Schedule

# Not `ru_maxrss`, which starts at the parent's.
_PEAK = """import re, sys
from training.cli import main
main(sys.argv[1:])
print(re.findall(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[0])"""


def _epoch_ms(data: ScanNet, scenes: Path, folder: Path) -> float:
    """Forward and backward, with the shipped grounder, and the third epoch's time."""
    grounder = Grounder(device="cpu", eager=True)
    network, utterances = grounder.network.train(), read_utterances(data.root / "ScanRefer_filtered_train.json", scenes)
    assert network.ap
    network.ap.encoder.requires_grad_(False)
    batches = scan_batches(Task(data, utterances, "true"), network, grounder.vectors, Schedule(1, 0), 8, folder)
    steps = each_ms(
        lambda number: grounder_losses(network, batches(number))["loss"].backward(), range(3 * len(batches))
    )
    return sum(steps[-len(batches) :])


def training(setup: Setup) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        export_rooms(root := folder / "scannet", 4, 200, MeshLibrary(None), 0.025, 0)
        scenes = root / "scannetv2_train.txt"
        cached, uncached = (_epoch_ms(ScanNet(root, cache), scenes, folder) for cache in (folder / "cache", None))
        names = scenes.read_text().split()
        vertices = sum(len(ScanNet(root, None).scan(one).cloud) for one in names) // len(names)
        row(f"A grounder epoch from the cache, against none; scans of {vertices:,} vertices", cached, uncached)
        for number in range(10 * len(names)):  # the same scans under more names
            source, copy = names[number % len(names)], f"copy{number}"
            (root / "scans" / copy).mkdir()
            for path in (root / "scans" / source).iterdir():
                (root / "scans" / copy / path.name.replace(source, copy)).symlink_to(path)
        for count in (len(names), 10 * len(names)):
            scenes.write_text("\n".join(f"copy{number}" for number in range(count)))
            arguments = ["prepare", f"--scannet={root}", f"--scenes={scenes}", f"--cache={folder / str(count)}"]
            printed = subprocess.run([sys.executable, "-c", _PEAK, *arguments], capture_output=True, check=True).stdout
            row(f"Peak memory in preparing {count} scans", int(printed.split()[-1]) / 1024, unit="MB")
