"""The first program in a container: verifies its isolation, adds ours, and starts the harness.

An engine may ignore an option with only a warning, and its own settings can add mounts. So the host
is told what the kernel shows from inside, before it sends any of the job.
"""

import ctypes
import os
import resource
import struct
import sys
from typing import NamedTuple

ENTER, ENTERED = 12, 30
LANDLOCK_CREATE_RULESET, LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF = 444, 445, 446
LANDLOCK_EXECUTE, LANDLOCK_WRITE_FILE, LANDLOCK_READ_FILE, LANDLOCK_READ_DIR = 1, 2, 4, 8
# Writing, truncating, making, moving and removing plain files and folders.
LANDLOCK_CHANGES = sum(1 << bit for bit in (1, 4, 5, 7, 8, 13, 14))
SECCOMP_SET_MODE_FILTER = 1
BPF_INSTRUCTION_BYTES = 8
# As in process/privileges.cpp.
OPEN_FILES = 256

KERNEL_FOLDERS = ("/dev/", "/proc/", "/sys/")
KERNEL_SYSTEMS = ("cgroup", "cgroup2", "devpts", "devtmpfs", "mqueue", "proc", "sysfs", "tmpfs")
# The engines write these for each container.
ENGINE_FILES = (
    "/etc/group",
    "/etc/hostname",
    "/etc/hosts",
    "/etc/passwd",
    "/etc/resolv.conf",
    "/run/.containerenv",
)

libc = ctypes.CDLL(None, use_errno=True)


class Plan(NamedTuple):
    """As container_backend.cpp sends it."""

    user: int
    memory_bytes: int
    cores: int
    processes: int
    workspace_bytes: int
    workspace_inodes: int
    # Zero if the snippet may not write.
    longest_file: int
    seccomp_call: int
    machine: str
    # Empty without one.
    workspace: str
    host_namespaces: list[str]
    readable: list[str]
    devices: list[str]
    command: list[str]
    environment: list[str]
    seccomp_filter: bytes
    # Names and contents in turn, for a workspace that the snippet's process cannot fill.
    files: bytes


class Mount(NamedTuple):
    path: str
    writable: bool
    system: str


def read(size: int) -> bytes:
    """Buffered, because the host sends nothing more until it has our answer."""
    data = sys.stdin.buffer.read(size)
    return data if len(data) == size else sys.exit("the host has gone")


def split(payload: bytes) -> list[bytes]:
    fields = []
    start = 0
    while start < len(payload):
        end = start + 4 + int.from_bytes(payload[start : start + 4], "little")
        fields.append(payload[start + 4 : end])
        start = end
    return fields


def convert(form: object, field: bytes) -> object:
    if form == list[str]:
        return list(map(os.fsdecode, split(field)))
    return int(field) if form is int else os.fsdecode(field) if form is str else field


def receive() -> Plan:
    kind, size = struct.unpack("<BI", read(5))
    if kind != ENTER:
        sys.exit("the host broke the protocol")
    return Plan._make(map(convert, Plan.__annotations__.values(), split(read(size))))


def send(faults: dict[str, str]) -> None:
    fields = [os.fsencode(text) for pair in faults.items() for text in pair]
    payload = b"".join(struct.pack("<I", len(field)) + field for field in fields)
    sys.stdout.buffer.write(struct.pack("<BI", ENTERED, len(payload)) + payload)
    sys.stdout.buffer.flush()


def lines(path: str) -> list[list[str]]:
    try:
        with open(path, "rb") as file:
            return [os.fsdecode(line).split() for line in file]
    except OSError:
        return []


def cgroup_numbers(*names: str) -> list[int]:
    """From those of the files that exist, so that version 1 and 2 can be asked at once."""
    words = [word for name in names for line in lines("/sys/fs/cgroup/" + name) for word in line]
    return [int(word) for word in words] if all(map(str.isdecimal, words)) else []


def is_limited(most: int, *names: str) -> bool:
    return any(number <= most for number in cgroup_numbers(*names))


def is_held_to(cores: int) -> bool:
    share = cgroup_numbers("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us")
    return len(share) == 2 and share[0] <= cores * share[1]


def is_expected(mount: Mount, plan: Plan) -> bool:
    if (mount.path + "/").startswith(KERNEL_FOLDERS):
        return mount.system in KERNEL_SYSTEMS
    if mount.path == "/run/secrets":
        # Some distributions have Podman mount this everywhere, mostly with nothing in it.
        return os.access(mount.path, os.R_OK) and not os.listdir(mount.path)
    return mount.path in ("/", plan.workspace, *ENGINE_FILES)


def is_capped(plan: Plan, mounts: list[Mount]) -> bool:
    found = os.statvfs(plan.workspace)
    return (
        [mount.system for mount in mounts if mount.path == plan.workspace] == ["tmpfs"]
        and 0 < found.f_blocks * found.f_frsize < plan.workspace_bytes + found.f_frsize
        and 0 < found.f_files <= plan.workspace_inodes
    )


