"""The package's modules import each other in one direction only."""

import ast
import graphlib
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parents[2] / "client" / "python" / "manyrun"


def import_graph(package):
    """Maps each module to those that it imports, even in a function or only for type checking."""
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts): path
        for path in package.rglob("*.py")
    }
    modules = {name.removesuffix(".__init__") for name in paths}
    graph = {}
    for name, path in paths.items():
        imported = set()
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                parents = name.split(".")[: -node.level] if node.level else []
                source = ".".join(filter(None, [*parents, node.module]))
                # `from a import b` imports the module a.b if there is one, and otherwise a.
                for alias in node.names:
                    submodule = f"{source}.{alias.name}"
                    imported.add(submodule if submodule in modules else source)
        graph[name.removesuffix(".__init__")] = imported & modules
    return graph


def test_the_package_has_no_import_cycle():
    order = list(graphlib.TopologicalSorter(import_graph(PACKAGE)).static_order())
    assert order.index("manyrun._errors") < order.index("manyrun._result") < order.index("manyrun")


@pytest.mark.parametrize(
    "import_of_a",
    [
        "import ring.a",
        "from ring import a",
        "from .a import name",
        "if TYPE_CHECKING:\n    from ring.a import name",
        "def later():\n    from . import a",
    ],
)
def test_a_cycle_is_found_however_it_is_written(tmp_path, import_of_a):
    package = tmp_path / "ring"
    package.mkdir()
    (package / "__init__.py").touch()
    (package / "a.py").write_text("from ring.b import name")
    (package / "b.py").write_text(import_of_a)
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(import_graph(package)).prepare()
