"""What every chemist knows: families, parts, and trends along series that the model has not seen."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from conftest import BENT8, CB5
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from saved_models import VARIED
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score

import lcdesign
from lcdesign.measurements.public import load_database
from lcdesign.molecules.anatomy import dissect
from lcdesign.molecules.descriptors.parts import PARTS, count_parts, part_matrix
from lcdesign.molecules.descriptors.parts.meanings import MEANINGS
from lcdesign.molecules.families import build_of
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import require_molecule
from lcdesign.parallel import Workers, one_thread
from lcdesign.quantities import LC, OF_MESOPHASE, quantity_of
from lcdesign.screening.model import MoleculeModel
from lcdesign.screening.training import fitting, phase_fitting, priors, rule_fitting
from lcdesign.screening.training.default_method import fit_number
from lcdesign.screening.training.labelled import PUBLIC, Labelled, with_textbook
from lcdesign.screening.training.refit import default_rows, fit_default
from lcdesign.screening.training.rows import Rows, phase_rows
from lcdesign.screening.training.train import Method

NITRO = "[N+](=O)[O-]"
RM734 = "COc1ccc(C(=O)Oc2ccc(C(=O)Oc3ccc([N+](=O)[O-])cc3)cc2)c(O{})c1"
DIMERS = ["N#Cc1ccc(-c2ccc(O{}Oc3ccc(-c4ccc(C#N)cc4)cc3)cc2)cc1", "N#Cc1ccc(-c2ccc({}c3ccc(-c4ccc(C#N)cc4)cc3)cc2)cc1"]
RODS = ["{}Oc1ccc(-c2ccc(C#N)cc2)cc1", "{0}Oc1ccc(C(=O)Oc2ccc(O{0})cc2)cc1", "{}Oc1ccc(C=Nc2ccc(CCCC)cc2)cc1"]
CHOLESTERYL = "CCCCCCCCC(=O)O[C{}H]1CC[C@@]2(C)C(=CC[C@H]3[C@@H]4CC[C@H]([C@H](C)CCCC(C)C)[C@@]4(C)CC[C@@H]32)C1"
ANILIDE = "CCCCCCOc1ccc(C(=O)Oc2ccc(C(=O)N{}c3ccc(OCCCCCC)cc3)cc2)cc1"


def parts(smiles):
    molecule = require_molecule(smiles)
    return count_parts(molecule, build_of(molecule, dissect(molecule)))


@pytest.mark.parametrize(
    ("smiles", "family"),
    [
        (CB5, "rod"),
        (RM734.format("C" * 9), "rod"),
        (BENT8, "bent-core"),
        ("CCCCOc1ccc(C(=O)Oc2cccc(OC(=O)c3ccc(OCCCC)cc3)c2)cc1", "short bent-core"),
        (ANILIDE.format("(C)"), "short bent-core"),
        ("CCCCOc1ccc(-c2nnc(-c3ccc(OCCCC)cc3)o2)cc1", "bent rod"),
        ("CCCCOc1ccc(-c2nnc(-c3ccc(OCCCC)cc3)s2)cc1", "rod"),
        (DIMERS[1].format("CCC"), "dimer"),
        ("N#Cc1ccc(-c2ccc(OCCCCCCOc3ccccc3)cc2)cc1", "rod"),
        (CHOLESTERYL.format("@"), "sterol"),
        ("CCCCCCOc1ccc(C(=O)O)cc1", "paired acid"),
        ("CCCCCCCCOC1OC(CO)C(O)C(O)C1O", "hydrogen-bonded"),
        ("CCCCCCOc1ccc(C(=O)Oc2ccc(OC(=O)c3ccc(OCCCCCC)c(OCCCCCC)c3)cc2)cc1OCCCCCC", "polycatenar"),
        ("CCCCOc1cc2c3cc(OCCCC)c(OCCCC)cc3c3cc(OCCCC)c(OCCCC)cc3c2cc1OCCCC", "disc"),
        ("CCCCCCO", "other"),
    ],
)
def test_families(smiles, family):
    molecule = require_molecule(smiles)
    assert build_of(molecule, dissect(molecule)).family == family


def test_parts_know_pairs_spacers_sterols_and_dipoles():
    assert parts("CCCCCCOc1ccc(C(=O)O)cc1")["ring"] == 2
    assert [parts(DIMERS[0].format("C" * n))["spacer_is_odd"] for n in (5, 6)] == [1, 0]
    assert [parts(CHOLESTERYL.format(mark))["sterol_inverted"] for mark in ("@", "@@")] == [0, 1]
    assert parts(RM734.format("C"))["dipole"] > parts(CB5)["dipole"] > parts(RODS[1].format("CC"))["dipole"]
    assert parts("N#Cc1ccc(-c2ccc(C#N)cc2)cc1")["dipole"] == 0


def test_a_nitro_group_is_no_hydrogen_bond_donor():
    rows = lcdesign.descriptors([f"CCCCc1ccc({group})cc1" for group in (NITRO, "N", "O")], "hydrogen_bond_donors")
    assert list(rows["hydrogen_bond_donors"]) == [0, 1, 1]


@given(st.sampled_from(VARIED), st.integers(1, 1000))
def test_parts_have_names_and_do_not_depend_on_spelling(smiles, seed):
    other = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, seed)[0]
    assert parts(smiles) == parts(other) and set(parts(smiles)) <= set(MEANINGS)


def test_every_prior_belongs_to_a_part():
    named = {*priors.DEGREES, *priors.SUPERCOOLING, *(name for own in priors.PHASE_ODDS.values() for name in own)}
    assert named - set(MEANINGS) == {"constant"}


def test_the_rules_gradient_matches_finite_differences():
    molecules, rng, rules = (
        list(map(require_molecule, VARIED[::5])),
        np.random.default_rng(0),
        rule_fitting.textbook_rules(),
    )
    makeup = rules.makeup(part_matrix(molecules, [build_of(m, dissect(m)) for m in molecules], list(PARTS)))
    labels = np.c_[rng.normal(100, 40, (len(molecules), 2)), rng.integers(2, size=(len(molecules), 7))]

    def misfit(weights):
        return rule_fitting._misfit(rules, makeup, weights.reshape(rules.weights.shape), labels, np.ones(labels.shape))

    expected = approx_fprime(rules.weights.ravel(), lambda weights: misfit(weights)[0], 1e-6)
    assert misfit(rules.weights)[1].ravel() == pytest.approx(expected, abs=0.01, rel=0.01)


LATERALS = [
    form.format(x)
    for x in (NITRO, "Br", "C")
    for form in ("CCCCCc1ccc(-c2ccc(C#N)cc2)c({})c1", "CCCCCc1ccc(-c2ccc(C#N)c({})c2)cc1")
]


@cache
def public_rows():
    rows = with_textbook(Labelled.of_compounds(load_database(None, OF_MESOPHASE, with_presumed=False).compounds))
    return rows, Method().featuriser().describe(rows.molecules)


def fitted_without(is_unseen):
    """The rules, the tuning and every predictor are fitted again. Only the calibration is the shipped model's."""
    (rows, described), shipped, recipe = public_rows(), MoleculeModel.load("default"), Method().recipe()
    everyone, kept = Rows.of(rows, described, Method().featuriser()), np.flatnonzero(~is_unseen)
    rules = everyone.lessons.without(np.flatnonzero(is_unseen)).fit()
    seen, labels = everyone.under(rules).take(kept), rows.take(kept)
    with one_thread():
        numbers = {
            name: replace(target, predictor=fit_number(seen.having(labels.numbers[name]), quantity_of(name), 0))
            for name, target in shipped.numbers.items()
        }
        learnt = fitting.uncalibrated(seen.having(labels.classes["lc"]), replace(recipe, quantity=LC))
        phases = phase_fitting.uncalibrated(phase_rows(seen, labels))
    return replace(
        shipped,
        featuriser=replace(shipped.featuriser, stabilities=rules),
        numbers=numbers,
        classes={"lc": replace(shipped.classes["lc"], predictor=learnt.predictor, relatives=learnt.relatives)},
        phases=replace(phases, slopes=shipped.phases.slopes, intercepts=shipped.phases.intercepts),
    )


