"""The colour model with whole blends left out, also with the choice of its form and its intervals nested."""

from collections import Counter

import numpy as np
import pandas as pd

import lcdesign
from benchmarks import markdown
from lcdesign.formulation.fitting.refit import colour_data
from lcdesign.formulation.models.model import MixtureModel
from lcdesign.parallel import map_chunks

COMPONENTS = ["COC", "CC", "CP"]
PAPER_TABLE_3 = {"20:25:55": 549.9, "30:20:50": 498.8}


def without_blend(rows: np.ndarray) -> pd.DataFrame:
    data = colour_data().dropna()
    model = lcdesign.mixture_fit(data.drop(index=rows))
    shipped_form = lcdesign.mixture_fit(data.drop(index=rows), model=MixtureModel.load("cholesteric").chosen)
    return pd.concat(
        lcdesign.mixture_predict(data.loc[rows], fit).assign(how=how, form=fit.chosen, blend=rows[0])
        for how, fit in (("The shipped form", shipped_form), ("Form chosen inside each fold", model))
    )


def main() -> None:
    results = pd.concat(map_chunks(without_blend, colour_data().dropna().groupby(COMPONENTS).indices.values()))
    table = []
    for how, rows in results.groupby("how", sort=False):
        measured = rows["input_wavelength_nm"]
        misses = (rows["wavelength_nm"] - measured).groupby(rows["blend"]).mean()
        covered = measured.between(rows["wavelength_nm_lo"], rows["wavelength_nm_hi"]).mean()
        forms = Counter(rows.drop_duplicates("blend")["form"])
        table.append(
            {
                "Model": how,
                "RMSE, nm": f"{(misses**2).mean() ** 0.5:.2f}",
                "Covered": f"{covered:.0%}",
                "Forms": dict(forms),
            }
        )
    print(markdown(table), markdown(MixtureModel.load("cholesteric").report.to_dict("records")), sep="\n")
    for blend, measured in PAPER_TABLE_3.items():
        predicted = lcdesign.color(blend)["wavelength_nm"][0]
        print(f"{blend}: {predicted} nm against {measured} ({predicted / measured - 1:+.2%})")


if __name__ == "__main__":
    main()
