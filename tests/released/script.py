"""The Python example of the released manual."""

import numpy as np

import lcdesign

rows = lcdesign.screen(["CCCCCc1ccc(-c2ccc(C#N)cc2)cc1"], workers=lcdesign.Workers(jobs=1))
colours = lcdesign.color(np.array([[20, 25, 55], [30, 20, 50]]))
model = lcdesign.texture_train("data/simulated-textures", labelling=lcdesign.Labelling(target="temperature"))

image = np.random.default_rng(0).integers(256, size=(64, 64))
weights = lcdesign.ordinal.edge_weights(image)  # 416, named by ordinal.EDGE_NAMES
shares = lcdesign.ordinal.permutation_frequencies(image)  # 24; pattern_frequencies gives 75
print(lcdesign.ordinal.gini(weights), lcdesign.ordinal.permutation_entropy(shares))
