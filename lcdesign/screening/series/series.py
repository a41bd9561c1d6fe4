"""Predictions along homologous series."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lcdesign.errors import InputError
from lcdesign.files.inputs import settled
from lcdesign.files.tables import Reading
from lcdesign.measurements.merging import merge
from lcdesign.measurements.own import Measured, read_measured
from lcdesign.molecules import sterols
from lcdesign.molecules.homologues import series_key
from lcdesign.molecules.standard import Molecule, Unreadable, is_smiles, require_molecule, standardise
from lcdesign.molecules.templates import WORKING, Template, parse_range
from lcdesign.phases import KINDS, NamedPhases, PhaseSequence
from lcdesign.quantities import CLEARING, LC, MELTING
from lcdesign.results import Estimate
from lcdesign.screening.findings import Findings
from lcdesign.screening.screener import Screened, Screener
from lcdesign.screening.series import anchoring, choosing, trends
from lcdesign.screening.series.choosing import LONGEST_KNOWN, MAX_SERIES
from lcdesign.screening.teaching import as_target, taught

MAX_MEMBERS = 2500


@dataclass(frozen=True)
class Series:
    template: Template
    table: pd.DataFrame
    statements: list[str]
    screened: Screened  # of the members, and then of the user's other homologues
    shown: np.ndarray  # the table's rows among those
    covariances: dict[str, np.ndarray]  # of the members' errors, in units of the 90% half-width
    sequences: dict[int, PhaseSequence] = field(default_factory=dict)  # the user's, by row
    stated_kinds: pd.DataFrame = field(default_factory=pd.DataFrame)  # of phase: 1, 0, or NaN where not measured


@dataclass(frozen=True)
class Lengths:
    """Which chains vary, and how far."""

    n: Any = "1-18"
    m: Any = None
    vary: str = "both"


class NoHomologues(InputError):
    """The user's measurements have nothing to say of the series."""


def follow(
    molecules: Any, asked: Lengths, measured: Any, screener: Screener, column: str | None, reader: Reading
) -> tuple[list[Series], Screener, list[str]]:
    """Each series, the screener with the user's particulars, and notes on what was read."""
    source, targets, own = settled(molecules, is_smiles), list(screener.whole.numbers), None
    lengths = (parse_range(asked.n), parse_range(asked.n if asked.m is None else asked.m))
    vary = "free" if asked.m is not None and asked.vary.lower() == "both" else asked.vary
    items = source if isinstance(source, list | tuple) else [source]
    if any(isinstance(item, Path | pd.DataFrame | pd.Series | io.TextIOBase) for item in items):
        choosing.refuse_too_many(source, column, replace(reader))
        own = read_measured(source, column, reader, targets, needs_values=False)
        templates, notes = choosing.for_compounds([one for one in own.sheet.molecules if one], vary)
    else:
        named = [(isinstance(item, str) and screener.public.smiles_of_name(item)) or item for item in items]
        templates, notes = choosing.for_members(named, vary), []
    if asked.m is not None and not any("m" in template.variables for template in templates):
        raise InputError("`m` needs a second chain to vary: set `vary` to free or to letters such as A,C, or write {m}")
    if len(templates) > MAX_SERIES:
        raise InputError(f"over {MAX_SERIES} series, the limit for one report")
    if measured is not None:
        by_length = partial(anchoring.by_length, templates)
        own = read_measured(settled(measured, is_smiles), column, reader, targets, without_structures=by_length)
    elif column and not own:
        raise InputError("`column` chooses among a table's columns, and none is read here")
    notes = reader.notes() + notes + (own.disagreements() if own else [])
    keys = [series_key(molecule) if molecule else "" for molecule in own.sheet.molecules] if own else []
    screener = replace(screener, particulars=own.particulars()) if own else screener
    reports = [_one_series(template, lengths, own, keys, screener) for template in dict.fromkeys(templates)]
    if measured is not None and own and own.sheet.has_structures:
        firsts = [require_molecule(report.table["smiles"].iloc[0]) for report in reports]
        wanted = [(series_key(first), _isomer(first)) for first in firsts]
        strangers = [
            str(row)
            for row, one, key in zip(own.sheet.table.row_numbers, own.sheet.molecules, keys)
            if one and (key, _isomer(one)) not in wanted
        ]
        if len(strangers) == len(keys):
            raise NoHomologues("none of the measured compounds is a homologue of this series")
        if strangers:
            rows = ", ".join([*strangers[:20], "…"] if strangers[20:] else strangers)
            notes.append(f"Measured rows {rows} belong to another series, and were not used.")
    return reports, screener, notes


