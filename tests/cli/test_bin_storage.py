"""BinStorage against bytes that Pig wrote, and against records that are built here."""

import random
import struct
from pathlib import Path

import pytest

BINARY = Path(__file__).parents[1] / "conformance/binary"
ALL_TYPES = (BINARY / "all_types.bin").read_bytes()
RECORDED = [
    part.split("\n") for part in (BINARY / "all_types.bin.txt").read_text().strip().split("\n\n")
]
LOAD = "a = LOAD 'in.bin' USING BinStorage()"
TINY = ["-Dtrotter.batch.rows=2", "-Dtrotter.read.bytes=7", "-Dtrotter.split.bytes=16"]


def encode(value):
    if value is None:
        return b"\1"
    if isinstance(value, int):
        return struct.pack(">Bi", 10, value)
    if isinstance(value, float):
        return struct.pack(">Bd", 25, value)
    if isinstance(value, bytes):
        return struct.pack(">Bi", 50, len(value)) + value
    if isinstance(value, str):
        layout = (">BH", 55) if len(value) < 65535 else (">Bi", 60)
        return struct.pack(*layout, len(value)) + value.encode()
    layout = (">Bi", 110) if isinstance(value, tuple) else (">Bq", 120)
    return struct.pack(*layout, len(value)) + b"".join(map(encode, value))


def records(*rows):
    return b"".join(b"\1\2\3" + encode(row) for row in rows)


def stored(trotter):
    return (trotter.folder / "out/part-m-00000").read_bytes()


@pytest.mark.parametrize("flags", [[], TINY, ["-Dtrotter.rules.off=all"]])
@pytest.mark.parametrize("recorded", RECORDED, ids=["guessed", "declared"])
def test_pigs_file_gives_the_recorded_values_and_the_same_bytes(trotter, recorded, flags):
    load, describe, schema, dump, *rows = recorded
    trotter.write("all_types.bin", ALL_TYPES)
    script = f"{load} {describe} {dump} STORE {load[0]} INTO 'out' USING BinStorage();"
    assert trotter.lines(script, *flags) == [schema, *rows]
    assert stored(trotter) == ALL_TYPES


def test_values_of_any_type_and_size_are_copied(trotter):
    data = records(
        (),
        (1, "x" * 65534),
        ("y" * 65535, records((1,)), None),
        ([(1.5, [()]), (None,)], ((b"\0\1",), "")),
    )
    trotter.write("in.bin", data)
    trotter.lines(LOAD + "; STORE a INTO 'out' USING BinStorage();", *TINY)
    assert stored(trotter) == data


def test_a_guess_that_the_next_records_contradict_is_untyped(trotter):
    trotter.write("in.bin", records((1, None, [], (1,)), (2.5, 3, [("a",)], (1, 2))))
    lines = trotter.lines(LOAD + "; DUMP a;")
    assert lines == ["(1,,{},(1))", "(2.5,3,{(a)},(1,2))"]


def test_a_late_contradiction_is_never_silent(trotter):
    early = records((1,)) * 6000
    trotter.write("in.bin", early + records((2.5,)))
    done = trotter.run(LOAD + "; DUMP a;")
    assert done.stdout.endswith("(1)\n()\n")
    assert "became null" in done.stderr
    assert trotter.lines(LOAD + " AS (n:double); DUMP a;")[-1] == "(2.5)"
    assert trotter.lines(LOAD + " AS (n:int); DUMP a;")[-1] == "(2)"

    trotter.write("in.bin", early + records((2, 3)))
    assert "a tuple has 2 fields, but BinStorage guessed 1" in trotter.error(LOAD + "; DUMP a;")
    assert trotter.lines(LOAD + " AS (n, m); DUMP a;")[-1] == "(2,3)"


def test_the_guess_passes_over_empty_files(trotter):
    trotter.write("in.bin/part-0", "")
    assert trotter.lines(LOAD + "; DUMP a;") == []
    trotter.write("in.bin/part-1", records((1, "a")))
    assert trotter.lines(LOAD + "; DESCRIBE a;") == ["a: {int,chararray}"]


ONE_FIELD = b"\1\2\3n\0\0\0\1"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"plain text\n", "at byte 0: no BinStorage record starts here"),
        (records((1,), (2,))[:-1], "at byte 13: the file ends in the middle"),
        (ONE_FIELD + b"\x7b", "at byte 8: a value's tag"),
        (ONE_FIELD + b"x" + b"\xff" * 8, "longer than the limit"),
        (ONE_FIELD + b"2\x20\0\0\0", "the file ends in the middle"),
        (ONE_FIELD + b"d\0\0\0\1\1\1", "key is not a chararray"),
        (records(([1],)), "other than a tuple"),
        (b"\1\2\3" + b"n\0\0\0\1" * 10_000 + b"\1", "nested more than"),
    ],
    ids=["text", "cut", "tag", "count", "length", "key", "bag", "deep"],
)
def test_damage_is_an_error(trotter, data, message):
    trotter.write("in.bin", data)
    error = trotter.error(LOAD + "; DUMP a;")
    assert "in.bin" in error
    assert message in error


def test_changed_bytes_never_crash(trotter):
    rng = random.Random(1)
    for _ in range(60):
        data = bytearray(ALL_TYPES)
        data[rng.randrange(len(data))] = rng.choice([0, 1, 10, 30, 50, 65, 70, 100, 110, 255])
        trotter.write("in.bin", bytes(data))
        done = trotter.run(LOAD + "; DUMP a;")
        assert done.returncode == 0 or "in.bin" in done.stderr, done.stderr


def test_other_casters_are_refused(trotter):
    error = trotter.error("a = LOAD 'in.bin' USING BinStorage('my.Caster'); DUMP a;")
    assert "the caster my.Caster is not supported yet" in error
