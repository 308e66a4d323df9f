"""`umlp train` turns data files into a model file."""

import re
import sys
import time
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
import numpy as np
from numpy.typing import NDArray

from umlp_host import Model, UmlpError
from umlp_host.data import Dataset, read_for, read_training
from umlp_host.data.files import expand
from umlp_host.data.holdout import has_named_groups
from umlp_host.data.rates import rate_text
from umlp_host.data.reading import are_images
from umlp_host.data.shapes import shaped
from umlp_host.errors import listed
from umlp_host.footprint import LIBRARY_RAM, footprint
from umlp_host.model import graph
from umlp_host.model.description import DataFormat
from umlp_host.model.file import check_model_destination
from umlp_host.report import forecasts, metrics, plots
from umlp_host.training import Run, Settings, Trial, best, fit, trials
from umlp_host.training.architecture import pooling_of, with_shape
from umlp_host.training.result import Answers, balance_advice
from umlp_host.training.settings import (
    FEATURE_CHOICES,
    HIDDEN_ACTIVATIONS,
    Extremes,
    Optimizer,
    Pooling,
)
from umlp_host.training.words import lacks_background, with_word_network

from .listen import show_hearing
from .options import data_argument, data_options, output_option, real_numbers, whole_numbers
from .output import check_plot, report_notes, save_checked, sizes_of

if TYPE_CHECKING:
    from umlp_host.importers.backbone import Backbone

_SECONDS_BETWEEN_LINES = 10
_RAW_PIXELS = (
    "The backbone gets pixels from 0 to 255, as a float model does not say what it expects. For -1"
    " to 1, give --input-mean 127.5 --input-std 127.5; for 0 to 1, give --input-std 255."
)
_BUDGET_FOR_WORDS = (
    "--budget tries only dense layers, which give far more false reports than the network for"
    " words. To leave a board listening, train without it."
)

_list = whole_numbers(r"\d{1,9}(, ?\d{1,9})*", "give whole numbers with commas between them")
_sides = whole_numbers(
    r"[1-9]\d{0,5}(x[1-9]\d{0,5}){0,2}",
    "give rows, columns and any channels, such as 28x28 or 24x32x3",
)


def _numbers(context: click.Context, option: click.Parameter, text: str | None) -> Any:
    return () if text == "0" else _list(context, option, text)


def _bytes(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,9}(?:\.\d+)?) ?([km]?)b?", text.lower())):
        raise click.BadParameter("give a size in bytes, such as 16000 or 16k")
    return round(float(match[1]) * {"": 1, "k": 1000, "m": 1000_000}[match[2]])


