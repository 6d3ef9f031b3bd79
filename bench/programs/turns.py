"""Runs a peer's workloads, of which one may fail without the others.

With --wait, all are set up and compiled first, and timed once a line has come on standard input. So several
processes can compile side by side, and still be timed in turn.
"""

import gc
import sys
import traceback
from collections.abc import Callable
from typing import Any


def take_turns(
    works: list[Any], prepare: Callable[[Any], Callable[[], None]], free: Callable[[], Any]
) -> int:
    """`prepare` returns the function that times its workload. Returns the exit status."""
    failed = False

    def attempt(action: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal failed
        try:
            return action(*arguments)
        except Exception:
            traceback.print_exc(limit=-2)
            failed = True
        finally:
            sys.stdout.flush()
            gc.collect()
            free()

    prepared = (attempt(prepare, work) for work in works)
    if "--wait" in sys.argv:
        prepared = (measure for measure in list(prepared))
        print("ready all", flush=True)
        sys.stdin.readline()
    for measure in filter(None, prepared):
        attempt(measure)
        del measure
    return failed
