"""The package with no program, which asks a server instead. tests/install/ tests its wheel."""

import pickle
import shutil
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import grpc
import pandas as pd
import pytest
from support import ECHO, EXAMPLES, QUEUE, Server, command_line

import manyrun
from manyrun import _program
from manyrun._rpc.calls import call_unary
from manyrun._spec import build, files
from manyrun.v1.document_pb2 import ReadSpecRequest, ReadSpecResponse
from manyrun.v1.results_pb2 import Header, Result

TOKEN = "a-token-for-these-tests-alone"

TOTAL = """\
from dataclasses import dataclass

@dataclass
class Row:
    size: float

rows = table(Row)

@output
def total():
    return sum(row.size for row in rows)
"""


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MANYRUN_TOKEN", TOKEN)
        server = Server("--data", tmp_path_factory.mktemp("data"))
    yield server
    server.kill()


@pytest.fixture(autouse=True)
def pure(folder, shared, monkeypatch):
    monkeypatch.setattr(_program, "IS_BUNDLED", False)
    monkeypatch.setattr(_program, "PROGRAM", folder / "no-program")
    monkeypatch.setattr(files, "_readings", {})
    monkeypatch.setenv("MANYRUN_SERVER", shared.address)
    monkeypatch.setenv("MANYRUN_TOKEN", TOKEN)


def write(texts):
    for name, text in texts.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


@contextmanager
def server_that_asks_for(*paths):
    """Asks for each path in turn, whatever it is sent. Yields a client, and the requests."""
    requests = []

    def read_spec(data, _context):
        requests.append(ReadSpecRequest.FromString(data))
        needed = ReadSpecResponse.Needed(paths=paths[len(requests) - 1 :][:1])
        yield ReadSpecResponse(needed=needed).SerializeToString()

    methods = {"ReadSpec": grpc.unary_stream_rpc_method_handler(read_spec)}
    service = grpc.method_handlers_generic_handler("manyrun.v1.DocumentService", methods)
    with ThreadPoolExecutor(1) as pool:
        server = grpc.server(pool, [service])
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield manyrun.Client(f"127.0.0.1:{port}"), requests
        finally:
            server.stop(0).wait()


def uploaded(requests):
    return {file.path for request in requests for file in request.files}


def test_every_example_reads_as_the_program_reads_it(folder):
    shutil.copytree(EXAMPLES, "examples")
    specs = sorted(Path("examples").glob("*.yaml"))
    assert len(specs) > 5
    for path in specs:
        spec = build(path, {})
        assert spec == type(spec).FromString(command_line("spec", "--format=binary", path)), path


def test_a_spec_with_its_model_modules_and_data_in_several_folders():
    write(
        {
            "studies/a.yaml": "model: ../models/m.sim\nparameters: {x: {csv: d/x.csv, column: x}}",
            "studies/d/x.csv": "x\n1\n2\n",
            "models/m.sim": "import math, first\nx = param([0.0])\n"
            "@output\ndef y():\n    return first.scale * sum(x)\n",
            "models/first.py": "from second import base\nscale = 2 * base\n",
            "models/second.sim": "base = 5\n",
        }
    )
    for _ in range(3):  # By then the reading is remembered.
        assert manyrun.run("studies/a.yaml", replications=2).mean("y") == 30
    write({"models/second.sim": "base = 7\n"})
    assert manyrun.run("studies/a.yaml", replications=2).mean("y") == 42


