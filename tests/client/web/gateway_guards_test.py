"""What the web page's server refuses, and that it carries on afterwards."""

import http.client
import io
import os
import pathlib
import re
import resource
import select
import shutil
import signal
import socket
import ssl
import subprocess
import unittest
import zipfile

from http_page import SCORES, SCORES_SPEC, SEARCH_SPEC, Page, PageTest
from program import PATIENCE, has_address_sanitizer, wait_until
from workbook.workbook_test import links

CALLS = [
    ("GET", "/api/about"),
    ("GET", "/api/examples/clinic.sim"),
    ("GET", "/api/files"),
    ("GET", "/api/files/queue.sim"),
    ("PUT", "/api/files/new.sim"),
    ("POST", "/api/spec"),
    ("POST", "/api/rpc/List"),
    ("POST", "/api/replay"),
    ("GET", "/api/experiments/00/runs.csv"),
]


def workbook(rows, sheets=1, target="1.xml"):
    """A workbook whose one sheet has a column `x`, and these rows after its heading."""
    heading = '<row><c t="inlineStr"><is><t>x</t></is></c></row>'
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("_rels/.rels", links(("officeDocument", "book.xml")))
        archive.writestr("book.xml", "<w>" + '<sheet name="A" r:id="r0"/>' * sheets + "</w>")
        archive.writestr("_rels/book.xml.rels", links(("worksheet", target)))
        archive.writestr("1.xml", f"<worksheet><sheetData>{heading}{rows}</sheetData></worksheet>")
    return packed.getvalue()


class GuardTest(PageTest):
    def dial(self, page, text=""):
        connection = socket.create_connection(("127.0.0.1", page.port), PATIENCE)
        self.addCleanup(connection.close)
        connection.sendall(text.encode())
        return connection

    def statuses(self, page, text):
        """The status of each response to `text`, until the server closes the connection."""
        with self.dial(page, text).makefile("rb") as stream:
            return [
                int(each[:3])
                for each in stream.read().split(b"HTTP/1.1 ")[1:]
                if each[:3].isdigit()
            ]

    def assert_needs_a_token(self, page):
        for token in ["", "wrong", page.token[:-1], "caf\xe9"]:
            for method, path in CALLS:
                reply = Page(page.port, token).ask(method, path)
                self.assertEqual(reply.json["error"]["code"], "UNAUTHENTICATED", (token, path))
                self.assertEqual(reply.status, 401)
        # The body is never sent, so these answers do not wait for it.
        promise = {"Content-Length": str(60 << 20)}
        self.assertEqual(Page(page.port).ask("POST", "/api/spec", b"", promise).status, 401)
        promise = {"Content-Length": str((64 << 20) + 1)}
        self.assert_error(page.ask("POST", "/api/spec", b"", promise), 413, "64 MB")


