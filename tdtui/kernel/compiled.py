"""Compiles the kernel's own functions with Numba. No other module imports Numba."""

import inspect
import os
import pickle
import sys
from collections.abc import Callable, Sequence
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
from numba.core.compiler_lock import global_compiler_lock
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload, register_jitable

from tdtui.algorithms import rules
from tdtui.algorithms.exploration import bits, catalogue
from tdtui.kernel import cache, forced, seeds, tables  # noqa: F401 (their functions are registered below)
from tdtui.kernel.data import Learner, Variant
from tdtui.kernel.loop import take_steps

# The kernel allocates nothing, so it can do without reference counts.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INLINED = {**_OPTIONS, "forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
Function = Callable[..., Any]


def _switch(cases: Sequence[tuple[int, Function]]) -> Function:
    """A function that calls the case with a given number. Numba can't look a function up in a list."""
    (number, case), is_last = cases[0], len(cases) == 1
    others = case if is_last else _switch(cases[1:])

    def last(wanted: int, arguments: Any) -> Any:
        assert wanted == number
        return case(arguments)

    def first(wanted: int, arguments: Any) -> Any:
        return case(arguments) if wanted == number else others(wanted, arguments)

    return _inlined(last if is_last else first)


def _inlined(function: Function) -> Function:
    return register_jitable(**_INLINED)(function)  # type: ignore[no-any-return]


def _case(function: Function) -> Function:
    return _inlined(lambda arguments: function(*arguments))


def _rule_case(rule: Function, learns_q: bool) -> Function:
    if learns_q:
        return _inlined(lambda each: rule(each[0].Q, each[1], each[2], each[3]))
    return _inlined(lambda each: rule(each[0].V, each[1], each[2], each[3]))


@intrinsic  # type: ignore[untyped-decorator]
def _ones(typing_context: Any, bits: Any) -> Any:
    return bits(bits), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


def _unrolled(function: Function) -> Function:
    """A function of Q and s, with a second copy for rows of four actions. In that one the loops disappear."""
    body = numba.njit(inline="always", **_OPTIONS)(function)

    def of_four(Q: Any, s: int) -> Any:
        assert Q.shape[1] == 4
        return body(Q, s)

    copy = _inlined(of_four)
    return lambda Q, s: copy(Q, s) if Q.shape[1] == 4 else body(Q, s)


_rules = _switch(
    [(n, _rule_case(each.rule, each.learns_q)) for n, each in enumerate(tables.IN_ORDER) if each.rule]
)
_choices = _switch([(n, _case(way.choose)) for n, way in enumerate(catalogue.WAYS)])
_means = _switch([(n, _case(way.mean_value)) for n, way in enumerate(catalogue.WAYS)])

# What is spelt differently for the compiler: single instructions, and looking a record's function up.
_REPLACEMENTS: dict[Function, Function] = {
    bits.lowest_bit: lambda bits: trailing_zeros(bits),
    bits.count_bits: lambda bits: _ones(bits),
    bits.remainder: lambda draw, count: np.int64(np.uint32(draw) % np.uint32(count)),
    rules.max_value: _unrolled(rules.max_value),
    tables.greedy_actions: _unrolled(tables.greedy_actions),
    tables.apply_rule: lambda rule, tables, t, alpha, gamma: _rules(rule, (tables, t, alpha, gamma)),
    catalogue.choose: lambda behaviour, Q, s, greedy, actions, draw: _choices(
        behaviour.way, (behaviour.level, Q, s, greedy, actions, draw)
    ),
    catalogue.mean_value: lambda behaviour, Q, s: _means(behaviour.way, (behaviour.level, Q, s)),
}


def _register(function: Function) -> None:
    if replacement := _REPLACEMENTS.get(function):
        overload(function, jit_options=_INLINED, strict=False)(lambda *types: replacement)
    else:
        _inlined(function)


for _name, _module in list(sys.modules.items()):
    if _name.startswith(("tdtui.algorithms.", "tdtui.kernel.")) and _name != __name__:
        for _, _function in inspect.getmembers(_module, inspect.isfunction):
            if _function.__module__ == _name:
                _register(_function)


def compile_loop(loop: Function, variant: Variant | None, arguments: tuple[object, ...]) -> Any:
    """For arguments of the same types as these. With a variant, it is `take_steps` for that alone, with no watch."""
    constants: Any = variant and tuple(variant)

    def specialised(learner: Any, memory: Any, watch: Any, progress: Any, draws: Any, last: Any) -> Any:
        fixed = Learner(Variant(*constants), learner.world, learner.tables, learner.rates, learner.log)
        return take_steps(fixed, memory, None, progress, draws, last)

    entry, signature = specialised if variant else loop, tuple(map(numba.typeof, arguments))

    def build(folder: str | None) -> Any:
        # Vectorising a loop over a few actions only slows it. Numba takes both settings from globals.
        with global_compiler_lock, patch.multiple(numba.config, CACHE_DIR=folder or "", LOOP_VECTORIZE=0):
            return numba.njit([signature], cache=folder is not None, nogil=True, **_OPTIONS)(entry)

    return cache.through_cache(cache.folder_of(loop, variant, arguments), build)


def compile_into_cache() -> None:
    """For a process of its own, whose standard input says what to compile."""
    request, gives_way = pickle.load(sys.stdin.buffer)
    if gives_way and hasattr(os, "nice"):
        os.nice(max(10 - os.nice(0), 0))
    compile_loop(*request)
