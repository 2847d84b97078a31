"""What the walk may do next. A move returns its words and its deed, or None where it cannot be made."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from tests.gui.driver import LEFT
from tests.gui.monkey.gestures import commands_in, controls_in, name_of, usable, work
from workbench.anonymize.leaks.leak import open_leaks
from workbench.gui.workspaces.release import tabs
from workbench.privacy.roles import Role


def next_move(walk):
    if dialog := QApplication.activeModalWidget():
        return _in_dialog(dialog, walk.random)
    window = walk.window
    if window.workspace is None and window.in_view is window.release and (move := _drop_a_file(walk)):
        return move
    if walk.only_release and window.in_view is not window.release and (move := _switch(walk, 0)):
        return move
    moves = ANYWHERE | (IN_RELEASE if window.in_view is window.release else ELSEWHERE)
    while not (move := walk.random.choices(list(moves), moves.values())[0](walk)):
        pass
    return move


def _in_dialog(dialog, random):
    luck, controls = random.random(), controls_in(dialog)
    default = [one for one in controls if isinstance(one, QPushButton) and one.isDefault()]
    if luck < 0.35 and default:
        return work(default[0], random)
    if luck < 0.9 and controls:
        return work(random.choice(controls), random)
    return f"{name_of(dialog)}: Escape", partial(QTest.keyClick, dialog, Qt.Key.Key_Escape)


def _any_control(place, walk):
    controls = controls_in(place)
    return work(walk.random.choice(controls), walk.random) if controls else None


def _in_view(walk):
    return _any_control(walk.window.in_view, walk)


def _in_message(walk):
    return _any_control(walk.random.choice((walk.window.message, walk.window.offer)), walk)


def _in_part(name):
    def move(walk):
        part = getattr(walk.window.workspace, name, None)
        return part and _any_control(part, walk)

    return move


def _in_tree(walk):
    hierarchy = getattr(walk.window.workspace, "hierarchy", None)
    return work(hierarchy.tree, walk.random) if hierarchy and usable(hierarchy.tree) else None


def _edit_tree(walk):
    hierarchy = getattr(walk.window.workspace, "hierarchy", None)
    return _from_menus([hierarchy.menu], walk) if hierarchy and usable(hierarchy.tree) else None


def _select_a_quasi_identifier(walk):
    space = walk.window.workspace
    if not (space and usable(space) and usable(view := space.columns.list)):
        return None
    if not (names := space.document.settings.columns_with_role(Role.QUASI, space.document.table.names)):
        return None
    name = walk.random.choice(names)
    return f"select {name}", partial(view.setCurrentItem, space.columns.items[name])


def _start_afresh(walk):
    """Random settings drift to where no release can be made, and little would then be exported."""
    space = walk.window.workspace
    stuck = space is None or (space.live.current and not space.live.result)
    return _drop(walk, walk.random.choice(walk.files.projects)) if stuck else None


def _answer_a_leak(walk):
    """Presses one of a leak's own buttons, which a control at random seldom is."""
    space = walk.window.workspace
    if not (space and usable(space) and space.live.current and open_leaks(space.live.current.leaks)):
        return None
    if space.tabs.currentIndex() != tabs.REVIEW:
        return "show the review", partial(space.tabs.setCurrentIndex, tabs.REVIEW)
    return _any_control(space.tabs.review, walk)


def _main_button(walk):
    button = walk.window.commands.main_button
    return work(button, walk.random) if usable(button) else None


def _trigger(action):
    return (f"command {action.text()}", action.trigger) if action.isEnabled() else None


def _command(name):
    def move(walk):
        return _trigger(getattr(walk.window.commands, name)) if walk.window.menuBar().isEnabled() else None

    return move


def _from_menus(menus, walk):
    if not menus or not walk.window.menuBar().isEnabled():
        return None
    commands = walk.window.commands
    # Closing is a move of its own, and the sample takes long to search.
    left_out = (commands.quit, commands.open_sample) if walk.brisk else (commands.quit,)
    actions = [action for action in commands_in(walk.random.choice(menus)) if action not in left_out]
    return _trigger(walk.random.choice(actions)) if actions else None


def _workspace_menu(walk):
    return _from_menus(walk.window.in_view.command_state().menus, walk)


def _any_menu(walk):
    return _from_menus([walk.window.menuBar()], walk)


def _switch(walk, position=None):
    bar = walk.window.commands.workspaces
    position = walk.random.randrange(bar.count()) if position is None else position
    click = partial(QTest.mouseClick, bar, LEFT, pos=bar.tabRect(position).center())
    return (f"workspace {bar.tabText(position)}", click) if usable(bar) else None


def _drop_a_file(walk):
    return _drop(walk, walk.files.any_file())


def _drop(walk, path):
    return f"drop {path.relative_to(walk.files.folder)}", partial(walk.window.open, path)


def _change_extract(walk):
    def deed():
        walk.files.change_extract()
        walk.window.in_view.came_into_view()

    return "another program rewrites an extract", deed


def _close_in_mid_job(walk):
    return ("close", walk.close_window) if walk.may_close and walk.busy else None


ANYWHERE = {
    _in_view: 14,
    _in_message: 6,
    _workspace_menu: 7,
    _any_menu: 2,
    _switch: 4,
    _drop_a_file: 2,
    _change_extract: 0.7,
    _close_in_mid_job: 0.6,
    _command("undo"): 7,
    _command("redo"): 14,
    _command("open"): 0.7,
    _command("save"): 1,
    _command("report"): 0.7,
}
IN_RELEASE = {
    _in_part("thresholds"): 16,
    _in_part("columns"): 7,
    _in_part("hierarchy"): 8,
    _select_a_quasi_identifier: 5,
    _in_tree: 14,
    _edit_tree: 14,
    _start_afresh: 8,
    _answer_a_leak: 30,
    _in_part("models"): 8,
    _in_part("tabs"): 6,
    _in_part("verdict"): 8,
    _command("export"): 12,
    _command("replace_data"): 0.7,
    _command("audit_release"): 1.5,
}
ELSEWHERE = {_in_view: 90, _main_button: 3, partial(_switch, position=0): 4}
