"""Every algorithm: the `ALGORITHM` of each file in this folder."""

from pathlib import Path

from tdtui.algorithms.exploration.catalogue import records_in
from tdtui.algorithms.record import Algorithm

ALGORITHMS: dict[str, Algorithm] = records_in(Path(__file__).parent, "tdtui.algorithms", "ALGORITHM")
