"""A few workers that share the requests, and are replaced when one has to be stopped."""

import logging
import threading
from collections.abc import Sequence
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Self

from workings.core.errors import WorkingsError
from workings.core.progress import log
from workings.web.sharing import in_opening_order, shares_of_others
from workings.web.tasks import Limits, Task, UnfinishedError
from workings.web.worker import Worker
from workings.web.worker_main import warm_model, warm_routes

_SLOW_SECONDS = 1.0


@dataclass(eq=False)
class _Job:
    task: Task
    future: Future[Any] = field(default_factory=Future)  # it stays pending, so that it can be cancelled at any time
    is_warm_up: bool = False


@dataclass(eq=False)
class _Seat:
    """The place of one worker, and of those that replace it."""

    sources: list[str]
    names: list[str] = field(default_factory=list)
    cold: list[str | None] = field(default_factory=list)  # the models yet to be warmed up. None is the routes.
    worker: Worker | None = None
    job: _Job | None = None
    is_free: bool = False


class Pool:
    """Does tasks under limits, within a `with` block. Entering opens the models, and raises if one cannot be opened.

    The first worker opens all the models. The others open those that are worth a second copy.
    """

    def __init__(self, sources: Sequence[str], limits: Limits, route_modules: Sequence[str] = ()) -> None:
        self._route_modules = route_modules
        self._seats = [_Seat(in_opening_order(sources))]
        self._limits = limits
        self._waiting: list[_Job] = []
        self._slow_sorts: set[object] = set()
        self._change = threading.Condition()
        self._first_opening: Future[int] = Future()  # gives the bytes that the first worker then holds
        self._is_closed = False

    def __enter__(self) -> Self:
        try:
            self._start(self._seats[0])
            while not self._first_opening.done():
                with suppress(TimeoutError):  # on Windows, Ctrl-C cannot end a wait
                    self._first_opening.exception(timeout=0.1)
            for share in shares_of_others(self._seats[0].sources, self._first_opening.result()):
                self._seats.append(_Seat(share))
                self._start(self._seats[-1])
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        with self._change:
            self._is_closed = True
            self._change.notify_all()
        for seat in self._seats:
            if seat.worker:
                seat.worker.kill()

    @property
    def names(self) -> list[str]:
        return self._seats[0].names

    def submit(self, task: Task) -> Future[Any]:
        """Cancelling the future drops a task that waits, and stops one that runs once it has had its grace."""
        job = _Job(task)
        with self._change:
            self._waiting.append(job)
            self._change.notify_all()
        return job.future

    def _start(self, seat: _Seat) -> None:
        threading.Thread(target=self._attend, args=(seat,), daemon=True).start()

    def _attend(self, seat: _Seat) -> None:
        """A seat's thread. A worker that dies in warming up is not replaced until a request needs it."""
        if seat is self._seats[0]:
            try:
                self._first_opening.set_result(self._replace_worker(seat).memory())
            except Exception as error:
                self._first_opening.set_exception(error)
                return
        else:
            self._try_to_fill(seat)
        while job := self._next_job(seat):
            self._finish(seat, job)
            seat.job = None
            if not job.is_warm_up:
                self._try_to_fill(seat)

    def _try_to_fill(self, seat: _Seat) -> None:
        with suppress(UnfinishedError, OSError):  # the next request tries again, and tells its page
            self._living_worker(seat)

    def _replace_worker(self, seat: _Seat) -> Worker:
        if seat.worker:
            seat.worker.kill()
        with self._change:
            if self._is_closed:
                raise UnfinishedError("The server is stopping.", 503)
            seat.cold = []
            seat.worker = worker = Worker()
        try:
            names = worker.open(seat.sources, logging.ERROR if self._first_opening.done() else log.getEffectiveLevel())
        except Exception:
            worker.kill()
            raise
        with self._change:
            seat.names, seat.cold = names, [None, *names]
        return worker

    def _living_worker(self, seat: _Seat) -> Worker:
        if seat.worker and seat.worker.is_alive:
            return seat.worker
        try:
            return self._replace_worker(seat)
        except WorkingsError as error:
            log.error("%s", error)
            raise UnfinishedError("The server can no longer open its models.", 500) from None

    def _finish(self, seat: _Seat, job: _Job) -> None:
        try:
            result = self._do(seat, job)
        except Exception as error:
            with suppress(InvalidStateError):  # it was cancelled
                job.future.set_exception(error)
        else:
            with suppress(InvalidStateError):
                job.future.set_result(result)

    def _do(self, seat: _Seat, job: _Job) -> Any:
        def check(seconds: float, memory: int) -> None:
            if seconds > _SLOW_SECONDS:
                self._slow_sorts.add(job.task.sort)
            self._limits.enforce(seconds, memory, is_wanted=not job.future.cancelled())

        worker, task = self._living_worker(seat), job.task
        if task.model in seat.cold:
            with self._change:
                seat.cold.remove(task.model)
            with suppress(UnfinishedError):  # a fault that matters will show in the request itself
                worker.do(self._warm_up(task.model))
        if job.is_warm_up or job.future.cancelled():
            return None
        try:
            return worker.do(task, check)
        finally:
            if worker.seconds <= _SLOW_SECONDS:
                self._slow_sorts.discard(task.sort)

    def _next_job(self, seat: _Seat) -> _Job | None:
        """None when the pool has closed."""
        with self._change:
            seat.job, seat.is_free = None, True
            self._change.notify_all()
            while not self._is_closed:
                if job := self._take_request(seat) or self._take_warm_up(seat):
                    seat.job, seat.is_free = job, False
                    self._change.notify_all()
                    return job
                self._change.wait()
        return None

    def _take_request(self, seat: _Seat) -> _Job | None:
        self._waiting = [job for job in self._waiting if not job.future.cancelled()]
        for job in self._waiting:
            if self._seat_for(job.task) is seat:
                self._waiting.remove(job)
                return job
        return None

    def _take_warm_up(self, seat: _Seat) -> _Job | None:
        """One worker warms up at a time, so the others stay free, and find its kernels in the cache."""
        is_another_warming = any(other.job and other.job.is_warm_up for other in self._seats)
        if is_another_warming or not seat.cold or not (seat.worker and seat.worker.is_alive):
            return None
        return _Job(self._warm_up(seat.cold[0]), is_warm_up=True)

    def _seat_for(self, task: Task) -> _Seat | None:
        """A free one with the task's models. A warm one is best, then one that has no model to itself."""
        able = [seat for seat in self._seats if self._has_models(seat, task)]
        free = [seat for seat in able if seat.is_free]
        if not free or self._would_block_quick_work(task, able):
            return None
        return min(free, key=lambda seat: (task.model in seat.cold, len(seat.sources)))

    def _has_models(self, seat: _Seat, task: Task) -> bool:
        if task.takes_all_models:
            return seat.sources == self._seats[0].sources
        return task.model is None or task.model in seat.names

    def _would_block_quick_work(self, task: Task, able: list[_Seat]) -> bool:
        """The last of these workers is not for a sort of task that was slow last time, or that is still being done."""
        running = [seat.job.task.sort for seat in able if seat.job]
        if task.sort not in self._slow_sorts and task.sort not in running:
            return False
        held_up = sum(sort in self._slow_sorts or sort == task.sort for sort in running)
        return held_up >= max(len(able) - 1, 1)

    def _warm_up(self, model: str | None) -> Task:
        return Task(warm_routes, (self._route_modules,)) if model is None else Task(warm_model, model=model)
