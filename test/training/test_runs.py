"""The loop that every model trains in, and its configurations."""

import subprocess
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from training.cli import _parser, main
from training.commands.options import schedule
from training.configuration import BUNDLED, read_runs
from training.fit import fit
from training.schedule import Schedule, in_epochs

TWO_PROCESSES = """
import sys, torch
from pathlib import Path
from training.fit import fit
from training.schedule import Schedule

def batch(number):
    return torch.randn(4, 3, generator=torch.Generator().manual_seed(number))

torch.manual_seed(0)
network, folder = torch.nn.Linear(3, 1), Path(sys.argv[1])
plan = Schedule(5, 0.1, device="cpu", devices=2)
fit(network, batch, lambda x: {"loss": (network(x) - 1).square().mean()}, plan, folder)
torch.save(network.weight, folder / "weight")
"""


def batch(number):
    return torch.randn(4, 3, generator=torch.Generator().manual_seed(number))


def trained(make_batch, plan, folder, dropout=0.0):
    torch.manual_seed(0)
    network = torch.nn.Sequential(torch.nn.Dropout(dropout), torch.nn.Linear(3, 1))
    fit(network, make_batch, lambda inputs: {"loss": (network(inputs) - 1).square().mean()}, plan, folder)
    return network[1].weight


@pytest.mark.parametrize("optimizer", ["adamw", "adam"])
@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(tmp_path, optimizer):
    plan = Schedule(10, 0.1, checkpoint_steps=4, optimizer=optimizer, decay=0.5, decay_epochs=1, epoch_steps=3)

    def run(folder, dies_at=None):
        def mortal(number):
            if number == dies_at:
                raise MemoryError
            return batch(number)

        return trained(mortal, plan, tmp_path / folder, dropout=0.3)

    with pytest.raises(MemoryError):
        run("broken", dies_at=6)
    assert torch.equal(run("broken", dies_at=2), run("whole"))


def test_a_finished_run_goes_on_to_more_steps(tmp_path):
    numbers = []
    for steps in (3, 3, 7):
        trained(lambda number: numbers.append(number) or batch(number), Schedule(steps, 0.1), tmp_path)
    assert numbers == list(range(7))


@pytest.mark.slow
def test_two_processes_match_one_with_both_batches(tmp_path):
    (script := tmp_path / "run.py").write_text(f"import sys; sys.path.insert(0, {str(Path.cwd())!r})" + TWO_PROCESSES)
    subprocess.run([sys.executable, script, tmp_path / "two"], check=True, timeout=240, capture_output=True)
    plan = Schedule(5, 0.1, device="cpu")
    alone = trained(lambda step: torch.cat([batch(2 * step), batch(2 * step + 1)]), plan, tmp_path / "one")
    torch.testing.assert_close(torch.load(tmp_path / "two" / "weight"), alone)


@given(st.integers(1, 60), st.integers(1, 9), st.integers(0, 3))
def test_an_epoch_takes_everything_once(count, size, epoch):
    batches = -(-count // size)
    taken = [index for n in range(batches) for index in in_epochs(count, size, 0, epoch * batches + n)]
    assert sorted(taken) == list(range(count))


@pytest.mark.parametrize("name", sorted(path.stem for path in BUNDLED.glob("*.yaml")))
def test_bundled_configurations_parse(name):
    assert {bool(_parser().parse_args(run).out) for run in read_runs(name)} == {True}


def test_the_paper_configurations_hold_the_papers_settings():
    grounder, captioner = (schedule(_parser().parse_args(*read_runs(n))) for n in ("paper-scanrefer", "paper-rgbd2cap"))
    assert (grounder.optimizer, grounder.learning_rate, grounder.batch) == ("adam", 0.0005, 32)
    plan = grounder.over(100)
    assert [plan.steps, *map(plan.rate, (0, 999, 1000, 2999))] == [3000, 1, 1, 0.9, pytest.approx(0.81)]
    assert schedule(_parser().parse_args([*read_runs("paper-scanrefer")[0], "--steps=2"])).over(100).steps == 2
    assert (captioner.learning_rate, captioner.weight_decay, captioner.batch, captioner.epochs) == (5e-4, 1e-4, 14, 100)
    assert _parser().parse_args(*read_runs("paper-nr3d")).network == {"use_glp": False}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("steps: 3", "must name a `command`"),
        ("command: [", "cannot read"),
        ("command: grounder\nnetwork: {depth: 3}", "no setting 'depth'"),
        ("command: grounder\nnetwork: {dim: wide}", "dim"),
        ("command: grounder\nnetwork: {coattention_dim: 50}", "divisible by num_heads"),
        ("command: grounder\ndescriptions: some.json", "--descriptions needs --scannet"),
        ("command: captioner\nepochs: 2", "has no epochs"),
    ],
)
def test_bad_configurations(tmp_path, capsys, content, cause):
    (tmp_path / "run.yaml").write_text(content)
    assert main(["train", str(tmp_path / "run.yaml"), "--out", str(tmp_path)]) == 2
    assert cause in capsys.readouterr().err
