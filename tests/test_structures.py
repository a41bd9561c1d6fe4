import struct

import pandas as pd
import pytest
from conftest import CB5, INPUTS, cli
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem import AllChem, rdCIPLabeler

import lcdesign
from lcdesign import InputError
from lcdesign.files.tables import Reading
from lcdesign.molecules.descriptors.calculation import compute
from lcdesign.molecules.formats import codes
from lcdesign.molecules.formats.cdx import as_cdxml
from lcdesign.molecules.formats.reading import read_chunks
from lcdesign.molecules.formats.sdf import write_sdf
from lcdesign.molecules.geometry.conformer_methods import FIRST_METHOD, LATEST_METHOD
from lcdesign.molecules.identity import could_be
from lcdesign.molecules.standard import Molecule, Unreadable, is_smiles, require_molecule, standardise, written_as
from lcdesign.molecules.stereo import fully_marked, mirrored
from lcdesign.molecules.sterols import inverted_centres
from lcdesign.screening.model import MoleculeModel

FILES = INPUTS / "structures"
NATURAL, EPIMER = pd.read_csv(FILES / "epimers.csv")["smiles"]
UNMARKED = "CC(C)CCCC(C)C1CCC2C3CC=C4CC(OC=O)CCC4(C)C3CCC12C"
CHOLESTANOL = "C[C@H](CCCC(C)C)[C@H]1CC[C@@H]2[C@@]1(CC[C@H]3[C@H]2CC[C@@H]4[C@@]3(CC[C@@H](C4)O)C)C"
TRANS, CIS = "CCCCC[C@H]1CC[C@H](c2ccc(C#N)cc2)CC1", "CCCCC[C@H]1CC[C@@H](c2ccc(C#N)cc2)CC1"
TWO_TAILS = "CC[C@H](C)COc1ccc(cc1)-c1ccc(cc1)OC[C@@H](C)CC"
MESO = TWO_TAILS.replace("@@", "@")
MARKED = [
    TRANS,
    CIS,
    NATURAL,
    EPIMER,
    MESO,
    TWO_TAILS,
    "CO[C@H]1[C@H](OC)[C@@H](OC)[C@H](OC)[C@@H](OC)[C@@H]1OC",
    "CO[C@H]1[C@H](OC)[C@H](OC)[C@@H](OC)[C@H](OC)[C@H]1OC",
    "CCCCOc1ccc(/C=C/c2ccc(C#N)cc2)cc1",
    r"CCCCOc1ccc(/C=C\c2ccc(C#N)cc2)cc1",
    r"COc1ccc(/C=C(\C#N)c2ccccc2)cc1",
    "COc1ccc(/C=C(/C#N)c2ccccc2)cc1",
    r"C/C=C/[C@H]1CC[C@H]([C@H]2CO[C@H](c3ccc(/N=N/c4ccc(OC[C@H](C)CC/C=C\C)cc4)cc3)OC2)CC1",
    r"COc1ccc(/N=[N+](\[O-])c2ccc(/C=N/c3ccccc3)cc2)cc1",
]


def read(path):
    return [standardise(structure) for structure in next(read_chunks(path, 100, None, Reading())).structures]


def respelt(smiles, seed):
    return Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(smiles), 1, seed)[0]


def cip(smiles):
    mol = Chem.MolFromSmiles(smiles)
    rdCIPLabeler.AssignCIPLabels(mol)
    return "".join(sorted(atom.GetProp("_CIPCode") for atom in mol.GetAtoms() if atom.HasProp("_CIPCode")))


def test_another_program_sees_every_mark_in_our_sdf(tmp_path):
    standard = [require_molecule(smiles).smiles for smiles in MARKED]
    write_sdf([pd.DataFrame({"canonical_smiles": standard})], tmp_path / "x.sdf")
    theirs = list(Chem.SDMolSupplier(str(tmp_path / "x.sdf")))
    assert [Chem.MolToInchi(mol) for mol in theirs] == [Chem.MolToInchi(Chem.MolFromSmiles(s)) for s in MARKED]
    assert theirs[2].GetIntProp("_MolFileChiralFlag") == 1
    assert [molecule.smiles for molecule in read(tmp_path / "x.sdf")] == standard


def test_the_command_writes_e_and_trans(tmp_path):
    assert cli("screen", FILES / "stereo-out.smi", "-o", tmp_path / "x.sdf").code == 0
    written = [Chem.MolToSmiles(mol) for mol in Chem.SDMolSupplier(str(tmp_path / "x.sdf"))]
    assert written == [Chem.CanonSmiles("CCCCOc1ccc(/C=C/c2ccc(C#N)cc2)cc1"), Chem.CanonSmiles(TRANS)]


