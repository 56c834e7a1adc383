"""Work beside the executor, which must stay free for TF, images and lifecycle calls.

rclpy's MultiThreadedExecutor would cost each message several turns of the interpreter's lock, and bounds no queue.
"""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager

Job = Callable[[], object]
Guard = Callable[[], AbstractContextManager[None]]  # deals with what a job raises


class Worker:
    """Runs jobs one at a time, in order, so what only they touch needs no lock."""

    def __init__(self, guard: Guard) -> None:
        self.stopping = threading.Event()  # a long job should look at this
        self._guard, self._changed = guard, threading.Condition()
        self._jobs: deque[Job] = deque()
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def soon(self, job: Job) -> None:
        """Asking again for a job that has not begun adds nothing."""
        with self._changed:
            if job not in self._jobs:
                self._jobs.append(job)
                self._changed.notify()

    def stop(self) -> None:
        """Waits for the job in hand, and drops the others."""
        with self._changed:
            self.stopping.set()
            self._changed.notify()
        self._thread.join()

    def _work(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._jobs or self.stopping.is_set())
                if self.stopping.is_set():
                    return
                job = self._jobs.popleft()
            with self._guard():
                job()


class Pulse:
    """Runs a job each `period` seconds, however busy the executor and the worker are."""

    def __init__(self, period: float, job: Job, guard: Guard) -> None:
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._beat, args=(period, job, guard), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _beat(self, period: float, job: Job, guard: Guard) -> None:
        while not self._stopping.wait(period):
            with guard():
                job()
