"""Bad input gets its exit status, and a message that names the cause and the place."""

import os
import socket

from program import ProgramTest

SPEC = "model: queue.sim\nuntil: 10\n"

# A file's name and text, and what standard error must hold.
BAD_FILES = [
    ("m.sim", "x = 1\ny = 1 +* 2\n", ["m.sim:2:8: error: ", "y = 1 +* 2", "^"]),
    ("m.sim", "x = 1\ny = x + [1]\n", ["m.sim:2:", "y = x + [1]"]),
    ("m.sim", "", ["m.sim: error: the model is empty"]),
    ("m.txt", "x = 1", ["m.txt: error: ", ".sim"]),
    ("s.yaml", SPEC + "replication: 3", ["s.yaml:3:1: error: ", "'replications'"]),
    ("s.yaml", SPEC + "parameters:\n  server: 3", ["s.yaml:4:3: error: ", "servers"]),
    ("s.yaml", SPEC + "warmup: 11", ["s.yaml:3:1: error: ", "until"]),
    ("s.yaml", SPEC + "confidence: 95", ["s.yaml:3:1: error: ", "0.95"]),
    ("s.yaml", SPEC + "sweep: {servers: []}", ["s.yaml:3:9: error: "]),
    ("s.yaml", SPEC + "scenarios: [{name: a}, {name: a}]", ["s.yaml:3:", "'a'"]),
    ("s.yaml", "model: gone.sim", ["s.yaml:1:1: error: cannot read 'gone.sim'"]),
    ("s.yaml", "until: 10", ["model"]),
    ("s.json", '{"model": "queue.sim",\n "until": -5}', ["s.json:2:2: error: ", "-5"]),
]

# A command line, and what standard error must hold.
BAD_COMMANDS = [
    ("", ["expected a command"]),
    ("rnu queue.sim", ["did you mean 'run'?"]),
    ("queue.sim", ["manyrun run queue.sim"]),
    ("run", ["expected a FILE"]),
    ("run gone.sim", ["'gone.sim': No such file"]),
    ("run queue.sim", ["until"]),
    ("ui gone --no-browser", ["'gone': No such file"]),
    ("ui --port 65536 --no-browser", ["--port"]),
    ("serve --listen 127.0.0.1:0 --web-listen 8080", ["HOST:PORT"]),
    ("serve --listen 127.0.0.1:0 --web-listen 0.0.0.0:0", ["TLS", "--plaintext"]),
    ("serve --listen 127.0.0.1:0 --web-listen 0.0.0.0:0 --plaintext --no-auth", ["loopback"]),
    ("serve --listen 127.0.0.1:0 --web-host a.example", ["--web-listen"]),
    ("run queue.sim --untill 5", ["did you mean '--until'?"]),
    ("run queue.sim --until -5", ["--until -5: "]),
    ("run queue.sim --until 5 --warmup 6", ["--warmup 6: ", "until"]),
    ("run queue.sim --until 5 --warmup soon", ["--warmup soon: ", "auto"]),
    ("run queue.sim --until 5 -n 0", ["-n 0: "]),
    ("run queue.sim --until 5 --set server=1", ["--set server=1: ", "servers"]),
    ("run queue.sim --until 5 --set servers=[1]", ["--set 'servers=[1]': ", "number"]),
    ("run queue.sim --until 5 --sweep servers=1:1e12", ["scenarios", "limit"]),
    ("run queue.sim --until 5 --precision desk.wiat.mean=1%", ["desk.wait.mean"]),
    ("run queue.sim --until 5 --metrics desk.wait.p95", ["'desk.wait' has mean, max"]),
    ("run queue.sim --until 5 --metrics desk.wiat.mean", ["did you mean 'desk.wait.mean'?"]),
    ("run queue.sim --until 1e15 --runs gone/runs.csv", ["cannot write 'gone/runs.csv'"]),
    ("run queue.sim --until 1e15 --runs .", ["Is a directory"]),
    ("run queue.sim --until 5 --plugin gone.so", ["gone.so"]),
    ("run queue.sim --until 5 --server nowhere", ["HOST:PORT"]),
    ("trace queue.sim --until 5 --scenario bass", ["'base'"]),
    ("trace queue.sim --until 5 --from 2 --to 1", ["--from is later"]),
    ("trace queue.sim --until 5 --process shopper", ["no process 'shopper'"]),
    ("trace queue.sim --until 5 --process 1000", ["no process '1000'"]),
    ("trace queue.sim --until 5 --format html --process 1", ["takes no --process"]),
    ("trace queue.sim --until 5 --format html --from 6", ["from time 6", "ends at 5"]),
    ("trace queue.sim --id 3f9a", ["--id", "no FILE"]),
    ("profile queue.sim --id 3f9a", ["--id", "no FILE"]),
    ("profile queue.sim --until 5 --scenario bass", ["'base'"]),
    ("profile queue.sim --until 5 --replication 3:2", ["the last is before the first"]),
    ("run queue.sim --until 1e15 --series 1e14 --metrics dsk", ["no metric matches 'dsk'"]),
    ("run queue.sim --until 1e15 --report gone/r.html", ["cannot write 'gone/r.html'"]),
    ("run queue.sim --until 5 --runs r --report ./r", ["the same file"]),
    ("run queue.sim --until 5 --runs ./queue.sim", ["would replace 'queue.sim'"]),
    ("run queue.sim --until 5 --threads 0", ["--threads", "1 or more"]),
    ("run queue.sim --until 5 --threads 5000", ["threads", "1024"]),
    ("check queue.sim --dump tree", ["--dump", "expected ir, not 'tree'"]),
    ("watch", ["expected an ID"]),
    ("watch queue.sim", ["not an experiment's id"]),
    ("list --token=secret", ["MANYRUN_TOKEN"]),
    ("list --tls --plaintext", ["--plaintext", "contradicts"]),
    ("list --tls-ca queue.sim", ["no certificate"]),
    ("report queue.sim", ["not a whole result"]),
    ("init queue", ["'queue.sim' is already there"]),
    ("serve --listen 127.0.0.1", ["HOST:PORT"]),
    ("serve --no-store --data d", ["--data", "stores nothing"]),
]


