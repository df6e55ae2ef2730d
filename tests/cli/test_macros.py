"""Macros and IMPORT: messages, limits and -dryrun."""

import pytest

LOAD = "a = LOAD 'in' AS (n:int);\n"
KEEP = "DEFINE keep(rel, least) RETURNS r {\n  t = FILTER $rel BY n > $least;\n  $r = t;\n};\n"


@pytest.fixture(autouse=True)
def numbers(trotter):
    trotter.write("in", "1\n2\n3\n")


def test_an_error_points_into_the_macro_and_names_each_call(trotter):
    trotter.write("lib.macro", KEEP)
    script = "IMPORT 'lib.macro';\nDEFINE m(x) RETURNS y { $y = keep($x, 1); };\n"
    lines = trotter.error(script + "a = LOAD 'in' AS (k:int);\nb = m(a);").splitlines()
    assert lines[0].startswith("lib.macro:2:22: error:")
    assert lines[1:] == [
        "script.pig:2:30: note: in the macro 'keep', which is called here",
        "script.pig:4:5: note: in the macro 'm', which is called here",
    ]


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("b = nope(a);", "no macro called 'nope'"),
        (KEEP + "b = keep(a);", "takes 2 arguments, not 1"),
        (KEEP + "b, c = keep(a, 1);", "returns 1 relation, not 2"),
        (KEEP + "b = keep(a, 1); DUMP t;", "no relation called 't'"),
        (KEEP + "DEFINE keep() RETURNS void {};", "already defined, at script.pig:2"),
        ("DEFINE m() RETURNS r { $r = a; }; b = m();", "nor is given a relation called 'a'"),
        ("DEFINE m(x) RETURNS r { t = $x; }; b = m(a);", "never defines the result"),
        ("DEFINE m(x) RETURNS r { $r = $y; }; b = m(a);", "undefined parameter 'y'"),
        ("DEFINE m() RETURNS void { DEFINE n() RETURNS void {} }; m();", "within a macro"),
        ("DEFINE m() RETURNS void { '}'", "is not closed"),
        ("DEFINE m() RETURNS void {n();} DEFINE n() RETURNS void {m();} m();", "calls itself"),
        ("DEFINE m(x, y, x) RETURNS r {}; b = m(1, 2, 3);", "uses the name 'x' twice"),
        ("IMPORT 'nope';", "2:1: error: cannot read the macro file nope"),
    ],
)
def test_mistakes(trotter, script, message):
    assert message in trotter.error(LOAD + script)


@pytest.mark.parametrize(
    ("count", "body", "message"),
    [
        (60, "{next}($x); {next}($x);", "more than 100000 times"),
        (60, "{next}('$x$x');", "more than 16 MB"),
        (200, "{next}($x);", "more than 100 levels"),
    ],
)
def test_runaway_expansion_is_refused(trotter, count, body, message):
    script = "".join(
        f"DEFINE m{i}(x) RETURNS void {{ {body.format(next=f'm{i + 1}')} }};\n"
        for i in range(count)
    )
    assert message in trotter.error(script + f"DEFINE m{count}(x) RETURNS void {{}}; m0(a);")


def test_files_may_import_each_other_and_their_neighbours(trotter):
    trotter.write("lib/one", "%default least 2\nIMPORT 'two';")
    trotter.write("lib/two", "IMPORT './lib/one';" + KEEP)
    script = "IMPORT 'lib/one'; DEFINE m(x) RETURNS y { $y = keep($x, $least); };"
    assert trotter.lines(script + LOAD + "b = m(a); DUMP b;") == ["(3)"]


def test_macros_of_a_script_that_is_run_stay_defined(trotter):
    trotter.write("lib.pig", KEEP)
    assert trotter.lines("run lib.pig\n" + LOAD + "b = keep(a, 2); DUMP b;") == ["(3)"]
    assert "no macro" in trotter.error("exec lib.pig\n" + LOAD + "b = keep(a, 2);")


def test_a_dry_run_writes_scripts_that_can_be_run(trotter):
    script = KEEP + LOAD + "b = keep(a, $p);\nrmf in\n"
    assert trotter.lines(script, "-dryrun", "-p", "p=2") == []
    assert (trotter.folder / "script.pig.substituted").read_text() == script.replace("$p", "2")
    assert (trotter.folder / "script.pig.expanded").read_text() == LOAD + (
        "macro_keep_t_0 = FILTER a BY n > 2;\nb = macro_keep_t_0;\nrmf in;\n"
    )
    assert "in" in trotter.names()
