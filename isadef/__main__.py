import sys

from isadef.cli.main import main

sys.exit(main())
