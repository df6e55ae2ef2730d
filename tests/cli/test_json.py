"""JsonLoader and JsonStorage: messages, odd files, and agreement with Python's json module."""

import json
import random

import pytest

LOAD = "a = LOAD 'in.json' USING JsonLoader('id:int, name:chararray');"
TINY = ["-Dtrotter.batch.rows=3", "-Dtrotter.read.bytes=7", "-Dtrotter.split.bytes=300"]


def stored(trotter):
    return (trotter.folder / "out/part-m-00000").read_text().split("\n")[:-1]


def test_fault_a_field_by_position_is_reported_only_if_used(trotter):
    trotter.write("in.json", '{"id":1,"label":"kiln"}\n')
    done = trotter.run(LOAD + "DUMP a;")
    assert done.stdout == "(1,kiln)\n"
    assert "filled by its position" in done.stderr
    assert "'name'" in done.stderr
    assert "position" not in trotter.run(LOAD + "b = FOREACH a GENERATE id; DUMP b;").stderr


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ('{"id":1,"name":"cut', "(1,)"),
        ('{"id":1,"name":"raw\ttab"}', "(1,)"),
        ('{"id":1,"name":"a"}{"id":2,"name":"b"}', "(1,a)"),
        ('{"id":1,"deep":' + "[" * 100_000 + "]" * 100_000 + ',"name":"a"}', "(1,)"),
        ("", "(,)"),
    ],
    ids=["cut", "control", "two", "deep", "blank"],
)
def test_damage_is_reported(trotter, line, row):
    trotter.write("in.json", line + '\n{"id":9,"name":"z"}')
    done = trotter.run(LOAD + "DUMP a;")
    assert done.stdout == f"{row}\n(9,z)\n"
    assert "a damaged record" in done.stderr
    assert "in.json" in done.stderr


def test_windows_text_and_bad_utf8(trotter):
    trotter.write("in.json", b'\xef\xbb\xbf{"id":1,"name":"a"}\r\n\t{"id":2,"name":"\xe9"} \r\n')
    done = trotter.run(LOAD + "DUMP a;")
    assert done.stdout == "(1,a)\n(2,\ufffd)\n"
    assert "not UTF-8" in done.stderr
    assert "damaged" not in done.stderr


def test_storage_writes_schema_and_header(trotter):
    trotter.write("in.json", '{"id":1,"name":"a"}\n')
    trotter.lines(LOAD + "STORE a INTO 'out' USING JsonStorage();")
    assert trotter.names("out") == [".pig_header", ".pig_schema", "_SUCCESS", "part-m-00000"]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("a = LOAD 'in.json' USING JsonLoader(); DUMP a;", "JsonLoader needs a schema"),
        ("a = LOAD 'in.json' USING JsonLoader('a:nit'); DUMP a;", "the schema 'a:nit'"),
        ("a = LOAD 'in.json' USING JsonLoader('a)'); DUMP a;", "closes nothing"),
        ("a = LOAD 'in.json' USING JsonLoader(''); DUMP a;", "no fields"),
        ("a = LOAD 'in.json' USING JsonLoader('a', 'b'); DUMP a;", "takes one argument"),
        ("a = LOAD 'in.json'; STORE a INTO 'out' USING JsonStorage();", "needs a schema"),
    ],
)
def test_refusals(trotter, script, message):
    trotter.write("in.json", "{}\n")
    assert message in trotter.error(script)


def random_text(rng):
    letters = rng.choice(["ab", 'ab "\\/\n\x00\x1f\x7f{}[],:é€😀'])
    return "".join(rng.choices(letters, k=rng.choice([0, 1, 11, 15, 16, 17, 70])))


def random_junk(rng, depth=3):
    members = [random_junk(rng, depth - 1) for _ in range(rng.randrange(3) if depth else 0)]
    by_key = {random_text(rng): member for member in members}
    return rng.choice([members, by_key, random_text(rng), -1.5e300, None, True, False, 10**30])


def random_record(rng):
    fields = {
        "n": rng.randrange(-(2**63), 2**63) >> rng.randrange(64),
        "d": rng.uniform(-1, 1) * 10 ** rng.randrange(-20, 20),
        "ok": rng.random() < 0.5,
        "s": random_text(rng),
        "a_name_that_is_too_long_to_be_predicted_from_the_line_before": random_text(rng),
        "t": {"x": rng.randrange(9), "y": random_text(rng)},
        "g": [{"k": random_text(rng)} for _ in range(rng.randrange(3))],
        "m": {random_text(rng): random_text(rng) for _ in range(rng.randrange(3))},
    }
    return {key: value if rng.random() < 0.9 else None for key, value in fields.items()}


def spell(rng, record):
    members = list(record.items())
    if rng.random() < 0.3:
        members += [(f"junk{i}", random_junk(rng)) for i in range(rng.choice([1, 2, 2, 150]))]
        rng.shuffle(members)
    separators = rng.choice([(",", ":"), (",", ":"), (", ", ": "), (" ,\t", " :  ")])
    return json.dumps(dict(members), separators=separators, ensure_ascii=rng.random() < 0.5)


COPY = """a = LOAD 'in.json' USING JsonLoader('n:long, d:double, ok:boolean, s:chararray,
a_name_that_is_too_long_to_be_predicted_from_the_line_before:chararray, t:(x:int, y:chararray),
g:{(k:chararray)}, m:map[]'); STORE a INTO 'out' USING JsonStorage();""".replace("\n", " ")


@pytest.mark.parametrize("flags", [[], TINY], ids=["plain", "tiny"])
def test_any_spelling_of_a_record_is_copied(trotter, flags):
    rng = random.Random(1)
    records = [random_record(rng) for _ in range(400)]
    trotter.write("in.json", "".join(spell(rng, record) + "\n" for record in records))
    trotter.lines(COPY, *flags)
    assert [json.loads(line) for line in stored(trotter)] == records


def test_damage_stays_in_its_line_and_is_what_python_refuses(trotter):
    rng = random.Random(2)
    lines, expected, damaged = [], [], 0
    for _ in range(1500):
        record = random_record(rng)
        line = json.dumps(record)
        place = rng.randrange(len(line))
        broken = (
            line[:place] + rng.choice('"\\{}[],: 0e-.') + line[place + rng.choice([0, 1, 999]) :]
        )
        try:
            damaged += not isinstance(json.loads(broken), dict)
        except ValueError:
            damaged += 1
        lines += [broken, line]
        expected.append(record)
    trotter.write("in.json", "\n".join(lines))
    done = trotter.run(COPY)
    assert [json.loads(line) for line in stored(trotter)][1::2] == expected
    (report,) = [line for line in done.stderr.split("\n") if "a damaged record" in line]
    assert f"{damaged} times" in report.replace(",", "")
