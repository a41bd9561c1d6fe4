"""A model's features for a few fixed molecules, which show on opening whether it would still give its old numbers."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from rdkit import rdBase

from lcdesign.molecules.standard import require_molecule
from lcdesign.screening.featuriser import Described, Featuriser
from lcdesign.storage import stored

# Small, and between them of every shape and most kinds of ring, link and group. None comes from a user's data.
_SMILES = (
    "CCCCOc1ccc(C(=O)Oc2ccc(C#N)c(F)c2)cc1",
    "C/C=C/C1CCC(c2ncc(OC[C@H](C)CC)cn2)CC1",
    "CCOc1ccc(N=Cc2ccc(Cl)c(C(=O)Oc3ccc([N+](=O)[O-])cc3)c2)cc1",
    "Cc1cc(OCCCOc2ccc(N=Nc3ccccc3)cc2)ccc1-c1ccc(N=C=S)cc1",
    "CCOc1c(OCC)c(OCC)c(OCC)c(OCC)c1OCC",
    "CC(=O)OC1CCC2C(=CCC3C(C(=O)O)CCC32)C1",
    "CC/C=C\\COc1cc(C(=O)NC)ccc1C#Cc1ccc(C(F)(F)F)s1",
    "CCCC(=O)OC1CCC2(C)C(=CCC3C2CCC2(C)C(C(C)CCCO)CCC32)C1",
    "CCCCCCCCOC1OC(CO)C(O)C(O)C1O",
    "CCCCOc1cc(C(=O)O)ccc1OCCC(F)(F)C(F)(F)F",
)


def _checksums(described: Described) -> dict[str, int]:
    counts = described.features.counts
    return {name: zlib.crc32(own.items.astype("<u8").tobytes()) for name, own in counts.items()}


def _described(featuriser: Featuriser, smiles: Sequence[str]) -> Described:
    own = np.zeros((len(smiles), len(featuriser.own_columns)))
    return featuriser.describe([require_molecule(text) for text in smiles], own)


@stored("probe molecules")
@dataclass(frozen=True)
class Probes:
    smiles: Sequence[str]
    values: dict[str, list[float]]  # for each descriptor
    fingerprints: dict[str, int]  # a checksum of each
    rdkit: str

    @classmethod
    def of(cls, featuriser: Featuriser) -> Self:
        described = _described(featuriser, _SMILES)
        columns = zip(featuriser.descriptors, described.features.dense.T)
        values = {name: column.tolist() for name, column in columns if not np.isnan(column).all()}
        return cls(_SMILES, values, _checksums(described), rdBase.rdkitVersion)

    def drift(self, featuriser: Featuriser) -> str:
        """What has changed, and what to do about it; or nothing."""
        described = _described(featuriser, self.smiles)
        names = [name for name in featuriser.descriptors if name in self.values]
        now = described.features.dense[:, described.features.columns(self.values.__contains__)[: len(names)]].T
        then = np.reshape([self.values[name] for name in names], now.shape)
        changed = [names[row] for row in np.flatnonzero(~np.isclose(now, then, 1e-6, 1e-6, equal_nan=True).all(axis=1))]
        if changed and featuriser.slow_columns:
            changed = _beyond_conformer_noise(changed, dict(zip(names, np.abs(now - then) / (np.abs(then) + 1e-6))))
        changed += [
            f"the {name} fingerprint" for name, own in _checksums(described).items() if own != self.fingerprints[name]
        ]
        if not changed:
            return ""
        cure = "train it again, and report this"
        if self.rdkit != rdBase.rdkitVersion:
            cure = (
                f"it was fitted with RDKit {self.rdkit} and this is {rdBase.rdkitVersion}; install that, or train again"
            )
        return f"{', '.join(changed[:5])}{' and more' if changed[5:] else ''} changed for its probe molecules; {cure}"


def _beyond_conformer_noise(changed: list[str], shifts: dict[str, np.ndarray]) -> list[str]:
    """A relaxed conformer differs a little between machines, so 3D descriptors count only if most of them move."""
    from lcdesign.molecules.descriptors.calculation import catalogue

    in_3d = [name for name in shifts if catalogue()[name].is_3d]
    if in_3d and np.nanmedian([shifts[name] for name in in_3d]) < 0.05:
        return [name for name in changed if name not in in_3d]
    return changed
