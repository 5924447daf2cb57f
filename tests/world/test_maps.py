from pathlib import Path

import pytest

from tdtui import TdtuiError, load_world, parse_world, solve

CLEAN = "S.#.\n..H.\n#..G\n"
KINDS = [
    "start",
    "floor",
    "wall",
    "floor",
    "floor",
    "floor",
    "hole",
    "floor",
    "wall",
    "floor",
    "floor",
    "goal",
]


def kinds(world):
    return [str(world.cell(state).kind) for state in range(len(world.layout))]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\n\ns_x-  \n-fh0\n%..g\n\n",
        "   S . # .\n   . . H .\n   #  .  .  G",
        "\tS.#.\n\t..H.\n\t#..G",
        "S\t0\tW\t0\n0\t0\tH\t0\nW\t0\t0\tG",
        "S,,#,\n,,H,\n#,,,G\n",
        "S\t\t#\t\n\t\tH\t\n#\t\t\tG\n",
        "S, ., #, .\n., ., H, .\n#, ., ., G\n",
        "S,.,#,.,\n.,.,H,.,\n#,.,.,G,\n",
        "sep=;\nS;.;#;.\n.;.;H;.\n#;.;.;G\n;;;\n;;;\n",
        ",,,,\n,S,.,#,.\n,.,.,H,.\n,#,.,.,G\n",
        '"S",".","#","."\n".",".","H","."\n"#",".",".","G"',
        ",0,1,2,3\n0,S,.,#,.\n1,.,.,H,.\n2,#,.,.,G\n",
        ",A,B,C,D\n1,S,.,#,.\n2,.,.,H,.\n3,#,.,.,G\n",
        "Week 3 maze,,,\n,,,\nS,,#,\n,,H,\n#,,,G\n",
        "Week 3 maze\n\n" + CLEAN + "\nS is the start, G the goal.\n",
        "Fox\n\n" + CLEAN,
        "The little maze\n===============\n" + CLEAN,
        "# drawn on the train\n" + CLEAN,
        "S.#.\n\n..H.\n\n#..G\n",
        "  0 1 2 3\n0 S . # .\n1 . . H .\n2 # . . G",
        "S|-|#|-\n-|-|H|-\n#|-|-|G",
        "| S |   | # |   |\n|---|---|---|---|\n|   |   | H |   |\n| # |   |   | G |",
        "S 0.0 # 0.0\n0.0 0.0 H 0.0\n# 0.0 0.0 G",
        "```\n" + CLEAN + "```",
        "# Q1\n" + CLEAN,
        "Start,,Wall,\n,,hole,\nWALL,,,goal",
        "Maze,,,\nS,.,#,.\n.,.,H,.\n#,.,.,G",
        "start floor wall floor\nfloor floor hole floor\nwall floor floor goal",
        "S,0.00E+00,#,00\n.0,0.,H,0e0\n#,0,0,G",
        "S.# \n  H \n#  G",
        'From [7], week 3\n\n["SF#F", "FFHF", "#FFG"]\nsee [this]',
        CLEAN + "\nS start\nG goal\n",
        "3 4\n" + CLEAN,
        "4x3\n\n" + CLEAN,
        "3\n4\n" + CLEAN,
        'desc = [\n    "SF#F",  # top\n    "FFHF",\n    "#FFG",\n]',
        '["SF#F", "FFHF", "#FFG"]',
        '"SF#F",\n"FFHF",\n"#FFG",',
        "np.array([['S','.','#','.'],['.','.','H','.'],['#','.','.','G']])",
        "[['S' '.' '#' '.']\n ['.' '.' 'H' '.']\n ['#' '.' '.' 'G']]",
        "| S | . | # | . |\n|---|---|---|---|\n| . | . | H | . |\n| # | . | . | G |",
        'map = ["S.#.", "..H.", "#..G"]',
        'MAP = """\nS.#.\n..H.\n#..G"""',
    ],
)
def test_ordinary_ways_to_write_a_map_give_the_same_world(text):
    world = parse_world(text)
    assert (world.shape, kinds(world)) == ((3, 4), KINDS)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_make_no_difference(encoding, line_end):
    Path("m.txt").write_bytes(("Élan du café\n\n" + CLEAN).replace("\n", line_end).encode(encoding))
    world = load_world("m.txt")
    assert (world.name, kinds(world)) == ("Élan du café", KINDS)


