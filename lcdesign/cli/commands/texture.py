from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import lcdesign
from lcdesign.cli import options, views
from lcdesign.cli.output import Destination
from lcdesign.errors import InputError
from lcdesign.files.inputs import listed

_RUN = "data/simulated-textures/run1"
_LABELLED = "data/simulated-textures/runs.csv"
app = typer.Typer(
    help="Phases and transitions from micrographs.", epilog=options.example(f"texture transitions {_RUN}")
)

Images = Annotated[list[Path], typer.Argument(help="Images, videos, or folders of them.")]
Labelled = Annotated[
    list[Path],
    typer.Argument(help="A folder laid out as class/group/image, a table of files, or runs with --sequence."),
]
Crop = Annotated[str | None, typer.Option(help="Use only this part: left,top,width,height in pixels.")]
Tile = Annotated[int | None, typer.Option(help="Cut each frame into squares of this many pixels.")]
Every = Annotated[int, typer.Option(help="Use every n-th frame of videos and stacks.")]
Scale = Annotated[float | None, typer.Option(help="The images' scale, in µm per pixel.")]


@dataclass
class Ramp:
    temperatures: Annotated[Path | None, typer.Option(help="A table of temperatures, by file, frame or time.")] = None
    start: Annotated[float | None, typer.Option(help="The first frame's temperature in °C; needs a rate.")] = None
    rate: Annotated[float | None, typer.Option(help="°C per frame; negative for cooling.")] = None
    rate_per_minute: Annotated[float | None, typer.Option(help="°C per minute, by a video or --interval.")] = None
    interval: Annotated[float | None, typer.Option(help="Seconds between frames.")] = None
    name_unit: Annotated[str | None, typer.Option(help="C, K or F: bare numbers in file names are temperatures.")] = (
        None
    )
    offset: Annotated[float | None, typer.Option(help="Seconds from a log's first row to the first frame.")] = None


@dataclass
class Method:
    method: Annotated[str, typer.Option(help="default, knn, sequential or inception.")] = "default"
    features: Annotated[str | None, typer.Option(help="lit, multiscale, patterns, types or edges.")] = None
    task: Annotated[
        str | None, typer.Option(help="class or number; a table's numbers are regressed on by default.")
    ] = None
    colour: Annotated[bool, typer.Option("--color", "--colour", help="Read colour; it follows thickness.")] = False
    um_per_pixel: Scale = None
    crop: Crop = None
    tile: Tile = None


def _labelling(
    ramp: Ramp,
    target: Annotated[str | None, typer.Option(help="The table's column to learn; for folders, temperature.")] = None,
    group: Annotated[str | None, typer.Option(help="The table's column of videos, samples or compounds.")] = None,
    independent: Annotated[bool, typer.Option("--independent", help="Every file is a separate sample.")] = False,
    sequence: Annotated[str | None, typer.Option(help="The runs' phase sequence: 'Iso 149 SmA* 122 SmC*'.")] = None,
    margin: Annotated[float, typer.Option(min=0, help="Leave out frames within this many °C of a transition.")] = 0.5,
    every: Every = 1,
) -> Any:
    return lcdesign.Labelling(target, group, sequence, margin, independent, every, lcdesign.Thermometer(*astuple(ramp)))


Labelling = Annotated[Any, _labelling]


