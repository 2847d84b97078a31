"""The long walk: `python -m tests.gui.monkey [--actions N] [--seed N] [--only-release]`."""

import argparse
import faulthandler
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description="Walk through the window at random.")
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only-release", action="store_true", help="leave any other workspace at once")
    arguments = parser.parse_args()
    folder = Path(tempfile.mkdtemp(prefix="walk-")).resolve()
    # The language is chosen on import, and the user's own settings stay untouched.
    os.environ.update(LANGUAGE="en", XDG_CONFIG_HOME=str(folder / "configuration"))
    if sys.platform == "linux" and not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from tests.gui.monkey.walker import Walk
    from workbench.gui.application import start_application

    QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    start_application()
    faulthandler.enable()
    print(
        f"Seed {arguments.seed}. After a crash, the last actions are in {folder / 'actions.log'}", flush=True
    )
    with (folder / "actions.log").open("w", encoding="utf-8", buffering=1) as log:

        def tell(line):
            print(line, file=log)
            if line.startswith(("#", "!")):
                print(line, flush=True)

        walk = Walk(arguments.seed, folder, brisk=False, only_release=arguments.only_release, tell=tell)
        start = time.monotonic()
        walk.run(arguments.actions)
    print(*(f"{name}: {count}" for name, count in walk.counts.items()), sep="\n")
    print(f"{time.monotonic() - start:.0f} s, failures: {len(walk.failures)}", *walk.failures[-1:], sep="\n")
    if not walk.failures:
        shutil.rmtree(folder)
    return bool(walk.failures)


if __name__ == "__main__":
    sys.exit(main())
