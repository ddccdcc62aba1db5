"""What a user does with each kind of installation, in a folder outside the checkout."""

import http.client
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

ROOT = Path(__file__).resolve().parents[2]

# Jobs of 3 minutes come at 0, 10, 20, 30 and 40, so the desk is busy for 15 of 48 minutes.
MODEL = """\
desk = Resource(1)

def clerk():
    while True:
        desk.use(3)
        delay(7)

spawn(clerk)
"""
UTILIZATION = 15 / 48


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True, **options)
    assert done.returncode == 0, done.stdout
    return done.stdout


def copy_sources(to):
    ignored = shutil.ignore_patterns(".git", ".cache", "build", "build-*", "*.egg-info", ".*_cache")
    return shutil.copytree(ROOT, to, ignore=ignored)


def use_program(program, folder):
    (folder / "desk.sim").write_text(MODEL)
    flags = ["--until=48", "--format=json", "--report=desk.html"]
    result = json.loads(run(program, "run", "desk.sim", *flags, cwd=folder))
    means = {metric["name"]: metric.get("mean") for metric in result["scenarios"][0]["metrics"]}
    assert means["desk.utilization"] == UTILIZATION
    assert "desk.utilization" in (folder / "desk.html").read_text()

    command = [program, "ui", "--no-browser", "--data=ui-data"]
    with subprocess.Popen(command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as ui:
        try:
            page = http.client.HTTPConnection(urlsplit(ui.stdout.readline().decode()).netloc)
            page.request("GET", "/vendor.js")
            assert b"CodeMirror" in page.getresponse().read()
        finally:
            ui.terminate()


def pip_install(what, folder, **environment):
    """Into a new environment that borrows this interpreter's packages, so that it works offline."""
    home = folder / "venv"
    run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip", home)
    options = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
    python = home / "bin" / "python"
    run(python, "-m", "pip", "install", *options, what, env=os.environ | environment)
    return home


def use_package(home, folder):
    code = f"""if True:
        import manyrun
        assert manyrun.__file__.startswith({str(home)!r})
        print(manyrun.run(model={MODEL!r}, until=48).mean("desk.utilization"))"""
    assert float(run(home / "bin" / "python", "-I", "-c", code, cwd=folder)) == UTILIZATION
    use_program(home / "bin" / "manyrun", folder)
    assert "--scheduler" in run(home / "bin" / "manyrun-dask", "--help")


def use_examples(source, folder, *options):
    """Builds a project that holds examples/cpp, whose tests run its programs."""
    run("cmake", "-S", source, "-B", folder / "build", "-G", "Ninja", *options)
    run("cmake", "--build", folder / "build")
    run("ctest", "--test-dir", folder / "build", "--output-on-failure", "--no-tests=error")