def _network(
    layers: Annotated[
        str | None, typer.Option(help="CNN: convolution, then dense widths, such as 8,16,32+16,8.")
    ] = None,
    size: Annotated[int | None, typer.Option(help="CNN: tiles are scaled to this many pixels; 256 by default.")] = None,
    epochs: Annotated[int | None, typer.Option(help="CNN: passes over the data; 50 by default.")] = None,
    runs: Annotated[int | None, typer.Option(help="CNN: repeated trainings; 3 by default.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="CNN: 5e-5 for two classes, else 1e-4.")] = None,
    dropout: Annotated[float | None, typer.Option(help="CNN: dropout in the dense layers; 0.5 by default.")] = None,
    l2: Annotated[float | None, typer.Option(help="CNN: the L2 penalty; 0.001 by default.")] = None,
) -> Any:
    """None unless an option is given, so that a method which cannot use them can say so."""
    values = {
        "size": size,
        "epochs": epochs,
        "runs": runs,
        "learning_rate": learning_rate,
        "dropout": dropout,
        "l2": l2,
    }
    given: dict[str, Any] = {name: value for name, value in values.items() if value is not None}
    if layers:
        widths = [listed(part) for part in layers.partition("+")[::2]]
        if not all(width.isdecimal() for part in widths for width in part):
            raise InputError(f"cannot read the layers {layers!r}; write them like 8,16,32+16,8")
        given["convolutions"], given["dense"] = (list(map(int, part)) for part in widths)
    return lcdesign.CnnTraining(**given) if given else None


def _saves(
    output: options.ModelOutput = None, report: options.Report = None, format: options.Format = None
) -> Destination:
    return Destination((), None, format, report, output)


@app.command(epilog=options.example(f"texture features {_RUN} -o features.csv"))
@options.command
def features(
    images: Images,
    kinds: Annotated[
        str, typer.Option("--features", help="Any of measures, types, patterns, edges and light.")
    ] = "measures,types,patterns,edges,light",
    delay: Annotated[int, typer.Option(help="Spread the 2×2 window over this many pixels.")] = 1,
    crop: Crop = None,
    tile: Tile = None,
    every: Every = 1,
    strict: options.Strict = False,
    *,
    to: options.ToPicture,
    workers: options.Local,
) -> None:
    """Ordinal patterns, network edges and entropies for each frame. A terminal shows the measures alone.

    The report shows each image with its network, its patterns and what the measures mean.
    """
    part = {"crop": crop, "tile": tile, "every": every}
    result = lcdesign.texture_features.result(images, kinds, delay=delay, **part, strict=strict, workers=workers)
    to.show(result, (lambda table: table.filter(regex="^(?!type_|pattern_|edge_)")) if "measures" in kinds else None)


@app.command(epilog=options.example(f"texture transitions {_RUN} --report transitions.png"))
@options.command
def transitions(
    images: Images,
    method: Annotated[str, typer.Option(help="all, or vote for the paper's single transition.")] = "all",
    table: Annotated[
        str, typer.Option(help="transitions; their summary over repeats; all events; or the measures of all frames.")
    ] = "transitions",
    order_model: Annotated[Path | None, typer.Option(help="Your own model of first and second order.")] = None,
    crop: Crop = None,
    every: Every = 1,
    *,
    reading: options.Reading,
    ramp: Ramp,
    to: options.ToPicture,
    workers: options.Local,
) -> None:
    """Find the transitions in heating and cooling runs. Temperatures come from file names unless given."""
    how = {"method": method, "table": table, "order_model": order_model, "crop": crop, "every": every}
    to.show(
        lcdesign.texture_transitions.result(images, **how, workers=workers, **vars(ramp), **reading), views.transitions
    )


@app.command(epilog=options.example(f"texture train {_LABELLED} -o phases.lcd"))
@options.command
def train(
    data: Labelled,
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    how: Method,
    labelling: Labelling,
    network: Annotated[Any, _network],
    to: Annotated[Destination, _saves],
    workers: options.Local,
) -> None:
    """Fit a classifier or regression on your own images, and score it with whole videos or samples held out."""
    model = lcdesign.texture_train(
        data, to.model, labelling=labelling, network=network, seed=seed, workers=workers, **vars(how), **reading
    )
    to.show_model(model.summary())


@app.command(
    epilog=options.example(f"texture train {_LABELLED} -o phases.lcd", f"texture predict {_RUN} --model phases.lcd")
)
@options.command
def predict(
    images: Images,
    model: Annotated[Path, typer.Option(help="A model saved by texture train.")],
    um_per_pixel: Scale = None,
    crop: Crop = None,
    every: Every = 1,
    strict: options.Strict = False,
    *,
    reading: options.Reading,
    ramp: Ramp,
    to: options.ToPicture,
    workers: options.Local,
) -> None:
    """A label or number for each frame; and for a run with temperatures, its phase sequence. The report maps tiles."""
    part = {"um_per_pixel": um_per_pixel, "crop": crop, "every": every}
    to.show(
        lcdesign.texture_predict.result(images, model, **part, strict=strict, workers=workers, **vars(ramp), **reading),
        views.phases,
    )


@app.command(epilog=options.example(f"texture explain {_LABELLED} --no-shap -o patterns.html"))
@options.command
def explain(
    data: Labelled,
    shap: Annotated[bool, typer.Option(help="Add SHAP contributions and interactions (the explain extra).")] = True,
    crop: Crop = None,
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    labelling: Labelling,
    to: options.ToPicture,
    workers: options.Local,
) -> None:
    """Which ordinal patterns mark each class; or for one image, its network, patterns and measures."""
    result = lcdesign.texture_explain.result(
        data, shap=shap, labelling=labelling, crop=crop, seed=seed, workers=workers, **reading
    )
    to.show(result, views.patterns)


@app.command("map", epilog=options.example(f"texture map {_LABELLED} -o textures.html"))
@options.command
def map_(
    data: Annotated[list[Path], typer.Argument(help="Images, videos or folders; or labelled ones, as for train.")],
    crop: Crop = None,
    seed: options.Seed = 0,
    *,
    reading: options.Reading,
    labelling: Labelling,
    to: options.ToPicture,
    workers: options.Local,
) -> None:
    """A UMAP map of the images, labelled or not, with thumbnails (the explain extra)."""
    to.show(lcdesign.texture_map.result(data, labelling=labelling, crop=crop, seed=seed, workers=workers, **reading))
