"""The sub-phase paper's sequential and inception networks, on torch."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from lcdesign.errors import InputError, import_extra
from lcdesign.storage import stored

KINDS = ("sequential", "inception")
_BATCH = 64
_GENERATOR_IN_USE = threading.Lock()


@contextmanager
def _taking_turns() -> Iterator[None]:
    """New weights and dropout draw from torch's one generator, so one thread at a time builds or trains."""
    with _GENERATOR_IN_USE:
        yield


@dataclass(frozen=True)
class CnnTraining:
    """Unset layers and learning rate follow the paper, by the number of classes."""

    convolutions: Sequence[int] = ()
    dense: Sequence[int] = ()
    size: int = 256
    epochs: int = 50
    learning_rate: float | None = None
    dropout: float = 0.5
    l2: float = 1e-3
    runs: int = 3

    def __post_init__(self) -> None:
        if (
            min(self.epochs, self.runs) < 1
            or not 0 <= self.dropout < 1
            or self.l2 < 0
            or (self.learning_rate or 1) <= 0
        ):
            raise InputError(
                "`epochs` and `runs` must be at least 1, `dropout` below 1, and `l2` and `learning_rate` not negative"
            )
        if not 2 ** max(len(self.convolutions), 4) <= self.size <= 1024 or not all(
            0 < n <= 2048 for n in (*self.convolutions, *self.dense)
        ):
            raise InputError(
                "`size` must be from 16 to 1024 and allow a halving for each convolution; layers have 1 to 2048 units"
            )


