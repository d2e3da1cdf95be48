"""Running a network's heavy layers in 8-bit integers, which x86 processors multiply twice as fast as bfloat16."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray
from openvino import opset13

# Narrower matrices, such as those of attention, gain little and are the first to lose accuracy.
WIDE_MATRIX = 1024


def _heavy_layers(graph: Any) -> list[Any]:
    def is_heavy(node: Any) -> bool:
        if node.get_type_name() != "MatMul":
            return node.get_type_name() == "Convolution"
        weights = node.input_value(1)
        return weights.get_node().get_type_name() == "Constant" and max(weights.get_shape()) >= WIDE_MATRIX

    return list(filter(is_heavy, graph.get_ordered_ops()))


def measure_ranges(graph: Any, examples: Iterable[Sequence[NDArray[Any]]]) -> list[tuple[float, float]]:
    """The lowest and highest input of each heavy layer, which nine in ten examples stay within."""
    inputs = [layer.input_value(0) for layer in _heavy_layers(graph)]
    compiled = openvino.Core().compile_model(openvino.Model(inputs, graph.get_parameters()), "CPU")
    seen = []
    for example in examples:
        results = compiled(list(example))
        seen.append([(-results[index].min(), results[index].max()) for index in range(len(inputs))])
    return [(round(0 - low, 2), round(high, 2)) for low, high in np.quantile(seen, 0.9, axis=0).tolist()]


def quantise(graph: Any, ranges: Sequence[Sequence[float]], weight_bits: int) -> None:
    """Change the graph in place, given what `measure_ranges` found."""
    largest = 2 ** (weight_bits - 1) - 1
    for layer, (low, high) in zip(_heavy_layers(graph), ranges, strict=True):
        source = layer.input_value(0)
        if source.get_node().get_type_name() != "FakeQuantize":
            reach = max(-low, high)
            bounds = [opset13.constant(np.float32(each)) for each in (-reach * 128 / 127 if low < 0 else 0, reach)]
            # Where a ResNet's shortcut takes the same integers, the whole block runs without leaving them.
            readers = list(source.get_target_inputs()) if layer.get_type_name() == "Convolution" else [layer.input(0)]
            rounded = opset13.fake_quantize(source, *bounds, *bounds, 256).output(0)
            for reader in readers:
                reader.replace_source_output(rounded)
        weights = layer.input_value(1).get_node().get_data()
        steps = np.abs(weights).max(axis=tuple(range(1, weights.ndim)), keepdims=True).clip(1e-12) / largest
        integers = opset13.convert(opset13.constant(np.round(weights / steps).astype(np.int8)), np.float32)
        layer.input(1).replace_source_output(opset13.multiply(integers, opset13.constant(steps)).output(0))
