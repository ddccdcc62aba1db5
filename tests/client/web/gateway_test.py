"""What the web page's server does for a user who is allowed to ask."""

import csv
import json
import os
import signal
import subprocess

from http_page import ENDLESS_SPEC, SCORES, SCORES_SPEC, SEARCH_SPEC, Page, PageTest
from program import EXAMPLES, QUEUE, wait_until


class CommandTest(PageTest):
    def test_a_code_works_once_and_enter_gives_another(self):
        process = self.start("ui", "--no-browser", stdin=subprocess.PIPE)
        port, code = self.link(process)
        page = Page(port)
        self.assert_error(page.ask("POST", "/api/session", {"code": "0" * 32}), 401, "Enter")
        token = page.ask("POST", "/api/session", {"code": code}).json["token"]
        self.assert_error(page.ask("POST", "/api/session", {"code": code}), 401, "used")
        self.assertNotEqual(token, (self.folder / "data/token").read_text().strip())
        self.assertEqual(Page(port, code).get("/api/about").status, 401)
        process.stdin.write("\n")
        process.stdin.flush()
        second = self.link(process)[1]
        self.assertEqual(page.ask("POST", "/api/session", {"code": second}).json["token"], token)
        process.send_signal(signal.SIGINT)
        self.assertNotIn(token, "".join(self.finish(process, 0)))

    def test_opens_a_browser_that_has_no_token(self):
        self.write(
            "browser", '#!/bin/sh\necho "$1 ${MANYRUN_TOKEN-none}" >draft\nmv draft opened\n'
        )
        os.chmod(self.folder / "browser", 0o755)
        environment = {"BROWSER": str(self.folder / "browser"), "MANYRUN_TOKEN": "secret"}
        port, code = self.link(self.start("ui", env=environment, stdin=subprocess.DEVNULL))
        wait_until((self.folder / "opened").exists)
        opened = (self.folder / "opened").read_text()
        self.assertEqual(opened, f"http://127.0.0.1:{port}/#code={code} none\n")

    def test_other_commands_share_its_data_folder(self):
        _, page = self.ui("queue.sim")
        self.assertEqual(list(self.listed()), [])
        id = page.finished(SCORES_SPEC)
        self.assertEqual(list(self.listed()), [id])
        about = page.get("/api/about").json
        self.assertEqual(
            [about[key] for key in ("shared", "folder", "open", "role")],
            [False, self.folder.name, "queue.sim", "admin"],
        )
        _, error = self.call("ui", "--no-browser", "--port", page.port, status=2)
        self.assertIn("already in use", error)

    def test_a_named_server_gives_its_token_s_role(self):
        _, address = self.serve()
        token = self.call("token", "add", "vera", "--role", "view")[0].strip()
        _, page = self.ui("--server", address, env={"MANYRUN_TOKEN": token})
        self.assertEqual(page.get("/api/about").json["name"], "vera")
        self.assertEqual(page.rpc("Submit", spec=SCORES_SPEC).status, 403)
        _, error = self.call("ui", "--server", address, env={"MANYRUN_TOKEN": "x"}, status=3)
        self.assertIn("token", error)

    def test_a_watch_comes_through_a_restart(self):
        server, _ = self.serve("--no-local-work")
        _, page = self.ui()
        id = page.rpc("Submit", spec=SCORES_SPEC).json["id"]
        connection = page.send("POST", "/api/rpc/Watch", {"id": id})
        self.addCleanup(connection.close)
        lines = map(json.loads, connection.getresponse())
        self.assertIn("header", next(lines))
        server.kill()
        server.wait()
        next(line for line in lines if "outage" in line)
        self.assertEqual(page.get("/api/about").status, 200)
        self.serve()
        rest = list(lines)
        batches = [line["outcomes"] for line in rest if "outcomes" in line]
        self.assertEqual([n for batch in batches for n in batch["replication"]], list(range(10)))
        self.assertEqual(rest[-1]["result"]["state"], "DONE")