def build(
    kind: str, convolutions: Sequence[int], dense: Sequence[int], channels: int, outputs: int, dropout: float = 0.0
) -> Any:
    torch = import_extra("torch", "cnn")
    nn = torch.nn

    def convolution(n_in: int, n_out: int, side: int) -> Any:
        return nn.Sequential(
            nn.Conv2d(n_in, n_out, side, padding=side // 2), nn.BatchNorm2d(n_out, momentum=None), nn.ReLU()
        )

    class Inception(nn.Module):  # type: ignore[name-defined]
        """Parallel 1×1, 3×3, 5×5 and pooling branches of `width` channels each."""

        def __init__(self, n_in: int, width: int) -> None:
            super().__init__()
            wide = (nn.Sequential(convolution(n_in, width, 1), convolution(width, width, side)) for side in (3, 5))
            pooled = nn.Sequential(nn.MaxPool2d(3, 1, 1), convolution(n_in, width, 1))
            self.branches = nn.ModuleList([convolution(n_in, width, 1), *wide, pooled])

        def forward(self, signal: Any) -> Any:
            return torch.cat([branch(signal) for branch in self.branches], dim=1)

    layers = []
    for width in convolutions:
        layers += [
            Inception(channels, width) if kind == "inception" else convolution(channels, width, 3),
            nn.MaxPool2d(2),
        ]
        channels = 4 * width if kind == "inception" else width
    layers[-1:] = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
    for n_in, n_out in pairwise([channels, *dense]):
        layers += [nn.Linear(n_in, n_out), nn.ReLU(), nn.Dropout(dropout)]
    return nn.Sequential(*layers, nn.Linear([channels, *dense][-1], outputs))


def _device() -> str:
    torch = import_extra("torch", "cnn")
    return "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else "cpu"


def _tensor(tiles: np.ndarray, device: str) -> Any:
    import torch

    return (torch.from_numpy(np.ascontiguousarray(tiles)).to(device).float() / 255).contiguous(
        memory_format=torch.channels_last
    )


def _outputs(network: Any, tiles: np.ndarray, device: str) -> Any:
    import torch

    network.eval()
    with torch.no_grad():
        return torch.cat(
            [network(_tensor(tiles[start : start + _BATCH], device)) for start in range(0, len(tiles), _BATCH)]
        )


@stored("convolutional network")
@dataclass(frozen=True)
class Convolutional:
    kind: str
    convolutions: list[int]
    dense: list[int]
    channels: int
    outputs: int  # one for a number
    state: dict[str, np.ndarray]
    centre: float = 0.0
    spread: float = 1.0

    @cached_property
    def _network(self) -> Any:
        with _taking_turns():
            network = build(self.kind, self.convolutions, self.dense, self.channels, self.outputs)
        import torch

        network.load_state_dict({name: torch.from_numpy(np.array(value)) for name, value in self.state.items()})
        return network.to(_device())

    @property
    def parameter_count(self) -> int:
        return sum(weights.numel() for weights in self._network.parameters())

    def predict_tiles(self, tiles: np.ndarray) -> np.ndarray:
        """`tiles` are bytes: count × channels × size × size."""
        raw = _outputs(self._network, tiles, _device()).cpu().double()
        return raw.softmax(dim=1).numpy() if self.outputs > 1 else self.centre + self.spread * raw[:, 0].numpy()


@_taking_turns()
def fit_network(
    kind: str,
    tiles: np.ndarray,
    y: np.ndarray,
    train: np.ndarray,
    check: np.ndarray,
    n_classes: int,
    options: CnnTraining,
    seed: int,
) -> tuple[Convolutional, list[dict[str, float]]]:
    """The network from its best epoch on the `check` rows, and the learning curve."""
    torch = import_extra("torch", "cnn")
    device, is_binary = _device(), n_classes <= 2
    usual = [8, 16] if kind == "inception" else [8, 16, 32] if is_binary else [8, 16, 32, 64]
    shape = (
        kind,
        list(options.convolutions or usual),
        list(options.dense or ([16, 8] if is_binary else [64, 32, 16, 8])),
    )
    centre, spread = (0.0, 1.0) if n_classes else (float(y[train].mean()), float(y[train].std()) or 1.0)
    targets = torch.from_numpy(
        y.astype(np.int64) if n_classes else ((y - centre) / spread).astype(np.float32)[:, None]
    ).to(device)
    loss_of = torch.nn.functional.cross_entropy if n_classes else torch.nn.functional.mse_loss
    rng, curve, best = np.random.default_rng(seed), [], (-np.inf, -np.inf)
    torch.manual_seed(seed)
    network = build(*shape, tiles.shape[1], n_classes or 1, options.dropout).to(
        device, memory_format=torch.channels_last
    )
    # Adam's weight decay is the gradient of the L2 penalty; biases and batch norm go free.
    groups = [
        {"params": [p for p in network.parameters() if p.ndim > 1], "weight_decay": 2 * options.l2},
        {"params": [p for p in network.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.Adam(groups, options.learning_rate or (5e-5 if is_binary else 1e-4))

    def accuracy(raw: Any, rows: np.ndarray) -> float:
        return float((raw.argmax(dim=1) == targets[rows]).float().mean()) if n_classes else np.nan

    for epoch in range(1, options.epochs + 1):
        network.train()
        for layer in network.modules():  # statistics from this epoch alone; a running mean lags on small data
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.reset_running_stats()
        seen = []
        # Each tile three times an epoch: as it is, and flipped either way.
        for batch in np.array_split(rng.permutation(3 * len(train)), -(-3 * len(train) // _BATCH)):
            rows, flips = train[batch // 3], batch % 3
            pictures = tiles[rows]
            for flip in (1, 2):
                pictures[flips == flip] = np.flip(pictures[flips == flip], 1 + flip)
            raw = network(_tensor(pictures, device))
            loss = loss_of(raw, targets[rows])
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            seen.append((loss.item(), accuracy(raw, rows)))
        raw = _outputs(network, tiles[check], device)
        point = (*np.mean(seen, axis=0), float(loss_of(raw, targets[check])), accuracy(raw, check))
        curve.append(
            {"epoch": epoch}
            | dict(zip(("loss", "accuracy", "validation_loss", "validation_accuracy"), map(float, point)))
        )
        if epoch == 1 or (np.nan_to_num(point[3]), -point[2]) > best:
            best = (np.nan_to_num(point[3]), -point[2])
            state = {
                name: value.detach().cpu().contiguous().numpy().copy() for name, value in network.state_dict().items()
            }
    return Convolutional(*shape, tiles.shape[1], n_classes or 1, state, centre, spread), curve
