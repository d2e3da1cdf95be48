"""The one training loop for Keras networks. It holds a few batches at a time, and runs on any back end."""

import gc
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import NDArray

from curate_schemas.errors import CurateError
from curate_schemas.progress import log, progress
from curate_schemas.run import Epoch
from curate_train.backend import keras
from curate_train.device import cores, free_megabytes, has_gpu
from curate_train.models.beliefs import Targets
from curate_train.models.board import board
from curate_train.models.checkpoint import Checkpoint, Standing, read_checkpoint
from curate_train.models.network import NetworkRecogniser, find_layer
from curate_train.models.placement import Devices, building, is_out_of_memory
from curate_train.models.recipe import Recipe
from curate_train.models.recogniser import PREDICTION_BATCH, Course, Fitted

# Besides the end of each epoch, since one can take hours.
CHECKPOINT_EVERY_S = 300
MAX_BATCHES_AHEAD = 6


def fit_network(model: NetworkRecogniser, course: Course) -> Fitted:
    """Fit on train, and leave the model with the weights of the epoch whose val loss was lowest."""
    batch = _affordable_batch(course.recipe.batch, model.COSTS[model.recipe].megabytes)
    while True:
        state = read_checkpoint(course.checkpoint)
        # Another precision has other variables in its optimiser.
        if state is None or state.standing.precision != model.precision:
            state = Checkpoint(Standing(batch=batch, precision=model.precision))
        else:
            log.info("Going on from a checkpoint, with %d epochs done.", len(state.standing.history))
        batch = state.standing.batch = min(batch, state.standing.batch)
        try:
            return _Fitting(model, course, state).finish()
        except Exception as error:
            if not is_out_of_memory(error):
                raise
            if batch == 1:
                raise CurateError(
                    "There is not enough memory to fit this model on even one sample at a time.",
                    remedy="Close other programs that use the device, or train `xclip`, which needs the least.",
                ) from error
        # Keras's objects refer to each other, so the failed attempt's memory is not yet free.
        gc.collect()
        batch //= 2
        log.warning("Out of memory, so the batch is now %d.", batch)


def _affordable_batch(asked: int, sample_megabytes: float) -> int:
    """A GPU says when it is full, but the system kills a process that asks too much of it."""
    batch = asked if has_gpu() else max(1, min(asked, int(0.6 * free_megabytes() / sample_megabytes)))
    if batch < asked:
        log.warning("A batch of %d would not fit in the free memory, so the batch is %d.", asked, batch)
    return batch


def new_optimiser(recipe: Recipe) -> keras.Optimizer:
    if recipe.optimiser == "sgd":
        return keras.optimizers.SGD(recipe.rate, momentum=0.9, nesterov=True)
    return keras.optimizers.AdamW(recipe.rate, weight_decay=recipe.weight_decay)


def broke_down(when: str) -> CurateError:
    return CurateError(
        f"Training broke down in {when}: the network's outputs are not numbers.",
        remedy="Train again with a lower --rate, or delete the project's cache/features.",
    )


def _compile(learner: keras.Model, recipe: Recipe) -> None:
    if recipe.loss == "squared-error":
        loss = keras.losses.MeanSquaredError()
    else:
        loss = keras.losses.CategoricalCrossentropy(label_smoothing=recipe.label_smoothing)
    # Keras turns XLA on where it helps: on one GPU, and always under JAX.
    learner.compile(new_optimiser(recipe), loss, weighted_metrics=["categorical_accuracy"], jit_compile="auto")
    learner.optimizer.build(learner.trainable_variables)