class CallsTest(PageTest):
    def setUp(self):
        super().setUp()
        self.process, self.page = self.ui()

    def test_static_files(self):
        anyone = Page(self.page.port)
        for path, kind, words in [
            ("/", "text/html", b"app.js"),
            ("/app.js", "text/javascript", b"session"),
            ("/app.css", "text/css", b"--paper"),
            ("/vendor.js", "text/javascript", b"CodeMirror"),
            ("/vendor.css", "text/css", b".CodeMirror-hints"),
            ("/licences.txt", "text/plain", b"Marijn Haverbeke"),
        ]:
            reply = anyone.get(path, {"Accept-Encoding": "br, gzip", "Range": "bytes=0-1"})
            self.assertEqual((reply.status, reply.headers.get_content_type()), (200, kind))
            self.assertIn(words, reply.body)
            again = anyone.get(path, {"If-None-Match": reply.headers["ETag"]})
            self.assertEqual((again.status, again.body), (304, b""))
        self.assert_error(anyone.get("/queue.sim"), 404, "no such page")

    def test_every_example_is_whole(self):
        examples = {each["name"]: each for each in self.page.get("/api/about").json["examples"]}
        self.assertEqual(set(examples), {path.stem for path in EXAMPLES.glob("*.yaml")})
        centre = examples["callcentre"]
        self.assertEqual(centre["title"], "Call centre roster")
        self.assertTrue(centre["question"].startswith("When does the queue build up"))
        self.assertEqual(centre["files"], ["callcentre.csv", "callcentre.sim", "callcentre.yaml"])
        self.assertLessEqual({"fab_tools.sim", "fab/tools.csv"}, set(examples["fab"]["files"]))
        for path in examples["hospital"]["files"]:
            reply = self.page.get(f"/api/examples/{path}")
            self.assertEqual(reply.body, (EXAMPLES / path).read_bytes())
        self.assertEqual(self.page.get("/api/examples/../README.md").status, 404)

    def test_builtins_and_the_starter(self):
        about = self.page.get("/api/about").json
        builtins = {each["name"]: each for each in about["builtins"]}
        for name, signature in [
            ("delay", "delay(t)"),
            ("spawn", "spawn(function, *args, **keywords)"),
            ("exponential", "exponential(mean, *, stream=...)"),
            ("Counter", "Counter(*, report=True, name=None)"),
            ("Store", "Store(capacity=..., *, report=True, name=None)"),
            ("Timeout", "Timeout"),
            ("Resource.release", "release(amount=1)"),
            ("Resource.busy", "busy"),
        ]:
            self.assertEqual(builtins[name]["signature"], signature)
        self.assertEqual(builtins["now"]["help"], "The simulated time.")
        self.assertEqual([name for name in builtins if name[0] == "_" or "._" in name], [])
        self.call("init")
        self.assertEqual(about["starter"]["model"], (self.folder / "model.sim").read_text())
        self.assertEqual(about["starter"]["spec"], (self.folder / "model.yaml").read_text())

    def test_saves_never_go_over_a_change(self):
        page, path = self.page, self.folder / "shop/é 1.sim"
        url = "shop/%C3%A9%201.sim"
        first = page.put(url, b"one").headers["ETag"]
        self.assertEqual(path.read_text(), "one")
        self.assert_error(page.put(url, b"two"), 412, "already there")
        self.assertEqual(page.ask("PUT", f"/api/files/{url}", b"two").status, 428)
        path.chmod(0o640)
        second = page.put(url, b"two", first).json["etag"]
        self.assertEqual(path.stat().st_mode & 0o777, 0o640)
        listed = page.get("/api/files").json["files"]
        self.assertIn({"path": "shop/é 1.sim", "size": 3, "etag": second}, listed)

        # Neither its size nor its time gives this change away.
        before = path.stat()
        path.write_text("owt")
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        self.assert_error(page.put(url, b"three", second), 412, "changed on the disk")
        loaded = page.get(f"/api/files/{url}")
        self.assertEqual(loaded.body, b"owt")
        path.chmod(0o444)
        self.assert_error(page.put(url, b"three", loaded.headers["ETag"]), 403, "read-only")
        path.unlink()
        self.assert_error(page.put(url, b"three", loaded.headers["ETag"]), 412, "removed")
        self.assertEqual(os.listdir(path.parent), [])

    def test_a_large_file_is_saved_whole_or_not_at_all(self):
        rows = b"1,2\n" * 200_000
        etag = self.page.put("big.csv", rows).json["etag"]
        self.assertEqual(self.page.get("/api/files/big.csv").headers["ETag"], etag)
        half = self.page.send(
            "PUT", "/api/files/big.csv", b"3,4\n", {"If-Match": etag, "Content-Length": "8"}
        )
        self.addCleanup(half.close)
        half.sock.shutdown(1)
        self.assertEqual(half.getresponse().status, 400)
        self.assertEqual((self.folder / "big.csv").read_bytes(), rows)
        self.assertEqual(self.page.put("big.csv", rows + b"3,4\n", etag).status, 200)
        self.assertEqual(self.page.put("big.csv", rows, etag).status, 412)

    def test_a_spec_takes_uploads_before_the_folder(self):
        self.write("rates.csv", "rate\n1\n2\n")
        self.write("helper.sim", "x = 1\n")
        files = {
            "a/s.yaml": "model: ../m.sim\nparameters: {r: {csv: ../rates.csv, column: rate}}\n",
            "m.sim": "import helper\nimport queue\n",
            "helper.sim": "x = 2\n",
        }
        spec = self.page.spec("a/s.yaml", files).json["spec"]
        self.assertEqual(spec["parameters"], {"r": [1, 2]})
        self.assertEqual([module["text"] for module in spec["modules"]], ["x = 2\n", QUEUE])
        wrong = self.page.spec("s.yaml", {"s.yaml": "model: queue.sim\nuntill: 5\n"})
        self.assert_error(wrong, 400, "s.yaml:2:1: unknown key")
        self.assertIn("until", wrong.json["error"]["diagnostics"][0]["hint"])

    def test_validate_trace_and_fit(self):
        (line,) = self.page.rpc("Validate", spec=SCORES_SPEC).lines
        self.assertEqual(line["validation"]["parameters"][0]["name"], "bonus")
        broken = {"model": "x = 1\ny = z\n", "until": 1}
        (line,) = self.page.rpc("Validate", spec=broken).lines
        self.assertEqual(line["rejection"]["diagnostics"][0]["span"]["line"], 2)
        rejection, end = self.page.rpc("Run", spec=broken).lines
        self.assertEqual((rejection, end["error"]["code"]), (line, "INVALID_ARGUMENT"))

        *batches, end = self.page.rpc("Trace", spec=SCORES_SPEC).lines
        times = {event.get("time", 0) for line in batches for event in line["batch"]["events"]}
        self.assertLessEqual({0, 2}, times)
        self.assertIn("end", end)

        sheet = {"text": "x\n" + "".join(f"{n}.5\n" for n in range(40))}
        (line,) = self.page.rpc("Fit", data={"sheet": sheet}, column="x").lines
        self.assertEqual(len(line["result"]["groups"]), 1)
        (line,) = self.page.rpc("Fit?view=report", data={"sheet": sheet}, column="x").lines
        self.assertEqual(set(line), {"report", "final"})

    def test_a_preview_is_a_report_and_is_not_stored(self):
        lines = self.page.rpc("Run?view=report", spec=SCORES_SPEC, unstored=True).lines
        self.assertIn("header", lines[0])
        self.assertEqual([line["final"] for line in lines if line.get("final")], [True])
        self.assertIn("score", json.dumps(lines[-1]["report"]))
        kinds = {key for line in lines for key in line}
        self.assertLessEqual(kinds, {"header", "progress", "report", "final"})
        self.assertEqual(self.page.rpc("List").json["experiments"], [])

    def test_the_life_of_a_stored_experiment(self):
        page = self.page
        id = page.finished(SCORES_SPEC)
        info, result = page.rpc("Get", id=id).lines
        self.assertEqual(info["info"]["state"], "DONE")
        metrics = result["result"]["scenarios"][0]["metrics"]
        self.assertEqual([m["mean"] for m in metrics if m["name"] == "score"], [4.5])
        self.assertEqual(page.rpc("Extend", id=id, replications=20).status, 200)
        result = page.rpc("Watch", id=id, statistics_only=True).lines[-1]["result"]
        self.assertEqual(int(result["scenarios"][0]["replications"]), 20)
        endless = page.rpc("Submit", spec=ENDLESS_SPEC).json["id"]
        self.assertFalse(page.rpc("Get?view=report", id=endless).lines[-1]["final"])
        self.assertEqual(len(page.get(f"/api/experiments/{endless}/runs.csv").body.split()), 1)
        self.assertEqual(page.rpc("Cancel", id=endless).json["state"], "CANCELLED")
        self.assertEqual(page.rpc("Delete", id=id, ids=[endless]).json["ids"], [id, endless])
        self.assertEqual(page.rpc("Get", id=id).status, 404)

    def test_leaving_cancels_a_run(self):
        connection = self.page.send("POST", "/api/rpc/Run", {"spec": ENDLESS_SPEC})
        with connection.getresponse() as response:
            id = json.loads(response.readline())["header"]["id"]
        connection.close()
        last = self.page.rpc("Watch", id=id).lines[-1]
        self.assertEqual(last["result"]["state"], "CANCELLED")

    def test_downloads(self):
        name = '../Café"\r\nSet-Cookie: a=b'
        id = self.page.finished(SCORES_SPEC | {"name": name, "sweep": {"bonus": [0, 100]}})

        def download(what):
            return self.page.get(f"/api/experiments/{id}/{what}")

        def rows(what):
            return list(csv.DictReader(download(what).body.decode().splitlines()))

        printed, _ = self.call("results", id, "--report", "r.html", "--format", "json")
        report = download("report.html")
        self.assertEqual(report.body, (self.folder / "r.html").read_bytes())
        self.assertEqual(
            report.headers["Content-Disposition"],
            'attachment; filename="Caf-Set-Cookie-a-b-report.html"',
        )
        self.assertEqual(download("result.json").json, json.loads(printed))
        scores = sorted(int(row["score"]) for row in rows("runs.csv"))
        self.assertEqual(scores, [*range(10), *range(100, 110)])
        self.assertEqual(len(rows("log.csv")), 20)
        (row,) = rows("log.csv?name=processes&scenario=bonus%3D100&replication=3")
        self.assertEqual((row["scenario"], row["replication"]), ("bonus=100", "3"))
        self.assert_error(download("log.csv?name=nothing"), 400, "nothing")
        self.assert_error(download("log.csv?replication=-1"), 400, "replication")
        self.assert_error(download("other"), 404, "other")

        for query, replication, value in [
            ("", 3, 9),
            ("&low=2&high=5", 5, 5),
            ("&low=2&high=5&pick=min", 4, 2),
            ("&scenario=bonus%3D100&high=101", 7, 101),
        ]:
            picked = download(f"replication?metric=score{query}").json
            self.assertEqual(picked, {"replication": replication, "value": value})
        self.assert_error(download("replication?metric=score&low=10"), 404, "range")
        self.assert_error(download("replication?metric=scor"), 404, "scor")
        self.assert_error(download("replication?metric=score&low=x"), 400, "low")

    def test_a_search_s_log_is_of_one_point(self):
        id = self.page.finished(SEARCH_SPEC)

        def runs(text):
            return [(r["scenario"], r["replication"]) for r in csv.DictReader(text.splitlines())]

        def download(query):
            return runs(self.page.get(f"/api/experiments/{id}/log.csv{query}").body.decode())

        scenarios = self.page.get(f"/api/experiments/{id}/result.json").json["scenarios"]
        (count,) = (each["replications"] for each in scenarios if each["name"] == "bonus=5")
        of_winner = [("bonus=5", str(number)) for number in range(count)]
        self.assertEqual(download(""), of_winner)
        self.assertEqual(runs(self.call("log", "--id", id)[0]), of_winner)
        self.assertEqual(download("?scenario=bonus%3D3&replication=4"), [("bonus=3", "4")])
        self.assertEqual(download("?scenario=start&replication=0"), [("start", "0")])

    def test_replay(self):
        id = self.page.finished(SCORES_SPEC)
        reply = self.page.ask("POST", "/api/replay", {"id": id, "replication": 3})
        self.assertEqual(int(reply.json["outline"]["replication"]), 3)
        self.assertIn(json.dumps(SCORES), reply.body.decode())
        wrong = self.page.ask("POST", "/api/replay", {"id": id, "scenario": "none"})
        self.assert_error(wrong, 400, "none")

    def test_bad_requests(self):
        for body in ["", "{", '{"page_siz": 1}', b'{"search": "\xff"}']:
            self.assert_error(self.page.ask("POST", "/api/rpc/List", body), 400, "ListRequest")
        for start, item, words in [
            ("", "[", "64 deep"),
            ("'\"', ", "[", "64 deep"),
            ("", "1,", "2 million"),
        ]:
            body = '{"spec": {"parameters": {"a": [' + start + item * 2_000_000
            self.assert_error(self.page.ask("POST", "/api/rpc/Run", body), 400, words)
        self.assertEqual(self.page.rpc("List", search='"' + "[" * 100).status, 200)
        self.assert_error(self.page.rpc("Backup"), 404, "Backup")
        self.assert_error(self.page.get("/api/rpc/List"), 404, "no call")
        self.assert_error(self.page.ask("POST", "/api/spec", "x"), 400, "multipart")
        self.assert_error(self.page.spec(""), 400, "entry")
        self.assert_error(self.page.get("/api/files/%FF.sim"), 400, "UTF-8")
