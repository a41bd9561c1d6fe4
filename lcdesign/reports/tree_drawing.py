"""A decision tree, drawn from left to right so that any number of leaves stays legible."""

from matplotlib.figure import Figure

from lcdesign.learn.rules import Node
from lcdesign.reports import look

_DEEPEST = 8


def draw_tree(root: Node) -> Figure:
    boxes: list[tuple[int, float, Node]] = []
    branches: list[tuple[int, float, float, str]] = []
    leaves = 0

    def place(node: Node, depth: int) -> float:
        nonlocal leaves
        if node.yes and node.no and depth < _DEEPEST:
            heights = [place(node.yes, depth + 1), place(node.no, depth + 1)]
            height = sum(heights) / 2
            branches.extend((depth, height, child, word) for child, word in zip(heights, ("yes", "no")))
        else:
            leaves += 1
            height, node = leaves, Node("…") if node.yes else node
        boxes.append((depth, height, node))
        return height

    place(root, 0)
    levels = max(depth for depth, _, _ in boxes) + 1
    with look.figure(1.7 * levels, 0.5 + 0.36 * leaves) as figure:
        axes = figure.subplots()
        for depth, start, end, word in branches:
            axes.plot([depth, depth, depth + 1], [start, end, end], color=look.GREY, lw=1)
            axes.text(depth + 0.46, end, word, fontsize=7, color=look.GREY, va="bottom", ha="center")
        for depth, height, node in boxes:
            box = {"boxstyle": "round", "fc": "white" if node.yes else "#cfe6f5", "ec": look.BLUE}
            axes.text(depth, height, node.text, ha="center", va="center", fontsize=8, bbox=box)
        axes.set(xlim=(-0.55, levels - 0.5), ylim=(leaves + 0.6, 0.4))
        axes.set_axis_off()
    return figure
