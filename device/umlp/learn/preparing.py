"""Links a widened model for training."""

from ..kernels import link_steps, shortcut
from ..ops import layers_of
from ..records import changed
from ..runtime.link import Arena, link_body, link_methods, new_memory
from ..runtime.plan import plan
from .aiming import aim
from .backward import Backward
from .batching import batch_for
from .lesson import Lesson
from .rates import Rates
from .scales import weight_fraction, z_fraction
from .targets import Targets

if False:
    from typing import Any

    from ..records import Model
    from ..runner import Runner
    from .lesson import Choices


def prepare(runner: "Runner", model: "Model", choices: "Choices", step: "Any") -> Lesson:
    """Make `runner` run `model` from now on. `step` is the Python method that takes a step."""
    # Going backward needs each trained layer's inputs again, so no other tensor may overwrite them.
    model = changed(model, places=plan(model, range(choices.first, len(model.tensors))))
    memory = new_memory(model)
    forward = link_body(runner, model, memory)
    arena = Arena(model, memory, runner.stream)
    runner.programs.pop("step", []).clear()  # which ends any trainer before this one
    if model.sections.statistics:
        runner.programs.get("compare", []).clear()  # `score` links it anew
    link_methods(runner, arena, forward)
    runner.fault = None

    lesson = Lesson(Targets(), _rates(runner, choices))
    lesson.targets.is_entropy = choices.is_entropy
    set_targets = aim(lesson.targets, runner, arena)
    backward = Backward(arena, lesson, choices)
    if choices.batch > 1:
        lesson.batch = batch_for(backward, choices.batch)
    learn = link_steps(backward.steps(runner.state), backward.owners)
    if choices.rehearses:
        lesson.misses = link_steps(backward.misses(), backward.owners)
    lesson.programs = runner.programs["step"] = [set_targets] + forward + [learn]
    needs_python = lesson.batch or choices.rehearses or lesson.targets.are_numbers
    lesson.step = step if needs_python else shortcut(runner, "step", step, "y", None)
    return lesson


def _rates(runner: "Runner", choices: "Choices") -> Rates:
    fractions: list[int | None] = []
    for layer in list(layers_of(runner.model))[choices.first :]:
        # A weight moves by gain * input / 65536.
        fractions.append(16 + weight_fraction(layer) - layer.source.fraction)
        fractions.append(z_fraction(layer) + layer.shift if runner.is_biased else None)
    return Rates(fractions, choices.batch)