def test_no_hand_is_invented():
    for smiles in ("CCC(C)Cc1ccc(N=C=S)cc1", "CCCC1CCC(c2ccccc2)C(C)C1", "C=CC(=O)ON=C(C)C"):
        assert Chem.MolToSmiles(fully_marked(smiles)) == Chem.CanonSmiles(smiles)


@pytest.mark.parametrize("smiles", MARKED)
def test_stereo_survives_every_way_in(smiles):
    mol, solid = Chem.MolFromSmiles(smiles), Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMolecule(solid, randomSeed=1, useExpTorsionAnglePrefs=False)
    ways = [mol, solid, Chem.MolToInchi(mol)]
    ways += [write(one) for one in (mol, solid) for write in (Chem.MolToMolBlock, Chem.MolToV3KMolBlock)]
    assert [require_molecule(way).smiles for way in ways] == [require_molecule(smiles).smiles] * len(ways)


@pytest.mark.skipif(not hasattr(Chem, "MolToCDXMLBlock"), reason="this RDKit cannot write ChemDraw files")
@pytest.mark.parametrize("smiles", [*MARKED, "[13CH3]c1ccc([N+](=O)[O-])cc1"])
def test_drawings_that_chemdraws_own_library_wrote(smiles, tmp_path):
    mol = Chem.MolFromMolBlock(Chem.MolToMolBlock(Chem.MolFromSmiles(smiles)))
    (tmp_path / "m.cdx").write_bytes(Chem.MolToCDXMLBlock(mol, Chem.CDXMLFormat.CDX))
    (tmp_path / "m.cdxml").write_text(Chem.MolToCDXMLBlock(mol))
    assert [read(tmp_path / name)[0].smiles for name in ("m.cdx", "m.cdxml")] == [require_molecule(smiles).smiles] * 2


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize(
    ("first", "second", "is_cis"),
    [("Hash", "Hash", True), ("Bold", "Bold", True), ("Bold", "Hash", False), ("Dash", "Hash", True)],
)
def test_bold_and_hashed_bonds(first, second, is_cis, backwards, tmp_path):
    head, middle, tail = (FILES / "bold-hash-cis.cdxml").read_text().split('"Hash"')
    text = f'{head}"{first}"{middle}"{second}"{tail}'
    (tmp_path / "m.cdxml").write_text(text.replace('B="9" E="10"', 'B="10" E="9"') if backwards else text)
    row = lcdesign.screen(tmp_path / "m.cdxml").iloc[0]
    assert row["canonical_smiles"] == require_molecule(CIS if is_cis else TRANS).smiles
    assert row["in_domain"] != is_cis


def test_changes_keep_stereo():
    parent = r"CC[C@H](C)COC(=O)[C@H]1CC[C@@H](c2ccc(/C=C\c3ccc(C(=O)Oc4ccccc4)cc3)cc2)CC1"
    rows = lcdesign.design_modify(parent)
    assert len(rows) > 100
    for row in rows.itertuples():  # only the piece that is replaced loses its own
        one = require_molecule(row.canonical_smiles)
        assert one.cis_atoms or row.change.startswith("cyclohexane to"), row.change
        assert "S" in cip(one.smiles) or (row.kind == "terminal" and row.change.endswith("end 1")), row.change
        assert one.labels.count("C/") == 2 or row.change.startswith("Z-CH=CH to"), row.change


@given(st.integers(1, 10_000), st.booleans())
def test_enantiomers_are_one_compound_and_diastereomers_two(seed, mirror):
    distinct = [TRANS, CIS, NATURAL, EPIMER, MESO, TWO_TAILS]
    identities = [require_molecule(smiles).identity for smiles in distinct]
    others = [respelt(mirrored(smiles) if mirror else smiles, seed) for smiles in distinct]
    assert len(set(identities)) == len(distinct)
    assert [require_molecule(smiles).identity for smiles in others] == identities
    assert [inverted_centres(require_molecule(smiles).mol) for smiles in others[2:4]] == [[], [3]]


