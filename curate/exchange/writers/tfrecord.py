"""SPLIT-00000-of-0000N.tfrecord: an Example a sample, which holds its filmstrip as it is stored."""

import errno
import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import cycle

from curate.exchange.shipment import Shipment
from curate_schemas.version import ManifestRow
from curate_train.device import native_messages_hidden

with native_messages_hidden():
    import tensorflow as tf

SHARD_SAMPLES = 1000

LOADING = """\
import tensorflow as tf
features = {"filmstrip": tf.io.FixedLenFeature([], tf.string), "label": tf.io.FixedLenFeature([], tf.int64)}
def parse(record):
    example = tf.io.parse_single_example(record, features)
    strip = tf.io.decode_jpeg(example["filmstrip"], dct_method="INTEGER_ACCURATE")
    return tf.transpose(tf.reshape(strip, [200, 10, 145, 3]), [1, 0, 2, 3]), example["label"]
train = tf.data.TFRecordDataset(tf.io.gfile.glob(f"{root}/train-*.tfrecord")).shuffle(2000).map(parse)
"""


def write(shipment: Shipment) -> None:
    def example(row: ManifestRow) -> bytes:
        made = tf.train.Example()
        feature = made.features.feature
        feature["filmstrip"].bytes_list.value.append(shipment.filmstrip(row))
        feature["label"].int64_list.value.append(shipment.label_ids[row["label"]])
        for name, text in (("sample_id", row["sample_id"]), ("class", row["label"]), ("group", row["group"])):
            feature[name].bytes_list.value.append(text.encode())
        return made.SerializeToString(deterministic=True)

    names = {}
    for split, size in shipment.sizes.items():
        count = math.ceil(size / SHARD_SAMPLES)
        names[split] = [f"{split}-{shard:05}-of-{count:05}.tfrecord" for shard in range(count)]
    # The manifest is sorted by class. Dealing it round gives every shard all classes, so a small buffer mixes them.
    turns = {split: cycle(shards) for split, shards in names.items()}
    with _as_os_error(), ExitStack() as files:
        shards = {
            name: files.enter_context(tf.io.TFRecordWriter(str(shipment.out / name)))
            for some in names.values()
            for name in some
        }

        def dealt() -> Iterator[tuple[ManifestRow, str]]:
            for row, record in shipment.each(example):
                name = next(turns[row["split"]])
                shards[name].write(record)
                yield row, name

        shipment.write_manifest(dealt())


@contextmanager
def _as_os_error() -> Iterator[None]:
    """A shard can also fail as it is opened or closed."""
    try:
        yield
    except tf.errors.OpError as error:
        full = isinstance(error, tf.errors.ResourceExhaustedError)
        raise OSError(errno.ENOSPC if full else errno.EIO, error.message) from error
