"""Each write is killed, starved of room and refused, on Linux.

    python -m tests.robustness.mishaps [NAME ...]

Every try is a fork of this one warm process. It prints what went wrong, and then the count of tries.
"""

import argparse
import errno
import gc
import io
import json
import os
import resource
import signal
import sys
import tempfile
import tomllib
import traceback
from contextlib import chdir, redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from random import Random

from tests.robustness.writes import WRITES, prepare
from tests.support import snapshot
from workbench.cli.main import run
from workbench.core.errors import WorkbenchError
from workbench.core.files import temp
from workbench.core.files.atomic import atomic_write

_CHANGES = ("os.link", "os.rename", "os.remove", "os.chmod", "os.mkdir", "os.fsync")
_BAD_INPUT = 2


def _perform(name):
    """The exit code, and what was said on the error stream."""
    action = WRITES[name].action
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said:
        try:
            code = run(action.split()) if isinstance(action, str) else action() or 0
        except WorkbenchError as error:
            return _BAD_INPUT, str(error)
    return code, said.getvalue()


def _at_each_step(react):
    """A step is any call that changes a folder or a file's standing. `react` comes just before it."""
    steps, sync = [], os.fsync

    def hook(event, arguments):
        opens = event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR) and arguments[0] != os.devnull
        if (opens and not isinstance(arguments[0], int)) or event in _CHANGES:
            steps.append([event, *map(str, arguments[:2])])
            react(len(steps) - 1)

    os.fsync = lambda descriptor: (sys.audit("os.fsync"), sync(descriptor))
    sys.addaudithook(hook)
    return steps


def _kill(at, step):
    if step == at:
        os.kill(os.getpid(), signal.SIGKILL)


def _fail(code, at, step):
    if step == at:
        raise OSError(code, os.strerror(code))


def _fill(room, _step):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def _in_child(name, react):
    """The exit code, the errors and the steps; or None if it was killed."""
    reading, writing = os.pipe()
    if not (child := os.fork()):
        try:
            steps = _at_each_step(react)
            os.write(writing, json.dumps([*_perform(name), steps]).encode())
        except BaseException:
            os.write(writing, json.dumps([3, traceback.format_exc(), []]).encode())
        finally:
            os._exit(0)
    os.close(writing)
    with os.fdopen(reading) as pipe:
        told = pipe.read()
    os.waitpid(child, 0)
    return json.loads(told) if told else None


def _files():
    # Locks are empty, and stay.
    return {str(path): content for path, content in snapshot(Path()).items() if path.suffix != ".lock"}


def _reset(files):
    for path in snapshot(Path()):
        path.unlink()
    for name, content in files.items():
        Path(name).write_bytes(content)
        Path(name).chmod(0o600)


def _whole(content, name, old, new):
    """Keys, times and noise differ from run to run, so a new file is told by its size, lines or ending."""
    if content == old.get(name) or content == new.get(name):
        return True
    if name.endswith(".ledger"):
        return content.endswith(b"\n}\n")
    if name.endswith(".toml") and name in old and name in new:
        # An export notes its record and its key in the project one after the other.
        before, now, after = (tomllib.loads(each.decode()) for each in (old[name], content, new[name]))
        if before.keys() < now.keys() < after.keys():
            return all(now[key] == before[key] for key in before)
    like = new.get(name) or next((new[n] for n in new if Path(n).parent == Path(name).parent != Path()), None)
    if (
        like
        and name.endswith(".csv")
        and content.endswith(b"\n")
        and content.count(b"\n") == like.count(b"\n")
    ):
        return True
    return like is not None and abs(len(content) - len(like)) <= len(like) / 10


def _judge(name, old, new, told, named):
    now = _files()
    aside = {file: now.pop(file) for file in list(now) if file.endswith(".earlier")}
    if left := [file for file in now if file.endswith(".draft")]:
        written = [now[file] for file in left if now[file]]
        if not named and not all(any(_whole(draft, file, {}, new) for file in new) for draft in written):
            yield "part of a draft was left"
        for file in left:
            with atomic_write(Path(file).with_name("next")):
                del now[file]
            if Path(file).exists():
                yield "a dead draft outlived the next write"
    yield from (f"{file} is stray or in part" for file in now if not _whole(now[file], file, old, new))
    yield from (f"{file} is lost" for file in old if file not in now and old[file] not in aside.values())
    if told is None:
        return
    code, said, _steps = told
    if code not in (0, _BAD_INPUT) or (
        code and not any(Path(file).name in said for file in [*new, "workbench"])
    ):
        yield f"exit {code}: {said[-300:]}"
    if code and (left or aside):
        yield "a failure left files behind"
    # What only helps may be missing, but not what was asked for.
    asked = [file for file in new if new[file] != old.get(file) and "ledgers" not in file]
    if not code and not WRITES[name].quiet and any(now.get(file) == old.get(file) for file in asked):
        yield "a failure went untold"


def problems(name, tries, named, random):
    """One list for each try, of all the tries there are or of so many."""
    prepare(name)
    old = _files()
    # In this process, so that no fork has to import what it needs, nor to collect its garbage.
    _perform(name)
    _reset(old)
    gc.freeze()
    code, said, steps = _in_child(name, lambda _step: None)
    new = _files()
    assert code == 0 and new != old, said
    folder = str(Path.cwd())
    outside = [
        s
        for s in steps
        if s[0] == "open" and s[1].startswith("/") and not s[1].startswith((folder, "/proc/self/fd/"))
    ]
    yield "untroubled", [f"wrote {step[1]}" for step in outside if "__pycache__" not in step[1]]
    sizes = {len(content) for file, content in new.items() if content != old.get(file)}
    kinds = [
        [partial(_kill, at) for at in range(len(steps))],
        [partial(_fail, (errno.EACCES, errno.ENOSPC)[at % 2], at) for at in range(len(steps))],
        [
            partial(_fill, room)
            for room in sorted({0, *(int(size * part) for size in sizes for part in (0.5, 0.85))})
        ],
    ]
    for kind in kinds:
        for react in random.sample(kind, min(tries, len(kind))) if tries else kind:
            _reset(old)
            told = _in_child(name, react)
            yield f"{react.func.__name__}{react.args}", list(_judge(name, old, new, told, named))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(WRITES))
    parser.add_argument("--tries", type=int, default=0, help="of each mishap for each write, and not all")
    parser.add_argument("--named", action="store_true", help="as on a drive that has no unnamed files")
    options, count = parser.parse_args(), 0
    if options.named:
        temp._open_unnamed = lambda _folder: None
    for name in options.names:
        with tempfile.TemporaryDirectory() as folder, chdir(folder):
            os.environ["XDG_CONFIG_HOME"] = folder
            for mishap, found in problems(name, options.tries, options.named, Random(name)):
                count += 1
                for problem in found:
                    print(f"{name}, {mishap}: {problem}", flush=True)
    print(count, "tries")


if __name__ == "__main__":
    main()
