"""Modules travel with the spec, and errors name their files."""

import json

import pytest
from google.protobuf.json_format import MessageToDict, ParseDict
from support import ECHO, ROOT

import manyrun
from manyrun._spec import build
from manyrun.v1.results_pb2 import Failure


def texts(spec):
    return {module.name: module.text for module in spec.modules}


def test_a_file_brings_its_modules_and_keywords_replace_them(folder):
    (folder / "m.py").write_text("import a, b\n")
    (folder / "a.sim").write_text("x = 1\n")
    (folder / "b.py").write_text("y = 2\n")
    on_disk = {"a": "x = 1\n", "b": "y = 2\n"}
    assert texts(build("m.py", {})) == texts(build(None, {"model": "m.py"})) == on_disk
    changed = {"modules": {"b": "\n    y = 3\n"}}
    for spec in build("m.py", changed), build(None, {"model": folder / "m.py", **changed}):
        assert [(m.name, m.text) for m in spec.modules] == [("a", "x = 1\n"), ("b", "\ny = 3\n")]
    assert not build("m.py", {"model": ECHO}).modules
    assert not build("m.py", {"native": "other"}).modules
    assert not build("m.py", {"modules": None}).modules


def test_they_are_stored_and_come_back_with_the_result(serve, folder):
    server = serve()
    client = manyrun.Client(server.address)
    id = client.submit(model=ECHO, modules={"a": "x = 1\n", "empty": ""}, request_id="once")
    spec = client.watch(id).spec
    assert texts(spec) == {"a": "x = 1\n", "empty": ""}
    saved = MessageToDict(spec, preserving_proto_field_name=True)
    (folder / "saved.json").write_text(json.dumps(saved))
    assert build(saved, {}).modules == build("saved.json", {}).modules == spec.modules
    with pytest.raises(manyrun.Error, match="request_id"):
        client.submit(model=ECHO, modules={"a": "x = 2\n", "empty": ""}, request_id="once")


@pytest.mark.parametrize(
    "modules, message",
    [
        (["a.sim"], "modules: expected a dict of texts"),
        ({"a": 1}, "modules: expected a dict of texts"),
        ({"a.sim": ""}, r"modules\[0\].name: 'a.sim' cannot be imported"),
        ({"a": "", "": ""}, r"modules\[1\].name: it is missing"),
        ({"math": ""}, "'math' is a standard module"),
        ([{"name": "a"}, {"name": "a"}], "'a' is given twice"),
        ({f"a{i}": "" for i in range(101)}, "101, more than the limit of 100"),
        ({"a": "#" * 2**21, "b": "#" * 2**21}, "more than the limit of 4 MB"),
    ],
)
def test_bad_modules_are_refused(modules, message):
    with pytest.raises(manyrun.SpecError, match=message):
        manyrun.validate(model=ECHO, modules=modules)


def test_no_file_can_stand_for_a_module_of_the_compilers_library():
    names = [path.stem for path in (ROOT / "engine" / "language" / "library").glob("*.sim")]
    assert "heapq" in names
    for name in names:
        with pytest.raises(manyrun.SpecError, match="is a standard module"):
            manyrun.validate(model=ECHO, modules={name: ""})


def test_an_error_shows_each_place_in_its_own_file():
    span = {"file": "wards.sim", "line": 3, "column": 5, "length": 1}
    diagnostic = {
        "span": span,
        "source_line": "医 = 者 + 1",
        "message": "clash",
        "related": [{"span": {"line": 7}, "source_line": "f('a')", "message": "from here"}],
        "calls": [{"function": "f", "span": span}, {"span": {"line": 7}, "omitted_calls": 10}],
    }
    error = manyrun.RunError(ParseDict({"diagnostic": diagnostic}, Failure()), "m.sim")
    assert (error.file, error.line) == ("wards.sim", 3)
    lines = str(error).splitlines()
    assert lines[:8] == [
        "wards.sim:3:5: error: clash",
        "    3 | 医 = 者 + 1",
        "      |      ^~",
        "m.sim:7: note: from here",
        "    7 | f('a')",
        "  in f() at wards.sim:3:5",
        "  ... 10 more calls ...",
        "  called from the top level at m.sim:7",
    ]
