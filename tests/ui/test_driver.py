"""A mistake in a Pilot test must fail that test, and say why."""

import pytest

from tdtui import TdtuiError
from tdtui.testing import open_app


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"do": "epsiode 5"}, "Did you mean `episode`"),
        ({"do": "step; expect V 3 0 99"}, "99"),
        ({"lesson": "td0", "alpha": 0.3}, "its own world and settings"),
        ({"watch": "nope.py"}, "cannot read it"),
    ],
)
async def test_a_bad_start_is_raised(arguments, said):
    with pytest.raises(TdtuiError, match=said):
        async with open_app(**arguments):
            pass


async def test_asking_for_what_is_not_there_is_raised():
    async with open_app() as app:
        with pytest.raises(TdtuiError, match="`Goal` is not on the screen"):
            await app.click_text("Goal")
        with pytest.raises(TdtuiError, match="off the grid"):
            app.cell_data(9, 9)
        with pytest.raises(TdtuiError, match="learner must be"):
            app.cell(0, 0, learner=1)
