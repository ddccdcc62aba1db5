"""Adds to the Python sources what a wheel needs besides.

The full wheel has what CMake builds: the program, its libraries and the protobuf modules.
MANYRUN_BUILD names a build folder to use. Without it, the program is built in build-wheel/.

The pure wheel has no program, and needs no compiler. MANYRUN_PURE=1 asks for it, and it is the only
kind on any system but Linux.
"""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from setuptools import setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
CMAKE_LISTS = (ROOT / "CMakeLists.txt").read_text(encoding="utf-8")
VERSION = re.findall(r"project\(manyrun VERSION (\S+)", CMAKE_LISTS)[0]
REQUIREMENTS = [
    "cloudpickle>=2.2",
    "grpcio>=1.51",
    "joblib>=1.2",
    "numpy>=1.24",
    "pandas>=1.5",
    "scipy>=1.10",
    "tqdm>=4.64",
]
OLDEST_PROTOBUF = "4.21"


def cmake(*arguments: str | Path) -> None:
    subprocess.run(["cmake", *arguments], check=True)


def generate_protobuf_modules(folder: str) -> bool:
    """Tries the system's protoc first, since the modules of an older one suit more runtimes."""
    compilers = [[protoc]] if (protoc := shutil.which("protoc")) else []
    if importlib.util.find_spec("grpc_tools"):
        compilers.append([sys.executable, "-m", "grpc_tools.protoc"])
    protos = [f"manyrun/v1/{path.name}" for path in (ROOT / "proto/manyrun/v1").glob("*.proto")]
    os.makedirs(folder, exist_ok=True)
    outputs = [f"--{kind}_out={os.path.abspath(folder)}" for kind in ("python", "pyi")]
    commands = ([*compiler, "--proto_path=.", *outputs, *protos] for compiler in compilers)
    return any(subprocess.run(each, cwd=ROOT / "proto").returncode == 0 for each in commands)


def protobuf_needed() -> str | None:
    """The oldest runtime that can load the generated modules. None if they cannot be made yet."""
    with tempfile.TemporaryDirectory() as folder:
        if not generate_protobuf_modules(folder):
            return None
        module = Path(folder, "manyrun/v1/spec_pb2.py").read_text(encoding="utf-8")
    stated = re.search(r"Protobuf Python Version: ([\d.]+)", module)
    return stated[1] if stated else OLDEST_PROTOBUF


class BuildSources(build_py):
    def run(self) -> None:
        if self.editable_mode:
            raise SystemExit("To work on the package, build it and set PYTHONPATH to build/python.")
        super().run()


class BuildWithProgram(BuildSources):
    def run(self) -> None:
        super().run()
        folder = Path(os.environ.get("MANYRUN_BUILD") or ROOT / "build-wheel")
        if "MANYRUN_BUILD" not in os.environ:
            options = ["-DCMAKE_BUILD_TYPE=Release", "-DMANYRUN_BUILD_TESTS=OFF"]
            cmake("-S", ROOT, "-B", folder, *options)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
        cmake("--build", folder, "--parallel", jobs, "--target", "manyrun", "manyrun_python")
        cmake("--install", folder, "--component", "wheel", "--prefix", self.build_lib)


class BuildPure(BuildSources):
    def run(self) -> None:
        super().run()
        if not generate_protobuf_modules(self.build_lib):
            raise SystemExit("The pure wheel needs protoc 3.21 or later, or grpcio-tools.")
        package = Path(self.build_lib, "manyrun")
        (package / "v1" / "__init__.py").touch()
        (package / "_version.py").write_text(f'__version__ = "{VERSION}"\n', encoding="utf-8")
        (package / "parts").mkdir(exist_ok=True)
        for part in (ROOT / "engine/language/library/parts").glob("*.py"):
            shutil.copyfile(part, package / "parts" / part.name)


def full_wheel() -> dict[str, Any]:
    return {
        "cmdclass": {"build_py": BuildWithProgram},
        "install_requires": [*REQUIREMENTS, f"protobuf>={OLDEST_PROTOBUF}"],
        "options": {
            "build": {"build_base": "build-wheel/setuptools"},
            "bdist_wheel": {"plat_name": sysconfig.get_platform()},
        },
    }


def pure_wheel() -> dict[str, Any]:
    # pip runs this file once to learn of `setup_requires`, and again after installing them.
    protobuf = protobuf_needed()
    return {
        "cmdclass": {"build_py": BuildPure},
        "setup_requires": [] if protobuf else ["grpcio-tools>=1.51"],
        "install_requires": [*REQUIREMENTS, f"protobuf>={protobuf or OLDEST_PROTOBUF}"],
        # A folder of its own, so that it never picks up the program from a full build.
        "options": {"build": {"build_base": "build-wheel/pure"}},
    }


is_pure = os.environ.get("MANYRUN_PURE", "") not in ("", "0") or sys.platform != "linux"
setup(version=VERSION, **(pure_wheel() if is_pure else full_wheel()))
