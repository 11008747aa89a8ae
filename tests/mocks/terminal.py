"""terminal.py STEP...: drive an interactive bash on a new pty. Fails with all that it showed.

A step is "type TEXT" (with Python's escapes), "run LINE", "see PATTERN" or "size ROWS COLUMNS".
"""
import fcntl
import os
import pty
import re
import select
import struct
import sys
import termios

PATIENCE_SECONDS = 30

pid, terminal = pty.fork()
if pid == 0:
    os.environ["PS1"] = "ready> "
    os.execvp("bash", ["bash", "--norc", "--noediting", "-i", "+o", "history"])

shown, seen = "", 0


def see(pattern):
    global shown, seen
    while not (match := re.compile(pattern).search(shown, seen)):
        if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
            sys.exit(f"never saw {pattern!r} after {shown[:seen][-40:]!r} in:\n{shown}")
        shown += os.read(terminal, 4096).decode().replace("\r", "")
    seen = match.end()


for step in sys.argv[1:]:
    verb, text = step.split(" ", 1)
    if verb == "see":
        see(text)
    elif verb == "run":
        see("ready> ")
        os.write(terminal, text.encode() + b"\n")
    elif verb == "type":
        os.write(terminal, text.encode().decode("unicode_escape").encode())
    else:
        size = struct.pack("4H", *map(int, text.split()), 0, 0)
        fcntl.ioctl(terminal, termios.TIOCSWINSZ, size)
print(shown)
