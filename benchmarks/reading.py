"""Reading tables and label files beside pandas, and how quickly input past a limit is refused."""

import sys
import warnings

import av
import numpy as np
import openpyxl
import pandas as pd
from common import SEGKIT, best_time, made_up, measure, scratch, table

from segkit.reading import InputOptions

warnings.simplefilter("ignore")
loader = InputOptions().loader
REFUSED = "import subprocess, sys; assert subprocess.run(sys.argv[1:], capture_output=True).returncode == 1"

with scratch() as folder:
    rows = []
    for frames, dims, is_timed in ((1000, 16, False), (50_000, 64, False), (10**6, 16, False), (10**6, 16, True)):
        frame = pd.DataFrame(made_up(frames, dims)[0]).add_prefix("channel ")
        if is_timed:
            frame.insert(0, "time", np.arange(frames) / 100)
        frame.to_csv(path := folder / "table.csv", index=False, float_format="%.6f")
        ours, theirs = (best_time(lambda read=read: read(path), 3) for read in (loader.read, pd.read_csv))
        rows.append([f"{frames:,} x {dims}" + ", with times" * is_timed, ours, theirs, ours / theirs])
    table("CSV, seconds", ["", "segkit", "pandas.read_csv", "ratio"], rows, 3)

    spans = {f"r{i}": "".join(f"{50 * j},{50 * j + 50},{(i + j) % 5}\n" for j in range(10)) for i in range(1000)}
    (folder / "each").mkdir()
    for name, text in spans.items():
        (folder / "each" / f"{name}.csv").write_text("start,end,label\n" + text)
    lines = (f"{name},{line}\n" for name, text in spans.items() for line in text.split())
    (folder / "all.csv").write_text("name,start,end,label\n" + "".join(lines))
    rows = [
        [title, *measure([*SEGKIT, "score", folder / name, folder / name])]
        for title, name in (("in one file", "all.csv"), ("in 1,000 files", "each"))
    ]
    table("`score` on 1,000 recordings", ["", "seconds", "peak MB"], rows)

    (folder / "long.csv").write_bytes(b"0.123456,1.234567\n" * 21_000_000)
    book = openpyxl.Workbook()
    for row in [["a", "b"], *made_up(100, 2)[0].tolist()]:
        book.active.append(row)
    book.active["XFD1048576"] = 1
    book.save(folder / "stray.xlsx")
    with av.open(folder / "huge.mp4", "w") as container:
        stream = container.add_stream("h264", 25, {"preset": "ultrafast"}, width=15360, height=8640)
        container.mux(stream.encode(av.VideoFrame(15360, 8640, "yuv420p")) + stream.encode())
    cases = {"21 million lines": "long.csv", "a stray cell in a workbook": "stray.xlsx", "15360 x 8640": "huge.mp4"}
    rows = [
        [title, *measure([sys.executable, "-c", REFUSED, *SEGKIT, "segment", folder / name])]
        for title, name in cases.items()
    ]
    table("Refusals", ["", "seconds", "peak MB"], rows)
