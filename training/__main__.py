import os
import sys

if not sys.stderr.isatty():
    os.environ.setdefault("TQDM_DISABLE", "1")  # tqdm reads it when it is imported

from training.cli import main

sys.exit(main())
