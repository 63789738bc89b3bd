import sys

from zoomqa.cli import main

sys.exit(main())
