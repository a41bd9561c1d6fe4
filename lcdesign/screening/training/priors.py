"""The field's rules of thumb: what each part is expected to do, before any data are seen.

These are rankings put into degrees, and no measurements. A fit moves them as far as its data demand; they decide what
a model expects of the parts that its data lack. A part that is not listed is expected to do nothing.
"""

# Degrees added to the nematic's clearing point, to the melting point, and to the lead of layers over the nematic.
DEGREES = {
    "constant": (0, 0, -25), "rod_like": (-335, -20, 0), "ring": (155, 22, 0), "ring_fused": (0, 15, 5),
    "ring_breadth": (-25, 0, -8), "ring_fused_hetero": (0, 8, 5), "ring_azole": (15, 5, 8), "ring_azine": (0, 0, 8),
    "ring_puckered": (-60, 0, 0), "ring_saturated": (30, -12, 5), "ring_saturated_hetero": (-15, 8, 5),
    "ring_nh": (40, 50, 20), "ring_flattening_nitrogen": (15, -3, 0), "link_mixed_rings": (-20, 0, -10),
    "link_biaryl": (5, 5, 25), "link_teraryl": (45, 20, 0), "link_ester": (32, 12, -5), "link_alkyl_ester": (-5, 5, 0),
    "link_flexible": (-50, 5, 10), "link_flexible_on_saturated": (-5, -5, 5), "link_other_stiff": (25, 12, 0),
    "link_other_flexible": (-22, 0, 0), "link_branch": (-50, -10, -10), "link_amide": (110, 75, 30),
    "link_imine": (60, 15, 8), "link_azo": (60, 28, -8), "link_azoxy": (25, -10, 0), "link_ethene": (120, 60, 10),
    "link_ethyne": (45, 18, -15), "link_difluoromethoxy": (-15, -10, -15), "link_thioester": (70, 15, -5),
    "link_cinnamate": (105, 25, -5), "end_hydrogen": (-95, 10, 10), "end_pyridyl": (-70, 20, 25),
    "end_methyl": (0, 5, 0), "end_alkoxy": (38, 15, 0), "end_acyloxy": (42, 20, 5), "end_carboxylate": (15, 15, 35),
    "end_acyl": (55, 35, 35), "end_cyano": (58, 25, 5), "end_nitro": (28, 35, 15), "end_isothiocyanate": (45, 20, 20),
    "end_fluoro": (-30, 10, 15), "end_halogen": (10, 30, 30), "end_trifluoromethyl": (-40, 30, 40),
    "end_trifluoromethoxy": (-25, 5, 25), "end_hydroxyl": (20, 60, 0), "end_amino": (30, 40, 0),
    "end_amide": (80, 85, 30), "end_thioether": (-5, 10, 5), "end_conjugated": (50, 20, 15), "end_bulky": (-70, 35, 0),
    "end_acid": (125, 45, -20), "end_donor_on_saturated": (-45, -15, 0), "end_off_axis": (-95, -10, 10),
    "chain_fluorocarbon": (0, 5, 8), "chain_silicon": (-12, -10, 15), "chain_branch": (-60, -18, 5),
    "chain_carbonyl": (-15, 0, 0), "chain_ether": (-35, -12, -5), "chain_z_bond": (-35, -25, 0),
    "chain_multiple_bond": (-5, -3, -10), "chain_multiple_bond_even": (-10, 0, 0), "chain_hydroxyl": (35, 30, -25),
    "chain_polar_end": (-8, 12, -35), "chain_odd": (6, 0, -3), "lateral_fluoro_twisting": (-40, -12, -18),
    "lateral_fluoro_by_end": (-25, -3, -3), "lateral_fluoro_by_link": (-10, -3, -15), "lateral_shadowed": (35, 5, 10),
    "lateral_chelated_hydroxyl": (15, 0, 0), "lateral_bulk": (-52, -12, -28), "lateral_further_bulk": (-30, 0, -15),
    "lateral_twisting_bulk": (-45, -12, -5), "lateral_bulk_by_end": (5, 0, 22), "lateral_polar": (0, 8, 5),
    "lateral_tail": (0, -5, 0), "lateral_second_tail": (-130, -5, 25), "lateral_third_tail": (-55, -10, 15),
    "side_rings": (-130, -5, -50), "apex_tip": (-45, 5, 0), "apex_flank": (-30, -12, -45), "apex_inner": (-8, 5, 0),
    "apex_flank_carbonyl": (-15, 0, 0), "bend": (0, 0, 50), "bend_rings": (0, 16, 8), "sterol": (400, 62, -15),
    "sterol_saturated": (-15, 0, 0), "sterol_other_double_bond": (-35, 0, 0), "sterol_seven_ene": (0, 5, 0),
    "sterol_extra_group": (-35, 10, 15), "sterol_short_tail": (-25, 10, 0), "sterol_polar_tail": (-35, 15, 0),
    "sterol_unbranched_c20": (-15, 0, 0), "sterol_broad_tail": (-15, 10, 10), "sterol_inverted": (-110, -10, 0),
    "pendant_ring": (-20, 15, -15), "pendant_ring_even": (12, 5, 0), "spacer_even": (16, 18, 3),
    "spacer_even_sharp": (25, 8, 0), "spacer_log_length": (-15, -20, 0), "spacer_kinks": (-20, -10, 0),
    "further_cores": (25, 20, 0), "is_dimer": (115, 40, 10), "is_disc": (120, 70, 80),
    "is_hydrogen_bonded": (-20, 30, 120), "is_polycatenar": (0, 10, 40), "is_bent_core": (0, 0, 20),
    "is_short_bent_core": (-25, 0, 0), "disc_log_core": (35, 15, 0), "disc_outer_rings": (45, 35, 0),
    "disc_few_chains": (-20, 20, 0), "disc_many_chains": (-15, -20, 25), "disc_short_chains": (0, 190, 0),
    "disc_log_chain": (-55, -5, 20), "disc_uneven_chains": (-45, -15, 0), "disc_polar_groups": (25, -10, 0),
    "disc_esters": (20, 10, 0), "disc_alkyls": (-20, 0, 0), "disc_ring_nitrogens": (20, 10, 0),
    "disc_amides": (35, 20, 20), "disc_loose_arms": (-30, -10, 0), "disc_rigid_arms": (15, 20, -110),
    "disc_branches": (-25, -30, 0), "disc_fluorocarbon": (20, 10, 10), "polyol_hydroxyls": (32, 10, 0),
    "polyol_log_chain": (110, 0, 0), "polyol_further_chains": (-25, 0, 0), "polyol_rings": (15, 10, 0),
    "stack_amides": (70, 40, 0), "stack_log_chain": (20, -40, 0), "hydroxyl_donors": (0, 5, 5),
    "fluorocarbon_root": (15, 3, 22), "dipole": (0, 1, 0), "dipole_excess": (3, 0, -5), "tail_log_long": (0, 0, 40),
    "tail_log_both": (0, 0, 40), "tail_none": (0, 45, 0), "tail_stubs": (12, 18, 0), "tail_waxy": (0, 10, 0),
    "tail_unequal": (0, -10, 0), "tail_single": (0, 0, 15), "tail_none_rings": (0, 15, 0),
    "tail_over_spacer": (0, 0, 15), "rigid_rings": (0, 0, -5), "chain_z_bond_even": (10, 0, 0),
    "disc_small_centre": (-30, 0, 0), "disc_propeller": (-50, 20, 0), "disc_crowded": (-25, -5, 0),
    "stack_short_chains": (0, 90, 0), "tail_none_paired": (-30, 50, 0), "tail_log_short": (0, 0, 10),
    "no_core": (-60, 20, 0), "no_core_fluorocarbon": (50, -10, 0), "end_alkenyl": (15, 5, -5), "no_rings": (-230, 0, 0),
}  # fmt: skip