class BadInputTest(ProgramTest):
    def assert_refused(self, arguments, expected, status=2):
        out, err = self.call(*arguments, status=status)
        self.assertEqual(out, "")
        for text in expected:
            self.assertIn(text, err)

    def test_files(self):
        for name, text, expected in BAD_FILES:
            self.write(name, text)
            for command in ("run", "check"):
                with self.subTest(text, command=command):
                    self.assert_refused([command, name], expected)

    def test_command_lines(self):
        for line, expected in BAD_COMMANDS:
            with self.subTest(line):
                self.assert_refused(line.split(), expected)

    def test_port_in_use(self):
        with self.server() as address:
            self.assert_refused(
                ["serve", "--listen", address, "--data", "other"], [address, "in use"]
            )

    def test_no_server(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{closed.getsockname()[1]}"
            arguments = ["run", "queue.sim", "--until", "5", "--server", address]
            self.assert_refused(arguments, [f"cannot reach the server at {address}"], status=3)
            self.assert_refused([*arguments, "--plugin=a.so"], ["cannot load code into a server"])

    def test_full_disk(self):
        with open("/dev/full", "w") as full:
            _, err = self.call("run", "queue.sim", "--until", 5, stdout=full, status=2)
        self.assertIn("standard output: No space left", err)
        _, err = self.call("run", "queue.sim", "--until", 5, "--runs", "/dev/full", status=2)
        self.assertIn("'/dev/full': No space left", err)

    def test_closed_pipe_ends_a_long_trace(self):
        reading, writing = os.pipe()
        os.close(reading)
        self.addCleanup(os.close, writing)
        _, err = self.call("trace", "queue.sim", "--until", 1e15, stdout=writing, status=141)
        self.assertEqual(err, "")
