"""On held-out papers: does a search find their compounds, and what are a few of them worth? And Δε and enthalpy."""

import argparse
from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

import lcdesign
from benchmarks import markdown
from benchmarks.database import database_table, training_rows
from benchmarks.held_out import PAPERS, SEEDS, Fold
from lcdesign.design.goal_reading import parse_goal
from lcdesign.design.judging import RANKING, Facts, judge
from lcdesign.design.molecule_facts import narrow_widths
from lcdesign.learn.validation import grouped_splits
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import Workers, map_chunks, one_thread
from lcdesign.phases import KINDS
from lcdesign.quantities import OF_COMPOUNDS
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.teaching import taught
from lcdesign.screening.training import default_method
from lcdesign.screening.training.refit import fit_further, further_rows
from lcdesign.screening.training.rows import Rows
from lcdesign.screening.training.train import Method

DECOYS, MADE = 300, 3


def _papers(fold: Fold) -> dict[str, np.ndarray]:
    """The held-out rows of each paper."""
    found: dict[str, list[int]] = {}
    for row in fold.rows()[1]:
        for paper in training_rows().papers[row]:
            found.setdefault(paper, []).append(row)
    return {paper: np.array(rows) for paper, rows in found.items()}


@cache
def _decoys() -> list:
    """From the built-in library, less all that were ever measured."""
    measured, rng, found = set(database_table()["key"]), np.random.default_rng(0), []
    for shape in ("rod", "bent-core", "dimer"):
        library = lcdesign.build_library(shapes=shape)
        made = (require_molecule(one.smiles) for one in library.members(rng.choice(library.size, DECOYS).tolist()))
        found += [molecule for molecule in made if molecule.key not in measured]
    return found


def _ranks(model: MoleculeModel, molecules: list, kind: str) -> np.ndarray:
    """From the structures alone. Higher is better."""
    prediction = model.predict(model.featuriser.describe(molecules))
    chances = prediction.phases | {"lc": prediction.estimates["lc"].value}
    judged = judge(parse_goal(kind), Facts({}, chances, narrow_widths(model)))
    return judged.ranking([not why for why in prediction.objections]).groupby(RANKING).ngroup().to_numpy()


def _share_beaten(ranks: np.ndarray, decoys: np.ndarray) -> np.ndarray:
    return ((ranks[:, None] > decoys) + 0.5 * (ranks[:, None] == decoys)).mean(axis=1)


def among_decoys(fold: Fold) -> pd.DataFrame:
    """For each paper and phase: its compounds that have it, ranked among decoys as `design library` ranks."""
    table, molecules, model, rows = database_table(), training_rows().molecules, fold.model(), []
    test = fold.rows()[1]
    unseen = table.iloc[test]
    for kind in KINDS:
        has = unseen[kind].where(unseen["phases_measured"])
        hidden, lacking = test[has == 1], test[(has == 0) | (unseen["lc"] == 0)]
        ranks = _ranks(model, [*(molecules[row] for row in (*hidden, *lacking)), *_decoys()], kind)
        own, measured, unmade = np.split(ranks, [len(hidden), len(hidden) + len(lacking)])
        for members in _papers(fold).values():
            if (is_member := np.isin(hidden, members)).any():
                beaten = _share_beaten(own[is_member], measured)
                rows.append(
                    {
                        "Phase": kind,
                        "Beats of those that lack it, %": beaten.mean(),
                        "Above nine in ten of them, %": (beaten > 0.9).mean(),
                        "Beats of the library's, %": _share_beaten(own[is_member], unmade).mean(),
                    }
                )
    return pd.DataFrame(rows)


def with_a_few(fold: Fold) -> pd.DataFrame:
    """Each paper's other compounds, before and after the model learns `MADE` of them."""
    table, molecules, model, tables = database_table(), training_rows().molecules, fold.model(), []
    rng = np.random.default_rng(fold.seed)
    families = [*_papers(fold).values()]
    unseen = table.iloc[fold.rows()[1]].query("lc == 1")
    families += [rows.to_numpy() for rows in unseen.groupby("series").groups.values()]
    is_paper = np.arange(len(families)) < len(_papers(fold))
    for rows, of_paper in zip(families, is_paper):
        if len(rows) < MADE + 2:
            continue
        made, rest = np.split(rng.permutation(rows), [MADE])
        known = {name: table[name].to_numpy()[made] for name in ("lc", "melting_c", "clearing_c")}
        features = model.featuriser.describe([molecules[row] for row in made]).features
        kinds = table[list(KINDS)].where(table["phases_measured"]).to_numpy()
        described = model.featuriser.describe([molecules[row] for row in rest])
        frames = {
            when: pd.DataFrame(one.columns(one.predict(described)))
            for when, one in (("before", model), ("after", taught(model, features, known, kinds[made])))
        }
        truth = table.iloc[rest].reset_index(drop=True)
        truth[list(KINDS)] = kinds[rest]
        shares_series = truth["series"].isin(table["series"].iloc[made])
        given = {
            f"{name} given": ~np.isnan(values).all()
            for name, values in (known | dict(zip(KINDS, kinds[made].T))).items()
        }
        truth = truth.assign(of_paper=of_paper, homologue=shares_series, **given)
        tables.append(pd.concat([truth, *(frame.add_prefix(f"{when} ") for when, frame in frames.items())], axis=1))
    return pd.concat(tables)


