"""Lets Python import a model's built-ins, which only manyrun can run. model.pyi describes them."""

from __future__ import annotations

import ast
import dataclasses
import math
import types
from pathlib import Path
from typing import Any, NoReturn


def _stand_in(node: ast.ClassDef | ast.FunctionDef) -> object:
    def refuse(*args: object, **keywords: object) -> NoReturn:
        raise RuntimeError(
            f"{node.name}() is built in to manyrun's model language, and Python cannot run it. "
            "Run this file with `manyrun run FILE`, or pass its path to manyrun.run()."
        )

    if isinstance(node, ast.FunctionDef):
        refuse.__name__ = refuse.__qualname__ = node.name
        refuse.__doc__ = ast.get_docstring(node)
        return refuse
    # Python evaluates annotations such as `Store[Order] | None`, so these must be real classes.
    members: dict[str, Any] = {"__doc__": ast.get_docstring(node), "__module__": __name__}
    if any(ast.unparse(base) == "Exception" for base in node.bases):
        return type(node.name, (Exception,), members)
    members |= {"__init__": refuse, "__class_getitem__": classmethod(types.GenericAlias)}
    return type(node.name, (), members)


def _built_ins() -> dict[str, object]:
    """Reads the names from the stub, so that they are listed only there."""
    found: dict[str, object] = {}
    for node in ast.parse(Path(__file__).with_suffix(".pyi").read_text("utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module == "math":
            found |= {alias.name: getattr(math, alias.name) for alias in node.names}
        elif isinstance(node, ast.ClassDef | ast.FunctionDef) and not node.name.startswith("_"):
            found[node.name] = _stand_in(node)
    found |= {"Time": float, "Duration": float}
    return found | {"record": dataclasses.dataclass, "output": lambda function: function}


_BUILT_INS = _built_ins()
globals().update(_BUILT_INS)
__all__ = list(_BUILT_INS)
