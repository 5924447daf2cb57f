"""Importing a Gymnasium env, if it can be simulated faithfully."""

import ast
import copy
import json
import math
import re
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.toy_text import CliffWalkingEnv, FrozenLakeEnv, TaxiEnv
from gymnasium.spaces import Discrete
from gymnasium.wrappers import OrderEnforcing, PassiveEnvChecker, RecordEpisodeStatistics, TimeLimit

from tdtui.errors import TdtuiError, printable, quoted
from tdtui.world import events
from tdtui.world.actions import DOWN, LEFT, RIGHT, UP, Action
from tdtui.world.dynamics import mdp_of
from tdtui.world.env import GridEnv
from tdtui.world.model import World
from tdtui.world.parse import parse_world
from tdtui.world.table import Table, checked, table_world

Env = gymnasium.Env[Any, Any]
TRIAL_STEPS = 3000
TRIAL_RESETS = 1000
_HARMLESS = (OrderEnforcing, PassiveEnvChecker, RecordEpisodeStatistics, TimeLimit)


def import_named(spec: str) -> World:
    """`FrozenLake-v1`, or with arguments, `FrozenLake-v1,map_name=8x8,is_slippery=False`."""
    name, _, arguments = spec.partition(",")
    name = next((known for known in gymnasium.registry if known.lower() == name.lower()), name)
    options = _options(arguments)
    try:
        with warnings.catch_warnings(action="ignore"):
            env = gymnasium.make(name, disable_env_checker=True, **options)
    except Exception as error:  # An env's constructor can raise anything.
        cause = (
            f"no such choice as {error}"
            if isinstance(error, KeyError)
            else str(error).partition(" was raised")[0]
        )
        raise TdtuiError(
            f"Gymnasium can't make it: {printable(cause)} Check the id and the arguments."
        ) from None
    return import_env(env)


def _options(arguments: str) -> dict[str, Any]:
    options = {}
    for argument in filter(None, re.split(r",\s*(?=\w+=)", arguments)):
        key, equals, text = argument.partition("=")
        if not equals:
            raise TdtuiError(f"the argument {quoted(argument)} needs a value, as in `is_slippery=False`.")
        try:
            options[key] = ast.literal_eval(
                text.capitalize() if text.lower() in ("true", "false", "none") else text
            )
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            options[key] = text
        if key.startswith(("is_", "fickle_pass")) and isinstance(options[key], str):
            raise TdtuiError(f"{quoted(key)} must be True or False, not {quoted(text)}.")
    options.pop("render_mode", None)
    return options


def _wrappers(env: Env) -> Iterator[Env]:
    while isinstance(env, gymnasium.Wrapper):
        yield env
        env = env.env


def time_limit(env: Env) -> int:
    limits = [each._max_episode_steps for each in _wrappers(env) if isinstance(each, TimeLimit)]
    return min(limits, default=1_000_000)


def env_name(env: Env) -> str:
    return env.spec.id if env.spec else type(env.unwrapped).__name__


def action_order(env: Env, world: World) -> tuple[Action, ...]:
    """What the env's action numbers mean in `world`."""
    return (
        (LEFT, DOWN, RIGHT, UP)
        if isinstance(env.unwrapped, FrozenLakeEnv) and not world.imported
        else world.moves
    )


def import_env(env: Env) -> World:
    if not isinstance(env, gymnasium.Env):
        raise TdtuiError(f"a world is a name, a path or a Gymnasium env, not {quoted(env)}.")
    inner = env.unwrapped
    wrappers = list(_wrappers(env))
    if isinstance(inner, GridEnv) and all(isinstance(each, _HARMLESS) for each in wrappers):
        return replace(inner.world, max_steps=min(inner.world.max_steps, time_limit(env)), source="")
    for what, space in (("observations", env.observation_space), ("actions", env.action_space)):
        if not isinstance(space, Discrete) or space.start:
            raise TdtuiError(
                f"its {what} are {quoted(space)}. A table needs them Discrete, and counted from 0."
            )
    if any(isinstance(each, gymnasium.RewardWrapper) for each in wrappers):
        raise TdtuiError("a wrapper changes its rewards, and `P` leaves that out. Remove it, or change `P`.")
    P = getattr(inner, "P", None)
    if P is None:
        raise TdtuiError(
            "it has no transition table `P`, so it can't be simulated. CheckedEnv can still watch it."
        )
    if getattr(inner, "fickle_passenger", False):
        raise TdtuiError("`P` leaves out the fickle passenger, so the numbers would be wrong. Turn that off.")
    try:
        trial = copy.deepcopy(env)
        trial.unwrapped.render_mode = None
        starts = _starts(trial)
        states, actions = (range(space.n) for space in (env.observation_space, env.action_space))  # type: ignore[attr-defined]
        table = checked([[P[s][a] for a in actions] for s in states], starts)
        _hold_to_table(trial, table, starts)
    except TdtuiError:
        raise
    except Exception as error:
        cause = printable(repr(error))
        raise TdtuiError(
            f"trying it out raised {cause}. `P[s][a]` must list (p, s′, r, terminated)."
        ) from None
    grid = _as_grid(env, time_limit(env))
    if grid and _agrees(grid, action_order(env, grid), table, starts):
        return grid
    return table_world(env_name(env), table, starts, time_limit(env), isinstance(inner, TaxiEnv))


