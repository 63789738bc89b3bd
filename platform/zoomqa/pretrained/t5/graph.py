"""Writing an ONNX graph as a sequence of calls."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

Value = str  # The name of a tensor in the graph.

_OWN_DOMAIN = "com.microsoft"  # ONNX Runtime's own operators.
_OPSETS = {"": 18, _OWN_DOMAIN: 1}
_IR_VERSION = 9
_LARGEST = 127
_ZERO = np.array(128, np.uint8)


class Graph:
    def __init__(self, *, unsigned: bool = False) -> None:
        """Without VNNI, x86 sums pairs of products in 16 bits, which signed weights overflow.
        `unsigned` ones take a kernel that is exact, and slower."""
        self._unsigned = unsigned
        self._nodes: list[onnx.NodeProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, kind: type = np.float32) -> Value:
        element = helper.np_dtype_to_tensor_dtype(np.dtype(kind))
        self._inputs.append(helper.make_tensor_value_info(name, element, None))
        return name

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> Value:
        """An input that is not a `Value` becomes a constant."""
        return self._node(operator, inputs, 1, attributes)[0]

    def split(self, value: Value, parts: int) -> list[Value]:
        return self._node("Split", [value], parts, {"axis": -1, "num_outputs": parts})

    def linear(self, rows: Value, weights: np.ndarray) -> Value:
        """In int8, with a scale for each row and for each output. `weights` is (outputs, inputs).

        ONNX Runtime's own quantiser has one scale for all rows, which T5's outliers would set.
        """
        largest = self("ReduceMax", self("Abs", rows), [-1])
        step = self("Div", self("Max", largest, np.float32(1e-12)), np.float32(_LARGEST))
        whole = self("QuantizeLinear", self("Div", rows, step), np.float32(1), _ZERO)
        matrix, scales = quantised(weights)
        inputs: tuple[Any, ...] = (whole, matrix.T, np.float32(1), scales, _ZERO)
        if self._unsigned:
            shifted = matrix.T.view(np.uint8) ^ _ZERO  # That adds 128.
            inputs = (whole, shifted, np.float32(1), scales, _ZERO, _ZERO)
        return self("Mul", self("MatMulIntegerToFloat", *inputs, domain=_OWN_DOMAIN), step)

    def gelu(self, value: Value) -> Value:
        """With the tanh approximation."""
        return self("FastGelu", value, domain=_OWN_DOMAIN)

    def save(self, outputs: list[Value], path: Path) -> None:
        results = [helper.make_tensor_value_info(o, onnx.TensorProto.FLOAT, None) for o in outputs]
        graph = helper.make_graph(self._nodes, path.stem, self._inputs, results, self._constants)
        opsets = [helper.make_opsetid(*each) for each in _OPSETS.items()]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=_IR_VERSION)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")

    def _node(self, operator: str, inputs: Any, count: int, attributes: Any) -> list[Value]:
        names = [each if isinstance(each, Value) else self._constant(each) for each in inputs]
        outputs = [f"{operator}_{len(self._nodes)}_{number}" for number in range(count)]
        self._nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs

    def _constant(self, value: Any) -> Value:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def quantised(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row in int8, and its scale."""
    scales = np.maximum(np.abs(weights).max(axis=1), np.float32(1e-12)) / _LARGEST
    return np.round(weights / scales[:, None]).astype(np.int8), scales
