"""The ONNX graph of a BERT or DistilBERT model that is published as weights alone. It takes one unpadded text."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

# DistilBERT's names for BERT's parts.
_RENAMED = {
    "transformer.": "encoder.",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


def graph(config: Mapping[str, Any], weights: Path) -> tuple[bytes, dict[str, Any]]:
    """The graph, and the matrices that it names, which would take seconds to serialise with it.

    Its outputs are those of the model's head: a score, a span's two ends, or else a vector for each token.
    """
    activation = config.get("hidden_act") or config.get("activation")
    if config.get("model_type") not in ("bert", "distilbert") or activation != "gelu":
        raise LookupError("without onnx/model.onnx, only BERT and DistilBERT models can be run")
    net = _Builder(load_file(weights), config.get("layer_norm_eps", 1e-12))
    hidden = net.embeddings()
    for layer in range(config.get("num_hidden_layers") or config["n_layers"]):
        hidden = net.layer(hidden, f"encoder.layer.{layer}", config.get("num_attention_heads") or config["n_heads"])
    return net.finish(net.head(hidden)), net.matrices


class _Builder:
    def __init__(self, weights: Mapping[str, Any], epsilon: float) -> None:
        self._weights = {_bert_name(name): value for name, value in weights.items()}
        self._epsilon, self._inputs = epsilon, ["input_ids"]
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []
        self.matrices: dict[str, Any] = {}

    def embeddings(self) -> str:
        def rows(table: str, at: str) -> str:
            return self._op("Gather", self._weights[f"embeddings.{table}_embeddings.weight"], at)

        length = self._op("Gather", self._op("Shape", "input_ids"), np.array(1))
        positions = self._op("Range", np.array(0), length, np.array(1))
        total = self._op("Add", rows("word", "input_ids"), rows("position", positions))
        if "embeddings.token_type_embeddings.weight" in self._weights:
            self._inputs.append("token_type_ids")
            total = self._op("Add", total, rows("token_type", "token_type_ids"))
        return self._norm(total, "embeddings")

    def layer(self, hidden: str, name: str, heads: int) -> str:
        def by_head(part: str, order: list[int]) -> str:
            split = self._op(
                "Reshape", self._dense(hidden, f"{name}.attention.self.{part}"), np.array([1, 0, heads, -1])
            )
            return self._op("Transpose", split, perm=order)

        width = len(self._weights[f"{name}.attention.self.query.bias"]) // heads
        scores = self._op("MatMul", by_head("query", [0, 2, 1, 3]), by_head("key", [0, 2, 3, 1]))
        shares = self._op("Softmax", self._op("Mul", scores, np.array(width**-0.5)))
        mixed = self._op("Transpose", self._op("MatMul", shares, by_head("value", [0, 2, 1, 3])), perm=[0, 2, 1, 3])
        attended = self._dense(self._op("Reshape", mixed, np.array([1, 0, -1])), f"{name}.attention.output.dense")
        hidden = self._norm(self._op("Add", attended, hidden), f"{name}.attention.output")
        widened = self._op("Gelu", self._dense(hidden, f"{name}.intermediate.dense"))
        return self._norm(self._op("Add", self._dense(widened, f"{name}.output.dense"), hidden), f"{name}.output")

    def head(self, hidden: str) -> list[str]:
        if "qa_outputs.weight" in self._weights:
            ends = self._dense(hidden, "qa_outputs")
            return [self._op("Gather", ends, np.array(end), axis=2) for end in (0, 1)]
        if "classifier.weight" not in self._weights:
            return [hidden]
        pooler, squash = (
            ("pre_classifier", "Relu") if "pre_classifier.bias" in self._weights else ("pooler.dense", "Tanh")
        )
        first = self._op("Gather", hidden, np.array(0), axis=1)
        return [self._dense(self._op(squash, self._dense(first, pooler)), "classifier")]

    def finish(self, outputs: list[str]) -> bytes:
        takes = [helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]) for name in self._inputs]
        gives = [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs]
        whole = helper.make_graph(self._nodes, "bert", takes, gives, self._constants)
        model = helper.make_model(whole, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
        return bytes(model.SerializeToString())

    def _dense(self, value: str, name: str) -> str:
        product = self._op("MatMul", value, self._weights[f"{name}.weight"].T)
        return self._op("Add", product, self._weights[f"{name}.bias"])

    def _norm(self, value: str, name: str) -> str:
        scale, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self._op("LayerNormalization", value, scale, bias, epsilon=self._epsilon)

    def _op(self, kind: str, *operands: Any, **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in operands]
        self._nodes.append(helper.make_node(kind, names, [result := f"value{len(self._nodes)}"], **attributes))
        return result

    def _constant(self, array: Any) -> str:
        typed = array.astype(np.float32 if array.dtype.kind == "f" else np.int64, copy=False)
        name = f"constant{len(self._constants)}"
        if typed.ndim < 2:
            self._constants.append(numpy_helper.from_array(typed, name))
        else:
            self.matrices[name] = np.ascontiguousarray(typed)
            stub = TensorProto(name=name, data_type=TensorProto.FLOAT, dims=typed.shape, data_location="EXTERNAL")
            stub.external_data.add(key="location", value=name)
            self._constants.append(stub)
        return name


def _bert_name(name: str) -> str:
    name = re.sub(r"^(distil)?bert\.", "", name)
    for theirs, ours in _RENAMED.items():
        name = name.replace(theirs, ours)
    return name