def _gains(rows: pd.DataFrame) -> list[dict]:
    table = []
    groups = {
        "Other series of the paper": rows[rows["of_paper"] & ~rows["homologue"]],
        "Homologues": rows[rows["homologue"]],
    }
    for who, group in groups.items():
        for name in ("clearing_c", "melting_c", "lc", "nematic", "smectic"):
            own = group[group[f"{name} given"] & group[name].notna()]
            if name.endswith("_c"):
                scores = [f"{(own[f'{when} {name}'] - own[name]).abs().mean():.1f}" for when in ("before", "after")]
                inside = (own[name].between(own[f"{w} {name}_lo"], own[f"{w} {name}_hi"]) for w in ("before", "after"))
                covered = " to ".join(f"{one.mean():.0%}" for one in inside)
            else:
                scores = [
                    f"{roc_auc_score(own[name], own[f'{w} p_{name}'].fillna(0.5)):.2f}" for w in ("before", "after")
                ]
                covered = ""
            target = f"{name}, {'MAE' if name.endswith('_c') else 'AUC'}"
            table.append(
                {
                    "Of": who,
                    "Target": target,
                    "Rows": len(own),
                    "Before": scores[0],
                    "After": scores[1],
                    "Covered": covered,
                }
            )
    return table


def _further_fold(job: tuple[str, str, int, int, bool]) -> pd.DataFrame:
    name, split, seed, number, with_intervals = job
    rows = further_rows(name)
    groups = {
        "random": np.arange(len(rows.series)),
        "series": rows.series,
        "sources": [(*p, "")[0] for p in rows.papers],
    }
    train, test = grouped_splits(np.array(groups[split]), 5, seed)[number]
    if split == "sources":  # a compound that a held-out source also gives is not trained on
        held = {paper for row in test for paper in rows.papers[row][:1]}
        train = np.array([row for row in train if held.isdisjoint(rows.papers[row])])
    unseen, truth = [rows.molecules[row] for row in test], rows.numbers[name]
    frame = pd.DataFrame({"truth": truth[test], "median": np.median(truth[train])})
    if with_intervals:
        model = fit_further(rows.take(train), Workers(1))
        estimate = model.predict(model.featuriser.describe(unseen)).estimates[name]
        return frame.assign(value=estimate.value, low=estimate.low, high=estimate.high, in_domain=estimate.in_domain)
    featuriser = Method().featuriser([name])
    every = replace(Rows.of(rows, featuriser.describe(rows.molecules), featuriser), y=truth)
    with one_thread():
        predictor = default_method.fit_number(every.take(train), OF_COMPOUNDS[name], 0)
    return frame.assign(value=predictor.predict(every.features.take(test)))


def further_scores(name: str, split: str, seed: int = SEEDS[0], folds: int = 5, with_intervals: bool = False) -> dict:
    jobs = [(name, split, seed, number, with_intervals) for number in range(folds)]
    rows = pd.concat(map_chunks(_further_fold, jobs, Workers(1 if folds == 1 else None)))
    errors = rows["value"] - rows["truth"]
    scores = {"RMSE": (errors**2).mean() ** 0.5, "MAE": errors.abs().mean()}
    scores["The median's MAE"] = (rows["median"] - rows["truth"]).abs().mean()
    if with_intervals:
        scores["RMSE in the domain"] = (errors[rows["in_domain"]] ** 2).mean() ** 0.5
        scores["In the domain, %"] = 100 * rows["in_domain"].mean()
        scores["Covered, %"] = 100 * rows["truth"].between(rows["low"], rows["high"]).mean()
        scores["Median half-width"] = (rows["high"] - rows["value"]).median()
    return {key: round(float(value), 2 if value < 20 else 0) for key, value in scores.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["decoys", "own", "further"])
    parts, folds = parser.parse_args().parts, [Fold(PAPERS, seed, number) for seed in SEEDS for number in range(5)]
    if "decoys" in parts:
        by_phase = pd.concat(map_chunks(among_decoys, folds, Workers())).groupby("Phase", sort=False)
        table = (100 * by_phase.mean()).round().astype(int).assign(Papers=by_phase.size() // len(SEEDS))
        print(markdown(table.reset_index().to_dict("records")))
    if "own" in parts:
        print(markdown(_gains(pd.concat(map_chunks(with_a_few, folds, Workers())))))
    if "further" in parts:
        asked = [("delta_eps", "random"), ("delta_eps", "sources"), ("enthalpy_kj_mol", "series")]
        scores = [{"Target": n, "Held out": s, **further_scores(n, s, with_intervals=True)} for n, s in asked]
        print(markdown(scores))


if __name__ == "__main__":
    import_module("benchmarks.design").main()  # workers cannot import from __main__
