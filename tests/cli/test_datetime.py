"""Datetime functions: messages, the machine's zone, and agreement with Python's calendar."""

import os
import random
import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest


def generate(items):
    return f"t = LOAD 'in' AS (s:chararray, u);\nr = FOREACH t GENERATE {items};\nDUMP r;"


@pytest.mark.parametrize(
    ("call", "text", "message"),
    [
        ("ToDate(s)", "soon", 'ToDate cannot read "soon": it is not in ISO 8601 form'),
        ("ToDate(s)", "2023-02-29", "there is no such date or time"),
        ("ToDate(s, 'dd/MM')", "1-2", 'read "1-2" by the pattern "dd/MM": it does not fit'),
        ("ToDate(s, 'dd/MM')", "31/04", "there is no such date or time"),
        ("ToDate(s, 'HH:mm')", "23:60", "there is no such date or time"),
        ("ToDate(s, 'yyyyMMddHH', 'Europe/Paris')", "2024033102", "clocks skip that time"),
        ("ToDate(s, 'yyyy-MM-ddTHH')", "x", "the letter T means nothing"),
        ("ToDate('1', s)", "q", "the letter q means nothing"),
        ("ToDate('1', s)", "y" * 1001, "at most 1000 bytes"),
        ("ToDate(s, '')", "x", "pattern is empty"),
        ("ToDate(s, 'zzzz')", "x", "is not supported"),
        ("ToDate(s, 'y', 'Mars/Olympus')", "1", "unknown time zone 'Mars/Olympus'"),
        ("ToDate('1', 'y', s)", "Europe", "unknown time zone 'Europe'"),
        ("ToDate('1', 'y', s)", "Europe/../UTC", "unknown time zone"),
        ("ToDate('1', 'y', s)", "+01:00:30", "is not supported"),
        ("ToDate(u)", "x", "cast it to chararray"),
        ("AddDuration(ToDate(0L), s)", "P1H", 'cannot read "P1H": it is not an ISO 8601 duration'),
        ("AddDuration(ToDate(0L), 'PT')", "x", "not an ISO 8601 duration"),
        ("AddDuration(ToDate(0L), s)", "P99999999999D", "not an ISO 8601 duration"),
    ],
)
def test_errors_name_place_and_cause(trotter, call, text, message):
    trotter.write("in", text + "\n")
    error = trotter.error(generate(call))
    assert "script.pig:2:" in error
    assert message in error


@pytest.mark.parametrize("zone", ["Asia/Tokyo", ":Asia/Tokyo", "JST-9"])
def test_the_default_zone_is_the_machines(trotter, zone):
    trotter.write("in", "2024-01-01\n")
    done = trotter.run(generate("ToDate(s), ToDate(0L)"), env=os.environ | {"TZ": zone})
    assert done.stdout == "(2024-01-01T00:00:00.000+09:00,1970-01-01T09:00:00.000+09:00)\n"


def test_current_time_is_the_same_for_all_rows_and_calls(trotter):
    trotter.write("in", "x\n" * 20000)
    call = "ToMilliSeconds(CurrentTime())"
    before = int(time.time() * 1000)
    (line,) = set(trotter.lines(generate(f"{call}, {call}")))
    first, second = map(int, line.strip("()").split(","))
    assert before <= first == second <= time.time() * 1000


@pytest.mark.parametrize("zone", ["UTC", "America/New_York", "Australia/Lord_Howe"])
def test_random_times_agree_with_python(trotter, zone):
    rng = random.Random(1)
    start = datetime(1900, 1, 1, tzinfo=ZoneInfo("UTC"))
    instants = (start + timedelta(seconds=rng.randrange(3 * 10**10)) for _ in range(3000))
    moments = [instant.astimezone(ZoneInfo(zone)).replace(fold=0) for instant in instants]
    trotter.write("in", "".join(f"{moment:%Y-%m-%d %H:%M:%S}\n" for moment in moments))
    lines = trotter.lines(f"""
        t = LOAD 'in' AS (s:chararray);
        u = FOREACH t GENERATE ToDate(s, 'yyyy-MM-dd HH:mm:ss', '{zone}') AS t;
        r = FOREACH u GENERATE ToUnixTime(t), GetYear(t), GetMonth(t), GetDay(t), GetHour(t),
            GetWeek(t), ToString(t, 'ssmmHH ddMMyyyy'), ToString(t, 'EEE MMMM DDD hh a xxxx');
        DUMP r;""")
    assert lines == [
        f"({int(t.timestamp())},{t.year},{t.month},{t.day},{t.hour},{t.isocalendar()[1]},"
        f"{t:%S%M%H %d%m%Y},{t:%a %B %j %I %p %G})"
        for t in moments
    ]
