"""Keras, started quietly. Everything in this package takes it from here."""

import logging

from curate_train.device import native_messages_hidden

# TensorFlow prints its first lines before it reads its own logging settings.
with native_messages_hidden():
    import keras

    DEVICES: list[str] = keras.distribution.list_devices()

# It takes the networks of several folds or models for one function that is traced again and again, and warns.
logging.getLogger("tensorflow").setLevel(logging.ERROR)

__all__ = ["DEVICES", "keras"]
