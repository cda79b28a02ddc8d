"""Starting the sandbox's processes."""

import gc
import multiprocessing
import os
import signal
import socket
import weakref
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NoReturn

Work = Callable[[Connection], None]
Child = tuple[Connection, Callable[[], None]]  # the way to it, and what kills it


class Spawner:
    """Each child is a new Python."""

    def __init__(self, work: Work) -> None:
        self._work = work

    def child(self) -> Child:
        context: Any = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        process = context.Process(target=self._work, args=(theirs,), daemon=True)
        process.start()
        theirs.close()
        return ours, process.kill


class ForkServer:
    """A fork imports nothing anew, but is safe only in a process without threads.

    So this one is forked before there are any, and forks the children. Python's own would import everything again.
    """

    def __init__(self, work: Work) -> None:
        self._work = work
        self._start()

    def child(self) -> Child:
        ours, theirs = multiprocessing.Pipe()
        with theirs:
            if not (pid := self._ask(theirs)):  # it was killed
                self._end()
                self._start()
                pid = self._ask(theirs)
        if not pid:
            raise OSError("no process could be started to read pages")
        return ours, lambda: os.kill(pid, signal.SIGKILL)

    def _ask(self, pipe: Connection) -> int:
        with suppress(ConnectionError):
            socket.send_fds(self._socket, [b"+"], [pipe.fileno()])
            return int.from_bytes(self._socket.recv(8))
        return 0

    def _start(self) -> None:
        self._socket, theirs = socket.socketpair()
        if not (pid := os.fork()):
            _run_and_exit(lambda: self._serve(theirs))
        theirs.close()
        self._end = weakref.finalize(self, _end, self._socket, pid)

    def _serve(self, parent: socket.socket) -> None:
        _leave_parent(parent.fileno())
        children: set[int] = set()
        with suppress(OSError):
            while descriptors := socket.recv_fds(parent, 1, 1)[1]:
                children -= {os.waitpid(each, os.WNOHANG)[0] for each in children}
                with Connection(descriptors[0]) as pipe:
                    if not (pid := os.fork()):
                        parent.close()
                        _run_and_exit(lambda: self._work(pipe))
                children.add(pid)
                parent.sendall(pid.to_bytes(8))
        for pid in children:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)


def _run_and_exit(work: Callable[[], None]) -> NoReturn:
    try:
        work()
    finally:
        os._exit(0)


def _end(server: socket.socket, pid: int) -> None:
    server.close()
    with suppress(ChildProcessError):
        os.waitpid(pid, 0)


def _leave_parent(kept: int) -> None:
    """A fork holds its parent's locks and sockets open, and shares its signal handlers."""
    gc.freeze()
    signal.set_wakeup_fd(-1)
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for number in (signal.SIGINT, signal.SIGTERM):  # when they go to the whole group, running checks may still end
        signal.signal(number, signal.SIG_IGN)
    # Some builds of Python close a range by trying each number in it.
    for descriptor in [int(each.name) for each in Path("/proc/self/fd").iterdir()]:
        if descriptor > 2 and descriptor != kept:
            with suppress(OSError):  # the listing's own
                os.close(descriptor)
