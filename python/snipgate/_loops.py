"""The event loop on which async callbacks run when their caller is not async."""

from __future__ import annotations

import asyncio
import os
import threading

# By the calling thread if that runs one of these loops, since it blocks that one, or else by None.
_loops: dict[threading.Thread | None, asyncio.AbstractEventLoop] = {}
_threads: set[threading.Thread] = set()


def background_loop() -> asyncio.AbstractEventLoop:
    """It lasts, because a client's connections belong to the loop that opened them."""
    caller = threading.current_thread()
    key = caller if caller in _threads else None
    if key not in _loops:
        loop = asyncio.new_event_loop()
        if _loops.setdefault(key, loop) is loop:
            thread = threading.Thread(target=loop.run_forever, name="snipgate-loop", daemon=True)
            _threads.add(thread)
            thread.start()
        else:
            loop.close()
    return _loops[key]


os.register_at_fork(after_in_child=_loops.clear)
