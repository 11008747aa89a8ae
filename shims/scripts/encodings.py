"""Sends uv's build of a dependency's source archive through nvx-script.

uv has no setting for that. Python imports this name first of all, and so before any .pth file of
the build's environment. Nothing but built-in modules can be used yet.
"""
import posix
import sys

HERE = __file__.rpartition("/")[0]


def leave_path() -> None:
    """The program is to see the variables and the modules that it would without nvx."""
    rest = posix.environ.pop(b"PYTHONPATH", b"").partition(b":")[2]
    posix.unsetenv(b"PYTHONPATH")
    if rest:
        posix.environ[b"PYTHONPATH"] = rest
        posix.putenv(b"PYTHONPATH", rest)
    sys.path.remove(HERE)


def hand_over() -> None:
    cmdline = posix.open("/proc/self/cmdline", posix.O_RDONLY)
    words = b"".join(iter(lambda: posix.read(cmdline, 65536), b"")).split(b"\0")[1:-1]
    client = HERE + "/../nvx-script"
    posix.putenv("NVX_SCRIPT_RUNTIME", sys.base_prefix)
    argv: "list[str | bytes]" = [client, sys.executable, *words]
    posix.execv(client, argv)


leave_path()
# nvx decides by the folder, so asking too often does no harm.
if sys.argv[0] == "-c" and any(part in posix.getcwd() for part in ("/sdists-v", "/git-v")):
    hand_over()
del sys.modules[__name__]
__import__(__name__)
