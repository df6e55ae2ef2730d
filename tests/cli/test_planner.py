"""That each rule does its work, as EXPLAIN shows it, and that errors say where they are."""

import pytest

LOADS = """a = LOAD 'big' AS (k:int, s:chararray, x:double, m:map[int]);
b = LOAD 'small' AS (k:int, t:chararray);
u = LOAD 'big';
"""


@pytest.fixture
def explain(trotter):
    trotter.write("big", "1\ta\t2.0\t[p#1]\n" * 100)
    trotter.write("small", "1\tb\n")
    return lambda script, *args: "\n".join(trotter.lines(f"{LOADS}{script}; EXPLAIN r;", *args))


@pytest.mark.parametrize(
    ("rule", "script", "sign"),
    [
        ("aggregates", "r = FOREACH (GROUP a BY k) GENERATE SUM(a.x)", "on ($0) $2=SUM($2)"),
        (
            "aggregates",
            "r = FOREACH (GROUP a BY k) { d = DISTINCT a.s; GENERATE COUNT(d); }",
            "distinct on ($0, $1)",
        ),
        (
            "top-n",
            "r = FOREACH (GROUP a BY k) { o = ORDER a BY x; l = LIMIT o 2; GENERATE l; }",
            "preselect 2 by $2 on ($0)",
        ),
        ("top-n", "r = FOREACH (GROUP a BY k) GENERATE TOP(3, 2, a)", "preselect 3 by $2 desc"),
        ("top-n", "r = LIMIT (ORDER a BY x DESC) 5", "preselect 5 by $2 desc"),
        (
            "cogroup-join",
            "r = FOREACH (FILTER (COGROUP a BY k, b BY k) BY IsEmpty(b)) GENERATE FLATTEN(a)",
            "anti-join",
        ),
        (
            "cogroup-join",
            "r = FOREACH (COGROUP a BY k, b BY k INNER) GENERATE group, FLATTEN(a.s)",
            "semi-join",
        ),
        (
            "cogroup-join",
            "r = FOREACH (COGROUP a BY k, b BY k) GENERATE FLATTEN(a), FLATTEN(b)",
            "join, holding right",
        ),
        ("push-filters", "r = FILTER (CROSS a, b) BY a::k == b::k", "join, holding right on ($0)"),
        ("push-filters", "r = FILTER (JOIN a BY k, b BY k) BY t > 'a'", "filter (($1 > 'a'))"),
        ("push-extraction", "r = FOREACH a GENERATE m#'p'", "(int)field 3#'p'"),
        ("push-extraction", "r = FOREACH u GENERATE (double)$2", "(double)field 2"),
        ("joined-rows", "r = FOREACH (JOIN u BY $0, b BY k) GENERATE $1, $5", "=width"),
        ("join-sides", "r = JOIN b BY k, a BY k", "holding left"),
        ("late-parsing", "r = ORDER a BY x", "(bytearray)field 3"),
        ("prune", "r = FOREACH (GROUP a BY k) GENERATE a.x", "bag($2)"),
    ],
)
def test_a_rule_applies_and_can_be_switched_off(explain, rule, script, sign):
    assert sign in explain(script)
    assert sign not in explain(script, f"-Dtrotter.rules.off={rule}")


def test_a_join_that_is_only_aggregated_is_not_sorted(explain):
    script = "r = FOREACH (GROUP (JOIN a BY k, b BY k) BY t) GENERATE COUNT($1)"
    assert "sort" not in explain(script)
    assert "sort if small" in explain(script, "-Dtrotter.rules.off=skip-key-order")


def test_bags_that_are_only_aggregated_are_not_built(explain):
    script = """g = FILTER (GROUP a BY k) BY COUNT(a) > 1;
        r = FOREACH g { f = FILTER a BY x > 1; GENERATE MAX(f.s), IsEmpty(f); }"""
    assert "bag(" not in explain(script)


def test_a_repeated_expression_is_evaluated_once(trotter, explain):
    script = f"{LOADS} r = FOREACH b GENERATE (int)t + 1, (int)t + 2; DUMP r;"
    assert "(once" in trotter.run(script).stderr
    assert "(2 times" in trotter.run(script, "-Dtrotter.rules.off=share-values").stderr


def test_stores_share_a_scan(trotter, explain):
    stores = "STORE (FILTER a BY k > 1) INTO 'one'; STORE (GROUP a BY s) INTO 'two'; EXPLAIN;"
    assert "\n".join(trotter.lines(LOADS + stores)).count("load 'big'") == 1


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("r = FILTER a BY y > 1;", "4:17: error: there is no field 'y'; the fields are: k, s, x"),
        ("r = FILTER c BY k > 1;", "4:12: error: no relation called 'c'"),
        ("r = FOREACH a GENERATE $9;", "4:24: error: there is no field $9"),
        ("r = FOREACH a GENERATE s + 1;", "4:24: error: arithmetic needs a number, not chararray"),
        ("r = FILTER a BY s > 1;", "4:21: error: the compared values have types"),
        ("r = FOREACH (CROSS a, b) GENERATE k;", "4:35: error: 'k' is ambiguous: it could be a::k"),
        ("r = FOREACH a GENERATE k, x AS k;", "4:27: error: two fields would be named 'k'"),
        ("r = JOIN a BY k LEFT, u BY $0;", "4:23: error: an outer join needs this input's schema"),
        ("r = JOIN a BY k, b BY k USING 'fast';", "error: USING 'fast' is not one of 'hash'"),
        ("r = LIMIT a -1; DUMP r;", "error: LIMIT's count is negative"),
        ("r = LOAD 'absent'; DUMP r;", "absent"),
        ("SET trotter.memory lots;", "4:1: error: trotter.memory must be a whole number"),
        ("SET trotter.thread 2;", "4:1: error: there is no property called trotter.thread"),
    ],
)
def test_errors_name_the_place_and_the_cause(trotter, explain, statement, message):
    error = trotter.error(LOADS + statement)
    assert error.startswith("script.pig:4:")
    assert message in error


HELD_NESTED = """a = LOAD 'nested' AS (k:int, m:map[int], b:{(n:int, s:chararray)}, last:int);
b = LOAD 'keys' AS (k:int);
"""


@pytest.mark.parametrize(
    "steps",
    [
        "r = ORDER a BY k",
        "r = ORDER (JOIN b BY k LEFT, a BY k) BY b::k, a::k",
        "r = FOREACH (JOIN b BY k, a BY k USING 'replicated') GENERATE m, SIZE(a::b)",
        "r = FOREACH (RANK a BY k) GENERATE $0, m, FLATTEN(b)",
        "r = ORDER (JOIN a BY k, (FOREACH a GENERATE k) BY k) BY $0",
    ],
)
def test_text_that_is_parsed_late_gives_the_same_rows_and_warnings(trotter, steps):
    rows = ["1\t[z#1,a#2]\t{(1,x), (2,y)}\t0", "2\t[oops\t{}\t0", "3\t\t{(three,z)}\t0", "4\t[]"]
    trotter.write("nested", "\n".join(rows))
    trotter.write("keys", "1\n2\n3\n4\n5\n" * 50)
    script = f"{HELD_NESTED}{steps}; DUMP r;"
    late = trotter.run(script)
    early = trotter.run(script, "-Dtrotter.rules.off=late-parsing")
    assert "nested:2" in late.stderr
    assert "nested:3" in late.stderr
    assert (late.returncode, late.stdout, late.stderr) == (0, early.stdout, early.stderr)
