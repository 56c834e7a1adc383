#!/usr/bin/env bash
# The CUDA tests and timings, on a GPU host with no ROS and no network. Run it from the repository's root.
# It needs pytest, and torch, torchvision, timm, transformers, scipy, scikit-image, OpenCV, rapidfuzz, platformdirs
# and threadpoolctl.
# It uses spconv if that is installed.
set -euo pipefail
python -c 'import torch; print(torch.cuda.get_device_name())'
python -m pytest --noconftest test/nn/test_sparse.py
python -m bench --device cuda --offline
