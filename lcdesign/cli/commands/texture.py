from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lcdesign.cli import options
from lcdesign.cli.output import PICTURES, TABLES, Destination, drawn_by, say, watched, with_progress
from lcdesign.errors import InputError, import_extra
from lcdesign.files.atomic import check_output

if TYPE_CHECKING:
    import pandas as pd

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
Temperatures = Annotated[Path | None, typer.Option(help="A table with temperature, and file or frame.")]
Start = Annotated[float | None, typer.Option(help="The first frame's temperature in °C; needs a rate.")]
Rate = Annotated[float | None, typer.Option(help="°C per frame; negative for cooling.")]
RatePerMinute = Annotated[float | None, typer.Option(help="°C per minute, by a video's clock or --interval.")]
Interval = Annotated[float | None, typer.Option(help="Seconds between frames.")]
Target = Annotated[str | None, typer.Option(help="The table's column to learn; for folders, temperature.")]
Sequence = Annotated[str | None, typer.Option(help="The runs' phase sequence, such as 'Iso 149 SmA* 122 SmC*'.")]


def _progress(items: Any, total: int | None) -> Any:
    return with_progress(items, "runs", total) if total else with_progress(items, "frames", None, len)


def _one_or_many(paths: list[Path]) -> Any:
    return paths[0] if len(paths) == 1 else paths


def _inputs(paths: list[Path], *others: Any) -> list[Any]:
    """Every file under the folders too, since a figure could be written over a micrograph."""
    return [
        *paths,
        *others,
        *(file for path in paths if path.is_dir() for file in path.rglob("*") if file.suffix.lower() == ".png"),
    ]


@app.command(epilog=options.example(f"texture features {_RUN} -o features.csv"))
def features(
    images: Images,
    kinds: Annotated[
        str, typer.Option("--features", help="Any of measures, types, patterns and edges.")
    ] = "measures,types,patterns,edges",
    delay: Annotated[int, typer.Option(help="Spread the 2×2 window over this many pixels.")] = 1,
    crop: Crop = None,
    tile: Tile = None,
    every: Every = 1,
    output: options.Output = None,
    format: options.Format = None,
    strict: options.Strict = False,
    jobs: options.Jobs = None,
) -> None:
    """Ordinal patterns, network edges and entropies for each frame. A terminal shows the measures alone."""
    from lcdesign.parallel import Workers
    from lcdesign.textures.features import stream_features

    destination = Destination(output, format, images)
    frames = stream_features(images, options.comma_list(kinds), delay, crop, tile, every, Workers(jobs))
    view = (lambda table: table.filter(regex="^(?!type_|pattern_|edge_)")) if "measures" in kinds else None
    destination.send(watched(frames, "frames", strict), view)


@app.command(epilog=options.example(f"texture transitions {_RUN} --report transitions.png"))
def transitions(
    images: Images,
    temperatures: Temperatures = None,
    start: Start = None,
    rate: Rate = None,
    rate_per_minute: RatePerMinute = None,
    interval: Interval = None,
    method: Annotated[str, typer.Option(help="all, or vote for the paper's single transition.")] = "all",
    crop: Crop = None,
    every: Every = 1,
    output: options.Output = None,
    report: options.Report = None,
    format: options.Format = None,
    jobs: options.Jobs = None,
) -> None:
    """Find the transitions in heating and cooling runs. Temperatures come from file names unless given."""
    from lcdesign.parallel import Workers
    from lcdesign.textures.temperatures import Thermometer
    from lcdesign.textures.transitions import analyse_runs, transition_table

    destinations = Destination.with_report(output, format, _inputs(images, temperatures), report)
    thermometer = Thermometer(temperatures, start, rate, rate_per_minute, interval)
    analyses, notes = analyse_runs(images, thermometer, method, crop, every, Workers(jobs), _progress)
    for destination in destinations:
        destination.send(transition_table(analyses, notes), draw=drawn_by("images.transitions", analyses))
    say(*notes)


