"""Looking at the processes that a test has started."""

import psutil


def descendants(pid):
    return psutil.Process(pid).children(recursive=True)


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
