"""Flan-T5 on ONNX Runtime, one input at a time.

CTranslate2 lays out every weight anew for each product, which is most of a lone decoder step.
ONNX Runtime does that once, as it loads. OpenVINO, which runs chat models, would replace only the
runtime: T5 would still need graphs and a beam search of its own, and OCR needs ONNX Runtime anyway.
"""

import os
from pathlib import Path

import numpy as np

from zoomqa.core.versions import read_versioned
from zoomqa.pretrained.t5.search import Draft, Step, beam_search

FORMAT_VERSION = 1
ENCODER, STEP, SHAPE = "encoder.onnx", "step.onnx", "shape.json"
# The probe adds up so many ones. A processor that gets that wrong takes the unsigned graphs.
PROBE, PROBED, UNSIGNED = "probe.onnx", 64, "unsigned-"

Memories = list[np.ndarray]  # The keys and the values that each layer of the decoder attends to.


class T5:
    def __init__(self, folder: Path, threads: int) -> None:
        # Or it reports to Microsoft. It reads this as it starts, before its own switch can be set.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.enable_mem_pattern = False  # It would keep a plan for every length of input.
        # Spinning threads make an answer far slower once another program takes a core.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")

        def session(name: str) -> onnxruntime.InferenceSession:
            return onnxruntime.InferenceSession(folder / name, options, ["CPUExecutionProvider"])

        (total,) = session(PROBE).run(None, {"ones": np.ones((1, PROBED), np.float32)})
        prefix = "" if round(total.item()) == PROBED else UNSIGNED
        self._encoder, self._step = session(prefix + ENCODER), session(prefix + STEP)
        self._shape = read_versioned(folder / SHAPE, FORMAT_VERSION)

    def encode(self, tokens: list[int]) -> Memories:
        positions = np.arange(len(tokens))
        distances = self._distances(positions[None] - positions[:, None])
        return self._encoder.run(None, {"tokens": np.array(tokens), "distances": distances})

    def write(self, memories: Memories, drafts: int, most_tokens: int) -> list[Draft]:
        ends = self._shape["start"], self._shape["end"]
        return beam_search(self.stepper(memories), *ends, drafts, most_tokens)

    def stepper(self, memories: Memories) -> Step:
        shape = self._shape
        inputs = {f"memory_{number}": each for number, each in enumerate(memories)}
        pasts = [np.zeros((1, shape["heads"], 0, shape["head_size"]), np.float32)] * len(memories)

        def step(last: list[int], parents: list[int]) -> np.ndarray:
            inputs.update({f"past_{number}": each for number, each in enumerate(pasts)})
            inputs["distances"] = self._distances(np.arange(-pasts[0].shape[2], 1)[None])
            inputs["tokens"], inputs["parents"] = np.array(last), np.array(parents)
            log_probabilities, *pasts[:] = self._step.run(None, inputs)
            return log_probabilities

        return step

    def _distances(self, offsets: np.ndarray) -> np.ndarray:
        reach = self._shape["reach"]
        return offsets.clip(-reach, reach) + reach