def _members(template: Template, lengths: Sequence[list[int]]) -> tuple[pd.DataFrame, list[Molecule]]:
    grid = list(product(*lengths[: len(template.variables)]))
    if len(grid) > MAX_MEMBERS:
        raise InputError(f"{len(grid):,} members are over the limit of {MAX_MEMBERS:,}; narrow `n` or `m`")
    rows, molecules = [], []
    n_centres = len(re.findall("@+", template.text))
    for values in grid:
        if (member := template.member(*values)) is None:
            continue
        molecule = standardise(member[0])
        if isinstance(molecule, Unreadable):
            raise InputError(
                f"the template {template.text!r} gives {member[0][:200]!r}: {molecule.reason}; "
                f"a working one is {WORKING}"
            )
        # A chain too short to make its stereocentre one (2-methylbutyl less a carbon) is another series.
        if not (len(re.findall("@+", molecule.smiles)) < n_centres and _keeps_centres(template, n_centres)):
            varied = " ".join(str(atom + 1) for atom in member[1])
            place = {"series": template.text} | dict(zip(template.variables, values))
            rows.append(place | {"smiles": member[0], "varied_atoms": varied})
            molecules.append(molecule)
    if not rows:
        raise InputError(f"{template.text} has no member that short; raise `n`")
    return pd.DataFrame(rows), molecules


def _keeps_centres(template: Template, n_centres: int) -> bool:
    long_member = template.member(LONGEST_KNOWN, LONGEST_KNOWN)
    return long_member is not None and len(re.findall("@+", require_molecule(long_member[0]).smiles)) == n_centres


def _isomer(molecule: Molecule) -> tuple[int, list[int]]:
    """A cis ring or a sterol's epimer makes another series, though with the same key."""
    return len(molecule.cis_atoms), sterols.inverted_centres(molecule.mol) if "@" in molecule.smiles else []


def _one_series(
    template: Template, lengths: Sequence[list[int]], own: Measured | None, keys: list[str], screener: Screener
) -> Series:
    table, members = _members(template, lengths)
    ours = (series_key(members[0]), _isomer(members[0]))
    made = [m if m and (key, _isomer(m)) == ours else None for m, key in zip(own.sheet.molecules, keys)] if own else []
    merged = merge(replace(own.sheet, molecules=made).measurements(own.observed) if own else (), lambda _: np.inf)
    # The user's compounds count even where they lie outside the range shown.
    by_identity = {molecule.identity: molecule for molecule in [*members, *merged.molecules]}
    everyone = list(by_identity.values())
    values = merged.values.reindex(
        by_identity, columns=list(dict.fromkeys([LC.name, MELTING.name, CLEARING.name, *merged.values]))
    )
    shown = values.index.get_indexer([molecule.identity for molecule in members])
    values = values.assign(lc=np.ceil(values["lc"].clip(0))).reset_index(drop=True)
    stated = {m.identity: sequence for m, sequence in zip(made, own.sheet.sequences if own else ()) if m and sequence}
    named = [NamedPhases.of_sequence(stated[key]) if key in stated else NamedPhases() for key in by_identity]
    seen, model = Findings.own(values, named), screener.model
    described = model.featuriser.describe(everyone)
    classes = {name: as_target(values, name, everyone) for name in model.classes}
    prediction = replace(screener, model=taught(model, described.features, classes, seen.kinds)).predict(described)
    estimates, covariances = dict(prediction.estimates), {}
    for one in (model, *screener.further):
        features = (described if one is model else one.featuriser.describe(everyone)).features
        for name, target in one.numbers.items():
            if np.isnan((estimate := estimates[name]).value).any():
                continue
            covariance = anchoring.error_covariance(target.predictor, features, estimate.half_width.clip(1e-9))
            if not np.isnan(known := as_target(values, name, everyone)).all():
                centre, covariance = anchoring.anchored(estimate.value, covariance, known)
                estimates[name] = Estimate.around(centre, np.sqrt(np.diag(covariance)), estimate.objections)
            covariances[name] = covariance.astype(np.float32)[np.ix_(shown, shown)]
    found = seen.over(screener.findings(everyone))
    phases = prediction.phases if "m" in table else anchoring.beyond_a_change(prediction.phases, seen.kinds, everyone)
    prediction = screener.settled(replace(prediction, estimates=estimates, phases=phases), seen, everyone).overruled(
        found
    )
    screened = Screened(described, prediction, found)
    results = pd.DataFrame(screener.columns(screened))
    reasons = results.pop("reason")
    results = results.assign(status="ok", reason=reasons).iloc[shown].reset_index(drop=True)
    table = table.assign(canonical_smiles=[molecule.smiles for molecule in members]).join(results)
    stated_kinds = pd.DataFrame(found.kinds[shown], columns=list(KINDS))
    sequences = {row: sequence for row, molecule in enumerate(members) if (sequence := stated.get(molecule.identity))}
    statements = trends.statements(table, covariances)
    return Series(template, table, statements, screened, shown, covariances, sequences, stated_kinds)
