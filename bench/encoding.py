"""Size and speed of the block encoding, beside memcpy and Arrow IPC: encoding.py BUILD_FOLDER

Takes the first rows of two datasets, fully typed. Sizes are those of InterStorage's files, and the
exit status is 1 if one is over its limit. Speeds are for one thread, in memory, and the best of
several runs; GB/s counts the bytes of Arrow's columns for every method.
"""

import argparse
import ctypes
import itertools
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

import datasets

ROWS = 200_000
RUNS = 9
BLOCK_ROWS = [30, 1024, 4096]


def parse_map(text: str) -> list[tuple[str, ...]]:
    return [tuple(entry.split("#")) for entry in text[1:-1].split(",")]


def parse_items(text: str) -> list[tuple[str, int]]:
    items = (item.split(",") for item in text[2:-2].split("),("))
    return [(sku, int(quantity)) for sku, quantity in items]


# For each of Pig's types here, Arrow's, and how to read its text.
ITEMS = "bag{t:(sku:chararray, quantity:int)}"
TYPES: dict[str, tuple[pa.DataType, Callable[[str], object]]] = {
    "int": (pa.int32(), int),
    "long": (pa.int64(), int),
    "double": (pa.float64(), float),
    "chararray": (pa.string(), str),
    "map[chararray]": (pa.map_(pa.string(), pa.string()), parse_map),
    ITEMS: (pa.list_(pa.struct([("sku", pa.string()), ("quantity", pa.int32())])), parse_items),
}


@dataclass
class Dataset:
    name: str
    most_bytes_per_row: int
    fields: dict[str, str]


DATASETS = [
    Dataset(
        "visits",
        100,
        {"customer_id": "long", "seconds": "int", "attrs": "map[chararray]", "items": ITEMS},
    ),
    Dataset(
        "sales",
        26,
        {
            "sale_id": "long",
            "customer_id": "long",
            "product_id": "int",
            "store_id": "int",
            "day": "chararray",
            "channel": "chararray",
            "quantity": "int",
            "price": "double",
        },
    ),
]


@dataclass
class Result:
    size: int
    encoding_seconds: float
    decoding_seconds: float


def best_seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=RUNS))


def store(build: Path, dataset: Dataset, lines: list[str], folder: Path) -> Path:
    (folder / "in").write_text("".join(lines))
    schema = ", ".join(f"{name}:{kind}" for name, kind in dataset.fields.items())
    script = f"a = LOAD 'in' AS ({schema}); STORE a INTO 'out' USING InterStorage();"
    subprocess.run([build / "trotter", "-e", script], cwd=folder, check=True)
    return folder / "out/part-m-00000"


def arrow_batch(dataset: Dataset, lines: list[str]) -> pa.RecordBatch:
    texts = zip(*(line.rstrip("\n").split("\t") for line in lines), strict=True)
    columns = {}
    for (name, kind), text in zip(dataset.fields.items(), texts, strict=True):
        arrow_type, parse = TYPES[kind]
        columns[name] = pa.array(map(parse, text), arrow_type)
    return pa.record_batch(columns)


def time_memcpy(size: int) -> Result:
    source, target = ctypes.create_string_buffer(b"x" * size), ctypes.create_string_buffer(size)
    seconds = best_seconds(lambda: ctypes.memmove(target, source, size))
    return Result(size, seconds, seconds)


def time_arrow(batch: pa.RecordBatch, block_rows: int) -> Result:
    """Reading copies nothing, so the time is mostly that of the checks that make it safe."""
    table = pa.Table.from_batches([batch])
    room = pa.allocate_buffer(3 * batch.nbytes)

    def write() -> int:
        sink = pa.FixedSizeBufferWriter(room)
        with pa.ipc.new_stream(sink, table.schema) as writer:
            writer.write_table(table, max_chunksize=block_rows)
        return int(sink.tell())

    def read() -> None:
        pa.ipc.open_stream(stream).read_all().validate(full=True)

    stream = room.slice(0, write())
    return Result(stream.size, best_seconds(write), best_seconds(read))


def time_blocks(build: Path, file: Path, block_rows: int) -> Result:
    output = subprocess.check_output([build / "encoding_speed", file, str(block_rows)], text=True)
    size, encoding, decoding = output.split()
    return Result(int(size), float(encoding), float(decoding))


def show(method: str, result: Result, plain_bytes: int) -> None:
    speeds = "".join(
        f"{seconds / ROWS * 1e9:15.1f}{plain_bytes / seconds / 1e9:7.1f}"
        for seconds in (result.encoding_seconds, result.decoding_seconds)
    )
    print(f"  {method:22}{result.size / ROWS:10.1f}{speeds}")


def report(build: Path, data: Path, dataset: Dataset, folder: Path) -> bool:
    """Prints the dataset's figures, and says whether its size is within the limit."""
    with (data / dataset.name / "part-00000.txt").open() as text:
        lines = list(itertools.islice(text, ROWS))
    file = store(build, dataset, lines, folder)
    size = file.stat().st_size / ROWS
    limit = dataset.most_bytes_per_row
    print(f"{dataset.name}: InterStorage takes {size:.1f} bytes a row, of at most {limit}")
    print(f"  {'':22} bytes/row  encode ns/row   GB/s  decode ns/row   GB/s")
    batch = arrow_batch(dataset, lines)
    show("memcpy", time_memcpy(batch.nbytes), batch.nbytes)
    for rows in BLOCK_ROWS:
        show(f"Trotter, {rows} rows", time_blocks(build, file, rows), batch.nbytes)
        show(f"Arrow IPC, {rows} rows", time_arrow(batch, rows), batch.nbytes)
    return size <= limit


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder of trotter and encoding_speed")
    cache = Path(tempfile.gettempdir(), "trotter-bench")
    parser.add_argument("--data", type=Path, default=cache, help="data cache")
    options = parser.parse_args()
    data = options.data / "scale-1"
    workloads = Path(__file__).with_name("workloads")
    datasets.main(str(data), "1", str(workloads), *(dataset.name for dataset in DATASETS))
    fits = []
    for dataset in DATASETS:
        with tempfile.TemporaryDirectory() as folder:
            fits.append(report(options.build.resolve(), data, dataset, Path(folder)))
    return 0 if all(fits) else 1


if __name__ == "__main__":
    sys.exit(main())