@pytest.mark.parametrize(
    "text",
    [
        "name: Bob's # csv: other.csv\nmodel: 'it''s.sim' # The model.",
        '{"name": "run #2",\n "model":\n\t"it\\u0027s.sim"}',
        "name: &file it's.sim\r\nmodel: *file\r\n",
        "{model: ./d/../it's.sim, seed: 2}",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_ways_to_write_a_path(text, encoding):
    write({"it's.sim": ECHO})
    Path("a.yaml").write_bytes(text.encode(encoding))
    assert build("a.yaml", {}).model == ECHO


def test_a_server_names_all_of_a_specs_files_at_once():
    request = ReadSpecRequest(entry="d/a.yaml", absent=["d/c.csv"])
    text = "model: m.sim\nparameters: {a: {csv: a.csv}, b: {xlsx: ../b.xlsx}, c: {csv: c.csv}}"
    request.files.add(path="d/a.yaml", contents=text.encode())
    reply = call_unary(
        manyrun.Client()._endpoint, "DocumentService/ReadSpec", request, ReadSpecResponse
    )
    assert reply.needed.paths == ["b.xlsx", "d/a.csv", "d/m.sim"]


def test_a_server_does_not_read_its_own_disk(folder):
    request = ReadSpecRequest(entry=str(folder / "clinic.yaml"))
    with pytest.raises(manyrun.SpecError, match="outside the folder"):
        call_unary(
            manyrun.Client()._endpoint, "DocumentService/ReadSpec", request, ReadSpecResponse
        )


def test_tables_and_scenarios_from_frames_and_files(tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere") / "größen.csv"
    elsewhere.write_text("size\n1\n2.5\n")
    for rows in ({"csv": elsewhere}, pd.DataFrame({"size": [1, 2.5]})):
        assert manyrun.run(model=TOTAL, parameters={"rows": rows}).mean("total") == 3.5
    write({"design.csv": "name,x\nlow,1\nhigh,4\n"})
    assert manyrun.run(model=ECHO, scenarios={"csv": "design.csv"}).mean("twice", "high") == 8
    with pytest.raises(manyrun.SpecError, match="cannot read '.*none.csv'"):
        manyrun.run(model=ECHO, parameters={"x": {"csv": "none.csv", "column": "x"}})


def test_a_workbook():
    kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    link = f'<Relationships><Relationship Id="r" Type="{kinds}/%s" Target="%s"/></Relationships>'
    rows = ['<c t="inlineStr"><is><t>size</t></is></c>', "<c><v>2</v></c>", "<c><v>5</v></c>"]
    with zipfile.ZipFile("b.xlsx", "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("_rels/.rels", link % ("officeDocument", "xl/workbook.xml"))
        sheets = '<sheets><sheet name="Rows" r:id="r"/></sheets>'
        book.writestr("xl/workbook.xml", f"<workbook>{sheets}</workbook>")
        book.writestr("xl/_rels/workbook.xml.rels", link % ("worksheet", "1.xml"))
        cells = "".join(f"<row>{row}</row>" for row in rows)
        book.writestr("xl/1.xml", f"<worksheet><sheetData>{cells}</sheetData></worksheet>")
    write({"m.sim": TOTAL, "a.yaml": "model: m.sim\nparameters:\n  rows:\n    xlsx: b.xlsx\n"})
    assert manyrun.run("a.yaml").mean("total") == 7
    assert manyrun.run("m.sim", parameters={"rows": {"xlsx": "b.xlsx"}}).mean("total") == 7


def test_a_mistake_has_its_place():
    write({"a.yaml": "model: clinic.sim\nuntill: 5\n", "b.yaml": "model: none.sim\n"})
    with pytest.raises(manyrun.SpecError, match=r"(?s)^a.yaml:2:1: error: .*untill: 5.*until'\?$"):
        manyrun.run("a.yaml")
    with pytest.raises(manyrun.SpecError, match="b.yaml:1:.* cannot read 'none.sim': No such file"):
        manyrun.run("b.yaml")


def test_the_limits_of_the_web_page_apply():
    write({"a.yaml": "model: clinic.sim\n#" + "x" * (2 << 20)})
    with pytest.raises(manyrun.SpecError, match="larger than 2 MB"):
        manyrun.run("a.yaml")


@pytest.mark.parametrize("stores", [True, False])
def test_logs_and_reports(stores, serve, monkeypatch):
    address = manyrun.Client()._endpoint.address if stores else serve("--no-store").address
    monkeypatch.delenv("MANYRUN_SERVER")
    result = manyrun.run(model=QUEUE, until=50, replications=3, server=address)
    assert set(result.log()["replication"]) == {0, 1, 2}
    Path("saved").write_bytes(result.proto.SerializeToString())
    result.report("page.html")
    assert Path("page.html").read_bytes() == command_line("report", "saved", "--format=binary")

    saved = pickle.dumps(result)
    assert TOKEN.encode() not in saved
    with pytest.raises(manyrun.Error, match="set MANYRUN_SERVER"):
        pickle.loads(saved).report()
    monkeypatch.setenv("MANYRUN_SERVER", address)
    assert pickle.loads(saved).report() == result.report()
    assert pickle.loads(saved).log().equals(result.log())


def test_a_fit_and_its_report():
    write({"times.csv": "t\n" + "".join(f"{1 + i * 37 % 101}\n" for i in range(100))})
    fit = manyrun.fit("times.csv", column="t")
    assert fit.groups["count"].tolist() == [100]
    assert "times.csv" in fit.report().text
    assert TOKEN.encode() not in pickle.dumps(fit)
    with pytest.raises(manyrun.SpecError, match="would replace"):
        fit.report("times.csv")


def test_a_result_that_makes_no_sense_leaves_the_server_running():
    with pytest.raises(manyrun.SpecError, match="needs a whole result"):
        manyrun.Result(Result(), Header()).report()
    assert manyrun.run(model=ECHO).mean("twice") == 2


def test_reports_wait_their_turn():
    result = manyrun.run(model=ECHO)
    with ThreadPoolExecutor(6) as pool:  # A token may have two written at once.
        assert len({page.text for page in pool.map(lambda _: result.report(), range(6))}) == 1


def test_uploading_needs_the_role_run():
    id = manyrun.Client().submit(model=ECHO)
    token = command_line("token", "add", "viewer", "--role=view").decode().split()[0]
    viewer = manyrun.Client(token=token)
    for upload in (lambda: viewer.validate("clinic.yaml"), viewer.watch(id).report):
        with pytest.raises(manyrun.ServerError, match="role 'run'") as caught:
            upload()
        assert caught.value.code == "PERMISSION_DENIED"
    with pytest.raises(manyrun.ServerError) as caught:
        manyrun.Client(token="not-a-token").validate("clinic.yaml")
    assert caught.value.code == "UNAUTHENTICATED"


def test_what_needs_the_full_package(monkeypatch):
    monkeypatch.delenv("MANYRUN_SERVER")
    for call in (manyrun.run, manyrun.validate, manyrun.trace, manyrun.fit):
        with pytest.raises(manyrun.Error, match="set MANYRUN_SERVER.* needs the full package"):
            call("clinic.yaml")


def test_a_server_that_is_too_old_says_so():
    with server_that_asks_for() as (client, _):
        with pytest.raises(manyrun.ServerError, match="upgrade it, or use the full package"):
            manyrun.Result(Result(), Header(), endpoint=client._endpoint).report()


SPEC_AND_NEIGHBOURS = {
    "study/a.yaml": "name: title.csv\nmodel: m.sim\n# parameters: {x: {csv: old.csv}}\n"
    "parameters: {x: {csv: big_data.csv, column: pay.csv}}",
    "study/m.sim": '"""\nimport quoted\n"""\nfrom wards import member  # import remarked\n',
    **{f"study/{name}.csv": "1" for name in ("title", "old", "data", "pay", "other")},
    **{f"study/{name}.py": "x = 1" for name in ("quoted", "member", "remarked")},
    "wards.py": "x = 1",
    "secret.csv": "1",
}


@pytest.mark.parametrize(
    "path", [*list(SPEC_AND_NEIGHBOURS)[2:], "study/../secret.csv", "{}/secret.csv", "none.csv"]
)
def test_a_server_gets_no_file_that_is_not_named(path, folder):
    write(SPEC_AND_NEIGHBOURS)
    with server_that_asks_for("study/m.sim", path.format(folder)) as (client, requests):
        with pytest.raises(manyrun.ServerError, match="your files do not name it"):
            client.run("study/a.yaml")
    assert len(requests) == 2 and uploaded(requests) == {"study/a.yaml", "study/m.sim"}


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("../secret.csv", "outside the folder"),
        ("{}/secret.csv", "outside the folder"),
        ("C:/secret.csv", "outside the folder"),
        ("..\\secret.csv", "has / between its steps"),
        (".hidden/secret.csv", "hidden"),
        ("link.csv", "link"),
        ("linked/secret.csv", "link"),
    ],
)
def test_nor_one_that_the_web_page_would_not_read(path, cause, folder, monkeypatch):
    path = path.format(folder)
    write({"secret.csv": "1", "study/.hidden/secret.csv": "1"})
    monkeypatch.chdir("study")
    write({"a.yaml": f"scenarios: {{csv: '{path}'}}"})
    Path("link.csv").symlink_to("../secret.csv")
    Path("linked").symlink_to("..")
    with server_that_asks_for(path) as (client, requests):
        with pytest.raises(manyrun.SpecError, match=f"cannot send .*{cause}"):
            client.run("a.yaml")
    assert uploaded(requests) == {"a.yaml"}


def test_nor_one_beside_a_file_that_a_keyword_names():
    write({"design.csv": "x\n1\n", "secret.csv": "1"})
    with server_that_asks_for("secret.csv") as (client, requests):
        with pytest.raises(manyrun.ServerError, match="your files do not name it"):
            client.run(model=ECHO, scenarios={"csv": "design.csv"})
    assert len(requests) == 1 and "secret.csv" not in uploaded(requests)


def test_a_server_cannot_keep_asking():
    with server_that_asks_for("clinic.sim", "clinic.sim") as (client, _):
        with pytest.raises(manyrun.ServerError, match="asked for 'clinic.sim' again"):
            client.run("clinic.yaml")
