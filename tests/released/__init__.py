"""What each release promised, in a folder named after it. `make pin` writes the present version's."""

import json
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(folder.name for folder in HERE.glob("[0-9]*"))


def pinned(release, name):
    return json.loads((HERE / release / f"{name}.json").read_bytes())
