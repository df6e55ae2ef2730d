"""Print the seconds of a workload's duckdb.sql: peer_duckdb.py WORKLOAD DATA OUT [MEMORY_MB]."""

import os
import sys
import time
from pathlib import Path

import duckdb


def main(workload: str, data: str, out: str, memory_mb: str = "") -> None:
    sql = Path(workload, "duckdb.sql").read_text().replace("$DATA", data).replace("$OUT", out)
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute(f"SET threads = {len(os.sched_getaffinity(0))}")
    db.execute("SET preserve_insertion_order = false; SET enable_progress_bar = false")
    if memory_mb:
        db.execute(f"SET memory_limit = '{memory_mb}MiB'")
    start = time.perf_counter()
    db.execute(sql)
    print(time.perf_counter() - start)


if __name__ == "__main__":
    if sys.argv[1:] == ["--version"]:
        print(duckdb.__version__)
    else:
        main(*sys.argv[1:])
