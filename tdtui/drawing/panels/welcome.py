"""What the panel says when there is no step to explain, and what it says in the editor."""

from tdtui.drawing.lines import Blocks, Line, first_fitting, most_important, wrap
from tdtui.drawing.palette import Background, Foreground
from tdtui.drawing.panels.equation import bare_rule
from tdtui.drawing.theme import Theme
from tdtui.session.scene import Scene
from tdtui.session.wording import narration
from tdtui.world.edits import rules_of

BRUSH_KEYS = {"wall": "w", "floor": "f", "start": "s", "goal": "g", "hole": "h", "cliff": "c"}


def _notes(scene: Scene, width: int, theme: Theme) -> Blocks:
    return [(2, wrap([theme("Note: ", Foreground.KEY), theme(oddity)], width)) for oddity in scene.oddities]


def about_the_world(scene: Scene, width: int, theme: Theme) -> Blocks:
    world = scene.world
    about = "The world has changed. What was learnt is kept." if scene.now.step else world.description
    blocks: Blocks = [(3, wrap([theme(about)], width) if about else [])]
    if scene.session.document.path is not None or not world.description:
        reading = f"Read as {world.shape[0]}×{world.shape[1]}: {narration.symbol_meanings(world)}."
        blocks += [(4, wrap([theme(reading, Foreground.DIM)], width)), *_notes(scene, width, theme)]
    return blocks


def _rule(scene: Scene, width: int, theme: Theme) -> Line:
    rule = bare_rule(scene.now.settings, theme)
    return first_fitting([[theme(f"{scene.now.settings.label}:  ", Foreground.DIM), *rule], rule], width)


def how_to_begin(scene: Scene, width: int, theme: Theme) -> Blocks:
    keys = [("space", "for one step"), ("f", "to fast-forward"), ("a", "for another algorithm")]
    if scene.session.shown.manual:
        keys[:2] = [("an arrow key", "to move")]
    prompt = [theme("Press ")]
    for index, (key, does) in enumerate(keys):
        prompt += [theme(key, Foreground.KEY), theme(f" {does}{'.' if index == len(keys) - 1 else ', '}")]
    return [(6, [[]]), (5, [_rule(scene, width, theme)]), (7, [[]]), (1, wrap(prompt, width))]


def draw_welcome(scene: Scene, width: int, height: int, theme: Theme) -> list[Line]:
    if scene.session.is_presenting:
        return [[], _rule(scene, width, theme)]
    return most_important(about_the_world(scene, width, theme) + how_to_begin(scene, width, theme), height)


def draw_editor(scene: Scene, width: int, height: int, theme: Theme) -> list[Line]:
    brush = scene.session.document.brush
    brushes = []
    for name, key in BRUSH_KEYS.items():
        background = Background.NOTICE if name == brush else Background.PAGE
        brushes += [
            theme(f"{key} ", Foreground.KEY, background),
            theme(name, background=background),
            theme("  "),
        ]
    others = [
        ("n", "number"),
        ("^ > v <", "draw π"),
        ("*", "any way"),
        ("[ ]", "wind"),
        ("z", "size"),
        ("r", "rules"),
    ]
    keys = [part for key, does in others for part in (theme(key, Foreground.KEY), theme(f" {does}  "))]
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
                        theme(
                            f"Arrows move; a key above paints there. Space or the mouse paints {brush}.",
                            Foreground.DIM,
                        )
                    ],
                    width,
                ),
            ),
            *_notes(scene, width, theme),
            (4, wrap([theme(summary, Foreground.DIM)], width)),
        ],
        height,
    )
