"""Seeded data generators: datasets.py FOLDER SCALE WORKLOADS NAME...

Each generator fills FOLDER/NAME, again only when its source changes. If the WORKLOADS
folder has a datasets.py of its own, its GENERATORS are added to these. Scale multiplies
the number of rows; for sets of small files, the number of files.

Without sniffing, DuckDB judges a text input's size by its number of files, so the larger
side of a join is given more files than the smaller.
"""

import fcntl
import gzip
import inspect
import os
import runpy
import shutil
import sys
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.random import Generator as Rng
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Column = Any  # a NumPy or Arrow array, or a string to repeat
Generator = Callable[[Path, float, Rng], None]

CHUNK = 250_000
CUSTOMERS = 3_000_000
PRODUCTS = 20_000
PAGES = 200_000
CHANNELS = ["web", "store", "phone", "app", "partner"]
COUNTRIES = [
    "US",
    "DE",
    "FR",
    "GB",
    "JP",
    "BR",
    "IN",
    "CA",
    "AU",
    "MX",
    "ES",
    "IT",
    "NL",
    "SE",
    "KR",
    "ZA",
]


def scaled(full: int, scale: float, least: int = 1) -> int:
    return max(least, round(full * scale))


def days(n: int, first: str = "2024-01-01") -> list[str]:
    return [str(day) for day in np.datetime64(first) + np.arange(n).astype("timedelta64[D]")]


def sparse(ids: Ints) -> Ints:
    """Map 0, 1, 2... to distinct scattered numbers."""
    return (ids + 1) * 2_654_435_761 % 2**36


def money(rng: Rng, n: int, most: int = 1000) -> NDArray[np.float64]:
    return rng.integers(1, most * 100, n) / 100


def zipf(rng: Rng, keys: int, n: int, exponent: float = 1.0) -> Ints:
    weights = np.cumsum(np.arange(1, keys + 1) ** -exponent)
    ranks: Ints = np.searchsorted(weights, rng.random(n) * weights[-1])
    return ranks


def pick(rng: Rng, values: Sequence[object] | pa.Array, n: int) -> pa.Array:
    return pa.array(values).take(rng.integers(0, len(values), n))


def offsets(lengths: Ints) -> NDArray[np.int32]:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)


def words(rng: Rng, n: int, shortest: int, longest: int) -> pa.Array:
    ends = offsets(rng.integers(shortest, longest + 1, n))
    letters = rng.integers(ord("a"), ord("z") + 1, ends[-1], dtype=np.uint8)
    return pa.StringArray.from_buffers(n, pa.py_buffer(ends), pa.py_buffer(letters))


def concat(*columns: Column, sep: str = "") -> pa.Array:
    """Join columns as text, row by row; a null becomes the empty string."""
    texts = [c if isinstance(c, str) else pc.cast(c, pa.string()) for c in columns]
    return pc.binary_join_element_wise(*texts, sep, null_handling="replace")


def join_runs(values: pa.Array, lengths: Ints, sep: str) -> pa.Array:
    """Join consecutive runs of the given lengths into one string each."""
    return pc.binary_join(pa.ListArray.from_arrays(offsets(lengths), values), sep)


def text(
    columns: Sequence[Column], sep: str = "\t", rows_each: Ints | None = None
) -> list[pa.Buffer]:
    """Render rows as lines, in one buffer or in buffers of rows_each rows."""
    lines = concat(concat(*columns, sep=sep), "\n")
    pieces = join_runs(lines, np.array([len(lines)]) if rows_each is None else rows_each, "")
    return [piece.as_buffer() for piece in pieces]


def chunks(first: int, end: int, size: int = CHUNK) -> Iterator[Ints]:
    for start in range(first, end, size):
        yield np.arange(start, min(start + size, end))


