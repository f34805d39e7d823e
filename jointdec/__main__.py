import sys

from jointdec.cli import main

sys.exit(main())