@click.command("train")
@data_argument
@output_option
@data_options
@click.option(
    "--features",
    type=click.Choice(FEATURE_CHOICES),
    default=Settings.features,
    show_default=True,
    help="What the network sees of a window or a clip of audio.",
)
@click.option(
    "--augment/--no-augment",
    default=None,
    help="Train on shifted and flipped images, or on shifted, louder, quieter and noisy copies of"
    " audio clips.  [default: for clips, and for images where a trial shows that it helps]",
)
@click.option(
    "--conv",
    metavar="CHANNELS",
    callback=_numbers,
    help="Convolutions for images, windows or audio: the channels of each, such as 16,32.",
)
@click.option(
    "--backbone",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="A pretrained image model. It is frozen, and gets a new classifier.",
)
@click.option(
    "--input-mean",
    metavar="M",
    callback=real_numbers,
    help="The backbone expects (pixel - M) / S: one number, or one a colour."
    "  [default: an int8 model's own scaling; else 0]",
)
@click.option("--input-std", metavar="S", callback=real_numbers, help="As --input-mean; else 1.")
@click.option(
    "--pooling",
    type=click.Choice(get_args(Pooling)),
    help="After the last convolution, local keeps where each pattern lies, and global averages.",
)
@click.option(
    "--shape",
    metavar="SIDES",
    callback=_sides,
    help="For --conv, what a plain row holds: rows x columns [x channels], such as 28x28.",
)
@click.option(
    "--hidden", metavar="SIZES", callback=_numbers, help="Hidden layers, such as 64,32; 0 for none."
)
@click.option(
    "--activation",
    type=click.Choice(HIDDEN_ACTIVATIONS),
    help="Of the hidden layers.  [default: relu]",
)
@click.option(
    "--bits",
    metavar="BITS",
    callback=_numbers,
    help="4, 8 or 16 a weight; one for all layers or one each, such as 4,8.",
)
@click.option(
    "--budget",
    metavar="BYTES",
    callback=_bytes,
    help="Find the best model within this file size, such as 16k.",
)
@click.option("--epochs", type=int, help="The most passes over the data.")
@click.option(
    "--optimizer", type=click.Choice(get_args(Optimizer)), default="adam", show_default=True
)
@click.option("--rate", type=float, help="The highest learning rate.")
@click.option("--batch", type=int, help="Samples in a step.")
@click.option("--weight-decay", type=float, help="More gives a smoother model.")
@click.option(
    "--balance",
    type=float,
    default=Settings.balance,
    show_default=True,
    help="From 0, every sample counts the same, to 1, every class does.",
)
@click.option(
    "--extremes",
    type=click.Choice(get_args(Extremes)),
    help="What to do with readings far from the rest.  [default: chosen by a trial]",
)
@click.option(
    "--validation",
    type=float,
    metavar="SHARE",
    help="The share of samples to hold out at a time, or 0 for none.  [default: 0.2]",
)
@click.option(
    "--validate",
    metavar="DATA",
    multiple=True,
    help="Hold out these files instead. Repeat it, or put a wildcard in quotes.",
)
@click.option("--seed", type=int, default=0, show_default=True)
@click.option(
    "--plot", type=click.Path(dir_okay=False), help="Draw the learning curves in this file."
)
@click.option(
    "--plot-features",
    type=click.Path(dir_okay=False),
    help="Draw each class's spectrum or spectrogram in this file.",
)
def command(
    data: tuple[str, ...],
    validate: tuple[str, ...],
    output: Path,
    budget: int | None,
    shape: tuple[int, ...] | None,
    backbone: Path | None,
    input_mean: list[float] | None,
    input_std: list[float] | None,
    plot: str | None,
    plot_features: str | None,
    **options: Any,
) -> None:
    """Train a network on DATA, quantize it and save it.

    DATA is tables, a folder of images or audio files for each class, IDX files, or .npz with x and
    y. Options with no default are chosen from the data.
    """
    chosen = {
        field.name: options.pop(field.name) for field in fields(Settings) if field.name in options
    }
    settings = Settings(**chosen, progress=sys.stderr.isatty() or _occasional_lines())
    check_model_destination(output)
    for picture in filter(None, (plot, plot_features)):
        check_plot(picture, data + validate)
    if plot and plot == plot_features:
        raise UmlpError("give --plot and --plot-features different files")
    if shape and not (settings.conv or backbone):
        raise UmlpError("only convolutions use a shape: give --conv too, such as 16,32")
    if backbone:
        from umlp_host.importers.backbone import Backbone  # the importers are slow to load
        from umlp_host.training import transfer

        frozen = Backbone.read(backbone, input_mean, input_std)
        if not (frozen.is_quantized or input_mean or input_std):
            click.echo(_RAW_PIXELS, err=True)
        if are_images(data):
            options["resize"] = options["resize"] or frozen.shape[1::-1]
        elif options["resize"]:
            raise UmlpError(
                "--resize scales image files: a backbone takes arrays at their own size"
            )
    elif input_mean or input_std:
        raise UmlpError("--input-mean and --input-std are for a --backbone: umlp scales other data")
    dataset = read_training(data, **options)
    dataset = shaped(dataset, shape) if shape else dataset
    dataset = transfer.as_pictures(dataset, frozen) if backbone else with_shape(dataset, settings)
    _report(dataset)
    if plot_features:  # first, as it may show that the data needs mending
        plots.spectra(plots.class_spectra(dataset, settings.features), plot_features)
    held_out = _read_validation(validate, data, dataset) if validate else None
    if dataset.test_paths and not validate and settings.validation is None:
        try:
            held_out = _read_validation(dataset.test_paths, data, dataset)
            validate = dataset.test_paths
        except UmlpError as error:  # a contest's test split has no labels
            click.echo(
                f"Holding out training samples, as the test split is of no use: {error}", err=True
            )
    if backbone:
        model, frozen, trial = transfer.fit_head(frozen, dataset, settings, held_out, budget)
        _describe(frozen, model)
    else:
        trial = _best_trial(dataset, budget, settings, held_out)
        model = trial.choice.model
    _summarize(trial, model, validate)
    if budget is not None and with_word_network(settings, dataset).listens:
        click.echo(_BUDGET_FOR_WORDS, err=True)
    try:
        save_checked(model, output, _fault(trial, bool(validate)))
        click.echo(f"Saved:    {output}")
    finally:  # the curves help most when the model has failed
        if plot:
            plots.learning_curves(trial.run.curves, plot)