def test_an_unmarked_sterol_is_the_natural_one():
    assert cip(CHOLESTANOL) == "RRRRSSSSS"  # 3S,5S,8R,9S,10S,13R,14S,17R,20R
    only_c3 = [UNMARKED.replace("C(OC=O)", f"[C{mark}H](OC=O)") for mark in ("@@", "@")]
    assert [require_molecule(smiles).identity for smiles in (UNMARKED, *only_c3)] == [
        require_molecule(smiles).identity for smiles in (NATURAL, NATURAL, EPIMER)
    ]
    coprostanol = CHOLESTANOL.replace("[C@@H]4", "[C@H]4")
    reasons = lcdesign.screen([NATURAL, UNMARKED, EPIMER, coprostanol])["reason"]
    assert not reasons[:2].any() and "inverted at C3" in reasons[2] and "inverted at C5" in reasons[3]


def test_a_model_trained_on_epimers_speaks_for_them():
    esters = [EPIMER.replace("OC=O", f"OC(=O){'C' * n}{end}") for n in range(1, 5) for end in ("", "F", "Cl")]
    model = lcdesign.train(pd.DataFrame({"smiles": esters, "invented": [len(s) for s in esters]}), "invented")
    assert lcdesign.screen(esters[0], model)["in_domain"][0]


def test_open_centres_fit_any_diastereomer_and_marked_ones_only_their_own():
    unmarked = require_molecule(MESO).key
    assert could_be(unmarked, MESO) and could_be(mirrored(TWO_TAILS), TWO_TAILS)
    assert not could_be(MESO, TWO_TAILS) and not could_be(MESO, unmarked)
    assert not could_be(UNMARKED, EPIMER) and not could_be(require_molecule(TRANS).smiles, CIS)


def test_an_epimer_gets_no_measurement(public_data):
    nonanoates = [smiles.replace("OC=O", "OC(=O)CCCCCCCC") for smiles in (NATURAL, UNMARKED, EPIMER)]
    rows = lcdesign.screen([NATURAL, UNMARKED, EPIMER, *nonanoates])
    assert list(rows["measured_lc"].notna()) == list(rows["in_domain"]) == [True, True, False] * 2
    assert list(rows["measured_clearing_c"][3:5]) == [92, 92]


HEXANE = Chem.MolToMolBlock(Chem.MolFromSmiles("CCCCCC"))


def hexane_with(*lines):
    return HEXANE.replace("M  END", "\n".join([*lines, "M  END"]))


def bracketed(kind, *lines):
    return hexane_with(f"M  STY  1   1 {kind}", "M  SAL   1  2   2   3", "M  SBL   1  2   1   3", *lines)


SHORTHAND = {
    "superatom": ((FILES / "one-atom-superatom.mol").read_text(), "'C8H17' is not expanded"),
    "link node": ((FILES / "link-node.mol").read_text(), "repeat unit"),
    "alias": (hexane_with("A    1", "OC8H17"), "'OC8H17' is not expanded"),
    "atom list": (hexane_with("M  ALS   1  2 F F   Cl  "), "query|R group"),
    "not list": (hexane_with("M  ALS   1  1 T F   "), "query|R group"),
    "R group": (hexane_with("M  RGP  1   1   1").replace(" C  ", " R# ", 1), "R group"),
    "propyl": (HEXANE.replace(" C  ", " Pr ", 1), "'Pr' is not expanded"),
    "single or double": (HEXANE.replace("  1  2  1  0", "  1  2  5  0"), "query"),
    "any bond": (HEXANE.replace("  1  2  1  0", "  1  2  8  0"), "query"),
    "polymer": (bracketed("SRU", "M  SMT   1 n"), "repeat unit"),
    "brackets": (bracketed("GEN"), "repeat unit"),
    "multiple": (bracketed("MUL", "M  SPA   1  2   2   3", "M  SMT   1 4"), "repeat unit"),
    "cx label": ("Cc1ccccc1 |$C8H17;;;;;;$|", "'C8H17' is not expanded"),
    "cx link node": ("CCOc1ccccc1 |LN:1:1.8|", "repeat unit"),
    "cx any place": ("*F.c1ccccc1 |m:0:2.3.4|", "no fixed place"),
    "smarts": (Chem.MolFromSmarts("[F,Cl]c1ccccc1"), "query|R group"),
}


@pytest.mark.parametrize("name", SHORTHAND)
def test_shorthand_is_an_error(name):
    structure, words = SHORTHAND[name]
    ways = [structure]
    if isinstance(structure, str) and "M  END" in structure:
        mol = Chem.MolFromMolBlock(structure)
        ways += [mol] if name == "alias" else [mol, Chem.MolToV3KMolBlock(mol)]  # V3000 has no aliases
    rows = lcdesign.screen(ways)
    assert (rows["status"] == "error").all() and rows["reason"].str.contains(words).all()


