"""The one loop for learning without labels. It keeps a checkpoint after each epoch."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from curate_schemas.progress import progress
from curate_schemas.version import ManifestRow
from curate_train.backend import keras
from curate_train.models.checkpoint import Checkpoint, Standing, read_checkpoint
from curate_train.models.fitting import broke_down, new_optimiser
from curate_train.models.recogniser import Course

Posed = Callable[[Sequence[ManifestRow], np.random.Generator], Any]


def pretrain(pretext: keras.Model, posed: Posed, rows: Sequence[ManifestRow], course: Course) -> list[float]:
    """Lower the network's output "loss" on the tasks that `posed` makes of the rows. Gives each epoch's mean."""
    recipe = replace(course.recipe, epochs=course.recipe.pretraining)
    learner = keras.Model(pretext.input, pretext.output["loss"])
    learner.compile(new_optimiser(recipe), lambda _, losses: losses, jit_compile="auto")
    learner.optimizer.build(learner.trainable_variables)
    variables = pretext.variables + learner.optimizer.variables
    path = course.checkpoint.with_stem(f"{course.checkpoint.stem}-pretraining")
    state = read_checkpoint(path) or Checkpoint(Standing(batch=recipe.batch, precision="float32"))
    for variable, value in zip(variables, state.variables, strict=False):
        variable.assign(value)

    losses, size = state.standing.losses, min(recipe.batch, len(rows))
    steps = -(-len(rows) // size)
    with progress("Pretraining", (recipe.epochs - len(losses)) * steps) as advance:
        for epoch in range(len(losses), recipe.epochs):
            rng, total = np.random.default_rng([course.seed, epoch]), 0.0
            # The last batch is filled from the first, so that one compiled step serves all.
            for step, members in enumerate(np.resize(rng.permutation(len(rows)), (steps, size))):
                learner.optimizer.learning_rate = recipe.rate_at(epoch + step / steps)
                total += float(learner.train_on_batch(posed([rows[i] for i in members], rng), np.zeros(size, "f")))
                advance(1)
            if not np.isfinite(total):
                path.unlink(missing_ok=True)
                raise broke_down(f"epoch {epoch + 1} of pretraining")
            losses.append(total / steps)
            Checkpoint(state.standing, list(map(keras.ops.convert_to_numpy, variables))).write(path)
    return losses