def _occasional_lines() -> Callable[[str], None]:
    """Return a reporter of progress for a file or a pipe, where a bar would be a mess."""
    latest = time.monotonic()

    def print_if_due(line: str) -> None:
        nonlocal latest
        if time.monotonic() - latest >= _SECONDS_BETWEEN_LINES:
            click.echo(f"Training: {line}", err=True)
            latest = time.monotonic()

    return print_if_due


def _report(dataset: Dataset) -> None:
    """Tell the user what was taken as the features, the label and the task."""
    about = dataset.description
    report_notes(dataset)
    click.echo(f"Samples:  {len(dataset):,}", err=True)
    click.echo(f"Features: {_features(dataset)}", err=True)
    if dataset.y is not None:
        ahead = f", {forecasts.horizon_text(about.ahead, about.sample_rate)}" if about.ahead else ""
        click.echo(f"Label:    {_label(about.format)}{ahead}", err=True)
    task: str = about.task
    if about.task == "classify" and dataset.y is not None:
        counts = zip(about.labels, np.bincount(dataset.y), strict=False)
        task += " as " + listed([f"{name} ({count:,})" for name, count in counts])
    click.echo(f"Task:     {task}", err=True)


def _features(dataset: Dataset) -> str:
    about, reading = dataset.description, dataset.description.format
    if about.kind == "pixels":
        width, height, channels = reading.image
        return f"{width}x{height} {'grey' if channels == 1 else 'RGB'} pixels"
    if about.kind == "audio":
        kind = "clips" if about.takes_clips else "windows"
        seconds = about.window / about.audio_rate
        return f"audio at {about.audio_rate:,} Hz, in {kind} of {about.window:,} ({seconds:.3g} s)"
    if reading.shape:
        height, width, channels = reading.shape
        each = f"{channels} channel{'s' if channels > 1 else ''}"
        if height == 1:
            return f"series of {width} readings, with {each}"
        return f"images of {height} rows and {width} columns, with {each}"
    if not reading.columns:
        return f"{dataset.x.shape[1]} values"
    unused = {*(() if about.ahead else reading.label), *reading.left_out}
    numbers = [str(at + 1) for at in range(reading.columns) if at not in unused]
    names = listed(about.features) if about.features else f"columns {listed(numbers)}"
    rate = f" at {rate_text(about.sample_rate)}" if about.sample_rate else ""
    return f"{names}, in windows of {about.window} rows{rate}" if about.window else names


def _label(reading: DataFormat) -> str:
    if reading.label:
        numbers = listed([str(at + 1) for at in reading.label])
        return listed([*reading.label_names]) or f"column {numbers}"
    if reading.classes_by == "list":
        return "the list in each folder"
    if reading.label_from_file:
        return "the file's name"
    return "the folder's name" if reading.label_from_folder else "y"