@pytest.mark.parametrize(
    "block",
    [
        bracketed("SUP", "M  SMT   1 C2H4"),
        bracketed("MUL", "M  SPA   1  1   2", "M  SMT   1 2"),
        hexane_with("M  STY  1   1 SUP", "M  SAL   1  1   1", "M  SBL   1  1   1", "M  SMT   1 Me"),
        hexane_with("A    1", "CH3"),
    ],
    ids=["superatom", "multiple", "methyl", "alias"],
)
def test_labels_with_all_their_atoms_are_read(block):
    assert require_molecule(block).smiles == "CCCCCC"


def cdx(*nodes):
    """Ethane's second atom, or what else the `nodes` make of it, as a cdx file."""

    def atom(number, x, *more):
        return cdx_object(0x8004, number, cdx_property(0x0200, struct.pack("<ii", 0, x << 16)), *more)

    drawn = cdx_object(0x8003, 2, atom(3, 0), atom(4, 14, *nodes), cdx_bond(5, 3, 4))
    return b"VjCD0100\4\3\2\1" + bytes(10) + cdx_object(0x8000, 0, cdx_object(0x8001, 1, drawn))


def cdx_object(tag, number, *parts):
    return struct.pack("<Hi", tag, number) + b"".join(parts) + bytes(2)


def cdx_property(tag, data):
    return struct.pack("<HH", tag, len(data)) + data


def cdx_bond(number, *ends):
    return cdx_object(0x8005, number, *(cdx_property(0x0604 + i, struct.pack("<i", e)) for i, e in enumerate(ends)))


def cdx_label(node_type, text):
    label = cdx_object(0x8006, 9, cdx_property(0x0700, b"\1\0" + bytes(10) + text))
    return cdx_property(0x0400, struct.pack("<h", node_type)) + label


METHOXY = cdx_object(
    0x8003,
    20,
    cdx_object(0x8004, 21, cdx_property(0x0402, b"\x08\0")),
    cdx_object(0x8004, 22),
    cdx_object(0x8004, 23, cdx_property(0x0400, b"\x0c\0")),
    cdx_bond(24, 21, 22),
    cdx_bond(25, 23, 21),
)


def test_cdx_labels_are_errors_unless_expanded(tmp_path):
    drawings = [cdx(), cdx(METHOXY, cdx_label(5, b"OMe")), cdx(cdx_label(0, b"OC8H17")), cdx(cdx_label(1, b"C5H11"))]
    paths = [tmp_path / f"{number}.cdx" for number in range(len(drawings))]
    for path, content in zip(paths, drawings):
        path.write_bytes(content)
    rows = lcdesign.screen(paths)
    assert list(rows["canonical_smiles"][:2]) == ["CC", "COC"]
    assert "'OC8H17' is not expanded" in rows["reason"][2] and "'C5H11'" in rows["reason"][3]
    paths[0].write_bytes(cdx()[:-9])
    with pytest.raises(InputError, match="truncated"):
        lcdesign.screen(paths[0])


@given(st.integers(0, 10_000), st.integers(1, 255))
def test_a_damaged_cdx_is_refused_or_read(tmp_path_factory, place, flip):
    content = bytearray(cdx(METHOXY, cdx_label(5, b"OMe")))
    assert as_cdxml(bytes(content[: place % len(content)])) is None
    content[place % len(content)] ^= flip
    (path := tmp_path_factory.mktemp("cdx") / "m.cdx").write_bytes(content)
    try:
        assert all(isinstance(one, Molecule | Unreadable) for one in read(path))
    except InputError as error:
        assert "m.cdx" in str(error)


@pytest.mark.parametrize("name", ["blank-before-end.mol", "no-version-stamp.mol"])
def test_files_that_hold_5cb(name):
    assert [molecule.smiles for molecule in read(FILES / name)] == [CB5]


@pytest.mark.parametrize("column", ["InChI", None])
def test_a_table_of_inchis(column):
    assert list(lcdesign.screen(FILES / "inchi.csv", column=column)["canonical_smiles"]) == [CB5]