class _Fitting:
    def __init__(self, model: NetworkRecogniser, course: Course, state: Checkpoint) -> None:
        self.model, self.course, self.state, self.standing = model, course, state, state.standing
        self.train, self.val = course.version.rows("train"), course.version.rows("val")
        self.targets, self.val_targets = (Targets.of(rows, model.classes) for rows in (self.train, self.val))
        self.devices = Devices()
        self.compiled_sizes: set[int] = set()
        self.saved_at = time.monotonic()

        model.start(course)
        with self.devices.scope(), building(model.precision, course.seed):
            # The network that predicts stays on one device, so several fit a copy of it.
            self.fitted = model.network if self.devices.count == 1 else model.build()
            self.fitted.set_weights(model.network.get_weights())
            # The optimiser's state stays with this twin, and so out of the saved network.
            self.learner = keras.Model(self.fitted.input, (find_layer(self.fitted, "votes") or self.fitted).output)
            _compile(self.learner, course.recipe)
            # Keras makes its metrics' variables at the first batch. It cannot from one that is shared out, and
            # TensorFlow traces a step twice if it makes variables.
            inputs, labels, weights = self._batch(np.arange(1), np.random.default_rng(0))
            if self.devices.count > 1:
                self.learner.evaluate(inputs, labels, len(labels), verbose=0, sample_weight=weights)
            else:
                self.learner.compute_metrics(inputs, labels, labels, weights)
            self.variables = self.fitted.variables + self.learner.optimizer.variables
            for variable, value in zip(self.variables, state.variables, strict=False):
                variable.assign(value)
        state.variables = []

    def finish(self) -> Fitted:
        standing, recipe = self.standing, self.course.recipe
        left = (recipe.epochs - len(standing.history)) * len(self.train) - standing.position
        with progress("Fitting", left) as advance, board(self.course.board, standing.history) as add_to_board:
            while len(standing.history) < min(recipe.epochs, standing.best_epoch + (recipe.patience or recipe.epochs)):
                self._pass_over_train(advance)
                self._close_epoch()
                add_to_board(len(standing.history), standing.history[-1])
        self.model.network.set_weights(self.state.best_weights)
        return Fitted(
            standing.history,
            standing.best_epoch,
            parameters=self.model.network.count_params(),
            batch=standing.batch,
            precision=standing.precision,
            backend=keras.backend.backend(),
            samples_per_s=round(standing.timed_samples / standing.timed_s, 2) if standing.timed_s else None,
        )

    def _batch(self, members: NDArray[np.intp], rng: np.random.Generator) -> list[NDArray[Any]]:
        """Inputs, labels and weights, padded with weightless samples until every device has as many."""
        padded = np.resize(members, len(members) + -len(members) % self.devices.count)
        rows = [self.train[index] for index in padded]
        inputs = self.model.stored_inputs(self.course.version.project, rows)
        # Keras averages over the batch, which would give the few samples of an epoch's last one too much say.
        weights = self.targets.weights[padded] * len(padded) / min(self.standing.batch, len(self.train))
        weights[len(members) :] = 0
        labels = self.targets.labels[padded]
        for voters in self.learner.output.shape[1:-1]:
            labels, weights = labels[:, None].repeat(voters, axis=1), weights[:, None].repeat(voters, axis=1)
        return [self.model.shown(self.model.jitter(inputs, self.course.version, rng)), labels, weights]

    def _batches(self) -> Iterator[tuple[NDArray[np.intp], list[NDArray[Any]]]]:
        """The rest of this epoch. Other threads read the next batches while one is fitted."""
        epoch, size, seed = len(self.standing.history), self.standing.batch, self.course.seed
        order = np.random.default_rng([seed, epoch]).permutation(len(self.train))
        readers = min(MAX_BATCHES_AHEAD, cores()) if has_gpu() else 1
        ahead: deque[tuple[NDArray[np.intp], Future[list[NDArray[Any]]]]] = deque()
        starts = range(self.standing.position, len(order), size)
        with ThreadPoolExecutor(readers) as threads:
            for start in starts:
                members = order[start : start + size]
                ahead.append(
                    (members, threads.submit(self._batch, members, np.random.default_rng([seed, epoch, start])))
                )
                while len(ahead) > (0 if start == starts[-1] else readers):
                    members, read = ahead.popleft()
                    yield members, read.result()

    def _pass_over_train(self, advance: Callable[[float], None]) -> None:
        standing, started = self.standing, time.monotonic()
        for members, batch in self._batches():
            rate = self.course.recipe.rate_at(len(standing.history) + standing.position / len(self.train))
            with self.devices.scope():
                self.learner.optimizer.learning_rate = rate
                loss, accuracy = self.learner.train_on_batch(*keras.tree.map_structure(self.devices.shared_out, batch))
            standing.position += len(members)
            standing.loss_sum += float(loss) * min(standing.batch, len(self.train))
            standing.hit_sum += float(accuracy * self.targets.weights[members].sum())
            if len(members) in self.compiled_sizes:
                standing.timed_samples += len(members)
                standing.timed_s += time.monotonic() - started
            self.compiled_sizes.add(len(members))
            advance(len(members))
            if time.monotonic() - self.saved_at > CHECKPOINT_EVERY_S:
                self._save()
            started = time.monotonic()

    def _close_epoch(self) -> None:
        standing, history = self.standing, self.standing.history
        if self.fitted is not self.model.network:
            self.model.network.set_weights(self.fitted.get_weights())
        judged = self.model.judge_stored(self.course.version.project, self.val, min(standing.batch, PREDICTION_BATCH))
        logits = np.concatenate([each.logits for each in judged])
        if not np.isfinite(logits).all() or not np.isfinite(standing.loss_sum):
            self.course.checkpoint.unlink(missing_ok=True)
            raise broke_down(f"epoch {len(history) + 1}")
        history.append(
            Epoch(
                loss=standing.loss_sum / len(self.train),
                accuracy=standing.hit_sum / len(self.train),
                val_loss=self.val_targets.loss(logits, self.course.recipe),
                val_accuracy=self.val_targets.balanced_accuracy(logits),
            )
        )
        standing.position, standing.loss_sum, standing.hit_sum = 0, 0.0, 0.0
        if not standing.best_epoch or history[-1].val_loss < history[standing.best_epoch - 1].val_loss:
            standing.best_epoch, self.state.best_weights = len(history), self.model.network.get_weights()
        self._save()

    def _save(self) -> None:
        values = [keras.ops.convert_to_numpy(variable) for variable in self.variables]
        Checkpoint(self.standing, values, self.state.best_weights).write(self.course.checkpoint)
        self.saved_at = time.monotonic()
