"""A tree as if-then rules, and a MARS model as an equation, in the columns' own units."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lcdesign.learn.predictors import Hinges, Projection, Trees


@dataclass(frozen=True)
class Node:
    text: str  # a question for a split, an answer for a leaf
    yes: "Node | None" = None
    no: "Node | None" = None


def tree_nodes(
    tree: Trees, names: Sequence[str], answer: Callable[[np.ndarray], str], scaling: Projection | None = None
) -> Node:
    def build(node: int) -> Node:
        left, right = tree.children[node]
        if left == node:
            return Node(answer(tree.value[node]))
        column, limit = tree.feature[node], tree.threshold[node]
        if scaling:
            limit = limit * scaling.spread[column] + scaling.centre[column]
        return Node(f"{names[column]} ≤ {limit:.6g}", build(left), build(right))

    return build(0)


def rules(node: Node, conditions: tuple[str, ...] = ()) -> list[str]:
    if node.yes is None or node.no is None:
        return [f"if {' and '.join(conditions)} then {node.text}" if conditions else f"always {node.text}"]
    found = []
    for child, sign in ((node.yes, " ≤ "), (node.no, " > ")):
        name, _, limit = node.text.rpartition(" ≤ ")
        # A later question on the same column is the stricter one.
        found += rules(child, (*(c for c in conditions if not c.startswith(name + sign)), name + sign + limit))
    return found


def equation(model: Hinges, names: Sequence[str], scaling: Projection) -> list[str]:
    """The terms for the last output, one a line."""
    coefficients = model.coefficients.reshape(len(model.coefficients), -1)[:, -1].copy()
    terms = [""] * len(coefficients)
    for term, column, sign, knot in model.factors:
        term, column = int(term), int(column)
        coefficients[term] /= scaling.spread[column]
        knot = knot * scaling.spread[column] + scaling.centre[column]
        rising = f"{names[column]} {'−' if knot >= 0 else '+'} {abs(knot):.6g}"
        terms[term] += f" × {'max(0, ' if sign else '('}{rising if sign >= 0 else f'{knot:.6g} − {names[column]}'})"
    return [f"{coefficient:+.6g}{term}" for coefficient, term in zip(coefficients, terms)]