def inspect(plan: Plan) -> dict[str, str]:
    """From each protection to what stands against it, which is empty if it is in force."""
    status = {line[0]: set(line[1:]) for line in lines("/proc/self/status")}
    mounts = [
        Mount(line[4], "ro" not in line[5].split(","), line[line.index("-") + 1])
        for line in lines("/proc/self/mountinfo")
    ]
    routes = [line[0] for line in lines("/proc/net/route")[1:]]
    routes += [line[-1] for line in lines("/proc/net/ipv6_route")]
    strays = [mount.path for mount in mounts if not is_expected(mount, plan)]

    def own(namespace: str) -> bool:
        return os.readlink("/proc/self/ns/" + namespace) not in plan.host_namespaces

    def unless(holds: bool, fault: str = "the engine did not apply it") -> str:
        return "" if holds else fault

    identities = status["Uid:"] | status["Gid:"] | status["Groups:"]
    capabilities = [status[f"Cap{kind}:"] for kind in ("Inh", "Prm", "Eff", "Bnd", "Amb")]
    faults = {
        "no_new_privs": unless(status["NoNewPrivs:"] == {"1"}),
        "no_capabilities": unless(all(masks == {"0" * 16} for masks in capabilities)),
        "unprivileged_user": unless(identities == {str(plan.user)}, "another user or group"),
        "private_root": unless(own("mnt") and not strays, f"mounted: {' '.join(strays)}"),
        "read_only_root": unless([m.writable for m in mounts if m.path == "/"] == [False]),
        "pid_namespace": unless(os.getpid() == 1),
        "network_namespace": unless(own("net") and set(routes) <= {"lo"}, "it has a network"),
        "ipc_namespace": unless(own("ipc")),
        "uts_namespace": unless(own("uts")),
        "cgroup_memory": unless(
            is_limited(plan.memory_bytes, "memory.max", "memory/memory.limit_in_bytes")
        ),
        "cgroup_cpu": unless(is_held_to(plan.cores)),
        "cgroup_pids": unless(is_limited(plan.processes, "pids.max", "pids/pids.max")),
    }
    if plan.workspace:
        faults["workspace_tmpfs"] = unless(is_capped(plan, mounts))
    return faults


def call(*arguments: int | bytes) -> int:
    result: int = libc.syscall(*[ctypes.c_long(a) if isinstance(a, int) else a for a in arguments])
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, os.strerror(code))
    return result


def supply_files(plan: Plan) -> None:
    """Modes then keep the workspace as it is, even without Landlock: seccomp denies chmod."""
    parts = split(plan.files)
    for name, content in zip(parts[0::2], parts[1::2], strict=True):
        os.makedirs(os.path.dirname(name) or b".", exist_ok=True)
        with open(os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o400), "wb") as file:
            file.write(content)
    for folder, _, _ in os.walk("."):
        os.chmod(folder, 0o500)


def restrict_files(plan: Plan) -> None:
    """Closes /proc, /sys and the rest of the image, as process/landlock.cpp closes the host."""
    abi = call(LANDLOCK_CREATE_RULESET, 0, 0, 1)
    everything = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    ruleset = call(LANDLOCK_CREATE_RULESET, struct.pack("=Q", everything), 8, 0)
    rules = dict.fromkeys(plan.devices, LANDLOCK_READ_FILE | LANDLOCK_WRITE_FILE)
    for path in plan.readable:
        extra = LANDLOCK_READ_DIR if os.path.isdir(path) else LANDLOCK_EXECUTE
        rules[path] = LANDLOCK_READ_FILE | extra
    changes = LANDLOCK_CHANGES & everything if plan.longest_file else 0
    rules[plan.workspace] = LANDLOCK_READ_FILE | LANDLOCK_READ_DIR | changes
    for path, rights in rules.items():
        if os.path.exists(path):
            file = os.open(path, os.O_PATH)
            call(LANDLOCK_ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, file), 0)
            os.close(file)
    call(LANDLOCK_RESTRICT_SELF, ruleset, 0)


def lower_limits(plan: Plan) -> None:
    for kind, value in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, plan.longest_file),
        (resource.RLIMIT_MEMLOCK, 0),
        (resource.RLIMIT_MSGQUEUE, 0),
        (resource.RLIMIT_NOFILE, OPEN_FILES),
    ):
        resource.setrlimit(kind, (value, value))


def filter_calls(plan: Plan) -> None:
    if os.uname().machine != plan.machine:
        raise OSError(0, f"the container is for {os.uname().machine}, and we for {plan.machine}")
    code = ctypes.create_string_buffer(plan.seccomp_filter)
    length = len(plan.seccomp_filter) // BPF_INSTRUCTION_BYTES
    call(
        plan.seccomp_call,
        SECCOMP_SET_MODE_FILTER,
        0,
        struct.pack("@HP", length, ctypes.addressof(code)),
    )


def main() -> None:
    plan = receive()
    faults = inspect(plan)
    os.closerange(3, resource.getrlimit(resource.RLIMIT_NOFILE)[0])
    os.chdir(plan.workspace or "/")
    os.umask(0o077)
    steps = {"landlock": restrict_files, "rlimits": lower_limits, "seccomp": filter_calls}
    if plan.workspace and not plan.longest_file:
        steps = {"workspace_read_only": supply_files, **steps}
    for name, apply in steps.items():
        try:
            apply(plan)
            faults[name] = ""
        except (OSError, ValueError) as problem:
            faults[name] = str(problem.args[-1])
    send(faults)
    # Nothing stays of the environment that the image and the engine made.
    os.execve(plan.command[0], plan.command, dict(it.split("=", 1) for it in plan.environment))


main()