def test_spaces_are_floor_inside_a_border_of_walls():
    world = parse_world("%%%%%\n%S G%\n%%%%%")
    assert kinds(world)[5:10] == ["wall", "start", "floor", "goal", "wall"]


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("S   \n    \n   G", (3, 4)),
        ("  G\n # \nS  ", (3, 3)),
        ("S  #\n    \n#  G", (3, 4)),
        ("s  W\n    \nw  g", (3, 4)),
    ],
)
def test_spaces_are_floor_with_no_border_too(text, shape):
    assert parse_world(text).shape == shape


def test_an_empty_row_is_floor_where_floor_is_empty():
    for text in ("S,,#\n,,\n,#,G", ",,\n,,\nS,C,G", "S\t\t\n\t\t\n\t#\tG", "S|-|-\n-|-|-\n-|-|G"):
        assert parse_world(text).shape == (3, 3)


def test_a_spreadsheet_may_have_one_word_in_each_row():
    assert kinds(parse_world("Start,,\n,,100")) == ["start", *["floor"] * 4, "terminal"]


def test_spaces_after_every_line_add_no_column():
    assert parse_world("##G#  \n # #  \nS###  ").shape == (3, 4)


def test_a_maze_can_have_its_doors_in_the_border():
    assert kinds(parse_world("#S#\n# #\n#G#"))[1::3] == ["start", "floor", "goal"]


def test_a_digit_declared_as_a_kind_is_a_code_and_not_a_reward():
    world = parse_world('map = "S 3 4"\n[cells.3]\nkind = "goal"\n[cells.4]\nkind = "hole"')
    assert [cell.reward for cell in world.legend] == [None, 1, 0]


def test_numbers_are_terminals_and_a_bare_zero_is_floor():
    world = parse_world("S;0;+0;-10;0,5;3")
    assert [(cell.kind, cell.reward) for cell in world.legend[1:]] == [
        ("floor", None), ("terminal", 0), ("terminal", -10), ("terminal", 0.5), ("terminal", 3)
    ]  # fmt: skip


def test_decimal_commas_and_dashes_as_a_word_processor_leaves_them():
    assert [cell.reward for cell in parse_world("S . 0,5\n. # –1,5").legend[2::2]] == [0.5, -1.5]


