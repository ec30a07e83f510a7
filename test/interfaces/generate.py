"""Generate the interface packages beside this file into the running virtual environment."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

PREFIX = Path(sys.prefix)


def drop_missing_include_folders():
    """The wheels' exports name an include folder of the computer that built them."""

    def existing(match):
        kept = [
            part for part in match[2].split(";") if not part.startswith("/") or Path(part).exists()
        ]
        return f'{match[1]}"{";".join(kept)}"'

    for file in PREFIX.glob("share/**/*Export.cmake"):
        file.write_text(
            re.sub(r'(INTERFACE_INCLUDE_DIRECTORIES )"(.*)"', existing, file.read_text())
        )


def generate(package):
    environment = os.environ | {
        "AMENT_PREFIX_PATH": str(PREFIX),
        "CMAKE_PREFIX_PATH": str(PREFIX),
        "PATH": f"{PREFIX / 'bin'}{os.pathsep}{os.environ['PATH']}",
        "MAKEFLAGS": "",
    }
    options = [
        f"-DCMAKE_INSTALL_PREFIX={PREFIX}",
        f"-DPython3_EXECUTABLE={sys.executable}",
        "-DBUILD_TESTING=OFF",
    ]
    with tempfile.TemporaryDirectory() as build:
        for step in (
            ["-S", package, "-B", build, *options],
            ["--build", build, "-j", "2"],
            ["--install", build],
        ):
            result = subprocess.run(
                ["cmake", *step], env=environment, capture_output=True, text=True
            )
            if result.returncode:
                output = result.stdout[-1000:] + result.stderr[-3000:]
                sys.exit(f"Could not generate {package.name}:\n{output}")


if __name__ == "__main__":
    drop_missing_include_folders()
    for manifest in Path(__file__).parent.glob("*/package.xml"):
        generate(manifest.parent)
