"""`torchrun -m training RECIPE ...` runs uw-train on several devices."""

import sys

from training.cli import main

sys.exit(main())