def test_cell_flags_settle_digit_codes():
    world = parse_world("2 0\n1 3", cells={"1": "wall", "2": "start", "3": "-5"})
    assert kinds(world) == ["start", "floor", "wall", "terminal"]
    assert world.cell(3).reward == -5


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (
            "S..\n.Q.\n..G",
            ["line 2, column 2", "`Q` (1 cell) is unknown", "# % X W (wall)", "--cell Q=KIND", "[cells.Q]"],
        ),
        ("TTT\nS..\n..G", ["line 1, column 1", "`T` (3 cells) is unknown"]),
        ("S..\n..\n..G", ["line 2 has 2 cells and the others 3"]),
        ("0 0 1\n1 0 0", ["codes or rewards", "--cell 1=KIND"]),
        ("S. .\n.# G", ["`S.`", "with spaces, or none"]),
        ("S...\n...G\nKDTP", ["line 3, column 1", "`K` (1 cell), `D` (1 cell)"]),
        ("S . .\n. . G\nwall pit wall", ["line 3", "`pit` (1 cell) is unknown"]),
        ("S..\n..G # the goal", ["line 2", "comment"]),
        ("S..-1\n....G", ["line 1, column 4", "one cell or two"]),
        ("1 S .\n2 . G\n3 . .", ["row numbers or rewards"]),
        ("█████\n█S G█\n█████", ["`█` (12 cells) is unknown"]),
        ('step_reward = -1\ngrid = """\nS.G\n"""', ["line 1 looks like a setting", "`map`"]),
        ("S..\n..G\n\nS.#\n..G", ["line 4", "second map"]),
        ("Treasure,,\n,#,\nS,,G", ["line 1, column 1", "`Treasure` (1 cell) is unknown", "under a title"]),
        ("S.AA\n.B.G", ["`A` (2 cells), `B` (1 cell) are unknown", "floor, wall, start, goal"]),
        ("0.0e+00 1.0e+00\n2.0e+00 0.0e+00", ["codes or rewards"]),
        ("noise = 0.2\n\nS.G", ["line 1 looks like a setting", "--slip"]),
        ("S.G\n\nliving reward: -1", ["line 3 looks like a setting"]),
        ("0.9\n0.2 0.1\n\nS,.,G\n.,.,.\n.,.,.", ["line 1", "looks like a setting"]),
        ('{"rows": ["S.G"]}', ["JSON or YAML", "`S..#`"]),
        ("rows:\n- [S, G]", ["JSON or YAML"]),
        ("\n \n", ["there is no map"]),
        ("##\n#G", ["nowhere to start"]),
        ("S \x1b G", ["`\\x1b` (1 cell) is unknown"]),
        ("S 1e999", ["line 1, column 3", "must be a number from"]),
    ],
)
def test_a_map_that_would_need_a_guess_is_refused_with_place_and_fix(text, said):
    with pytest.raises(TdtuiError) as error:
        parse_world(text)
    assert [part for part in said if part not in str(error.value)] == []


def test_files_that_are_not_maps_are_refused():
    Path("big.txt").write_bytes(b"." * 10_000_001)
    Path("sheet.xlsx").write_bytes(b"PK\x03\x04\x00\x00\x81\xff" * 9)
    for name, said in [
        ("big.txt", "limit of 10 MB"),
        ("sheet.xlsx", "not a text file"),
        (".", "cannot read"),
    ]:
        with pytest.raises(TdtuiError, match=said):
            load_world(name)


def test_too_many_cells_are_refused():
    with pytest.raises(TdtuiError, match="1,001,000 cells"):
        parse_world(("." * 1000 + "\n") * 1001)


def test_an_unknown_world_suggests_the_nearest():
    with pytest.raises(TdtuiError, match="Did you mean `frozen-lake`"):
        load_world("frozenlak")


@pytest.mark.parametrize(
    ("text", "symbol", "meaning", "value"),
    [
        ("S.F", "F", "goal", 0.95),
        ("SCG", "C", "floor", 0.95),
        ("S,-1,-1,+10\n-1,-1,-1,-1", "-1", "floor:-1", 7.075),
    ],
)
def test_a_symbol_that_seems_to_mean_something_else_is_refused_with_a_fix_that_works(
    text, symbol, meaning, value
):
    with pytest.raises(
        TdtuiError, match=f"seems to mean something else.*`--cell {symbol}={meaning}`"
    ) as error:
        parse_world(text)
    assert solve(parse_world(text, cells={symbol: meaning})).V[0, 0] == pytest.approx(value)
    ours = str(error.value).rpartition("=")[2].strip("`.")
    assert solve(parse_world(text, cells={symbol: ours})).V[0, 0] == 0


def test_a_cell_is_what_the_eye_sees_as_one_character():
    cells = {"🧑‍🚀": "start", "⬜": "floor", "🇫🇷": "goal"}
    assert kinds(parse_world("🧑‍🚀⬜️⬜\n⬜️⬜️🇫🇷", cells=cells)) == ["start", *["floor"] * 4, "goal"]


def test_a_maze_of_plus_and_minus_loads_once_they_are_walls():
    text = "+-+-+\n|S G|\n+-+-+"
    with pytest.raises(TdtuiError, match=r"`\+` .*`\|` .*`-` is floor, unless"):
        parse_world(text)
    assert parse_world(text, cells=dict.fromkeys("+-|", "wall")).acts.sum() == 2
