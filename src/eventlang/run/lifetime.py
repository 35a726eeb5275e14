"""When a worker process ends."""

import os
import signal
import sys
import threading
import time


def follow_parent(parent: int) -> None:
    """End this process with its parent, and not before: alone, it would wait for tasks forever."""
    # Ctrl-C reaches the whole process group; the parent alone answers it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    from multiprocessing import parent_process

    if sys.platform == "win32" and (process := parent_process()):
        # There an orphan keeps its parent's id.
        process.join()
    else:
        while os.getppid() == parent:
            time.sleep(0.25)
    os._exit(1)
