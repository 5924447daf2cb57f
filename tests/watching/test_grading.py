import csv
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tdtui.testing import assert_correct
from tdtui.watching.grading.batch import submissions_in
from tdtui.watching.grading.submission import Rules, grade
from tests.watching import solution
from tests.watching.running import PROGRAMS

SOLUTION = Path(solution.__file__).read_text()
RULES = Rules(sys.executable, seconds=0.5)
ALL = {"discount", "slips", "terminal", "time limit", "ties"}


def planted(old, new, name="mine.py"):
    assert old in SOLUTION
    Path(name).write_text(SOLUTION.replace(old, new))
    return Path(name)


def failures(result):
    return {(check.algorithm, check.name) for check in result.checks if not check.has_passed}


@pytest.mark.parametrize("function", [solution.td0, solution.sarsa, solution.q_learning])
def test_the_assertion_passes_a_right_function(function):
    assert assert_correct(function) is None


@pytest.mark.parametrize(
    ("function", "old", "new", "failed", "said"),
    [
        ("td0", "gamma * (0 if terminated else V", "(0 if terminated else V", ALL - {"ties"}, "γ missing"),
        ("td0", "policy(s)", "env.action_space.sample()", ALL - {"ties"}, "the actions that `policy"),
        ("td0", "V = np.zeros", "V = np.ones", ALL - {"ties"}, "start at 0"),
        ("sarsa", "a2, terminated or truncated", "a2, terminated", {"time limit"}, "after `truncated`"),
        ("td0", "(0 if terminated else V[s2])", "V[s2]", {"terminal"}, "bootstrapping from a terminal"),
        ("sarsa", "else Q[s2, a2]", "else Q[s2].max()", ALL, "That is Q-learning"),
        ("sarsa", "if terminated else Q", "if terminated or truncated else Q", {"time limit"}, "cut short"),
        ("sarsa", "Q[s, a] += alpha", "Q[s, a] += 0.3", {"slips"}, "uses 0.3 as α"),
        ("q_learning", "    return table", "    return 0 * table", ALL, "doesn't return the table"),
        (
            "q_learning",
            "_episode in range(episodes)",
            "_episode in range(1, episodes)",
            ALL,
            "asked for 20 episodes",
        ),
        ("q_learning", "choose(table[s], epsilon)", "choose(table[s], 1)", ALL - {"ties"}, "given ε = 0.25"),
        (
            "q_learning",
            "int(np.random.default_rng().choice(np.flatnonzero(values == values.max())))",
            "values.argmax()",
            {"ties"},
            "Ties always go",
        ),
        (
            "q_learning",
            "s, done = s2, terminated or truncated\n    return table",
            "s = s2\n    return table",
            ALL,
            "after the episode has ended",
        ),
    ],
)
def test_each_mistake_fails_the_world_that_is_built_for_it(function, old, new, failed, said):
    with pytest.raises(AssertionError, match=said) as error:
        assert_correct(runpy.run_path(str(planted(old, new).absolute()))[function])
    marked = {line[2:].partition(":")[0] for line in str(error.value).split("\n") if line.startswith("✗")}
    # The sparse corridor shows some mistakes only by luck.
    assert marked - {"ties"} == failed - {"ties"}
    assert "ties" in marked or failed != {"ties"}


def test_the_starter_fails_its_tests_until_it_is_filled_in(cli):
    assert cli("exercise", "week3").exit_code == 0
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider"]
    before = subprocess.run(command, cwd="week3", capture_output=True, text=True).stdout
    assert "3 failed" in before
    assert "not written yet" in before
    Path("week3/td.py").write_text(SOLUTION)
    assert "3 passed" in subprocess.run(command, cwd="week3", capture_output=True, text=True).stdout
    assert "this file exists" in cli("exercise", "week3").stderr
    assert Path("week3/td.py").read_text() == SOLUTION


