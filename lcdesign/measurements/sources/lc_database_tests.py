"""The fifth of the WULAB-SJTU compilation that its authors kept for testing."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from lcdesign.measurements.merging import Measurement
from lcdesign.measurements.sources import lc_database

DATASET = replace(
    lc_database.DATASET,
    name="lc-database-tests",
    sha256={
        "Test_LC_nonLC_2025.csv": "209ff8dee593f314da62c497b79673fec8a6e18757ca2d7695ddc7181746e4b2",
        "Testing_Melting_T.csv": "988212bcecfa1d275f1138ba429eb654a99f77e769098c12651bb91bac42f09f",
        "ClearingT_Testing.csv": "c943d6a70240688ee3084d5f17b804f4ce1e7c52fabc46600801241f53c3c183",
    },
)


def measurements(counts: Counter[str]) -> Iterator[Measurement]:
    return lc_database.read_files(DATASET, counts)


def measured_only(counts: Counter[str]) -> Iterator[Measurement]:
    return lc_database.read_files(DATASET, counts, with_presumed=False)
