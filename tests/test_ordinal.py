import numpy as np
import ordpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.sparse.csgraph import shortest_path

from lcdesign import ordinal
from lcdesign.ordinal import counting


def assert_equals_ordpy(image):
    grey = image.mean(axis=2) if image.ndim == 3 else image
    close = {"abs": 1e-12, "rel": 0}
    patterns = ordpy.two_by_two_patterns(grey)
    assert ordinal.pattern_frequencies(image) == pytest.approx(
        [patterns[f"[{name}]"] for name in ordinal.PATTERN_NAMES], **close
    )
    types = ordpy.two_by_two_patterns(grey, group_patterns=True)
    assert ordinal.type_frequencies(image) == pytest.approx([types[name] for name in ordinal.TYPES], **close)
    network = ordpy.ordinal_network(grey, dx=2, dy=2)
    theirs = {"_".join(link).replace("|", ""): weight for link, weight in zip(*network[1:])}
    weights, shares = ordinal.edge_weights(image), ordinal.permutation_frequencies(image)
    assert weights == pytest.approx([theirs.get(name, 0) for name in ordinal.EDGE_NAMES], **close)
    assert ordinal.global_node_entropy(weights) == pytest.approx(ordpy.global_node_entropy(network), **close)
    ours = ordinal.permutation_entropy(shares), ordinal.statistical_complexity(shares)
    assert ours == pytest.approx(ordpy.complexity_entropy(grey, dx=2, dy=2), **close)


@pytest.mark.parametrize("levels", [2, 3, 5, 256])
def test_random_images_full_of_ties(levels, monkeypatch):
    monkeypatch.setattr(counting, "_STRIP_PIXELS", 200)  # so that strips meet inside the image
    assert_equals_ordpy(np.random.default_rng(levels).integers(levels, size=(41, 37, 3), dtype=np.uint8))


@pytest.mark.parametrize("delay", [1, 3, 16])
def test_tiles_counted_together_are_as_counted_apart(delay, monkeypatch):
    monkeypatch.setattr(counting, "_STRIP_PIXELS", 500)
    planes = np.random.default_rng(delay).integers(4, size=(23, 31, 5))
    apart = [ordinal.pattern_frequencies(planes[..., index], delay) for index in range(5)]
    assert np.array_equal(counting.stacked_pattern_frequencies(planes, delay), apart)


@pytest.mark.parametrize("name", ["Ch", "SmA", "SmC", "SmF", "SmI"])
def test_real_micrographs(shared, name):
    assert_equals_ordpy(np.asarray(Image.open(shared / "textures" / "phases" / f"{name}.png")))


def test_the_papers_example():
    weights = dict(zip(ordinal.EDGE_NAMES, ordinal.edge_weights([[4, 8, 3], [6, 7, 5], [2, 8, 9]])))
    assert {name: w for name, w in weights.items() if w} == dict.fromkeys(
        ["0231_1320", "0231_2013", "1320_1023", "2013_1023"], 0.25
    )
    assert [len(x) for x in (ordinal.PERMUTATIONS, ordinal.PATTERNS, set(ordinal.PATTERN_TYPES), ordinal.EDGES)] == [
        24,
        75,
        11,
        416,
    ]


@given(st.integers(0, 999), st.integers(1, 4))
def test_invariances_and_delay(seed, delay):
    image = np.random.default_rng(seed).integers(6, size=(12, 15))
    for count in (ordinal.pattern_frequencies, ordinal.edge_weights):
        assert np.array_equal(count(image, delay), count(np.sqrt(image) - 7.5, delay))
        assert count(image, delay).sum() == pytest.approx(1)
    assert ordinal.type_frequencies(-np.rot90(image), delay) == pytest.approx(ordinal.type_frequencies(image, delay))
    theirs = ordpy.two_by_two_patterns(image, taux=delay, tauy=delay)
    assert ordinal.pattern_frequencies(image, delay) == pytest.approx(
        [theirs[f"[{name}]"] for name in ordinal.PATTERN_NAMES]
    )


def test_gini_and_paths_by_their_definitions():
    weights = ordinal.edge_weights(np.random.default_rng(0).random((20, 20)))
    assert ordinal.gini(weights) == pytest.approx(np.abs(weights[:, None] - weights).mean() / (2 * weights.mean()))
    assert ordinal.average_shortest_path(weights) == pytest.approx(
        shortest_path(ordinal.adjacency(weights)).sum() / (24 * 23)
    )