# How far below its melting point a mesophase is still found. Small, rigid and hydrogen-bonded molecules freeze at once.
SUPERCOOLING = {
    "constant": 35, "tail_none": -25, "end_hydrogen": -10, "end_pyridyl": -15, "end_hydroxyl": -20,
    "end_amino": -20, "end_amide": -15, "tail_waxy": -5, "tail_none_paired": -20, "link_amide": -15,
    "end_off_axis": -15, "disc_short_chains": -40, "no_core": -20,
}  # fmt: skip

# Log-odds of each kind of phase. For nematics and smectics, they add to what the lead of the layers implies.
_NEMATIC = {
    "is_polycatenar": -1, "dipole_excess": 0.3, "constant": 0.4,
}  # fmt: skip
_SMECTIC = {
    "is_disc": -11, "is_polycatenar": -4, "stack_amides": -4, "polyol_further_chains": -7, "is_bent_core": -2,
    "constant": 0.4,
}  # fmt: skip
_COLUMNAR = {
    "constant": -6, "is_disc": 9, "is_polycatenar": 6, "stack_amides": 3.5, "polyol_further_chains": 7,
    "is_hydrogen_bonded": 2, "disc_rigid_arms": -4, "lateral_third_tail": 1.5, "lateral_second_tail": 0.7,
    "is_bent_core": 2, "tail_log_both": 0.7, "link_amide": 1,
}  # fmt: skip
_BANANA = {
    "constant": -7, "is_bent_core": 8.5, "is_short_bent_core": 5, "is_bent_rod": 2, "apex_flank": -2,
    "tail_log_bent": 4, "spacer_is_odd": 3, "tail_log_dimer": 1.5,
}  # fmt: skip
_TWIST_BEND = {
    "constant": -7.5, "is_dimer": 2, "spacer_is_odd": 4, "spacer_is_odd_sharp": 3, "tail_log_dimer": -1,
    "is_bent_core": 2.5, "is_short_bent_core": 2.5, "sterol": -2,
}  # fmt: skip
_FERROELECTRIC_NEMATIC = {
    "constant": -7, "dipole": 0.25, "dipole_excess": 1.5, "tail_log_long": -2, "end_nitro": 1, "is_dimer": -3,
    "rigid_rings": 0.2,
}  # fmt: skip
PHASE_ODDS = {
    "nematic": _NEMATIC,
    "smectic": _SMECTIC,
    "columnar": _COLUMNAR,
    "banana": _BANANA,
    "twist_bend": _TWIST_BEND,
    "ferroelectric_nematic": _FERROELECTRIC_NEMATIC,
}
