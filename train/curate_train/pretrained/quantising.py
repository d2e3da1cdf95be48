"""Running a network's heavy layers in 8-bit integers, which x86 processors multiply twice as fast as bfloat16."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray
from openvino import opset13

Examples = Iterable[Sequence[NDArray[Any]]]

# Narrower matrices, such as those of attention, gain little and are the first to lose accuracy.
WIDE_MATRIX = 1024
MANY_TOKENS = 100
# How much of a channel's reach moves from the tokens into the weights.
SMOOTHING = 0.6


def _has_weights(node: Any) -> bool:
    return node.get_type_name() == "MatMul" and node.input_value(1).get_node().get_type_name() == "Constant"


def _heavy_layers(graph: Any) -> list[Any]:
    def is_heavy(node: Any) -> bool:
        if node.get_type_name() != "MatMul":
            return node.get_type_name() == "Convolution"
        return _has_weights(node) and max(node.input_value(1).get_shape()) >= WIDE_MATRIX

    return list(filter(is_heavy, graph.get_ordered_ops()))


def _token_layers(graph: Any) -> dict[Any, list[Any]]:
    """A transformer's products by the tokens that they read. Those after a GELU would lose too much, and are left."""
    layers: dict[Any, list[Any]] = {}
    for layer in filter(_has_weights, graph.get_ordered_ops()):
        *tokens, width = layer.input_value(0).get_shape()
        if np.prod(tokens) >= MANY_TOKENS and width < WIDE_MATRIX:
            layers.setdefault(layer.input_value(0).get_node(), []).append(layer)
    return layers


def _usual(graph: Any, figures: Sequence[Any], examples: Examples) -> NDArray[np.float64]:
    """What each of these nodes stays below in nine of ten examples."""
    compiled = openvino.Core().compile_model(openvino.Model(figures, graph.get_parameters()), "CPU")
    return np.quantile([compiled(list(example)).to_tuple() for example in examples], 0.9, axis=0)


def measure_ranges(graph: Any, examples: Examples) -> list[tuple[float, float]]:
    """The lowest and highest input of each heavy layer."""
    inputs = [opset13.reshape(layer.input_value(0), [-1], False) for layer in _heavy_layers(graph)]
    ends = [opset13.reduce_max(side, [0]) for each in inputs for side in (opset13.negative(each), each)]
    return [(round(0 - low, 2), round(high, 2)) for low, high in _usual(graph, ends, examples).reshape(-1, 2).tolist()]


def measure_reaches(graph: Any, examples: Examples) -> NDArray[np.float16]:
    """How far from zero each channel of a transformer's tokens goes, with a row for each place that reads them."""
    reaches = [opset13.reduce_max(opset13.abs(tokens), [0, 1]) for tokens in _token_layers(graph)]
    return _usual(graph, reaches, examples).astype(np.float16)


def _rounded(source: Any, reach: float, signed: bool) -> Any:
    bounds = [opset13.constant(np.float32(each)) for each in (-reach * 128 / 127 if signed else 0, reach)]
    return opset13.fake_quantize(source, *bounds, *bounds, 256).output(0)


def _round_weights(layer: Any, bits: int, factors: NDArray[np.float32] | float = 1) -> None:
    weights = layer.input_value(1).get_node().get_data() * factors
    steps = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True).clip(1e-12) / (2 ** (bits - 1) - 1)
    integers = opset13.convert(opset13.constant(np.round(weights / steps).astype(np.int8)), np.float32)
    layer.input(1).replace_source_output(opset13.multiply(integers, opset13.constant(steps)).output(0))


def quantise(graph: Any, ranges: Sequence[Sequence[float]], weight_bits: int) -> None:
    """Change the graph in place, given what `measure_ranges` found."""
    for layer, (low, high) in zip(_heavy_layers(graph), ranges, strict=True):
        source = layer.input_value(0)
        if source.get_node().get_type_name() != "FakeQuantize":
            # Where a ResNet's shortcut takes the same integers, the whole block runs without leaving them.
            readers = list(source.get_target_inputs()) if layer.get_type_name() == "Convolution" else [layer.input(0)]
            rounded = _rounded(source, max(-low, high), signed=low < 0)
            for reader in readers:
                reader.replace_source_output(rounded)
        _round_weights(layer, weight_bits)


def quantise_transformer(graph: Any, reaches: NDArray[np.float16], weight_bits: int) -> None:
    """Change the graph in place, given what `measure_reaches` found.

    A few channels are far larger than the rest and would take all the steps, so each is shrunk, and its weights grown.
    """
    for (tokens, layers), reach in zip(_token_layers(graph).items(), reaches.astype(np.float32), strict=True):
        factors = reach.clip(0.01) ** SMOOTHING
        evened = opset13.multiply(tokens, opset13.constant(1 / factors[None, None]))
        rounded = _rounded(evened, (reach / factors).max(), signed=True)
        for layer in layers:
            layer.input(0).replace_source_output(rounded)
            _round_weights(layer, weight_bits, factors)
