"""Print the name of each secret that is in the memory of a process.

    memory.py PID NAME=SECRET...
"""
import sys

pid, *secrets = sys.argv[1:]
held = []

with open(f"/proc/{pid}/smaps") as regions, open(f"/proc/{pid}/mem", "rb", 0) as memory:
    for words in map(str.split, regions):
        if not words[0].endswith(":"):
            start, end = (int(bound, 16) for bound in words[0].split("-"))
        # What was never written holds no secret, and a sanitizer's shadow is too large to read.
        elif words[0] in ("Anonymous:", "Swap:") and int(words[1]) and end - start < 1 << 27:
            memory.seek(start)
            held.append(memory.read(end - start))

for name, secret in (pair.split("=", 1) for pair in secrets):
    if any(secret.encode() in region for region in held):
        print(name)
