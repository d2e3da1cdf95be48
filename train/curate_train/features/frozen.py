"""What the extractors that run a frozen network share."""

from functools import cached_property

from curate_train.device import cores
from curate_train.pretrained.runtime import Forward, Network, load_frozen

# Each stream holds its own activations, and a few already keep every core busy.
MAX_STREAMS = 4


class FrozenExtractor:
    """The network is loaded at first use, so a cache that is full costs nothing."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.streams = min(cores(), MAX_STREAMS)

    @cached_property
    def forward(self) -> Forward:
        return load_frozen(self._network, self.streams)

    def load(self) -> None:
        _ = self.forward