def _read_validation(paths: tuple[str, ...], data: tuple[str, ...], dataset: Dataset) -> Dataset:
    trained_on = {path.resolve() for path in expand(data)}
    for path in expand(paths):
        if path.resolve() in trained_on:
            raise UmlpError(f"{path} is also among the training files: give it only to --validate")
    outputs = dataset.y.shape[1] if dataset.y is not None and dataset.y.ndim > 1 else 0
    about, inputs = dataset.description, dataset.x.shape[1]
    held_out = read_for(about, inputs, paths, labelled=True, outputs=outputs)
    report_notes(held_out)
    return held_out


def _best_trial(
    dataset: Dataset, budget: int | None, settings: Settings, held_out: Dataset | None
) -> Trial:
    if budget is None:
        return Trial.of(fit(dataset, settings, held_out).on_all_rows())
    tried = []
    for trial in trials(dataset, budget, settings, held_out):
        tried.append(trial)
        network = _network(trial).ljust(56 if settings.conv else 32)
        click.echo(f"Tried:    {network} {trial.size:>7,} bytes  {_figures(trial.figures)}")
    return best(tried)


def _describe(backbone: "Backbone", model: Model) -> None:
    layers, (black, white) = backbone.network.layers, backbone.scaled_range
    shapes = " to ".join(map(graph.described, (backbone.shape, layers[-1].sizes.output_shape)))
    click.echo(
        f"Backbone: {len(layers)} layers, {shapes}, on pixels from {black:.3g} to {white:.3g}"
    )
    click.echo(f"Work:     {_work(model)}")


def _work(model: Model) -> str:
    return f"{sum(layer.sizes.multiply_adds for layer in model.layers):,} multiply-adds a sample"


def _summarize(trial: Trial, saved: Model, validate: tuple[str, ...]) -> None:
    """Print the trial's figures. The `saved` model is the trial's, behind any backbone."""
    run, model = trial.run, trial.choice.model
    answers, needs = Answers.joined(trial.answers), footprint(saved)
    if run.features:
        click.echo(f"Signal:   {run.features}")
    click.echo(f"Network:  {_network(trial)} ({trial.choice.reason})")
    if run.settings.conv:
        click.echo(f"Shapes:   {_shapes(model)}")
        click.echo(f"Work:     {_work(model)}")
    if transforms := ", ".join(run.settings.transforms):
        click.echo(f"Augment:  {transforms}, which helped on held-out images")
    click.echo(f"Quality:  on {_judged_on(run, validate)}")
    click.echo(f"  float    {_figures(run.answers.figures())}")
    click.echo(f"  integer  {_figures(trial.figures)}")
    if len(trial.answers) > 1:
        click.echo(f"  blocks   {_spread(trial.answers)}")
    if run.folds and answers.truth is not None:
        held_out = metrics.joined([fold.split.held_out for fold in run.folds])
        found = answers.outputs if answers.classes is None else answers.classes
        whole = None if validate else run.data
        click.echo(f"  95% sure {metrics.interval_text(held_out, found, whole)}")
    if model.description.ahead:
        _compare_with_last_reading(trial, answers)
    if spotting := model.description.format.spotting:
        show_hearing(trial, spotting.threshold, lacks_background(run.data))
    if model.description.task == "anomaly":
        how_often = _about_threshold(run, answers.outputs)
        click.echo(f"Anomaly:  a score above {model.threshold:.4g}{how_often}")
    click.echo(f"Flash:    {needs.flash:,} bytes")
    streamed = f" ({needs.streamed_ram:,} streamed)" if needs.streamed_ram < needs.ram else ""
    click.echo(f"RAM:      {needs.ram:,} bytes{streamed}, and {LIBRARY_RAM:,} for the library")
    if count := np.count_nonzero(model.clipped(run.data.x)):
        click.echo(
            f"{count:,} of {len(run.data):,} samples have an input that saturates.", err=True
        )
    is_balanced = run.settings.balance or run.settings.listens
    if not is_balanced and (advice := balance_advice(model, run.data, answers)):
        click.echo(advice, err=True)


