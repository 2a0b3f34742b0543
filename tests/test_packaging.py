import re
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_runs_the_main_job_from_any_folder(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    script = (
        "import sys; sys.path.insert(0, 'site'); import betting;"
        "ticket = betting.value('tokyo-sprint', model='bt2');"
        "print(len(ticket.comparison), betting.load_event('tokyo-sprint').path.resolve())"
    )
    prices, path = subprocess.check_output([sys.executable, "-c", script], text=True).split(" ", 1)
    assert prices == "8"
    assert Path(path.strip()).is_relative_to(tmp_path / "site")


def test_constraints_are_plain_pins():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    assert lines
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