def _starts(env: Env) -> list[int]:
    """Each start, listed in proportion to its chance."""
    weights = getattr(env.unwrapped, "initial_state_distrib", None)
    if weights is None:
        counts = Counter(int(env.reset(seed=seed)[0]) for seed in range(TRIAL_RESETS))
    else:
        shares = {s: Fraction(float(p)).limit_denominator(100_000) for s, p in enumerate(weights) if p > 0}
        scale = min(math.lcm(*(share.denominator for share in shares.values())), 100_000)
        counts = Counter({s: max(round(share * scale), 1) for s, share in shares.items()})
    common = math.gcd(*counts.values())
    return [s for s in sorted(counts) for _ in range(counts[s] // common)]


def _merged(outcomes: Any) -> Counter[tuple[int, float, bool]]:
    total: Any = Counter()
    for chance, s2, reward, ended in outcomes:
        total[int(s2), round(float(reward), 6), bool(ended)] += chance
    return total  # type: ignore[no-any-return]


def _hold_to_table(env: Env, table: Table, starts: list[int]) -> None:
    """Step the real env, wrappers and all, and refuse it if it does what `P` doesn't say."""
    seen: dict[tuple[int, int], list[Any]] = defaultdict(list)
    s = int(env.reset(seed=0)[0])
    is_faithful = s in starts
    for a in np.random.default_rng(0).integers(len(table[0]), size=TRIAL_STEPS).tolist():
        s2, reward, ended, cut_off, _ = env.step(a)
        seen[s, a].append((1, s2, reward, ended))
        s = int(env.reset()[0] if ended or cut_off else s2)
    # Random moves seldom find a rare reward. Envs in the style of Gymnasium's own can be put beside it.
    if getattr(env.unwrapped, "s", None) == s:
        by_reward = {
            outcome[2]: (s, a)
            for s, row in enumerate(table)
            for a, each in enumerate(row)
            for outcome in each
        }
        for s, a in list(by_reward.values())[:20] * 30:
            env.reset()
            env.unwrapped.s = s  # type: ignore[attr-defined]
            seen[s, a].append((1, *env.step(a)[:3]))
    for (s, a), outcomes in seen.items():
        chances, counts, tries = _merged(table[s][a]), _merged(outcomes), len(outcomes)
        # Hoeffding's bound puts a false alarm below one in a hundred million.
        far_off = any(
            abs(counts[key] - tries * chance) > 3.5 * math.sqrt(tries) for key, chance in chances.items()
        )
        if far_off or not is_faithful or not counts.keys() <= chances.keys():
            raise TdtuiError(
                f"action {a} in state {s} doesn't do what `P` says, so the numbers would be wrong. "
                "Remove any wrapper that changes observations or rewards, or put those dynamics in `P`."
            )


def _as_grid(env: Env, max_steps: int) -> World | None:
    """The lakes and the cliffs, as ordinary worlds that can explain their slips and be edited."""
    inner: Any = env.unwrapped
    if isinstance(inner, FrozenLakeEnv):
        rows = [row.tobytes().decode() for row in np.asarray(inner.desc)]
        outcomes = [
            o for s, row in inner.P.items() if "".join(rows)[s] in "SF" for each in row.values() for o in each
        ]
        pays = {"".join(rows)[s2].replace("S", "F"): float(reward) for _, s2, reward, _ in outcomes}
        first = inner.P["".join(rows).index("S")][0]
        slip, gamma, alpha = 1 - first[len(first) // 2][0], 0.99, 0.1
    elif isinstance(inner, CliffWalkingEnv):
        rows, pays = ["." * 12] * 3 + ["S" + "C" * 10 + "G"], {"F": -1.0, "G": -1.0}
        slip, gamma, alpha = 2 / 3 * inner.is_slippery, 1, 0.5
    else:
        return None
    tables = "".join(f"[cells.{symbol}]\nreward = {pays[symbol]}\n" for symbol in "GH" if symbol in pays)
    drawing = "\n".join(rows)
    return parse_world(
        f"name = {json.dumps(env_name(env))}\nmax_steps = {max_steps}\n"
        f"slip = {slip}\nstep_reward = {pays.get('F', 0)}\n"
        f'map = """\n{drawing}\n"""\n{tables}[learning]\nalpha = {alpha}\ngamma = {gamma}\n'
    )


def _agrees(world: World, order: tuple[Action, ...], table: Table, starts: list[int]) -> bool:
    def ours(s: int, action: Action) -> Counter[tuple[int, float, bool]]:
        outcomes = mdp_of(world).outcomes(s, world.moves.index(action))
        return _merged(
            (o.probability, o.next_state, o.reward, o.events & events.TERMINATED) for o in outcomes
        )

    if (len(world.layout), len(order), world.starts.tolist()) != (len(table), len(table[0]), starts):
        return False
    pairs = (
        (ours(s, action), _merged(table[s][a]))
        for s in np.flatnonzero(world.acts).tolist()
        for a, action in enumerate(order)
    )
    return all(abs(mine[key] - theirs[key]) < 1e-9 for mine, theirs in pairs for key in mine | theirs)
