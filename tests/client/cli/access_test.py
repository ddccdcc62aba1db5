"""Tokens and TLS, from the command line and from grpcurl, which shares no code with it."""

import os
import shutil
import subprocess
import unittest

from program import PATIENCE, ProgramTest

TOKEN = "the-right-token-for-this-test"
WRONG = "the-wrong-token-for-this-test"
FILE = ["queue.sim", "--until", 5]
COMMANDS = [
    *([name, *FILE] for name in ("run", "check", "trace", "submit")),
    *([name, "3f9a"] for name in ("watch", "results", "cancel", "extend", "delete")),
    ["list"],
    ["token", "list"],
    ["backup", "copy.db"],
]
needs_grpcurl = unittest.skipUnless(shutil.which("grpcurl"), "grpcurl is not installed")


class AccessTest(ProgramTest):
    def serve_with_token(self, *arguments):
        return self.serve(*arguments, quiet=False, env={"MANYRUN_TOKEN": TOKEN})

    def tool(self, *arguments):
        return subprocess.run(
            arguments,
            cwd=self.folder,
            env=os.environ | {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=PATIENCE,
        )

    def make_certificate(self, name, *arguments):
        made = self.tool(
            *"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes".split(),
            *("-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", *arguments),
        )
        self.assertEqual(made.returncode, 0, made.stdout)

    def serve_with_tls(self):
        self.make_certificate("ca")
        names = "subjectAltName=DNS:localhost,DNS:big.example"
        self.make_certificate("big", "-CA", "ca.pem", "-CAkey", "ca.key", "-addext", names)
        return self.serve_with_token("--tls-cert", "big.pem", "--tls-key", "big.key")[1]

    def test_every_command_but_health_needs_the_token(self):
        server, address = self.serve_with_token()
        said = ""
        for env, complaint in (({}, "needs a token"), ({"MANYRUN_TOKEN": WRONG}, "refused")):
            for command in COMMANDS:
                with self.subTest(command[0], env=env):
                    out, err = self.call(*command, "--server", address, env=env, status=3)
                    self.assertEqual(out, "")
                    self.assertIn(complaint, err)
                    said += err
            self.assertEqual(self.call("health", "--server", address, env=env)[0], "serving\n")
        self.call("run", *FILE, "--server", address, env={"MANYRUN_TOKEN": TOKEN + "\n"})
        server.terminate()
        said += "".join(self.finish(server, 0))
        self.assertNotIn("token-for-this-test", said)

    @needs_grpcurl
    def test_every_call_but_health_needs_the_token(self):
        _, address = self.serve_with_token()
        # Reflection has a token of its own, so that it is the call itself that is refused.
        grpcurl = ["grpcurl", "-plaintext", "-reflect-header", f"authorization: Bearer {TOKEN}"]
        methods = [
            method
            for service in self.tool(*grpcurl, address, "list").stdout.split()
            if service.startswith("manyrun.")
            for method in self.tool(*grpcurl, address, "list", service).stdout.split()
        ]
        self.assertIn("manyrun.v1.ExperimentService.Extend", methods)
        for header in ([], ["-rpc-header", f"authorization: Bearer {WRONG}"]):
            for method in methods:
                with self.subTest(method, header=header):
                    answer = self.tool(*grpcurl, *header, "-d", "{}", address, method)
                    self.assertIn("Code: Unauthenticated", answer.stdout)
            answer = self.tool(*grpcurl, *header, address, "grpc.health.v1.Health/Check")
            self.assertIn('"SERVING"', answer.stdout)

    def test_tls(self):
        address = self.serve_with_tls()
        self.make_certificate("other")
        by_name = address.replace("127.0.0.1", "localhost")
        env = {"MANYRUN_TOKEN": TOKEN}
        for flags in ([by_name], [address, "--tls-name", "big.example"]):
            secure = self.call("run", *FILE, "--tls-ca", "ca.pem", "--server", *flags, env=env)
            self.assertEqual(secure, self.call("run", *FILE))
        own_folder = ["--tls-ca", "ca.pem", "--tls-name", "big.example"]
        self.call("token", "add", "alice", "--role", "run", *own_folder, env=env)
        self.call("health", env={"MANYRUN_SERVER": by_name, "MANYRUN_TLS_CA": "ca.pem"})
        for flags, hint in (
            ([by_name], "if it has TLS"),
            ([by_name, "--tls"], "--tls-ca"),
            ([by_name, "--tls-ca", "other.pem"], "--tls-ca"),
            ([address, "--tls-ca", "ca.pem"], "--tls-name"),
        ):
            with self.subTest(flags):
                self.assertIn(hint, self.call("list", "--server", *flags, env=env, status=3)[1])

    @needs_grpcurl
    def test_tls_from_grpcurl(self):
        call = [self.serve_with_tls(), "manyrun.v1.ExperimentService/List"]
        grpcurl = ["grpcurl", "-servername", "big.example", "-H", f"authorization: Bearer {TOKEN}"]
        self.assertEqual(self.tool(*grpcurl, "-cacert", "ca.pem", *call).stdout, "{}\n")
        self.assertIn("unknown authority", self.tool(*grpcurl, *call).stdout)