class PersonalTest(GuardTest):
    def setUp(self):
        super().setUp()
        self.work = self.folder / "work"
        self.work.mkdir()
        self.process, self.page = self.ui("work", "--data", "work/data")

    def test_every_call_needs_the_token(self):
        self.assert_needs_a_token(self.page)
        own = (self.work / "data/token").read_text().strip()
        self.assertEqual(Page(self.page.port, own).get("/api/about").status, 401)
        self.assertEqual(self.page.ask("POST", "/api/session", " " * 2000).status, 413)

    def test_other_hosts_and_origins(self):
        port = self.page.port
        for path in ["/vendor.css", "/api/about"]:
            for host in [f"other.example:{port}", f"localhost.example:{port}", "127.0.0.1:1", ""]:
                self.assert_error(self.page.get(path, {"Host": host}), 403, "does not answer")
            for origin in ["null", "http://other.example", "http://127.0.0.1:1"]:
                self.assert_error(self.page.get(path, {"Origin": origin}), 403, origin)
            own = {"Host": f"LocalHost:{port}", "Origin": f"http://localhost:{port}"}
            self.assertEqual(self.page.get(path, own).status, 200)

    def test_every_response_has_the_policy(self):
        for path in ["/vendor.js", "/api/about", "/nothing", "/" + "x" * 9000]:
            headers = self.page.get(path).headers
            policy = headers["Content-Security-Policy"]
            for rule in ["default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"]:
                self.assertIn(rule, policy)
            self.assertNotIn("unsafe", policy)
            self.assertEqual(headers["X-Content-Type-Options"], "nosniff")
            self.assertIsNone(headers["Access-Control-Allow-Origin"])
        self.assertEqual(self.page.get("/api/about").headers["Cache-Control"], "no-store")

    def test_no_path_leaves_the_folder(self):
        self.call("token", "add", "ann", "--role", "view", "--data", "work/data")
        work = self.work
        (work / ".git").mkdir()
        for name in ["ok.sim", ".hidden.sim", ".git/a.sim", "notes.txt"]:
            (work / name).write_text("x = 1\n")
        (work / "link.sim").symlink_to("../queue.sim")
        (work / "up").symlink_to("..")
        (work / "dangling.sim").symlink_to("../made.sim")
        os.mkfifo(work / "pipe.csv")
        before = sorted(os.listdir(self.folder)), sorted(os.listdir(work))
        self.assertEqual([f["path"] for f in self.page.get("/api/files").json["files"]], ["ok.sim"])
        for path in [
            *("../queue.sim", "a/../../queue.sim", f"{self.folder}/queue.sim", "../made.sim"),
            *("link.sim", "up/queue.sim", "up/made.sim", "dangling.sim", "pipe.csv"),
            *(".hidden.sim", ".git/a.sim", "notes.txt", "data/token", "data/tokens.json"),
        ]:
            with self.subTest(path):
                self.assertEqual(self.page.get(f"/api/files/{path}").status, 403)
                self.assertEqual(self.page.put(path, b"x").status, 403)
                self.assert_error(self.page.spec(path), 400, "cannot read")
                spec = f"model: ok.sim\nparameters: {{x: {{csv: {path}}}}}\n"
                self.assert_error(self.page.spec("s.yaml", {"s.yaml": spec}), 400, "cannot read")
        for path in ["%2E%2E%2Fqueue.sim", "notes.txt%00.sim"]:
            self.assertEqual(self.page.get(f"/api/files/{path}").status, 403)
        self.assert_error(self.page.spec("m.sim", {"m.sim": "import link\n"}), 400, "symbolic link")
        self.assertEqual((sorted(os.listdir(self.folder)), sorted(os.listdir(work))), before)

    def test_malformed_http(self):
        host = f"Host: 127.0.0.1:{self.page.port}\r\n"
        signed = f"{host}Authorization: Bearer {self.page.token}\r\n"
        get = f"GET /api/files HTTP/1.1\r\n{signed}"
        last = f"{get}Connection: close\r\n\r\n"
        post = f"POST /api/rpc/List HTTP/1.1\r\n{signed}"
        for text, statuses in [
            (f"{post}Content-Length: 2\r\n\r\n{{}}{get}\r\n{last}", [200, 200, 200]),
            # A body that was not read is not taken for a request.
            (f"POST /api/spec HTTP/1.1\r\n{host}Content-Length: {len(last)}\r\n\r\n{last}", [401]),
            (f"{get}Content-Length: {len(last)}\r\n\r\n{last}", [200]),
            ("nonsense\r\n\r\n", [400]),
            (f"{get}X: {'x' * 40_000}", [431]),
            (f"{post}Transfer-Encoding: chunked\r\n\r\n", [411]),
            (f"{post}Content-Length: 2\r\nContent-Length: 3\r\n\r\n{{}}", [411]),
            (f"{post}Content-Length: -2\r\n\r\n{{}}", [411]),
            (f"{post}Content-Encoding: gzip\r\nContent-Length: 2\r\n\r\n{{}}", [415]),
            (f"{get}{host}Connection: close\r\n\r\n", [403]),
            (f"{get}Range: bytes={'0-1,' * 2000}0-1\r\nConnection: close\r\n\r\n", [200]),
        ]:
            with self.subTest(text[:200]):
                self.assertEqual(self.statuses(self.page, text), statuses)

    def test_long_names_in_a_form_fit_on_a_small_stack(self):
        _, page = self.ui(
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_STACK, (2 << 20,) * 2)
        )
        for size in range(4000, 14_000, 1000):
            self.assertEqual(page.spec("m.sim", {"x" * size: ""}).status, 400)


