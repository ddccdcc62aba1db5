"""Named tokens from the command line: with and without a live server, and in backups."""

import json
import shutil

from program import ProgramTest

SHORT = ["queue.sim", "--until", 5, "-n", 3]


class TokenTest(ProgramTest):
    def add(self, name, role, *flags, **options):
        """Returns the environment of the new token's holder."""
        out, err = self.call("token", "add", name, "--role", role, *flags, **options)
        self.assertRegex(out, r"\A[0-9a-f]{64}\n\Z")
        self.assertIn("cannot be shown again", err)
        return {"MANYRUN_TOKEN": out}

    def roles(self, *flags, **options):
        listed = json.loads(self.call("token", "list", "--format=json", *flags, **options)[0])
        return {each["name"]: each["role"] for each in listed.get("tokens", [])}

    def test_with_no_server_it_touches_nothing_but_the_tokens(self):
        alice = self.add("alice", "run")
        bob = self.add("bob", "view")
        self.assertRegex(
            self.call("token", "list")[0],
            r"name +role +added\n(.*\n)?alice +run +20.*\nbob +view +20.*\n\Z",
        )
        self.assertEqual(self.call("token", "revoke", "bob")[0], "bob is revoked\n")
        self.assertEqual(
            {p.name for p in (self.folder / "data").iterdir()}, {"lock", "tokens.json"}
        )
        self.serve()
        self.call("run", *SHORT, env=alice)
        self.call("list", env=alice)
        self.assertIn("revoked", self.call("list", env=bob, status=3)[1])

    def test_a_team(self):
        server, address = self.serve(quiet=False)
        remote = ["--server", address, "--data", "elsewhere"]
        boss = self.add("boss", "admin")
        alice = self.add("alice", "run", *remote, env=boss)
        bob = self.add("bob", "run", *remote, env=boss)
        viewer = self.add("viewer", "view", *remote, env=boss)
        self.assertFalse((self.folder / "elsewhere").exists())

        self.call("submit", *SHORT)
        self.assertNotIn("owner", self.call("list")[0])
        id = self.call("submit", *SHORT, env=alice)[0].strip()
        self.assertRegex(
            self.call("list", env=viewer)[0],
            r"owner +name\n(.*\n)?.* alice +queue.sim\n.* - +queue",
        )
        self.assertEqual(self.call("list", "--search", "ALI")[0].count("queue.sim"), 1)
        for command in (
            ["watch", id, "--runs", "runs.csv"],
            ["results", id, "--report", "report.html"],
            ["trace", "--id", id],
            ["log", "--id", id],
        ):
            self.call(*command, env=viewer)

        for env, command, words in (
            (viewer, ["run", *SHORT], "needs the role 'run', and the token 'viewer' has"),
            (viewer, ["trace", "queue.sim", "--until", 5], "needs the role 'run'"),
            (bob, ["extend", id, "-n", 9], "belongs to 'alice'; to extend it, the token 'bob'"),
            (bob, ["delete", id], "would need the role 'admin'"),
            (bob, ["backup", "copy.db"], "making a backup needs the role 'admin'"),
            (bob, ["token", "add", "eve", "--role", "admin"], "needs the role 'admin'"),
        ):
            with self.subTest(command):
                out, err = self.call(*command, *remote, env=env, status=3)
                self.assertEqual(out, "")
                self.assertIn(words, err)
        self.assertFalse((self.folder / "copy.db").exists())
        self.call("delete", id, env=alice)

        self.call("token", "revoke", "alice", *remote, env=boss)
        self.assertEqual(self.roles(), {"boss": "ADMIN", "bob": "RUN", "viewer": "VIEW"})
        self.assertIn("had this name", self.call("token", "add", "alice", "--role", "run")[1])

        server.terminate()
        log = self.finish(server, 0)[1]
        events = [json.loads(line) for line in log.splitlines()]
        (revoked,) = (each for each in events if each["event"] == "token revoked")
        self.assertEqual((revoked["name"], revoked["by"]), ("alice", "boss"))
        for env in (boss, alice, bob, viewer):
            self.assertNotIn(env["MANYRUN_TOKEN"].strip(), log)

    def test_revoking_ends_a_watch(self):
        self.serve("--no-local-work", "--max-running=1")
        alice = self.add("alice", "run")
        self.call("submit", *SHORT)
        id = self.call("submit", *SHORT, env=alice)[0].strip()
        watch = self.start("watch", id, env=alice)
        self.assertIn("queue", watch.stderr.readline())
        self.call("token", "revoke", "alice")
        self.assertIn("revoked", self.finish(watch, 3)[1])

    def test_a_restore_keeps_owners_and_brings_back_no_token(self):
        with self.server():
            alice = self.add("alice", "run")
            id = self.call("submit", *SHORT, env=alice)[0].strip()
            self.call("backup", "monday.db")
        shutil.copytree(self.folder / "data", self.folder / "copy")
        self.call("token", "revoke", "alice")
        bob = self.add("bob", "run")
        for backup in ("monday.db", "copy"):
            self.call("restore", backup)
            with self.server():
                self.assertEqual(self.listed()[id]["owner"], "alice")
                self.call("list", env=alice, status=3)
                self.call("list", env=bob)

    def test_a_named_token_left_in_the_environment_does_not_become_the_servers_own(self):
        holders = [self.add("alice", "view"), self.add("bob", "view")]
        self.call("token", "revoke", "bob")
        for env in holders:
            err = self.call("serve", "--listen", "127.0.0.1:0", env=env, status=2)[1]
            self.assertIn("MANYRUN_TOKEN is a named token", err)

    def test_bad_uses(self):
        self.assertIn("there is no data folder", self.call("token", "list", status=2)[1])
        self.assertFalse((self.folder / "data").exists())
        self.add("alice", "run")
        for command, words in (
            ("", "expected an ACTION"),
            ("remove alice", "expected add, list or revoke, not 'remove'"),
            ("add bob", "--role run"),
            ("add --role run", "expected a NAME"),
            ("add bob --role boss", "--role: expected view, run or admin, not 'boss'"),
            ("add bob --role run --format json", "--format is only"),
            ("add b/b --role run", "name: it must start with"),
            ("add ALICE --role run", "already a token called 'alice'"),
            ("list alice", "takes no NAME"),
            ("revoke", "expected a NAME"),
            ("revoke alice --role run", "--role is only"),
            ("revoke alice bob", "unexpected argument 'bob'"),
            ("revoke bob", "no token has that name"),
        ):
            with self.subTest(command):
                out, err = self.call("token", *command.split(), status=2)
                self.assertEqual(out, "")
                self.assertIn(words, err)
        self.assertEqual(self.roles(), {"alice": "RUN"})
