#!/usr/bin/env bash
# The CUDA tests and timings, on a GPU host with no ROS and no network. Run it from the repository's root.
# It needs pytest, torch, torchvision, timm, transformers, onnx, onnxruntime, scipy, scikit-image, OpenCV, rapidfuzz,
# platformdirs and threadpoolctl. It also tests spconv, and training, where they are installed.
# Its arguments go to pytest.
set -euo pipefail
python -c 'from refer_nodes.nn.devices import describe_device; print(describe_device("cuda"))'
failed=0
python -m pytest --noconftest test/nn/test_sparse.py test/nn/test_devices.py test/nn/test_cuda.py "$@" || failed=1
python -m bench --device cuda --offline
exit $failed
