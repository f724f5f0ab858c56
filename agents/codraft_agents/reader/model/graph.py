"""Turns a question-answering model's safetensors into an int8 ONNX graph, with no torch.

The graph takes one sequence, as `input_ids` and `token_type_ids`, and gives `logits`: for each token, how well an
answer starts and ends there. Weights are quantized as they are read, so the whole model is never held as floats.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

# Seven bits: on processors without VNNI, sums of products of eight bits overflow.
LARGEST_WEIGHT = 63
OPSETS = [helper.make_opsetid("", 20), helper.make_opsetid("com.microsoft", 1)]
IR_VERSION = 9


@dataclass(frozen=True)
class LayerNames:
    """Where a family of models keeps the weights of one encoder layer."""

    layer: str
    attention: tuple[str, str, str]
    attention_output: str
    attention_norm: str
    widen: str
    narrow: str
    output_norm: str


_BERT = LayerNames(
    layer="encoder.layer",
    attention=("attention.self.query", "attention.self.key", "attention.self.value"),
    attention_output="attention.output.dense",
    attention_norm="attention.output.LayerNorm",
    widen="intermediate.dense",
    narrow="output.dense",
    output_norm="output.LayerNorm",
)
_DISTILBERT = LayerNames(
    layer="transformer.layer",
    attention=("attention.q_lin", "attention.k_lin", "attention.v_lin"),
    attention_output="attention.out_lin",
    attention_norm="sa_layer_norm",
    widen="ffn.lin1",
    narrow="ffn.lin2",
    output_norm="output_layer_norm",
)
FAMILIES = {"roberta": _BERT, "bert": _BERT, "distilbert": _DISTILBERT}


def write_graph(config: dict[str, Any], weights_file: Path, graph_file: Path, report: Callable[[float], None]) -> None:
    """`config` is the model's config.json. `report` is given the share of the work that is done."""
    family = config["model_type"]
    layers = config.get("num_hidden_layers") or config["n_layers"]
    builder = _Builder(weights_file, config)
    hidden = builder.embeddings(f"{family}.embeddings")
    for number in range(layers):
        hidden = builder.layer(hidden, f"{family}.{FAMILIES[family].layer}.{number}", FAMILIES[family])
        report((number + 1) / layers)
    builder.answer_head(hidden)
    graph_file.write_bytes(builder.model.SerializeToString())


class _Builder:
    """Each method adds nodes, and returns the name of their output."""

    def __init__(self, weights_file: Path, config: dict[str, Any]) -> None:
        self._weights_file = weights_file
        self._config = config
        inputs = [
            helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"])
            for name in ("input_ids", "token_type_ids")
        ]
        logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, [1, "tokens", 2])
        graph = helper.make_graph([], "answers", inputs, [logits])
        self.model = helper.make_model(graph, opset_imports=OPSETS, ir_version=IR_VERSION)
        self._nodes = self.model.graph.node
        self._constants = self.model.graph.initializer

    def embeddings(self, prefix: str) -> str:
        table, scales = _quantize(self._weight(f"{prefix}.word_embeddings.weight"), largest=127)
        rows = self._node("Gather", self._constant(table), "input_ids")
        row_scales = self._node("Gather", self._constant(scales), "input_ids")
        words = self._node("Mul", self._node("Cast", rows, to=TensorProto.FLOAT), row_scales)

        # RoBERTa counts positions from the one after its padding token.
        first = self._config["pad_token_id"] + 1 if self._config["model_type"] == "roberta" else 0
        positions = self._constant(self._weight(f"{prefix}.position_embeddings.weight")[first:])
        length = self._node("Shape", "input_ids", start=1)
        total = self._node("Add", words, self._node("Slice", positions, self._constant(np.array([0])), length))
        if "type_vocab_size" in self._config:
            types = self._constant(self._weight(f"{prefix}.token_type_embeddings.weight"))
            total = self._node("Add", total, self._node("Gather", types, "token_type_ids"))
        return self._norm(total, f"{prefix}.LayerNorm")

    def layer(self, hidden: str, prefix: str, names: LayerNames) -> str:
        heads = self._config.get("num_attention_heads") or self._config["n_heads"]
        projections = [self._dense(hidden, f"{prefix}.{name}") for name in names.attention]
        attended = self._node("MultiHeadAttention", *projections, domain="com.microsoft", num_heads=heads)
        attended = self._dense(attended, f"{prefix}.{names.attention_output}")
        hidden = self._norm(self._node("Add", attended, hidden), f"{prefix}.{names.attention_norm}")
        wide = self._node("Gelu", self._dense(hidden, f"{prefix}.{names.widen}"))
        narrow = self._dense(wide, f"{prefix}.{names.narrow}")
        return self._norm(self._node("Add", narrow, hidden), f"{prefix}.{names.output_norm}")

    def answer_head(self, hidden: str) -> None:
        product = self._node("MatMul", hidden, self._constant(self._weight("qa_outputs.weight").T))
        bias = self._constant(self._weight("qa_outputs.bias"))
        self._nodes.append(helper.make_node("Add", [product, bias], ["logits"]))

    def _dense(self, source: str, prefix: str) -> str:
        matrix, scales = _quantize(self._weight(f"{prefix}.weight"), largest=LARGEST_WEIGHT)
        constants: list[NDArray[Any]] = [
            matrix.T,
            scales.ravel(),
            np.zeros(scales.size, np.int8),
            self._weight(f"{prefix}.bias"),
        ]
        return self._node("DynamicQuantizeMatMul", source, *map(self._constant, constants), domain="com.microsoft")

    def _norm(self, source: str, prefix: str) -> str:
        scale, bias = (self._constant(self._weight(f"{prefix}.{part}")) for part in ("weight", "bias"))
        return self._node("LayerNormalization", source, scale, bias, epsilon=self._config.get("layer_norm_eps", 1e-12))

    def _weight(self, name: str) -> NDArray[np.float32]:
        """The file is mapped afresh for each weight, so that what has been read does not stay in memory."""
        with safe_open(self._weights_file, framework="numpy") as weights:
            weight: NDArray[np.float32] = weights.get_tensor(name).astype(np.float32, copy=False)
        return weight

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(array), name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output


def _quantize(matrix: NDArray[np.float32], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Whole numbers, and for each row what one step is worth. It overwrites `matrix`, which may be large."""
    peaks = np.maximum(matrix.max(axis=1, keepdims=True), -matrix.min(axis=1, keepdims=True))
    scales = (np.maximum(peaks, 1e-12) / largest).astype(np.float32)
    matrix /= scales
    return np.rint(matrix, out=matrix).astype(np.int8), scales
