import numpy as np
from hypothesis import given

from tdtui import load_world
from tdtui.world.dynamics import mdp_of
from tests.worlds import outcomes, world_of, worlds


def test_a_fall_goes_back_to_the_start_without_ending():
    assert outcomes(load_world("cliff"), (2, 5), "down") == {(3, 0, -100, False): 1}


def test_a_fall_goes_to_any_start():
    assert outcomes(world_of("S.C.S"), (0, 1), "right") == {
        (0, 0, -100, False): 0.5,
        (0, 4, -100, False): 0.5,
    }


def test_the_wind_is_that_of_the_column_being_left():
    assert outcomes(load_world("windy"), (3, 8), "left") == {(2, 7, -1, False): 1}


def test_move_and_wind_are_added_before_clipping():
    assert outcomes(load_world("windy"), (6, 3), "down") == {(6, 3, -1, False): 1}


def test_gusts_blow_only_in_windy_columns():
    world = load_world("windy-gusts")
    assert outcomes(world, (4, 3), "right") == {(row, 4, -1, False): 0.333333333 for row in (2, 3, 4)}
    assert outcomes(world, (4, 2), "right") == {(4, 3, -1, False): 1}


def test_only_the_landing_cell_counts():
    assert outcomes(world_of(". / C / G / S", "wind = [2]"), (3, 0), "up") == {(0, 0, 0, False): 1}


def test_wind_carries_nothing_through_a_wall():
    world = world_of(".. / ## / .. / S.", "wind = [3, 3]")
    assert outcomes(world, (3, 0), "up") == {(2, 0, 0, False): 1}
    assert outcomes(world, (2, 0), "right") == {(2, 1, 0, False): 1}


def test_slips_go_to_the_sides_or_anywhere_else():
    rows = "... / .S. / ..."
    sides = outcomes(world_of(rows, "slip = 0.2"), (1, 1), "up")
    assert sides == {(0, 1, 0, False): 0.8, (1, 0, 0, False): 0.1, (1, 2, 0, False): 0.1}
    anywhere = outcomes(world_of(rows, 'slip = 0.3\nslip_to = "any"'), (1, 1), "up")
    assert anywhere == {(0, 1, 0, False): 0.7} | {(*cell, 0, False): 0.1 for cell in [(1, 0), (1, 2), (2, 1)]}


def test_stay_neither_slips_nor_bumps():
    world = world_of("S.", 'moves = "king-stay"\nslip = 0.5\nstep_reward = -1\nbump_reward = -7')
    assert outcomes(world, (0, 0), "stay") == {(0, 0, -1, False): 1}
    assert outcomes(world, (0, 0), "left") == {(0, 0, -7, False): 1}


def test_an_exit_pays_on_its_one_action():
    world = world_of("S +5", 'number_cells = "exit"\nstep_reward = -1')
    assert outcomes(world, (0, 0), "right") == {(0, 1, -1, False): 1}
    assert outcomes(world, (0, 1), "exit") == {(0, 1, 5, True): 1}
    assert len(world.actions(1)) == 1


def test_teleports_act_on_entering_or_on_leaving():
    tables = '[cells.P]\nto = "Q"\nreward = 3\non = "{}"\n[cells.Q]'
    entering, leaving = (world_of("SP.Q", tables=tables.format(on)) for on in ("enter", "leave"))
    assert outcomes(entering, (0, 0), "right") == {(0, 3, 3, False): 1}
    assert entering.actions(1) == ()
    assert outcomes(leaving, (0, 0), "right") == {(0, 1, 0, False): 1}
    assert outcomes(leaving, (0, 1), "up") == {(0, 3, 3, False): 1}


def test_two_way_portals_do_not_bounce():
    world = world_of("SP#Q.", tables='[cells.P]\nto = "Q"\n[cells.Q]\nto = "P"')
    assert outcomes(world, (0, 0), "right") == {(0, 3, 0, False): 1}
    assert outcomes(world, (0, 4), "left") == {(0, 1, 0, False): 1}


def test_without_a_start_any_floor_cell_is_one():
    assert world_of(".#.G").starts.tolist() == [0, 2]


@given(worlds())
def test_every_action_leads_somewhere_the_agent_can_be(world):
    for state in np.flatnonzero(world.acts):
        for action in range(len(world.actions(state))):
            found = mdp_of(world).outcomes(state, action)
            assert np.isclose(sum(outcome.probability for outcome in found), 1)
            assert all(outcome.events & 1 or world.acts[outcome.next_state] for outcome in found)
