"""What the panel says when there is no step to explain, and what it says in the editor."""

from tdtui.drawing.lines import Line, first_fitting, most_important, wrap
from tdtui.drawing.panels.equation import bare_rule
from tdtui.drawing.theme import Ink, Look, Paper
from tdtui.session.scene import Scene
from tdtui.session.wording import narration
from tdtui.world.edits import rules_of

BRUSH_KEYS = {"wall": "w", "floor": "f", "start": "s", "goal": "g", "hole": "h", "cliff": "c"}


def _notes(scene: Scene, width: int, look: Look) -> list[tuple[int, list[Line]]]:
    return [(2, wrap([look("Note: ", Ink.KEY), look(oddity)], width)) for oddity in scene.oddities]


def draw_welcome(scene: Scene, width: int, height: int, look: Look) -> list[Line]:
    world, session, settings = scene.world, scene.session, scene.now.settings
    rule = bare_rule(settings, look)
    rule = first_fitting([[look(f"{settings.label}:  ", Ink.DIM), *rule], rule], width)
    if session.is_presenting:
        return [[], rule]
    keys = [("space", "for one step"), ("f", "to fast-forward"), ("a", "for another algorithm")]
    if session.manual:
        keys[:2] = [("an arrow key", "to move")]
    prompt = [look("Press ")]
    for index, (key, does) in enumerate(keys):
        prompt += [look(key, Ink.KEY), look(f" {does}{'.' if index == len(keys) - 1 else ', '}")]
    about = "The world has changed. What was learnt is kept." if scene.now.step else world.description
    is_users = session.document.path is not None or not world.description
    reading = [
        look(f"Read as {world.shape[0]}×{world.shape[1]}: {narration.symbol_meanings(world)}.", Ink.DIM)
    ]
    return most_important(
        [
            (3, wrap([look(about)], width) if about else []),
            (4, wrap(reading, width) if is_users else []),
            *(_notes(scene, width, look) if is_users else []),
            (6, [[]]),
            (5, [rule]),
            (7, [[]]),
            (1, wrap(prompt, width)),
        ],
        height,
    )


def draw_editor(scene: Scene, width: int, height: int, look: Look) -> list[Line]:
    brush = scene.session.document.brush
    brushes = []
    for name, key in BRUSH_KEYS.items():
        paper = Paper.NOTICE if name == brush else Paper.PAGE
        brushes += [look(f"{key} ", Ink.KEY, paper), look(name, paper=paper), look("  ")]
    others = [
        ("n", "number"),
        ("^ > v <", "draw π"),
        ("*", "any way"),
        ("[ ]", "wind"),
        ("z", "size"),
        ("r", "rules"),
    ]
    keys = [part for key, does in others for part in (look(key, Ink.KEY), look(f" {does}  "))]
    rules = rules_of(scene.world)
    summary = "{}×{}, ".format(*scene.world.shape)
    summary += f"{rules['moves']} moves, step reward {rules['step-reward']:g}, slip {rules['slip']:.3g}."
    return most_important(
        [
            (1, wrap(brushes, width)),
            (1, wrap(keys, width)),
            (
                3,
                wrap(
                    [
                        look(
                            f"Arrows move; a key above paints there. Space or the mouse paints {brush}.",
                            Ink.DIM,
                        )
                    ],
                    width,
                ),
            ),
            *_notes(scene, width, look),
            (4, wrap([look(summary, Ink.DIM)], width)),
        ],
        height,
    )