@given(st.sampled_from(["\n", "\r\n"]), st.booleans(), st.booleans(), st.integers(0, 3), st.integers(4, 44))
def test_a_mol_block_as_text(newline, stripped, stamped, blanks, place):
    lines = Chem.MolToMolBlock(Chem.MolFromSmiles(CB5)).split("\n")
    lines[max(place, 5) : max(place, 5)] = [""] * blanks
    text = newline.join(lines).replace("V2000", "V2000" if stamped else "")
    text = text.strip() if stripped else text
    assert written_as(text) == "mol block" and require_molecule(text).smiles == CB5


@pytest.mark.parametrize("text", [Chem.MolToMolBlock(Chem.MolFromSmiles(CB5)), "5CB"], ids=["block", "code"])
def test_a_table_of_blocks_or_codes(text, tmp_path):
    frame = pd.DataFrame({"batch": ["a", "b"], "thing": [text] * 2})
    frame.to_excel(tmp_path / "t.xlsx", index=False)
    for source in (frame, tmp_path / "t.xlsx", [text] * 2):
        assert list(lcdesign.screen(source)["canonical_smiles"]) == [CB5] * 2


def test_a_csv_file_of_mol_blocks(tmp_path):
    frame = pd.DataFrame({"batch": ["a", "b"], "thing": [Chem.MolToMolBlock(Chem.MolFromSmiles(CB5))] * 2})
    frame.to_csv(tmp_path / "t.csv", index=False)
    assert list(lcdesign.screen(tmp_path / "t.csv")["canonical_smiles"]) == [CB5] * 2


@pytest.mark.parametrize(
    "smiles",
    [
        "CCCCOc1ccc(C(=O)Nc2ccc([N+](=O)[O-])cc2)cc1",
        "CCOc1ccc(NC(=S)Nc2ccccc2)cc1",
        "CCCC(=O)NNC(=O)c1ccccc1",
        "O=C1CCCN1",
        "Cc1ccccc1C(N)=O",
        "O=c1cccc[nH]1",
        "CCOc1ccc(C=Nc2ccccc2)c(O)c1",
        "CCCCOc1ccc(C(=O)O)cc1",
        "[2H]C([2H])([2H])Oc1ccccc1",
    ],
)
def test_inchi_gives_the_usual_tautomer(smiles):
    assert require_molecule(Chem.MolToInchi(Chem.MolFromSmiles(smiles))).smiles == require_molecule(smiles).smiles


@given(st.integers(1, 70))
def test_an_inchi_that_was_cut_short_is_an_error(lost):
    assert isinstance(standardise(Chem.MolToInchi(Chem.MolFromSmiles(CB5))[:-lost]), Unreadable)


def test_an_inchikey_says_why_it_is_not_read():
    assert "hash" in standardise(Chem.MolToInchiKey(Chem.MolFromSmiles(CB5))).reason


@pytest.mark.parametrize(
    ("code", "smiles"),
    [
        ("5CB", CB5),
        ("8ocb", "CCCCCCCCOc1ccc(cc1)-c1ccc(cc1)C#N"),
        ("5CT", "CCCCCc1ccc(cc1)-c1ccc(cc1)-c1ccc(cc1)C#N"),
        ("CB₇CB", "N#Cc1ccc(cc1)-c1ccc(cc1)CCCCCCCc1ccc(cc1)-c1ccc(cc1)C#N"),
        ("CB6OCB", "N#Cc1ccc(cc1)-c1ccc(cc1)CCCCCCOc1ccc(cc1)-c1ccc(cc1)C#N"),
        ("CBO11OCB", "N#Cc1ccc(cc1)-c1ccc(cc1)OCCCCCCCCCCCOc1ccc(cc1)-c1ccc(cc1)C#N"),
        ("6O.4", "CCCCCCOc1ccc(cc1)/C=N/c1ccc(cc1)CCCC"),
        ("mbba", "1O.4"),
        ("EBBA", "2o.4"),
        ("PCH-5", TRANS),
        ("CCH3", "CCCC1CCC(CC1)C1CCC(CC1)C#N"),
        ("7OBAC", "CCCCCCCOc1ccc(cc1)C(=O)O"),
        ("PAA", "COc1ccc(cc1)[N+]([O-])=Nc1ccc(cc1)OC"),
    ],
)
def test_codes(code, smiles):
    assert written_as(code) == "code" and require_molecule(code).smiles == require_molecule(smiles).smiles


@given(st.sampled_from([*codes.SERIES, *codes.COMPOUNDS]), st.integers(1, codes.LONGEST_CHAIN), st.booleans())
def test_every_code_is_one_molecule_and_no_smiles(pattern, n, lower):
    code = pattern.replace("#", str(n))
    assert not is_smiles(code) and require_molecule(code.lower() if lower else code).rings