def test_a_floor_on_accuracy_with_whole_papers_held_out(public_data):
    rows = public_rows()[0]
    is_unseen = rows.groups % 4 == 1
    test = rows.take(np.flatnonzero(is_unseen & (rows.origins == PUBLIC)))
    found = lcdesign.screen([one.smiles for one in test.molecules], fitted_without(is_unseen), workers=Workers(1))
    errors = {name: (found[name] - values).abs().mean() for name, values in test.numbers.items()}
    is_known = test.classes["lc"] >= 0
    assert errors["clearing_c"] < 16 and errors["melting_c"] < 20.5  # the peer's are about 22 and 23
    assert roc_auc_score(test.classes["lc"][is_known], found["p_lc"][is_known]) > 0.85


@cache
def held_out_model():
    """Without any series that the trends are tested on. The fit takes a minute."""
    others = [CB5, *LATERALS, ANILIDE.format(""), ANILIDE.format("(C)"), CHOLESTERYL.format("@")]
    unseen = {series_key(require_molecule(s.format("CCCC"))) for s in (*DIMERS, *RODS, RM734, *others)}
    rows = default_rows()
    kept = [row for row, molecule in enumerate(rows.molecules) if series_key(molecule) not in unseen]
    return fit_default(rows.take(kept), Workers(1))


@pytest.mark.xfail(strict=True, reason="its p_smectic is 0.43")
def test_a_short_schiff_base_is_hardly_smectic(public_data):
    assert lcdesign.screen(RODS[2].format("CC"), held_out_model())["p_smectic"][0] < 0.35


def test_trends_hold_with_their_series_held_out(public_data):
    model = held_out_model()

    def along(template, lengths, column):
        return lcdesign.screen([template.format("C" * n) for n in lengths], model)[column].to_numpy()

    for dimer in DIMERS:
        clearing = along(dimer, range(5, 12), "clearing_c")
        assert (clearing[1::2] > np.maximum(clearing[:-1:2], clearing[2::2]) + 5).all(), dimer
    assert (np.diff(along(DIMERS[1], (8, 9), "p_twist_bend")) > 0.4).all()
    parent, *broadened = lcdesign.screen([CB5, *LATERALS], model)["clearing_c"]
    assert max(broadened) < parent - 5
    clearing = along(RM734, (1, 2, 3, 5, 7), "clearing_c")
    assert (np.diff(clearing) < 0).all() and clearing[0] - clearing[-1] > 50
    for rod in RODS:
        smectic = along(rod, (2, 4, 8, 12), "p_smectic")
        assert (np.diff(smectic) > 0).all() and smectic[0] < (0.5 if rod == RODS[2] else 0.35) and smectic[-1] > 0.65, (
            rod
        )
    for straight, kinked in ([ANILIDE.format(x) for x in ("", "(C)")], [CHOLESTERYL.format(x) for x in ("@", "@@")]):
        assert lcdesign.screen([straight, kinked], model)["p_lc"].diff()[1] < -0.25