def _compare_with_last_reading(trial: Trial, answers: Answers) -> None:
    blocks = [fold.split.held_out for fold in trial.run.folds] or [trial.run.training]
    name, figure = next(iter(trial.figures)), forecasts.baseline(blocks)
    click.echo(f"Baseline: {name} {_figure(name, figure[name.lower()])} for the last reading")
    found = answers.outputs if answers.classes is None else answers.classes
    if verdict := forecasts.verdict(blocks, found, trial.choice.model.labels):
        click.echo(verdict, err=True)


def _fault(trial: Trial, has_validation_files: bool) -> str | None:
    """Tell how the model fails its own quality check, if it does."""
    choice = trial.choice
    # What integers do to a network that has learned nothing is beside the point.
    if (harm := choice.fidelity.harm) and not trial.run.answers.are_guesses():
        if min(choice.bits[len(trial.run.settings.conv or ()) :]) < 16:
            return f"these bits {harm}. Give more --bits or a larger --budget, or neither option"
        if trial.run.settings.conv:
            return (
                f"the 8 bits of convolutions {harm}. If a few readings are far larger than the"
                " rest, give --extremes saturate. Otherwise leave out --conv"
            )
        return f"even 16 bits {harm}. If a feature spans many powers of ten, use its logarithm"
    if harm or Answers.joined(trial.answers).are_guesses():
        advice = "this model is no better than a guess"
        if not trial.run.folds:  # so more samples would not help
            return (
                f"{advice}, even on its training samples. Check the label and the features, or give"
                " more --epochs, larger --hidden layers or less --weight-decay"
            )
        advice += ". Check the label and the features, or add samples"
        if trial.run.data.description.kind == "table" and not has_validation_files:
            advice += ". If the rows are every case that can occur, use --validation 0"
        return advice
    return None


def _judged_on(run: Run, validate: tuple[str, ...]) -> str:
    if not run.folds:
        return "the training samples, as none were held out; expect worse on new ones"
    count = sum(len(fold.split.held_out) for fold in run.folds)
    if validate:
        return f"{count:,} held-out samples from {', '.join(validate)}"
    blocks = f", in {len(run.folds)} blocks" if len(run.folds) > 1 else ""
    later = ", later than the training rows" if run.data.description.ahead else ""
    groups = ", by whole groups" if has_named_groups(run.data) else later
    return f"{count:,} held-out samples{blocks}{groups}"


def _spread(blocks: list[Answers]) -> str:
    figures = [block.figures() for block in blocks]
    name = next(iter(figures[0]))
    values = [block[name] for block in figures]
    return f"{name} from {_figure(name, min(values))} to {_figure(name, max(values))}"


def _about_threshold(run: Run, scores: NDArray[Any]) -> str:
    if not run.folds:
        return ", which is too low, as it comes from the training samples"
    blocks = [fold.split.held_out for fold in run.folds]
    return f", as {metrics.false_alarm_text(run.data, blocks, scores)}"


def _network(trial: Trial) -> str:
    model, bits = trial.choice.model, trial.choice.bits
    widths = bits if len(set(bits)) > 1 else bits[:1]
    layers, settings = sizes_of(model), trial.run.settings
    if settings.conv:
        dense = [layer.sizes for layer in model.layers if layer.kind == "dense"]
        head = "-".join(map(str, [dense[0].inputs, *(each.outputs for each in dense)]))
        pooling = pooling_of(trial.run.data, settings)
        layers = f"conv {','.join(map(str, settings.conv))}, {pooling} pooling, {head}"
    return f"{layers} at {','.join(map(str, widths))} bits"


def _shapes(model: Model) -> str:
    """List the shapes before the dense layers, as in "28x28x1, convolution 28x28x16"."""
    shapes, kinds = graph.shapes(model.layers), [layer.kind for layer in model.layers]
    first, end = kinds.index("convolution"), kinds.index("dense")
    steps = [f"{kinds[at]} {graph.described(shapes[at + 1])}" for at in range(first, end)]
    return ", ".join([graph.described(shapes[first]), *steps])


def _figures(figures: dict[str, float]) -> str:
    return ", ".join(f"{name} {_figure(name, value)}" for name, value in figures.items())


def _figure(name: str, value: float) -> str:
    return format(value, ".2%" if name.endswith("accuracy") else ".4g")
