"""Names of phases, and the sequences that chemists write."""

from lcdesign.phases.combining import combine
from lcdesign.phases.dots import dot_columns, sequence_of_dots, sequence_of_transitions, transition_columns
from lcdesign.phases.kinds import KINDS, NamedPhases
from lcdesign.phases.names import CRYSTAL, DECOMPOSED, GLASS, LIQUID, is_phase_name, phase_name
from lcdesign.phases.parsing import parse_sequence
from lcdesign.phases.recognising import gives_enthalpies, looks_like_sequence
from lcdesign.phases.sequences import Phase, PhaseSequence

__all__ = [
    "CRYSTAL",
    "DECOMPOSED",
    "GLASS",
    "KINDS",
    "LIQUID",
    "NamedPhases",
    "Phase",
    "PhaseSequence",
    "combine",
    "dot_columns",
    "gives_enthalpies",
    "is_phase_name",
    "looks_like_sequence",
    "parse_sequence",
    "phase_name",
    "sequence_of_dots",
    "sequence_of_transitions",
    "transition_columns",
]
