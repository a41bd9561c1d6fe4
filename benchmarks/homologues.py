"""Along held-out series: the step from one homologue to the next, and what two measured members are worth."""

import argparse

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

import lcdesign
from benchmarks import markdown
from benchmarks.database import database_table
from benchmarks.held_out import PAPERS, SEEDS, Fold
from lcdesign.molecules.standard import require_molecule
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.series.choosing import for_compounds


def along(members: pd.DataFrame, name: str, model: MoleculeModel, rng: np.random.Generator) -> list[pd.DataFrame]:
    """One table for each line of four or more homologues that a template makes."""
    tables, truth = [], members.set_index("key")[name]
    for template in for_compounds([require_molecule(smiles) for smiles in members["smiles"]], "both")[0]:
        rows = lcdesign.series(template.text, "1-24", model=model)
        rows["truth"] = [truth.get(require_molecule(smiles).key) for smiles in rows["smiles"]]
        rows = rows.dropna(subset="truth")
        truth = truth.drop([require_molecule(smiles).key for smiles in rows["smiles"]])
        if len(rows) >= 4:
            made = rng.choice(len(rows), 2, replace=False)
            measured = pd.DataFrame({"n": rows["n"].iloc[made], name: rows["truth"].iloc[made]})
            anchored = lcdesign.series(template.text, list(rows["n"]), measured=measured, model=model)
            tables.append(
                pd.DataFrame(
                    {
                        "truth": rows["truth"].to_numpy(float),
                        "alone": rows[name].to_numpy(),
                        "anchored": anchored[name],
                        "half_width": anchored[f"{name}_hi"] - anchored[name],
                        "flat": measured[name].mean(),
                        "is_made": np.isin(np.arange(len(rows)), made),
                    }
                )
            )
    return tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=SEEDS)
    seeds, rng, table = parser.parse_args().seeds, np.random.default_rng(0), []
    for name in ("clearing_c", "melting_c"):
        lines = []
        for seed in seeds:
            for fold in (Fold(PAPERS, seed, number) for number in range(5)):
                model, unseen = fold.model(), database_table().iloc[fold.rows()[1]].dropna(subset=name)
                for _, members in unseen.groupby("series"):
                    lines += along(members, name, model, rng) if len(members) >= 4 else []
        steps = pd.concat(line[["truth", "alone"]].diff().dropna() for line in lines)
        rest = pd.concat(lines).query("not is_made")
        errors = rest[["alone", "anchored", "flat"]].sub(rest["truth"], axis=0).abs()
        table.append(
            {
                "Target": name,
                "Series": len(lines) // len(seeds),
                "Step MAE": f"{(steps['alone'] - steps['truth']).abs().mean():.1f}",
                "Flat line's": f"{steps['truth'].abs().mean():.1f}",
                "Step rank correlation": f"{spearmanr(steps['alone'], steps['truth'])[0]:.2f}",
                "MAE alone": f"{errors['alone'].mean():.1f}",
                "With two measured": f"{errors['anchored'].mean():.1f}",
                "Their mean": f"{errors['flat'].mean():.1f}",
                "Covered": f"{(errors['anchored'] <= rest['half_width']).mean():.0%}",
            }
        )
    print(markdown(table))


if __name__ == "__main__":
    main()
