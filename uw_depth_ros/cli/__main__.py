import sys

from uw_depth_ros.cli.main import main

sys.exit(main())
