"""Which series are meant: by members, by templates, or by a file of compounds."""

import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from lcdesign.errors import InputError
from lcdesign.files.tables import Reading
from lcdesign.molecules.formats.reading import read_chunks
from lcdesign.molecules.homologues import find_chains, series_key
from lcdesign.molecules.standard import Molecule, Structure, require_molecule, standardise
from lcdesign.molecules.templates import Template

MAX_SERIES = 500
LONGEST_KNOWN = 40  # how far a template is followed to recognise the user's compounds


def for_members(items: Sequence[Structure], vary: str) -> list[Template]:
    written = [Template(item.strip()) if isinstance(item, str) and set("{}") & set(item) else None for item in items]
    templates = [own or find_chains(require_molecule(item)).template(vary) for own, item in zip(written, items)]
    is_implied = vary.lower() == "both" or (vary.lower() == "free" and any("m" in t.variables for t in templates))
    if all(written) and not is_implied:
        raise InputError("a template says itself what varies, by {n} and {m}; give a member to use `vary` or `m`")
    return templates


def refuse_too_many(source: Any, column: str | None, reader: Reading) -> None:
    """Before a long table is read whole. A stream can be read only once."""
    if isinstance(source, io.TextIOBase):
        return
    keys: set[str] = set()
    with suppress(InputError):  # the full reading says it better
        for chunk in read_chunks(source, MAX_SERIES + 1, column, reader):
            if len(keys) + len(chunk.structures) > MAX_SERIES:
                keys.update(series_key(one) for one in map(standardise, chunk.structures) if isinstance(one, Molecule))
            if len(keys) > MAX_SERIES:
                break
    if len(keys) > MAX_SERIES:
        raise InputError(f"over {MAX_SERIES} series, the limit for one report")


def for_compounds(molecules: Sequence[Molecule], vary: str) -> tuple[list[Template], list[str]]:
    """The templates, and notes on what was left out or varied otherwise than for a single member."""
    families: dict[str, dict[str, Molecule]] = {}
    for molecule in molecules:
        families.setdefault(series_key(molecule), {})[molecule.identity] = molecule
    if len(families) > MAX_SERIES:
        raise InputError(f"over {MAX_SERIES} series, the limit for one report")
    templates: list[Template] = []
    notes, refusals = [], []
    for family in families.values():
        asked: dict[frozenset[str], Template] = {}
        for molecule in family.values():
            try:
                template = find_chains(molecule).template(vary)
            except InputError as error:
                refusals.append(str(error))
            else:
                asked.setdefault(_long_members(template), template)
        if asked and vary.lower() == "both" and len(family) > 1:
            covering = _covering(family)
            templates += covering
            notes += [
                f"{template.text} varies what differs between your compounds, and keeps the other chains."
                for template in covering
                if _long_members(template) not in asked
            ]
        else:
            templates += asked.values()
    if not templates:
        raise InputError(refusals[0] if refusals else "none of these compounds can be read")
    return templates, notes + [f"Left out: {refusal}." for refusal in refusals]


def _long_members(template: Template) -> frozenset[str]:
    """The same for two spellings of one series, even if they swap n and m."""
    members = (
        template.member(n, m) for n, m in ((LONGEST_KNOWN, LONGEST_KNOWN - 1), (LONGEST_KNOWN - 1, LONGEST_KNOWN))
    )
    return frozenset(_identities(members))


def _identities(members: Iterator[tuple[str, list[int]] | None]) -> set[str]:
    return {one.identity for member in members if member and isinstance(one := standardise(member[0]), Molecule)}


def member_identities(template: Template) -> set[str]:
    return _identities(template.member(n) for n in range(1, LONGEST_KNOWN + 1))


def _possible_templates(molecule: Molecule) -> Iterator[Template]:
    chains = find_chains(molecule)
    for runs in (chains.usual, chains.terminal):
        if len({run.n for run in runs}) == 1:
            yield chains.varying(runs)
    for run in sorted(chains.runs, key=lambda r: (r.in_sterol_chain, r.in_chiral_chain, -r.length, not r.is_terminal)):
        yield chains.varying([other for other in chains.runs if (other.length, other.n) == (run.length, run.n)])
        yield chains.varying([run])


def _covering(family: dict[str, Molecule]) -> list[Template]:
    """The fewest templates, found greedily, that make every molecule with a chain."""
    options = dict.fromkeys(template for molecule in family.values() for template in _possible_templates(molecule))
    made = {template: member_identities(template) for template in options}
    templates, left = [], set(family)
    while left & made[best := max(made, key=lambda template: len(left & made[template]))]:
        templates.append(best)
        left -= made[best]
    return templates
