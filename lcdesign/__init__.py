"""Design liquid crystals: screen molecules, formulate colours, read textures."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Each verb is imported on first use, so that colour work never pays for RDKit.
_HOMES = {
    "InputError": "errors",
    "Workers": "parallel",
    "Written": "files.inputs",
    **dict.fromkeys(("get_data", "list_data", "refit"), "data"),
    "start_app": "app.server",
    "report": "reports.scripts",
    "check_data": "measurements.check",
    "list_descriptors": "screening.descriptor_table",
    "build_library": "design.libraries.short_list",
    "screen": "screening.screen",
    "explain": "screening.explanation",
    "search_data": "design.search",
    "design_host": "design.mixtures.host",
    "train": "screening.training.train",
    "descriptors": "screening.descriptor_table",
    "compare": "screening.training.comparison",
    "series": "design.series",
    "design_modify": "design.modify",
    "design_library": "design.libraries.short_list",
    "color": "formulation.prediction",
    "color_target": "formulation.recipes",
    "mixture_fit": "formulation.fitting.fit",
    "mixture_predict": "formulation.prediction",
    "mixture_map": "formulation.ternary",
    "mixture_plan": "formulation.plans",
    "mixture_optimize": "design.mixtures.optimize",
    "mixture_dopant": "formulation.dopants.amounts",
    "mixture_peaks": "formulation.spectra.peaks",
    "mixture_eutectic": "design.mixtures.eutectic",
    "Labelling": "textures.training.examples",
    "Thermometer": "textures.runs.temperatures",
    "CnnTraining": "textures.cnn",
    "texture_features": "textures.features",
    "texture_transitions": "textures.transitions.verb",
    "texture_train": "textures.training.train",
    "texture_predict": "textures.prediction",
    "texture_explain": "textures.explain",
    "texture_map": "textures.explain",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name == "ordinal":
        return import_module("lcdesign.ordinal")
    if name in _HOMES:
        return getattr(import_module(f"lcdesign.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'lcdesign' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "ordinal"]