@pytest.mark.skipif(sys.platform == "win32", reason="it has no limits of processor time and memory")
@pytest.mark.parametrize(
    ("trouble", "said"),
    [
        ("while True: pass", "still running"),
        ("while True: print('x' * 1000)", "still running"),
        ("input()", "asked for input"),
        ("bytearray(10**11)", "MemoryError"),
        ("raise SystemExit", "SystemExit"),
    ],
)
def test_trouble_in_one_function_costs_only_its_marks(trouble, said):
    result = grade(planted("    Q = np", f"    {trouble}\n    Q = np"), RULES)
    assert failures(result) == {("sarsa", name) for name in ALL}
    assert said in result.checks[4].problem


@pytest.mark.slow
def test_a_submission_that_waits_for_ever_is_stopped():
    result = grade(
        planted("    table = np", "    __import__('threading').Event().wait()\n    table = np"), RULES
    )
    assert failures(result) == {("q-learning", name) for name in ALL}


def test_the_same_submission_gets_the_same_marks_and_writes_only_in_its_scratch_folder():
    path = planted("else Q[s2, a2]", "else Q[s2].max()")
    path.write_text(
        path.read_text() + "\nimport time\nrandom.seed(time.time())\nopen('litter', 'w')\n1 / 0\n"
    )
    first = grade(path, RULES)
    assert (first.passed, first) == (9, grade(path, RULES))
    assert not Path("litter").exists()


def test_a_class_is_graded_into_a_table_a_csv_feedback_and_results(cli):
    Path("class").mkdir()
    Path("class/ada.py").write_text(SOLUTION)
    planted("else Q[s2, a2]", "else Q[s2].max()", "class/=bo.py")
    planted("return V", "return V)", "class/cy.py")
    Path("class/di.py").write_text((PROGRAMS / "argmin_policy.py").read_text())
    result = cli("grade", "class", "-o", "out")
    assert result.stdout.split("\n")[2].split() == ["ada", "100", "4/4", "5/5", "5/5"]
    rows = list(csv.DictReader(Path("out/scores.csv").read_text("utf-8-sig").splitlines()))
    scores = [(row["submission"], row["score"], row["kind"]) for row in rows]
    assert scores == [
        ("'=bo", "64.3", "exercise"),
        ("ada", "100", "exercise"),
        ("cy", "0", "exercise"),
        ("di", "50", "script"),
    ]
    assert "That is Q-learning" in Path("out/=bo/feedback.txt").read_text("utf-8")
    assert "SyntaxError" in Path("out/cy/feedback.txt").read_text("utf-8")
    results = json.loads(Path("out/=bo/results.json").read_text("utf-8"))
    assert (results["score"], [test["status"] for test in results["tests"]].count("failed")) == (64.3, 5)
    assert "this file exists" in cli("grade", "class", "-o", "out").stderr


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (["w/al.py", "w/bo.ipynb"], ["al", "bo"]),
        (["w/al/td.py", "w/bo/td.py", "w/bo/test_td.py"], ["al", "bo"]),
        (["w/al.py", "w/al.ipynb"], ["al.ipynb", "al.py"]),
    ],
)
def test_a_submission_is_named_by_what_tells_it_from_the_others(files, names):
    for path in map(Path, files):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    assert list(submissions_in([Path("w")])) == names


def test_a_student_who_handed_in_no_program_is_named(cli):
    for name, file in (("ada", "td.py"), ("bo", "td.zip")):
        Path("class", name).mkdir(parents=True)
        Path("class", name, file).write_text("")
    assert cli("grade", "class").stderr == f"Not graded: {Path('class/bo')} holds no .py or .ipynb file.\n"


def test_a_state_that_never_advances_is_shown_at_a_step_where_it_matters():
    start = SOLUTION.index("def q_learning")
    stuck = SOLUTION[start:].replace("s, done = s2,", "_, done = s2,")
    assert stuck != SOLUTION[start:]
    Path("mine.py").write_text(SOLUTION[:start] + stuck)
    working = next(check for check in grade(Path("mine.py"), RULES).checks if not check.has_passed).working
    assert re.fullmatch(r"This step should update Q\(#1, \w+\)\. Yours updated Q\(#0, \w+\)\.", working[-1])
