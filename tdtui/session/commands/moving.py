"""Commands that move through time."""

from tdtui.errors import TdtuiError, by_name, look_up
from tdtui.jobs import Job
from tdtui.quantities import whole
from tdtui.runs.run import FOREVER
from tdtui.session.commands.registry import cell_named, command
from tdtui.session.group import Unit
from tdtui.session.pace import Mode, parse_speed
from tdtui.session.session import Session
from tdtui.session.view_state import Panel


def travelling(session: Session, step: int, episode: int = FOREVER) -> Job[None]:
    session.work.pause()
    run, by_step = session.run, step < FOREVER
    goal = step if by_step else episode
    activity, first = f"going to {'step' if by_step else 'episode'} {goal:,}", None
    for _ in session.group.seeking(step, episode):
        done = run.steps if by_step else run.episodes
        first = done if first is None else first
        session.work.report(activity, (done - first) / max(goal - first, 1))
        yield


@command("step [N]")
def step(session: Session, count: str = "1") -> Job[None]:
    """Take one transition, or N"""
    group = session.group
    return travelling(session, *group.limits(min(group.count(session.run) + whole(count, "N"), FOREVER - 1)))


@command("back [N]")
def back(session: Session, count: str = "1") -> Job[None]:
    """Undo one transition, or N"""
    group, run = session.group, session.run
    done = group.count(run)
    if group.unit is Unit.EPISODE and run.now.is_mid_episode:
        done += 1
    return travelling(session, *group.limits(max(done - whole(count, "N"), 0)))


@command("episode [N]")
def episode(session: Session, count: str = "1") -> Job[None]:
    """Finish this episode, or N episodes"""
    if (episodes := whole(count, "N")) > 0:
        yield from travelling(session, FOREVER, min(session.run.episodes + episodes, FOREVER - 1))


@command("goto [step|episode] N", ["step", "episode", "start", "end"])
def goto(session: Session, what: str, count: str | None = None) -> Job[None]:
    """Go to a step, the end of an episode, the start, or the end of all that has happened"""
    if count is None:
        ends = {"start": 0, "end": session.run.history.horizon}
        return travelling(session, ends[what.lower()] if what.lower() in ends else whole(what, "the step"))
    if look_up(what, by_name(Unit), "unit") is Unit.STEP:
        return travelling(session, whole(count, "the step"))
    return travelling(session, FOREVER, whole(count, "the episode"))


@command("why [ROW COL]")
def why(session: Session, *cell: str) -> Job[None]:
    """Go back to the update that last changed a cell"""
    state = session.world.standing_state(*cell_named(session, cell))
    changed_at = int(session.run.now.changed_at[state])
    place = session.world.place(state)
    if not changed_at:
        raise TdtuiError(f"no update has changed {place} yet. It still has its initial value.")
    yield from travelling(session, changed_at)
    session.show(panel=Panel.STEP)
    session.say(f"This update last changed {place}. Press End to return.")


@command("wrong")
def wrong(session: Session) -> Job[None]:
    """Go to the next wrong update of a watched program"""
    watched, now = session.watched, session.run.steps
    if watched is None:
        raise TdtuiError("this is tdtui's own loop. To have yours checked, run `tdtui watch FILE`.")
    session.work.pause()
    for numbers in watched.recording.wrong_steps(now) if watched.verdict.wrong else ():
        if len(numbers):
            yield from travelling(session, int(numbers[0]))
            session.show(panel=Panel.STEP)
            return
        yield
    if watched.verdict.wrong:
        session.say("No later update is wrong. Home goes back to the start.")
    elif shown_at := watched.first_mistake_step:
        yield from travelling(session, shown_at)
        session.say("No update is wrong. This step shows the mistake that the verdict names.")
    else:
        session.say("No update is wrong so far." if watched.is_running else "No wrong update was found.")


@command("play")
def play(session: Session) -> None:
    """Play, or pause"""
    session.work.pace.toggle(Mode.PLAYING)
    session.notice = None  # After `speed 10; play`, it would still say how to play.


@command("fast")
def fast(session: Session) -> None:
    """Fast-forward, or stop"""
    session.work.pace.toggle(Mode.FAST)


@command("pause")
def pause(session: Session) -> None:
    """Stop whatever is running"""
    session.work.pause()


@command("speed N|max|up|down", ["up", "down", "1", "100", "max"], only_shows=True)
def speed(session: Session, rate: str) -> None:
    """Set how many steps a second `play` takes"""
    if notches := {"up": 1, "down": -1}.get(rate.lower()):
        session.work.pace.shift(notches)
    else:
        session.work.pace.speed = parse_speed(rate)
    if session.work.pace.mode is Mode.PAUSED:
        shown = (
            "full speed"
            if session.work.pace.speed == float("inf")
            else f"{session.work.pace.speed:,.0f} a second"
        )
        session.say(f"Press p to play at {shown}.")
