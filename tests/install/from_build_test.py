"""Installs the build in the folder that MANYRUN_BUILD names, in every way that can reuse it."""

import os
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from users import (
    MODEL,
    ROOT,
    UTILIZATION,
    copy_sources,
    pip_install,
    run,
    use_examples,
    use_package,
    use_program,
)

BUILD = os.environ.get("MANYRUN_BUILD", str(ROOT / "build"))


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it was installed."""
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "staged")
    return (folder / "staged").rename(folder / "prefix")


def test_cmake_install(prefix, tmp_path):
    use_program(prefix / "bin" / "manyrun", tmp_path)


def test_find_package(prefix, tmp_path):
    source = shutil.copytree(ROOT / "examples" / "cpp", tmp_path / "cpp")
    use_examples(source, tmp_path, f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.skipif(not shutil.which("dpkg-deb"), reason="not Debian or Ubuntu")
def test_deb(tmp_path):
    run("cpack", "--config", f"{BUILD}/CPackConfig.cmake", "-B", tmp_path)
    (program,) = tmp_path.glob("manyrun_*.deb")
    (engine,) = tmp_path.glob("libmanyrun-dev_*.deb")
    assert "libtbb" in run("dpkg-deb", "--field", program, "Depends")
    assert "manyrun-config.cmake" in run("dpkg-deb", "--contents", engine)
    run("dpkg-deb", "--extract", program, tmp_path / "root")
    use_program(tmp_path / "root" / "usr" / "bin" / "manyrun", tmp_path)


def test_wheel(tmp_path):
    source = copy_sources(tmp_path / "source")
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    run(*command, source, env=os.environ | {"MANYRUN_BUILD": BUILD}, cwd=tmp_path)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("manyrun-*-py3-none-linux_*.whl")
    home = pip_install(wheel, tmp_path)
    use_package(home, tmp_path)

    (package,) = home.glob("lib/*/site-packages/manyrun")
    assert (package / "py.typed").exists() and (package / "v1" / "spec_pb2.pyi").exists()
    assert (package / "model.pyi").exists() and (package / "parts" / "_fleet.py").exists()
    loaded = re.findall(r"lib(\S+)\.so\S* => (\S+)", run("ldd", package / "bin" / "manyrun"))
    borrowed = {name for name, path in loaded if not path.startswith(str(package))}
    assert borrowed <= {"c", "m", "gcc_s", "stdc++"} and len(loaded) > len(borrowed)


def test_pure_wheel(tmp_path):
    source = copy_sources(tmp_path / "source")
    (tools := tmp_path / "tools").mkdir()
    (tools / "protoc").symlink_to(shutil.which("protoc"))  # There is no compiler, and no CMake.
    command = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path]
    run(*command, source, env={"MANYRUN_PURE": "1", "PATH": str(tools)}, cwd=tmp_path)
    shutil.rmtree(source)
    (wheel,) = tmp_path.glob("manyrun-*-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert all(name.endswith((".py", ".pyi", "py.typed")) for name in names)
    assert {"manyrun/model.pyi", "manyrun/parts/_fleet.py", "manyrun/v1/spec_pb2.pyi"} <= names
    home = pip_install(wheel, tmp_path)

    refusal = subprocess.run([home / "bin" / "manyrun"], capture_output=True, text=True)
    assert refusal.returncode == 1 and "needs the full package" in refusal.stderr

    (tmp_path / "desk.sim").write_text(MODEL)
    (tmp_path / "desk.yaml").write_text("name: Büro\nmodel: desk.sim\nuntil: 48\n")
    command = [f"{BUILD}/manyrun", "serve", "--listen=127.0.0.1:0", "--no-auth", "--data=data"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[-1]
            settings = {"MANYRUN_SERVER": address, "MANYRUN_DATA": "none", "LC_ALL": "C"}
            python = [home / "bin" / "python", "-I", "-X", "warn_default_encoding", "-X", "utf8=0"]
            script = ROOT / "tests" / "install" / "without_unix.py"
            assert float(run(*python, script, cwd=tmp_path, env=settings)) == UTILIZATION
        finally:
            server.terminate()