class CrowdTest(GuardTest):
    @unittest.skipIf(resource.getrlimit(resource.RLIMIT_NOFILE)[0] < 1000, "needs more sockets")
    def test_streams_and_slow_clients_starve_nobody(self):
        server, admin = self.shared("--no-local-work")
        environment = {"MANYRUN_TOKEN": admin.token}
        token, _ = self.call("token", "add", "vera", "--role", "view", env=environment)
        viewer = Page(admin.port, token.strip())
        id = admin.rpc("Submit", spec=SCORES_SPEC).json["id"]

        def watch(page):
            connection = page.send("POST", "/api/rpc/Watch", {"id": id})
            self.addCleanup(connection.close)
            response = connection.getresponse()
            self.addCleanup(response.close)
            return connection, response

        streams = [watch(viewer) for _ in range(64)]
        self.assertEqual({response.status for _, response in streams}, {200})
        self.assert_error(viewer.rpc("Watch", id=id), 503, "64 open streams")
        self.assertEqual(viewer.rpc("List").status, 200)

        slow = [self.dial(admin, "GET / HT") for _ in range(400)]
        self.assertEqual(watch(admin)[1].status, 200)
        try:
            self.assertEqual(slow[0].recv(1), b"")
        except ConnectionResetError:
            pass  # It was closed before it was read.
        self.assert_error(viewer.rpc("Watch", id=id), 503, "64 open streams")

        # The place of a stream is freed when its client leaves, though nothing is being sent.
        for each in streams.pop():
            each.close()
        wait_until(lambda: watch(viewer)[1].status == 200)

        server.send_signal(signal.SIGTERM)
        self.finish(server, 0)
        with self.assertRaises((http.client.IncompleteRead, ConnectionError)):
            streams[0][1].read()