@app.command(epilog=options.example(f"texture train {_LABELLED} -o phases.lcd"))
def train(
    data: Labelled,
    output: options.ModelOutput = None,
    method: Annotated[str, typer.Option(help="default, knn, sequential or inception.")] = "default",
    features: Annotated[str | None, typer.Option(help="multiscale, patterns, types or edges.")] = None,
    target: Target = None,
    task: Annotated[
        str | None, typer.Option(help="class or number; a table's numbers are regressed on by default.")
    ] = None,
    group: Annotated[str | None, typer.Option(help="The table's column of videos, samples or compounds.")] = None,
    independent: Annotated[bool, typer.Option("--independent", help="Every file is a separate sample.")] = False,
    sequence: Sequence = None,
    margin: Annotated[float, typer.Option(min=0, help="Leave out frames within this many °C of a transition.")] = 0.5,
    color: Annotated[
        bool, typer.Option("--color", "--colour", help="Read colour too; it follows cell thickness.")
    ] = False,
    um_per_pixel: Scale = None,
    crop: Crop = None,
    tile: Tile = None,
    every: Every = 1,
    temperatures: Temperatures = None,
    start: Start = None,
    rate: Rate = None,
    rate_per_minute: RatePerMinute = None,
    interval: Interval = None,
    layers: Annotated[str, typer.Option(help="CNN: convolution, then dense widths, such as 8,16,32+16,8.")] = "",
    size: Annotated[int, typer.Option(help="CNN: tiles are scaled to this many pixels.")] = 256,
    epochs: Annotated[int, typer.Option(help="CNN: passes over the data.")] = 50,
    runs: Annotated[int, typer.Option(help="CNN: repeated trainings.")] = 3,
    learning_rate: Annotated[float | None, typer.Option(help="CNN: 5e-5 for two classes, else 1e-4.")] = None,
    dropout: Annotated[float, typer.Option(help="CNN: dropout in the dense layers.")] = 0.2,
    l2: Annotated[float, typer.Option(help="CNN: the L2 penalty.")] = 1e-3,
    report: options.Report = None,
    format: options.Format = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Fit a classifier or regression on your own images, and score it with whole videos or samples held out."""
    from lcdesign.cli.terminal import print_table
    from lcdesign.parallel import Workers
    from lcdesign.textures.cnn import CnnTraining
    from lcdesign.textures.temperatures import Thermometer
    from lcdesign.textures.training.examples import Labelling
    from lcdesign.textures.training.train import texture_train

    inputs = _inputs(data, temperatures)
    destinations = Destination.with_report(None, format, inputs, report)
    if output:
        check_output(output, inputs)
    widths = [options.comma_list(part) for part in layers.partition("+")[::2]]
    if not all(width.isdecimal() for part in widths for width in part):
        raise InputError(f"cannot read the layers {layers!r}; write them like 8,16,32+16,8")
    thermometer = Thermometer(temperatures, start, rate, rate_per_minute, interval)
    model = texture_train(
        _one_or_many(data),
        output,
        method=method,
        features=features,
        task=task,
        colour=color,
        um_per_pixel=um_per_pixel,
        crop=crop,
        tile=tile,
        labelling=Labelling(target, group, sequence, margin, independent, every, thermometer),
        network=CnnTraining(
            list(map(int, widths[0])), list(map(int, widths[1])), size, epochs, learning_rate, dropout, l2, runs
        ),
        seed=seed,
        workers=Workers(jobs),
        watch=_progress,
    )
    if model.card["confusion"]:
        confusion = model.confusion.rename_axis("true \\ called").reset_index()
        print_table([confusion], to_stderr=destinations[0].kind != "table", gap=True)
    for destination in destinations if model.card["validation"] else ():
        destination.send(model.report, draw=drawn_by("images.validation", model))
    measure = "accuracy" if model.labels else "MAE"
    for curve, key, what in (
        ("by_k", "k", "nearest neighbours' k"),
        ("by_size", "share", "share of the training tiles"),
    ):
        points = [
            f"{p[key]:g}: {1 - p['error'] if model.labels else p['error']:.3g}" for p in model.card.get(curve, ())
        ]
        say(*[f"Held-out {measure} by {what}: {', '.join(points)}"] * bool(points))
    say(*model.card["notes"], f"Wrote {output}" if output else "Add -o MODEL to save the model.")


@app.command(
    epilog=options.example(f"texture train {_LABELLED} -o phases.lcd", f"texture predict {_RUN} --model phases.lcd")
)
def predict(
    images: Images,
    model: Annotated[Path, typer.Option(help="A model saved by texture train.")],
    um_per_pixel: Scale = None,
    crop: Crop = None,
    every: Every = 1,
    temperatures: Temperatures = None,
    start: Start = None,
    rate: Rate = None,
    rate_per_minute: RatePerMinute = None,
    interval: Interval = None,
    output: options.Output = None,
    format: options.Format = None,
    strict: options.Strict = False,
    jobs: options.Jobs = None,
) -> None:
    """A label or number for each frame; and for a run with temperatures, its phase sequence."""
    import pandas as pd

    from lcdesign.parallel import Workers
    from lcdesign.textures.model import TextureModel
    from lcdesign.textures.prediction import phase_sequences, stream_predictions
    from lcdesign.textures.temperatures import Thermometer

    destination, loaded = Destination(output, format, [*images, model, temperatures]), TextureModel.load(model)
    thermometer = Thermometer(temperatures, start, rate, rate_per_minute, interval)
    table = pd.concat(
        watched(stream_predictions(images, loaded, um_per_pixel, crop, every, Workers(jobs)), "frames", strict)
    )
    notes = [f"{run}: {sequence}" for run, sequence in phase_sequences(table, loaded, thermometer).items()]
    if loaded.featuriser.um_per_pixel and not um_per_pixel:
        notes.append(
            f"Taken to be at the model's {loaded.featuriser.um_per_pixel} µm per pixel; if not, give --um-per-pixel."
        )
    destination.send(table.drop(columns=["in_stack", "seconds"]), notes=notes)


@app.command(epilog=options.example(f"texture explain {_LABELLED} --no-shap -o patterns.html"))
def explain(
    data: Labelled,
    target: Target = None,
    sequence: Sequence = None,
    shap: Annotated[bool, typer.Option(help="Add SHAP contributions and interactions (the explain extra).")] = True,
    crop: Crop = None,
    every: Every = 1,
    output: options.Output = None,
    report: options.Report = None,
    format: options.Format = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """Which ordinal patterns mark each class."""
    from lcdesign.parallel import Workers
    from lcdesign.textures.explain import explanation, pattern_examples
    from lcdesign.textures.training.examples import Labelling

    destinations = Destination.with_report(output, format, _inputs(data), report)
    if shap:
        import_extra("shap", "explain")
    examples = pattern_examples(
        _one_or_many(data), Labelling(target, sequence=sequence, every=every), crop, Workers(jobs), _progress
    )
    explained = explanation(examples, shap, seed)
    for destination in destinations:
        destination.send(explained.table, _type_scores, drawn_by("images.explanation", explained))
    say(*examples.notes)


def _type_scores(table: "pd.DataFrame") -> "pd.DataFrame":
    return table[table["kind"] == "type"].drop(columns=["kind", "name"])


@app.command("map", epilog=options.example(f"texture map {_LABELLED} -o textures.html"))
def map_(
    data: Labelled,
    target: Target = None,
    sequence: Sequence = None,
    crop: Crop = None,
    every: Every = 1,
    output: options.Output = None,
    format: options.Format = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
) -> None:
    """A UMAP map of the images, with thumbnails (the explain extra)."""
    from lcdesign.parallel import Workers
    from lcdesign.textures.explain import embedding, pattern_examples
    from lcdesign.textures.training.examples import Labelling

    destination = Destination(output, format, _inputs(data), (*TABLES, *PICTURES))
    import_extra("umap", "explain")
    examples = pattern_examples(
        _one_or_many(data), Labelling(target, sequence=sequence, every=every), crop, Workers(jobs), _progress
    )
    destination.send(embedding(examples, seed), draw=drawn_by("images.texture_map", examples), notes=examples.notes)
