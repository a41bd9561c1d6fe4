"""A pitch that diverges on cooling towards a smectic phase: λ = λ₀ (1 + (w / (T − T*))^ν).

It is fitted as 1/λ, which falls smoothly to zero at T*. T*, log λ₀ and log w are each a polynomial in the blend.
"""

from dataclasses import dataclass

import numpy as np

from lcdesign.formulation.models.scheffe import Terms, design_matrix
from lcdesign.learn.features import Features
from lcdesign.storage import stored


@stored("pitch divergence")
@dataclass(frozen=True)
class Divergence:
    temperature: int  # its column
    terms: list[Terms]  # of T*, log λ₀ and log w. The last may have none, and is then a constant.
    parameters: np.ndarray  # of those in turn, and then log ν
    whitening: np.ndarray  # (J'J)⁻¹ = whitening @ whitening.T

    def matrices(self, inputs: np.ndarray) -> list[np.ndarray]:
        return [design_matrix(inputs, terms) if terms else np.ones((len(inputs), 1)) for terms in self.terms]

    def with_slopes(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """1/λ, and its slope in each parameter. Below T* it runs on below zero, so that a fit can find its way."""
        matrices = self.matrices(inputs)
        own = np.split(self.parameters[:-1], np.cumsum([matrix.shape[1] for matrix in matrices])[:-1])
        critical, log_far, log_width = (matrix @ part for matrix, part in zip(matrices, own))
        exponent, width = np.exp(self.parameters[-1]), np.exp(log_width.clip(-20, 20))
        reduced, far = (inputs[:, self.temperature] - critical) / width, np.exp(-log_far.clip(-50, 50))
        size = np.abs(reduced).clip(1e-9)
        share = 1 / (1 + size**-exponent)
        value, by_log_size = np.sign(reduced) * far * share, np.sign(reduced) * far * share * (1 - share) * exponent
        by_part = (-np.abs(by_log_size) / size / width, -value, -by_log_size)
        slopes = [matrix * slope[:, None] for matrix, slope in zip(matrices, by_part)]
        return value, np.column_stack([*slopes, by_log_size * np.log(size)])

    def predict(self, features: Features) -> np.ndarray:
        return self.with_slopes(features.dense)[0]

    def predict_with_scale(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        value, slopes = self.with_slopes(inputs)
        return value, np.sqrt(1 + ((slopes @ self.whitening) ** 2).sum(axis=1))