class SharedTest(GuardTest):
    def test_each_user_has_their_own_role(self):
        tokens = {
            name: self.call("token", "add", name, "--role", role)[0].strip()
            for name, role in [("vera", "view"), ("ron", "run"), ("rita", "run")]
        }
        _, admin = self.shared()
        self.assert_needs_a_token(admin)
        vera, ron, rita = (Page(admin.port, token) for token in tokens.values())
        about = vera.get("/api/about").json
        self.assertEqual([about[key] for key in ("shared", "name", "role")], [True, "vera", "view"])
        self.assert_error(vera.rpc("Submit", spec=SCORES_SPEC), 403, "run")
        self.assert_error(vera.spec("m.sim", {"m.sim": SCORES}), 403, "run")
        self.assert_error(vera.rpc("List", search=" " * 70_000), 403, "run")
        id = ron.finished(SCORES_SPEC)
        self.assertEqual(vera.rpc("List").json["experiments"][0]["owner"], "ron")
        self.assertEqual(vera.get(f"/api/experiments/{id}/runs.csv").status, 200)
        self.assertEqual(rita.rpc("Delete", id=id).status, 403)
        self.call("token", "revoke", "ron", env={"MANYRUN_TOKEN": admin.token})
        self.assertEqual(ron.get("/api/about").status, 401)
        self.assertEqual(admin.rpc("Delete", id=id).status, 200)

    def test_a_viewer_replays_a_search_only_within_its_ranges(self):
        token = self.call("token", "add", "vera", "--role", "view")[0].strip()
        _, admin = self.shared()
        vera = Page(admin.port, token)
        id = admin.finished(SEARCH_SPEC)
        for bonus, status in [(0, 200), (2, 200), (5, 200), (1, 403), (6, 403)]:
            point = f"bonus={bonus}"
            self.assertEqual(vera.rpc("Trace", id=id, scenario=point).status, status)
            log = vera.get(f"/api/experiments/{id}/log.csv?scenario=bonus%3D{bonus}")
            self.assertEqual(log.status, status)
            self.assertEqual(admin.rpc("Trace", id=id, scenario=point).status, 200)
        id = admin.finished(SEARCH_SPEC | {"over": {"bonus": [2, 5]}})
        self.assertEqual(vera.rpc("Trace", id=id, scenario="bonus=5").status, 200)
        self.assert_error(vera.rpc("Trace", id=id, scenario="bonus=3"), 403, "outside the study")

    def test_a_spec_names_only_its_uploads(self):
        _, page = self.shared()
        self.write("rates.csv", "x\n1\n")
        for call in [
            page.get("/api/files"),
            page.get("/api/files/queue.sim"),
            page.put("a.sim", ""),
        ]:
            self.assert_error(call, 404, "no folder")
        self.assertEqual(page.ask("POST", "/api/session", {"code": ""}).status, 404)
        self.assert_error(page.spec("queue.sim"), 400, "not among the files")
        for spec, words in [
            ("model: queue.sim", "not among the files"),
            (f"model: {self.folder}/queue.sim", "outside"),
            ("parameters: {x: {csv: rates.csv, column: x}}", "not among the files"),
            ("parameters: {x: {csv: data/tokens.json}}", "not among the files"),
            (f"scenarios: {{csv: ../{self.folder.name}/rates.csv}}", "outside"),
        ]:
            self.assert_error(page.spec("s.yaml", {"s.yaml": spec}), 400, words)
        self.assertEqual(
            page.spec("m.sim", {"m.sim": "import clinic\n"}).json["spec"]["modules"], []
        )
        self.assert_error(page.spec("m.sim", {"../m.sim": "x"}), 400, "within the folder")
        self.assert_error(page.spec("m.sim", {"m.sim": "x", "./m.sim": "y"}), 400, "twice")

    def test_reading_uploads_has_limits(self):
        _, page = self.shared()

        def read(spec, **files):
            named = {name.replace("_", "."): data for name, data in files.items()}
            return page.spec("s.yaml", {"s.yaml": spec} | named)

        column = "parameters: {x: {xlsx: t.xlsx, column: x}}"
        small = read(column, t_xlsx=workbook("<row><c><v>7</v></c></row>"))
        self.assertEqual(small.json["spec"]["parameters"], {"x": [7]})
        self.assert_error(read(column, t_xlsx=workbook(" " * (70 << 20))), 400, "unpacks to over")
        aliases = "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}*a{i}]\n" for i in range(9))
        self.assert_error(read("a0: &a0 x\n" + aliases), 400, "aliases expand")
        self.assert_error(read("#" * (3 << 20)), 400, "larger than 2 MB")
        rows = "x\n" + "1\n" * (2 << 20)
        self.assert_error(read("scenarios: {csv: t.csv}", t_csv=rows), 400, "over 128 MB")
        many = {f"{n}.csv": "" for n in range(2000)}
        self.assert_error(page.spec("s.yaml", many), 400, "at most 2000 parts")

    def test_a_small_upload_cannot_grow_without_limit(self):
        _, page = self.shared()

        def read(spec, name, data):
            return page.spec("s.yaml", {"s.yaml": spec, name: data})

        scenarios = "scenarios: {csv: t.csv}"
        column = "parameters: {x: {csv: t.csv, columns: [%s]}}"
        for spec, text in [
            (scenarios, "x" * 20_000 + "\n" + "1\n" * 10_000),  # 200 MB of headings.
            (scenarios.replace("t.csv", "./" * 1900 + "t.csv"), "x\n" + "1\n" * 50_000),
            (column % ("x," * 140_000 + "x"), "x\n1\n"),
            ("parameters: {x: [[{csv: t.csv, column: x}]]}", "x\n" + "1\n" * 2_100_000),
        ]:
            self.assert_error(read(spec, "t.csv", text), 400, "over 128 MB")
        twice = "parameters: {x: {csv: t.csv}, y: {csv: t.csv, rows: all}}"
        self.assert_error(read(twice, "t.csv", "x\n" + ("a" * 1023 + "\n") * 33_000), 400, "64 MB")
        # Comparing each heading with the others, or with the whole long name, would take minutes.
        self.assert_error(read(scenarios, "t.csv", "x," * 60_000 + "\n1\n"), 400, "two columns")

        unknown = read(column % ("a" * 1_000_000), "t.csv", "z," * 90_000)
        self.assert_error(unknown, 400, "no column")
        imports = "".join(f"import m{n}\n" for n in range(1001))
        self.assert_error(page.spec("m.sim", {"m.sim": imports}), 400, "more than 100 modules")

        sheet = "parameters: {x: {xlsx: t.xlsx, column: x}}"
        self.assert_error(read(sheet, "t.xlsx", workbook("", sheets=50_001)), 400, "50000 sheets")
        self.assert_error(read(sheet, "t.xlsx", workbook("", target="p" * 501)), 400, "no sheets")

    @unittest.skipIf(has_address_sanitizer(), "it holds on to freed memory")
    def test_long_names_are_not_kept_for_each_entry_under_them(self):
        process, page = self.shared()
        above = f"{{{'k' * 1000}: " * 20
        entries = ", ".join(f"a{n}: 1" for n in range(50_000))
        reply = page.spec("s.yaml", {"s.yaml": f"parameters: {above}{{{entries}{'}' * 21}"})
        self.assertEqual(reply.status, 200)
        status = pathlib.Path(f"/proc/{process.pid}/status").read_text()
        peak_kb = int(re.search(r"VmHWM:\s+(\d+)", status)[1])
        self.assertLess(peak_kb, 50_000 * 20 // 2)  # Half of what 20 kB an entry would take.

    def test_large_uploads_take_turns(self):
        _, page = self.shared()
        large = {"Content-Length": str(2 << 20)}
        stalled = [page.send("POST", "/api/rpc/Validate", b"", large) for _ in range(7)]
        for connection in stalled:
            self.addCleanup(connection.close)
        (ready,), _, _ = select.select([each.sock for each in stalled], [], [], PATIENCE)
        response = next(each for each in stalled if each.sock is ready).getresponse()
        self.assertEqual(response.status, 503)
        self.assertIn(b"6 large uploads", response.read())
        self.assertEqual(page.rpc("Validate", spec=SCORES_SPEC).status, 200)

    def test_public_names(self):
        _, page = self.shared("--web-host", "Sim.example,proxy.example:8443")
        for host, origin, status in [
            ("sim.example", "https://sim.example", 200),
            ("sim.example:81", "http://sim.example:81", 200),
            ("localhost:81", "http://localhost:81", 200),
            ("localhost", "https://proxy.example:8443", 200),
            ("sim.example", "https://sim.example:81", 403),
            ("localhost:81", "http://localhost:82", 403),
            ("other.example", "http://other.example", 403),
        ]:
            reply = page.get("/api/about", {"Host": host, "Origin": origin})
            self.assertEqual(reply.status, status, (host, origin))
        self.assert_error(page.get("/", {"Host": "other.example"}), 403, "--web-host")

    def test_no_auth(self):
        _, page = self.shared("--no-auth", token="")
        self.assertEqual(page.get("/api/about").json["role"], "admin")

    @unittest.skipUnless(shutil.which("openssl"), "needs openssl")
    def test_tls(self):
        make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a"
        make += " -keyout key.pem -out cert.pem -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(make.split(), cwd=self.folder, check=True, capture_output=True)
        _, page = self.shared("--tls-cert", "cert.pem", "--tls-key", "key.pem")
        with self.assertRaises((http.client.HTTPException, ConnectionError)):
            page.get("/api/about")
        page.tls = ssl.create_default_context(cafile=self.folder / "cert.pem")
        self.assertIn(b"CodeMirror", page.get("/vendor.js").body)
        model = SCORES + "#" * 100_000
        spec = page.spec("m.sim", {"m.sim": model}).json["spec"] | {"until": 5, "replications": 2}
        self.assertEqual(page.rpc("Run", spec=spec).lines[-1]["result"]["state"], "DONE")
        self.assertEqual(page.get("/", {"Origin": f"http://127.0.0.1:{page.port}"}).status, 403)
