import pytest

from tdtui import TdtuiError, parse_world
from tests.worlds import world_of

MAP = 'map = """\nS.G\n"""\n'


def test_defaults():
    world = parse_world(MAP)
    settings = world.settings
    assert (world.step_reward, world.bump_reward, world.slip, world.max_steps) == (0, 0, 0, 1_000_000)
    assert (settings.algorithm, settings.alpha, settings.gamma, settings.epsilon) == (
        "q-learning",
        0.1,
        0.95,
        0.1,
    )


def test_keys_and_choices_match_in_any_case():
    world = parse_world(
        'Step-Reward = -2\nMOVES = "King"\nslip = "2/3"\n' + MAP + '[Learning]\nalgorithm = "TD(0)"'
    )
    assert (world.step_reward, world.bump_reward, len(world.moves), world.slip) == (-2, -2, 8, 2 / 3)
    assert world.settings.algorithm == "td0"


def test_a_drawn_policy_is_the_default_and_may_have_several_arrows():
    world = world_of("S . G", 'policy = "→ <> G"')
    assert world.settings.policy == "world"
    assert [[str(a) for a in world.chosen(s, world.policy[s])] for s in (0, 1)] == [
        ["right"],
        ["right", "left"],
    ]


def test_names_cannot_carry_escape_codes():
    assert parse_world('name = "a\\u001b[31mb"\n' + MAP).name == "a [31mb"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("\nbump_rewrd = 1\n" + MAP, "line 2: `bump_rewrd` is unknown. Did you mean `bump_reward`?"),
        (MAP + "[learning]\nwind = [0, 0, 0]", "line 5: `wind` belongs above `[learning]`"),
        ("[cells.G]\nreward = 2\n" + MAP, "line 3: `map` belongs above `[cells.G]`"),
        ("gamma = 1\n" + MAP, "line 1: `gamma` belongs under `[learning]`"),
        (MAP + "[learning]\nalpha = 1.5", "line 5: alpha must be a number from 0 to 1"),
        (MAP + "[learning]\ngamma = nan", "gamma must be a number from 0 to 1"),
        (MAP + "[learning]\ngamma = true", "gamma must be a number"),
        ("step_reward = -inf\n" + MAP, "line 1: step_reward must be a number from"),
        ("slip = 2/3\n" + MAP, "line 1, column 9"),
        ("max_steps = 0\n" + MAP, "whole number from 1"),
        ("wind = [1]\n" + MAP, "3 columns and `wind` lists 1"),
        ('moves = "kings"\n' + MAP, "Did you mean `king`?"),
        (MAP + '[cells.S]\nto = "Z"', "line 5: the map has 0 cells `Z`"),
        (MAP + "[cells.G]\nvalue = 3", "line 5: a goal cell has no `value`"),
        (MAP + "[cells.g]\nreward = 3", "`g` is declared, but the map has `G`"),
        ('policy = ">"\n' + MAP, "the policy is 1×1 and the map 1×3"),
        ('policy = """\n>..\n"""\n' + MAP, "line 2, column 2: the policy needs an arrow for cell (0, 1)"),
        ('name = "x"\nmap = """\nS..\n.?G\n"""', "line 4, column 2: `?` (1 cell) is unknown"),
        (MAP + "[cells.goal]\nreward = 3", "`goal` is declared, but the map has `G`"),
        ("map = 5", "must be text"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(text, said):
    with pytest.raises(TdtuiError) as error:
        parse_world(text)
    assert said in str(error.value)