def test_what_is_no_code():
    assert [written_as(text) for text in ("80CB", "0CB", "#CB", "60.4", "E7", "COC")] == [""] * 5 + ["smiles"]
    assert cip(require_molecule("CB15").smiles) == "S"


def test_codes_work_in_every_command():
    assert list(cli("screen", "--format", "csv", stdin="5CB first\n").table["canonical_smiles"]) == [CB5]
    assert list(lcdesign.series("8CB", 5)["canonical_smiles"]) == [CB5]
    assert lcdesign.design_modify("5cb", top=1)["canonical_smiles"][0] == CB5


RODS = (FILES / "cyclohexene-rods.smi").read_text().split()


def test_rods_with_a_cyclohexene_are_straight():
    others = ["CCCCCC1=CCC(C2CCC(c3ccc(F)cc3)CC2)CC1", "CCCC1CC=C(c2ccc(-c3ccc(F)cc3)cc2)CC1"]
    assert (lcdesign.descriptors(RODS + others, "bend_angle_deg", cache=False)["bend_angle_deg"] > 168).all()


def test_a_saved_model_keeps_its_conformers_and_the_cache_keeps_them_apart():
    assert MoleculeModel.load("2d3d-ga-pnn").featuriser.conformer_method == FIRST_METHOD
    molecules = [require_molecule(smiles) for smiles in RODS]
    first, latest = (compute(molecules, ["bend_angle_deg"], conformer_method=m) for m in (FIRST_METHOD, LATEST_METHOD))
    assert first.min() < 150 < latest.min()


@pytest.mark.parametrize("code", ["4O.8", "8O.4", "1O.12", "12O.1"])
def test_n_is_the_alkoxy_chain_of_a_schiff_base(code):
    assert lcdesign.series(code, [4], [8])["canonical_smiles"][0] == lcdesign.screen("4O.8")["canonical_smiles"][0]


@pytest.mark.parametrize("smiles", ["C1CC[C@H]2CCCC[C@H]2C1", "C1CC[C@H]2CCCC[C@@H]2C1"])
def test_cis_decalins_by_their_geometry(smiles):
    from rdkit.Chem import AllChem, rdMolTransforms

    from lcdesign.molecules.stereo import has_cis_decalin

    solid = Chem.AddHs(Chem.MolFromSmiles(smiles))
    AllChem.EmbedMolecule(solid, randomSeed=1)
    AllChem.MMFFOptimizeMolecule(solid)
    twist = rdMolTransforms.GetDihedralDeg(
        solid.GetConformer(), *solid.GetSubstructMatch(Chem.MolFromSmarts("[#1][CR2][CR2][#1]"))
    )
    assert has_cis_decalin(Chem.MolFromSmiles(smiles)) == (abs(twist) < 90)


def test_a_cis_decalin_is_outside_the_domain():
    rows = lcdesign.screen([f"CCCCC[C@H]1CC[C@H]2C[C@H](c3ccc(C#N)cc3)CC[C{hand}H]2C1" for hand in ("@", "@@")])
    assert list(rows["in_domain"]) == [False, True] and "decalin" in rows["reason"][0]


def test_a_racemic_centre_is_not_written_as_one_hand():
    racemic = "CC[C@H](C)COc1ccc(-c2ccc(C(=O)O[C@@H](C)CCCCCC)cc2)cc1 |a:2,&1:17|"
    block = Chem.MolToV3KMolBlock(Chem.MolFromSmiles(racemic))
    wanted = Chem.CanonSmiles("CC[C@H](C)COc1ccc(-c2ccc(C(=O)OC(C)CCCCCC)cc2)cc1")
    assert list(lcdesign.screen([racemic, block])["canonical_smiles"]) == [wanted] * 2


@pytest.mark.parametrize(("x", "status"), [(15, "error"), (-15, "ok")])
def test_a_loose_bracket_across_a_bond(tmp_path, x, status):
    (tmp_path / "m.cdxml").write_text(
        '<CDXML><page><fragment id="1"><n id="2" p="0 0"/><n id="3" p="30 0"/><n id="4" p="50 20"/>'
        '<b id="5" B="2" E="3"/><b id="6" B="3" E="4"/></fragment>'
        f'<graphic GraphicType="Bracket" BoundingBox="{x} -20 {x} 20"/></page></CDXML>'
    )
    assert list(lcdesign.check_data(tmp_path / "m.cdxml")["status"]) == [status]
