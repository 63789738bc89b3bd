"""OpenVINO, imported so that it sends no telemetry.

Importing it reports to Intel's analytics unless the user has opted out in a file. If its telemetry
package can't be imported, it takes a stub in its place.
"""

import sys

sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]

import openvino  # noqa: E402
from openvino._offline_transformations import paged_attention_transformation  # noqa: E402

GRAPH = "model.xml"

__all__ = ["GRAPH", "openvino", "paged_attention_transformation"]
