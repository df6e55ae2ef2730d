"""Print, as JSON, two digests for each output of a run: digest.py WORKLOAD OUT.

Results agree if they share a digest. Text and integers must match exactly. Floats are
rounded to about seven digits, on two unrelated grids: summing in another order may push
a value over a step of one grid, but hardly ever of both.
"""

import json
import math
import sys
import tomllib
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

GRIDS = (math.pi, math.e)


def parts(path: Path) -> list[str]:
    """The files of an output, which is one file or a folder of parts, in name order."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [str(f) for f in files if f.name[0] not in "._" and f.is_file() and f.stat().st_size]


def separators(files: list[str]) -> int:
    """Count tabs and newlines, since the CSV reader forgives blank lines and trailing tabs."""
    total = 0
    for name in files:
        with open(name, "rb") as file:
            while block := file.read(1 << 20):
                total += len(block) - len(block.translate(None, b"\t\r\n"))
    return total


def is_avro(name: str) -> bool:
    with open(name, "rb") as file:
        return file.read(4) == b"Obj\x01"


def hashed(columns: list[str], floats: list[str], grid: float) -> str:
    return ", ".join(
        f'("{c}"::DOUBLE * {grid})::FLOAT' if c in floats else f'"{c}"' for c in columns
    )


def digests(db: duckdb.DuckDBPyConnection, path: Path, output: dict[str, Any]) -> list[str]:
    files = parts(path)
    if not files:
        sys.exit(f"'{path.name}' is missing or empty")
    columns, floats, order = output["columns"], output.get("floats", []), output.get("order")
    if output.get("format") == "parquet":
        source = f"read_parquet({files}, hive_partitioning = false)"
        codecs = db.execute(
            f"SELECT DISTINCT compression FROM parquet_metadata({files}) ORDER BY 1"
        ).fetchall()
        types = " ".join(map(str, db.sql(f"FROM {source}").types))
        layout = f", {' '.join(codec for (codec,) in codecs)}, {types}"
    elif is_avro(files[0]):
        db.register("avro", pl.concat(pl.read_avro(name) for name in files).to_arrow())
        source = f"(SELECT COLUMNS(*)::VARCHAR FROM avro AS t({', '.join(columns)}))"
        layout = ""
    else:
        source = f"""read_csv({files}, columns = {dict.fromkeys(columns, "VARCHAR")},
            delim = '\t', quote = '', escape = '', header = false, auto_detect = false,
            hive_partitioning = false)"""
        layout = "" if output.get("format") == "avro" else f", {separators(files)} separators"
    if order:
        source = f"(SELECT *, row_number() OVER () AS row_index FROM {source})"
    sums = []
    for grid in GRIDS:
        sums.append(f"sum(hash({hashed(columns, floats, grid)}))")
        sums.append(f"sum(hash(row_index, {hashed(order, floats, grid)}))" if order else "0")
    rows, *totals = db.execute(f"SELECT count(*), {', '.join(sums)} FROM {source}").fetchall()[0]
    totals = [f"{(total or 0) % 2**64:016x}" for total in totals]
    return [
        f"{rows} rows, content {content}" + (f", order {sequence}" if order else "") + layout
        for content, sequence in zip(totals[::2], totals[1::2], strict=True)
    ]


def main(workload: str, out: str) -> None:
    outputs = tomllib.loads(Path(workload, "meta.toml").read_text())["outputs"]
    db = duckdb.connect(config={"autoinstall_known_extensions": False})
    db.execute("SET enable_progress_bar = false")
    try:
        print(
            json.dumps(
                {name: digests(db, Path(out, name), output) for name, output in outputs.items()}
            )
        )
    except duckdb.Error as error:
        sys.exit(str(error)[:300])


if __name__ == "__main__":
    main(*sys.argv[1:])
