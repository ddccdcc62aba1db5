"""manyrun.model: the stub agrees with the compiler, and Python can import a model's built-ins."""

import ast
import builtins
import json
import math
import shutil
import subprocess
import sys
from collections import defaultdict

import pytest
from support import BUILD, PATIENCE, QUEUE, ROOT

HEADER = "from manyrun.model import *\n"
STUB = ast.parse((BUILD / "python" / "manyrun" / "model.pyi").read_text("utf-8"))
MYPY = shutil.which("mypy") or shutil.which("mypy", path=ROOT / ".cache" / "typing" / "bin")

# The compiler knows these, but not from its table.
SYNTAX = {"output", "record", "clock", "Schedule.weekly", "time_of_day", "weekday"}
SYNTAX |= {"seconds", "minutes", "hours", "days", "weeks", "shuffle", "sample"}
ATTRIBUTE = "attribute"


def compilers_table():
    """Maps "delay" or "Store.get" to its overloads: (positional, {parameter: is_optional})."""
    lines = subprocess.check_output([BUILD / "tests" / "python" / "list_builtins"], text=True)
    table = defaultdict(list)
    for row in map(json.loads, lines.splitlines()):
        receiver, name = row["receiver"], row["name"]
        is_pythons = receiver.islower() if receiver else hasattr(builtins, name)
        if not is_pythons and name.isidentifier() and not name.startswith("_"):
            overload = ATTRIBUTE if row["is_attribute"] else (row["positional"], row["is_optional"])
            table[f"{receiver}.{name}".lstrip(".")].append(overload)
    return table


def signature(function, skipped):
    if "property" in map(ast.unparse, function.decorator_list):
        return ATTRIBUTE
    arguments = function.args
    plain = [argument.arg for argument in arguments.args[skipped:]]
    required = len(plain) - len(arguments.defaults)
    is_optional = {name: i >= required for i, name in enumerate(plain)}
    for argument, default in zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True):
        is_optional[argument.arg] = default is not None
    return -1 if arguments.vararg else len(plain), is_optional


def definitions():
    """Each public function, method and class of the stub, with its name in the compiler's table."""
    for node in STUB.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
            for member in node.body:
                if isinstance(member, ast.FunctionDef) and member.name == "__init__":
                    yield node.name, member
                elif isinstance(member, ast.FunctionDef) and not member.name.startswith("_"):
                    yield f"{node.name}.{member.name}", member


def in_order(overloads):
    return [
        o if o == ATTRIBUTE else (o[0], list(o[1].items())[: max(o[0], 0)], o[1]) for o in overloads
    ]


def test_the_stub_has_the_compilers_names_and_parameters():
    stub = defaultdict(list)
    for name, function in definitions():
        stub[name].append(signature(function, skipped=int(name[0].isupper())))
    table = compilers_table()
    table["normal"].pop(0)  # The second only adds optional bounds.
    stub["table"] = [(1, stub["table"][1][1] | {"key": True})]  # Only their results differ.

    from_math = {n.names[0].name for n in STUB.body if getattr(n, "module", "") == "math"}
    functions_of_numbers = {name for name in table.keys() - stub.keys() if hasattr(math, name)}
    assert functions_of_numbers | {"isnan"} == from_math - {"inf", "nan", "pi"}
    assert stub.keys() - SYNTAX == table.keys() - functions_of_numbers
    for name in stub.keys() - SYNTAX:
        assert in_order(stub[name]) == in_order(table[name]), name


def test_everything_has_a_docstring():
    nodes = [node for _, node in definitions() if node.name != "__init__"]
    nodes += [node for node in STUB.body if isinstance(node, ast.ClassDef)]
    assert [node.name for node in nodes if not ast.get_docstring(node)] == []


def python(folder, text):
    (folder / "m.py").write_text(HEADER + text)
    return subprocess.run(
        [sys.executable, "m.py"], capture_output=True, text=True, timeout=PATIENCE
    )


def test_python_can_run_what_calls_no_built_in(folder):
    text = """
@record
class Order:
    shelf: Store[int] | None = None

@output
def side():
    return sqrt(9) if isnan(nan) and issubclass(Timeout, Exception) else inf

print(Order(), side())
"""
    assert python(folder, text).stdout == "Order(shelf=None) 3.0\n"


@pytest.mark.parametrize("text, name", [(QUEUE, "param"), ("desk = Resource(1)", "Resource")])
def test_python_says_how_to_run_a_model(folder, text, name):
    last_line = python(folder, text).stderr.splitlines()[-1]
    assert last_line.startswith(f"RuntimeError: {name}() is built in to manyrun's model language")
    assert "`manyrun run FILE`" in last_line


def test_python_can_import_the_parts_but_not_run_them(folder):
    text = "from manyrun.parts import Conveyor\nConveyor(length=2, speed=1, spacing=1)"
    assert "RuntimeError: Resource() is built in" in python(folder, text).stderr


@pytest.mark.skipif(not MYPY, reason="mypy is not installed; scripts/lint fetches it")
def test_mypy_accepts_models_and_finds_mistakes(folder):
    (folder / "stubs" / "manyrun").mkdir(parents=True)
    (folder / "stubs" / "manyrun" / "__init__.pyi").touch()
    shutil.copy(BUILD / "python" / "manyrun" / "model.pyi", folder / "stubs" / "manyrun")
    shutil.copytree(BUILD / "python" / "manyrun" / "parts", folder / "stubs" / "manyrun" / "parts")
    for model in [ROOT / "examples" / "clinic.sim", *ROOT.glob("tests/cases/components/*.sim")]:
        (folder / f"{model.stem}.py").write_text(HEADER + model.read_text("utf-8"), "utf-8")
    (folder / "wrong.py").write_text(
        HEADER
        + """desk = Resource(1, name="front desk")
shelf: Store[str] = Store()
with desk.seize() as waited, seize_any([desk]) as served:
    delay(waited + served.busy + exponential(rate=2, stream=("life", 1)))
desk.sieze()
shelf.put(1)
gamma(2, 3)
random(stream=desk)
from manyrun.parts import Conveyor
Conveyor(length=2, speed=1, spacing=1).convey(to=shelf)
"""
    )
    done = subprocess.run(
        [MYPY, *(path.name for path in folder.glob("*.py"))],
        env={"MYPYPATH": "stubs"},
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    errors = [line.split(": ")[0] for line in done.stdout.splitlines() if ": error: " in line]
    assert errors == [f"wrong.py:{line}" for line in (6, 7, 8, 9, 11)], done.stdout + done.stderr
