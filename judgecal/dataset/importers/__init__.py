"""Reads other tools' exports, with one module for each tool."""

from functools import cache
from importlib import import_module

from judgecal.dataset.importers.export import Importer

# Each tool's name in a spec, and its module, which is imported only when it is needed.
MODULES = {
    "promptfoo": "promptfoo",
    "inspect": "inspect_ai",
    "langfuse": "langfuse",
    "langsmith": "langsmith",
    "braintrust": "braintrust",
    "labelstudio": "label_studio",
    "argilla": "argilla",
    "mlflow": "mlflow",
    "phoenix": "phoenix",
    "ragas": "ragas",
}


@cache
def importers() -> dict[str, Importer]:
    by_name = {}
    for name, module in MODULES.items():
        by_name[name] = import_module(f"{__name__}.{module}").IMPORTER
    return by_name
