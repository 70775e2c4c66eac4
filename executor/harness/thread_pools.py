"""Sizes the libraries' pools of threads to the policy's cores.

No thread survives a fork, so pools that start as their library loads stay at one thread in the
parent, and grow in the child.
"""

import ctypes
import os
import sys
from _thread import allocate_lock
from collections.abc import Iterator
from functools import partial
from types import SimpleNamespace
from typing import Any

from . import confine, imports

# Those that start their threads at first use.
LAZY_POOLS = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "BLIS_NUM_THREADS"),
    *("POLARS_MAX_THREADS", "RAYON_NUM_THREADS", "ARROW_IO_THREADS"),
)
# A parent leaves these to its children: once refused a thread, they never load in that process.
START_THREADS_AS_THEY_LOAD = ("duckdb", "polars")
OPENBLAS_SETTERS = [
    f"{prefix}openblas_set_num_threads{suffix}"
    for prefix in ("", "scipy_")
    for suffix in ("", "64_", "_64")
]
M_ARENA_MAX = -8
# Other libraries start a thread for each core that they can see. With fewer than this in sight,
# runs would too often be held to the same cores while others are idle.
LEAST_IN_SIGHT = 8

cores = 1


class LinkMap(ctypes.Structure):
    """An entry of the loader's list, as in <link.h>."""

    _fields_ = (
        ("address", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("dynamic", ctypes.c_void_p),
        ("next", ctypes.c_void_p),
    )


def native_libraries() -> Iterator[str]:
    """Without /proc, and without the lock of `dl_iterate_phdr`, which can deadlock with the GIL."""
    address = confine.libc._handle
    while address:
        entry = LinkMap.from_address(address)
        yield os.fsdecode(entry.name)
        address = entry.next


def adapt_threadpoolctl(threadpoolctl: Any) -> None:
    def load_libraries(self: Any) -> None:
        for path in filter(None, list(native_libraries())):
            self._make_controller_from_path(path)

    if controller := getattr(threadpoolctl, "ThreadpoolController", None):
        controller._load_libraries = load_libraries


def lock_without_semaphores(pool: Any) -> None:
    """Its `ThreadPool` takes locks that are meant for processes, and so need /dev/shm."""
    from multiprocessing.queues import SimpleQueue

    locks: Any = SimpleNamespace(Lock=allocate_lock)
    context = SimpleNamespace(SimpleQueue=partial(SimpleQueue, ctx=locks))

    def start(
        self: Any, processes: Any = None, initializer: Any = None, initargs: Any = ()
    ) -> None:
        pool.Pool.__init__(self, processes, initializer, initargs, context=context)

    pool.ThreadPool.__init__ = start


def keep_openmp_serial() -> None:
    """For one thread of joblib's, whose siblings use the other cores."""
    for path in list(native_libraries()):
        if os.path.basename(path).startswith(("libgomp", "libomp", "libiomp")):
            ctypes.CDLL(path).omp_set_num_threads(1)


class SameError:
    """In place of the wrapper in which joblib carries an error from another process."""

    def __new__(cls, error: Any, *_: Any) -> Any:
        return error


def run_joblib_on_threads(parallel: Any) -> None:
    """Its default is processes, and without those it would do one thing at a time."""
    from multiprocessing.pool import ThreadPool

    def effective_n_jobs(_backend: Any, n_jobs: int | None) -> int:
        if n_jobs == 0:
            raise ValueError("n_jobs == 0 in Parallel has no meaning")
        wanted = n_jobs or 1
        return min(wanted, cores) if wanted > 0 else max(cores + 1 + wanted, 1)

    backends: Any = sys.modules["joblib._parallel_backends"]
    backends.ThreadPool = partial(ThreadPool, initializer=keep_openmp_serial)
    if errors := sys.modules.get("joblib._utils"):
        vars(errors)["_ExceptionWithTraceback"] = SameError
    threads = backends.ThreadingBackend
    threads.effective_n_jobs = effective_n_jobs
    threads.get_nested_backend = lambda self: (
        backends.SequentialBackend(nesting_level=(self.nesting_level or 0) + 1),
        None,
    )
    parallel.BACKENDS.update(loky=threads, multiprocessing=threads)
    parallel.cpu_count = lambda only_physical_cores=False: cores


def configure(most_cores: int) -> None:
    """In the parent, before any library loads."""
    global cores
    cores = min(most_cores, len(os.sched_getaffinity(0)))
    for name in ("cpu_count", "process_cpu_count"):
        if hasattr(os, name):
            setattr(os, name, lambda: cores)
    os.environ.update(dict.fromkeys(LAZY_POOLS, str(cores)), JOBLIB_MULTIPROCESSING="0")
    # Each arena takes 64 MiB of the address space that the memory limit counts.
    if hasattr(confine.libc, "mallopt"):
        confine.libc.mallopt(M_ARENA_MAX, cores)
    imports.after("joblib.parallel", run_joblib_on_threads)
    imports.after("multiprocessing.pool", lock_without_semaphores)
    imports.after("threadpoolctl", adapt_threadpoolctl)


def use_one_core() -> None:
    """In a child that turns out to get no thread. OpenMP would end the process for that."""
    global cores
    cores = 1
    os.environ.update(dict.fromkeys(LAZY_POOLS, "1"))
    keep_openmp_serial()


def size_duckdb(memory_bytes: int) -> None:
    """Unless Slurm's variables tell it its share, it reads /proc, and aborts if that is closed. It
    gets less than the limit, which also counts its code and its threads' stacks."""
    megabytes = min(memory_bytes * 3 // 4 >> 20, 1 << 30)
    os.environ.update(SLURM_CPUS_ON_NODE=str(cores), SLURM_MEM_PER_NODE=str(megabytes))


def narrow_affinity() -> None:
    """In a child that may start threads, before it is confined."""
    cpus = sorted(os.sched_getaffinity(0))
    in_sight = max(LEAST_IN_SIGHT, 2 * cores)
    if len(cpus) > in_sight:
        first = int.from_bytes(os.urandom(2), "little") % len(cpus)
        os.sched_setaffinity(0, (cpus + cpus)[first : first + in_sight])


def start_blas() -> None:
    """In a child, once it is confined."""
    if cores == 1:
        return
    os.environ["OPENBLAS_NUM_THREADS"] = str(cores)
    for path in list(native_libraries()):
        name = os.path.basename(path)
        if name.startswith("lib") and ("blas" in name or "lapack" in name):
            library = ctypes.CDLL(path)
            for setter in OPENBLAS_SETTERS:
                if hasattr(library, setter):
                    library[setter](cores)


def warm_blas() -> None:
    """Each of its threads maps a large buffer at first use, and ends the process if it cannot."""
    if cores > 1 and (numpy := sys.modules.get("numpy")):
        square = numpy.ones((128, 64 * cores), "f")
        square.T @ square.copy()
        if blas := sys.modules.get("scipy.linalg.blas"):
            blas.sgemm(1, square, square, trans_a=True)
