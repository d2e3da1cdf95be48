"""Keras, started quietly. Everything in this package takes it from here."""

from curate_train.device import native_messages_hidden

# TensorFlow prints its first lines before it reads its own logging settings.
with native_messages_hidden():
    import keras

    DEVICES: list[str] = keras.distribution.list_devices()

__all__ = ["DEVICES", "keras"]
