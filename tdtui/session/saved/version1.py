"""Bringing a saved run of format version 1 up to date.

That format kept each world as text. Some texts are read differently now, so they get their old meaning here.
"""

import re
from dataclasses import replace
from typing import Any

import tomlkit

from tdtui.session.saved.worlds import world_record
from tdtui.settings import find_setting
from tdtui.textfile import as_pasted
from tdtui.world.cells import Kind, built_in_cell, is_built_in, is_number
from tdtui.world.files.keys import WORLD_KEYS, Table, is_toml, read_toml
from tdtui.world.files.parse import drawing_in, world_from
from tdtui.world.model import Overrides


def upgraded(content: Any) -> Any:
    """Changes `content` in place."""
    worlds: list[Any] = []
    for run in content["runs"]:
        for holder in (run, *run["history"]):
            if "world" in holder:
                if holder["world"] not in worlds:
                    worlds.append(holder["world"])
                holder["world"] = worlds.index(holder["world"])
        _without_unused_epsilon(run)
    last = [
        holder["world"]
        for holder in (content["runs"][0], *content["runs"][0]["history"])
        if "world" in holder
    ][-1]
    document = {
        "world": last,
        "saved": last,
        "text": worlds[last].get("text", ""),
        "flags": vars(Overrides()),
    }
    return content | {"worlds": list(map(_world, worlds)), "document": document}


def _without_unused_epsilon(run: Any) -> None:
    """TD(0) and Monte Carlo never explored, whatever ε was."""
    settings = run["settings"]
    settings["control-epsilon"] = settings["epsilon"]
    if settings["algorithm"] in ("td0", "monte-carlo"):
        settings["epsilon"] = "0"
        for entry in run["history"]:
            entry.get("set", {}).pop(find_setting("epsilon").name, None)


def _world(record: Any) -> Any:
    if "text" not in record:
        return record
    text = (
        _with_new_symbols_as_floor(record["text"])
        if is_toml(record["text"])
        else _without_words(record["text"])
    )
    # Lines of one length were not read as a map whose floor is spaces. Uneven lines still aren't.
    lines = text.split("\n")
    padding = " " * max(map(len, lines))
    text = "\n".join(line + padding if index % 2 else line for index, line in enumerate(lines))
    rows = [list(row.cells) for row in drawing_in(text, "map", {}).rows]
    file = read_toml(text) if is_toml(text) else Table({"map": rows}, WORLD_KEYS, "")
    # Only `0` and `0.0` were floor. Any other number was a reward, unless it was declared.
    numbers = {symbol for row in rows for symbol in row if is_number(symbol)} - set(file.cells())
    cells = {each: f"{float(_reward(each)):+}" for each in numbers if not re.fullmatch(r"0(\.0*)?", each)}
    return world_record(replace(world_from(file, record["name"], Overrides(cells)), name=record["name"]))


def _reward(symbol: str) -> float:
    cell = built_in_cell(symbol, Kind.TERMINAL)
    return (cell and cell.reward) or 0.0


def _without_words(text: str) -> str:
    """A line of a bare map with a word in it was never a row."""
    if "[" in text and re.search(r"""\[\s*["'\[]""", text):
        return text
    lines = []
    for line in text.split("\n"):
        has_word = any(char.isalpha() and not is_built_in(char) and char not in "eE" for char in line)
        lines.append("A note here" if has_word and not line.startswith("sep=") else line)
    return "\n".join(lines)


def _with_new_symbols_as_floor(text: str) -> str:
    """A declared symbol such as `goal` was floor, unless its table gave a kind."""
    document = tomlkit.parse(as_pasted(text))
    tables: Any = next((document[key] for key in document if key.lower() == "cells"), {})
    for symbol, table in tables.items():
        if symbol.lower() in set(Kind) and "kind" not in map(str.lower, table):
            table["kind"] = "floor"
    return tomlkit.dumps(document)