def write_text(
    folder: Path,
    rows: int,
    make: Callable[[Ints, int], Sequence[Column]],
    files: int = 1,
    sep: str = "\t",
) -> None:
    """Write rows to part files; make(ids, n) returns the columns of the n rows numbered ids."""
    for part in range(files):
        with open(folder / f"part-{part:05}.txt", "wb") as out:
            for ids in chunks(rows * part // files, rows * (part + 1) // files):
                out.writelines(text(make(ids, len(ids)), sep))


def wide(folder: Path, scale: float, rng: Rng) -> None:
    """One file: id, country, status, amount, then number, text and decimal eight times."""
    tags = words(rng, 10_000, 8, 20)

    def make(ids: Ints, n: int) -> list[Column]:
        columns = [
            ids,
            pick(rng, COUNTRIES, n),
            pick(rng, ["open", "paid", "sent", "void"], n),
            money(rng, n),
        ]
        for _ in range(8):
            columns += [rng.integers(0, 1_000_000, n), pick(rng, tags, n), money(rng, n)]
        return columns

    write_text(folder, scaled(4_000_000, scale), make)


def sales(folder: Path, scale: float, rng: Rng) -> None:
    """sale_id, customer_id, product_id, store_id, day, channel, quantity, price."""

    def make(ids: Ints, n: int) -> list[Column]:
        customer = sparse(rng.integers(0, scaled(CUSTOMERS, scale), n))
        product, store = rng.integers(0, scaled(PRODUCTS, scale), n), rng.integers(0, 500, n)
        day, channel = pick(rng, days(366), n), pick(rng, CHANNELS, n)
        return [ids, customer, product, store, day, channel, rng.integers(1, 10, n), money(rng, n)]

    write_text(folder, scaled(8_000_000, scale), make, files=4)


def customers(folder: Path, scale: float, rng: Rng) -> None:
    """customer_id, name, city, country."""
    cities = words(rng, 5000, 5, 12)
    order = rng.permutation(scaled(CUSTOMERS, scale))

    def make(ids: Ints, n: int) -> list[Column]:
        return [
            sparse(order[ids]),
            words(rng, n, 8, 18),
            pick(rng, cities, n),
            pick(rng, COUNTRIES, n),
        ]

    write_text(folder, len(order), make, files=2)


def products(folder: Path, scale: float, rng: Rng) -> None:
    """product_id, title, category, cost."""
    categories = words(rng, 40, 5, 12)

    def make(ids: Ints, n: int) -> list[Column]:
        return [ids, words(rng, n, 10, 30), pick(rng, categories, n), money(rng, n, 100)]

    write_text(folder, scaled(PRODUCTS, scale), make)


def prose(folder: Path, scale: float, rng: Rng) -> None:
    """Lines of Zipf-distributed words, one space apart."""
    vocabulary = pa.concat_arrays([words(rng, 100, 2, 4), words(rng, 200_000, 4, 11)])

    def make(_: Ints, n: int) -> list[Column]:
        lengths = rng.integers(4, 21, n)
        return [
            join_runs(vocabulary.take(zipf(rng, len(vocabulary), int(lengths.sum()))), lengths, " ")
        ]

    write_text(folder, scaled(3_000_000, scale), make, files=2)


def weblog(folder: Path, scale: float, rng: Rng) -> None:
    """A web server's log in the combined format; one line in a hundred is cut short."""
    sections = words(rng, 200, 4, 10)
    agents = concat("Mozilla/5.0 (", words(rng, 300, 8, 30), ") ", words(rng, 300, 6, 12), "/1.0")

    def make(ids: Ints, n: int) -> list[Column]:
        host = concat(*(rng.integers(1, 255, n) for _ in range(4)), sep=".")
        clock = pa.array((ids // 40 % 86_400).astype(np.int32)).cast(pa.time32("s"))
        path = concat(
            "/", sections.take(zipf(rng, len(sections), n)), "/", words(rng, n, 4, 24), ".html"
        )
        request = concat(
            pick(rng, ["GET"] * 7 + ["POST", "POST", "PUT"], n), path, "HTTP/1.1", sep=" "
        )
        reply = concat(
            pick(rng, [200] * 12 + [301, 304, 404, 500], n), rng.integers(0, 100_000, n), sep=" "
        )
        head = concat(host, " - - [01/Mar/2024:", clock, " +0000]")
        line = concat(head, ' "', request, '" ', reply, ' "-" "', pick(rng, agents, n), '"')
        return [pc.if_else(rng.random(n) < 0.01, head, line)]

    write_text(folder, scaled(2_500_000, scale), make, files=2)


def write_readings(folder: Path, files: int, rows: int, rng: Rng, zipped: bool) -> None:
    """time, sensor, level, value, note, in folders of 500 files of about the given rows."""
    sensors = concat("sensor-", np.arange(1000))
    for batch, ids in enumerate(chunks(0, files, 500)):
        lengths = rng.integers(rows // 2, rows * 3 // 2, len(ids))
        n = int(lengths.sum())
        when, level = (
            1_700_000_000 + rng.integers(0, 10**7, n),
            pick(rng, ["ok", "ok", "ok", "warn", "fail"], n),
        )
        columns = [when, pick(rng, sensors, n), level, money(rng, n), words(rng, n, 5, 25)]
        (folder / f"{batch:03}").mkdir()
        for i, body in zip(ids, text(columns, rows_each=lengths), strict=True):
            path = folder / f"{batch:03}" / f"{i:06}.txt{'.gz' if zipped else ''}"
            path.write_bytes(gzip.compress(body, 6, mtime=0) if zipped else body)


def readings(folder: Path, scale: float, rng: Rng) -> None:
    write_readings(folder, scaled(50_000, scale), 60, rng, zipped=False)


def readings_gz(folder: Path, scale: float, rng: Rng) -> None:
    write_readings(folder, scaled(10_000, scale), 400, rng, zipped=True)


def clicks(folder: Path, scale: float, rng: Rng) -> None:
    """click_id, page_id, seconds. Pages are Zipf-distributed: the first has 30% of the rows."""

    def make(ids: Ints, n: int) -> list[Column]:
        return [ids, sparse(zipf(rng, scaled(PAGES, scale), n, 1.35)), rng.integers(1, 600, n)]

    write_text(folder, scaled(10_000_000, scale), make, files=4)


def ads(folder: Path, scale: float, rng: Rng) -> None:
    """page_id, campaign, rate: two to four rows for each page."""
    keys = scaled(PAGES, scale)
    pages = rng.permutation(np.repeat(np.arange(keys), 2 + (np.arange(keys) + 1) % 3))
    write_text(
        folder,
        len(pages),
        lambda ids, n: [sparse(pages[ids]), rng.integers(0, 1000, n), money(rng, n, 5)],
    )


def visits(folder: Path, scale: float, rng: Rng) -> None:
    """customer_id, seconds, attrs (a map), items (a bag of sku and quantity), in Pig's notation."""

    def make(_: Ints, n: int) -> list[Column]:
        device = concat("device#", pick(rng, ["phone", "tablet", "desktop", "tv"], n))
        others = [
            concat(key, "#", words(rng, n, 4, 14)) for key in ("ref", "query", "agent", "lang")
        ]
        attrs = concat("[", concat(*others[:2], device, *others[2:], sep=","), "]")
        lengths = rng.integers(1, 8, n)
        total = int(lengths.sum())
        items = concat("(", words(rng, total, 6, 10), ",", rng.integers(1, 20, total), ")")
        customer = sparse(rng.integers(0, scaled(CUSTOMERS, scale), n))
        return [
            customer,
            rng.integers(1, 600, n),
            attrs,
            concat("{", join_runs(items, lengths, ","), "}"),
        ]

    write_text(folder, scaled(2_000_000, scale), make)


def events(folder: Path, scale: float, rng: Rng) -> None:
    """A Parquet table of 100 days by 20 regions by 20 files of 250 rows."""
    files, rows = 20, 250
    for day in days(scaled(100, scale, least=2)):
        for region in range(20):
            n = files * rows
            kind = pick(rng, ["view", "click", "cart", "buy", "return"], n)
            user, items = (
                sparse(rng.integers(0, CUSTOMERS, n)),
                rng.integers(1, 10, n, dtype=np.int32),
            )
            table = pa.table(
                {"user_id": user, "kind": kind, "items": items, "amount": money(rng, n)}
            )
            partition = folder / f"day={day}" / f"region=r{region:02}"
            partition.mkdir(parents=True)
            for i in range(files):
                path = partition / f"part-{i:05}.parquet"
                pq.write_table(
                    table.slice(i * rows, rows),
                    path,
                    use_dictionary=["kind", "items"],
                    store_schema=False,
                )


def lineitem(folder: Path, scale: float, rng: Rng) -> None:
    """Four snappy Parquet files shaped like TPC-H's lineitem, with dates as text."""
    dates = pa.array(days(2526, "1992-01-02"))

    def make(ids: Ints, n: int) -> pa.Table:
        shipped, quantity = rng.integers(0, len(dates), n), rng.integers(1, 51, n, dtype=np.int32)
        columns = {
            "orderkey": ids // 4,
            "quantity": quantity,
            "extendedprice": quantity * rng.integers(90_000, 200_000, n) / 100,
            "discount": rng.integers(0, 11, n) / 100,
            "tax": rng.integers(0, 9, n) / 100,
            "returnflag": pc.if_else(shipped > 1250, "N", pick(rng, ["A", "R"], n)),
            "linestatus": pc.if_else(shipped > 1265, "O", "F"),
            "shipdate": dates.take(shipped),
            "shipmode": pick(rng, ["AIR", "FOB", "MAIL", "RAIL", "SHIP", "TRUCK"], n),
        }
        return pa.table(columns)

    rows, schema = scaled(6_000_000, scale), make(np.arange(1), 1).schema
    coded = [name for name in schema.names if name not in ("orderkey", "extendedprice")]
    for part in range(4):
        path = folder / f"part-{part:05}.parquet"
        with pq.ParquetWriter(
            path, schema, compression="snappy", use_dictionary=coded, store_schema=False
        ) as out:
            for ids in chunks(part * rows, (part + 1) * rows):
                out.write_table(make(ids, len(ids)))


def tickets(folder: Path, scale: float, rng: Rng) -> None:
    """Quoted CSV: id, "Surname, Given", city, a comment with commas and quotes, status, amount."""
    names, cities = words(rng, 50_000, 4, 10), words(rng, 2000, 5, 12)

    def make(ids: Ints, n: int) -> list[Column]:
        name = concat('"', pick(rng, names, n), ", ", pick(rng, names, n), '"')
        aside = pick(rng, [" ", " ", ", ", ' ""so"" '], n)
        comment = concat('"', words(rng, n, 5, 25), aside, words(rng, n, 5, 25), '"')
        status = pick(rng, ["open", "closed", "held"], n)
        return [ids, name, pick(rng, cities, n), comment, status, money(rng, n)]

    write_text(folder, scaled(5_000_000, scale), make, files=2, sep=",")


def signals(folder: Path, scale: float, rng: Rng) -> None:
    """JSON lines of eight fields."""
    apps = words(rng, 500, 5, 12)

    def make(ids: Ints, n: int) -> list[Column]:
        return [
            concat('{"id":', ids),
            concat('"user":', sparse(rng.integers(0, CUSTOMERS, n))),
            concat('"app":"', pick(rng, apps, n), '"'),
            concat('"country":"', pick(rng, COUNTRIES, n), '"'),
            concat('"ok":', pick(rng, ["true", "true", "true", "false"], n)),
            concat('"millis":', rng.integers(1, 5000, n)),
            concat('"cost":', money(rng, n)),
            concat('"note":"', words(rng, n, 5, 30), '"}'),
        ]

    write_text(folder, scaled(3_000_000, scale), make, files=2, sep=",")


def moments(folder: Path, scale: float, rng: Rng) -> None:
    """id, and a time within five years as `2024-03-01 12:30:45`."""

    def make(ids: Ints, n: int) -> list[Column]:
        seconds = 1_600_000_000 + rng.integers(0, 5 * 365 * 86_400, n)
        return [ids, pa.array(seconds).cast(pa.timestamp("s"))]

    write_text(folder, scaled(6_000_000, scale), make, files=2)


def orders_avro(folder: Path, scale: float, rng: Rng) -> None:
    """One Avro file, and its rows in the hidden `_rows.txt` for peers that cannot read Avro."""
    n = scaled(4_000_000, scale)
    columns = {
        "order_id": np.arange(n),
        "customer_id": sparse(rng.integers(0, CUSTOMERS, n)),
        "store_id": rng.integers(0, 500, n, dtype=np.int32),
        "day": pick(rng, days(366), n),
        "channel": pick(rng, CHANNELS, n),
        "note": words(rng, n, 5, 25),
        "quantity": rng.integers(1, 10, n, dtype=np.int32),
        "price": money(rng, n),
    }
    frame = pl.DataFrame(pa.table(columns))
    frame.write_csv(folder / "_rows.txt", separator="\t", include_header=False)
    # Each chunk becomes a block, and these are of a usual size.
    blocks = pl.concat(frame.iter_slices(1000), rechunk=False)
    blocks.write_avro(folder / "part-00000.avro", name="order")


GENERATORS: list[Generator] = [
    tickets,
    signals,
    moments,
    orders_avro,
    wide,
    sales,
    customers,
    products,
    prose,
    weblog,
    readings,
    readings_gz,
    clicks,
    ads,
    visits,
    events,
    lineitem,
]


def ensure(root: Path, scale: float, generate: Generator) -> bool:
    """Generate a dataset unless it is there, complete and current; say whether it was generated."""
    name = generate.__name__
    source = Path(__file__).read_bytes() + Path(inspect.getfile(generate)).read_bytes()
    folder, stamp, version = root / name, root / f"{name}.done", str(zlib.crc32(source))
    if folder.is_dir() and stamp.is_file() and stamp.read_text() == version:
        return False
    start = time.perf_counter()
    stamp.unlink(missing_ok=True)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    generate(folder, scale, np.random.default_rng(zlib.crc32(name.encode())))
    stamp.write_text(version)
    sys.stderr.write(f"generated {name} in {time.perf_counter() - start:.1f} s\n")
    return True


def main(root: str, scale: str, workloads: str, *names: str) -> None:
    extra = Path(workloads, "datasets.py")
    added = runpy.run_path(str(extra))["GENERATORS"] if extra.is_file() else []
    generators = {generate.__name__: generate for generate in GENERATORS + added}
    if unknown := set(names) - set(generators):
        sys.exit(f"no generator for: {' '.join(sorted(unknown))}")
    Path(root).mkdir(parents=True, exist_ok=True)
    with (
        open(Path(root, "lock"), "w") as lock,
        ThreadPoolExecutor(min(4, len(os.sched_getaffinity(0)))) as pool,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        generated = list(
            pool.map(lambda name: ensure(Path(root), float(scale), generators[name]), names)
        )
    if any(generated):
        os.sync()  # or writing it back would slow the first runs


if __name__ == "__main__":
    main(*sys.argv[1:])
