"""Run a workload's polars_query.py and print its seconds: peer_polars.py WORKLOAD DATA OUT.

The file defines query(data), which returns a lazy frame for each output in meta.toml.
"""

import runpy
import sys
import time
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import polars as pl


def scan_text(glob: str, schema: Mapping[str, Any], separator: str = "\t") -> pl.LazyFrame:
    return pl.scan_csv(glob, schema=schema, separator=separator, has_header=False, quote_char=None)


def sink(frame: pl.LazyFrame, path: Path, output: dict[str, Any]) -> pl.LazyFrame:
    ordered = "order" in output
    if output.get("format") == "parquet":
        return frame.sink_parquet(path, compression="snappy", maintain_order=ordered, lazy=True)
    return frame.sink_csv(
        path,
        separator="\t",
        include_header=False,
        quote_style="never",
        maintain_order=ordered,
        lazy=True,
    )


def main(workload: str, data: str, out: str) -> None:
    outputs = tomllib.loads(Path(workload, "meta.toml").read_text())["outputs"]
    query = runpy.run_path(str(Path(workload, "polars_query.py")))["query"]
    start = time.perf_counter()
    sinks = []
    for name, frame in query(data).items():
        if outputs[name].get("format") == "avro":  # Polars has no streaming sink for it
            frame.collect().write_avro(Path(out, name), name="row")
        else:
            sinks.append(sink(frame, Path(out, name), outputs[name]))
    pl.collect_all(sinks, engine="streaming")
    print(time.perf_counter() - start)


if __name__ == "__main__":
    if sys.argv[1:] == ["--version"]:
        print(pl.__version__)
    else:
        main(*sys.argv[1:])
