import os
import subprocess
import sys
import sysconfig
from pathlib import Path

from helpers import REPO, steps, write

WITHOUT_EXTRAS = """
import sys
sys.modules.update(dict.fromkeys(["av", "transformers", "distributed"]))
sys.path[:0] = {paths}
"""


def test_the_wheel_works_outside_the_checkout_without_extras_and_read_only():
    site, pip = Path("site").absolute(), [sys.executable, "-m", "pip", "-q"]
    subprocess.run([*pip, "wheel", "--no-deps", "--no-build-isolation", REPO], check=True)
    subprocess.run([*pip, "install", "--no-deps", "--no-compile", "--target", site, *Path().glob("*.whl")], check=True)
    for package in site.rglob("__init__.py"):
        write(package.with_name("__pycache__"), "")  # a file in its place stops even root from caching here
    write("startup/sitecustomize.py", WITHOUT_EXTRAS.format(paths=[str(site), sysconfig.get_path("purelib")]))
    env = {**os.environ, "PYTHONPATH": str(Path("startup").absolute()), "XDG_CACHE_HOME": str(Path("xdg").absolute())}

    def run(*arguments):
        done = subprocess.run([sys.executable, *arguments], env=env, capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    assert run("-c", "import segkit; print(segkit.__file__)")[1].startswith(str(site))
    write("take.npy", steps()[0]), write("take.mp4", "")
    for line in ("demo", "study methods --show", "report -o report.html", "segment take.npy -o take.html"):
        code, output = run(site / "bin/segkit", *line.split())
        assert code == 0, output
    assert ".[video]" in run(site / "bin/segkit", "segment", "take.mp4")[1]
