"""Time and memory of `judgecal check` on more and more conversations of 20 turns.

Run it as: python benchmarks/conversations.py
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = (2_500, 5_000, 10_000, 20_000)
ROUNDS = 5  # of four turns each
JUDGES = {"column": "{verdicts: judge}", "model": "{}"}
SPEC = """\
model: claude-opus-5-5
criteria: {{helpful: {{description: The assistant helps.}}}}
items: chats.jsonl
columns: {{conversation: messages}}
judges: {{only: {judge}}}
"""


def conversation(number: int) -> list[dict[str, object]]:
    messages: list[dict[str, object]] = []
    for step in range(ROUNDS):
        order = number * ROUNDS + step
        function = {"name": "look_up", "arguments": json.dumps({"order": order})}
        call = {"id": f"c{order}", "type": "function", "function": function}
        messages += [
            {"role": "user", "content": f"What has become of my order {order}?"},
            {"role": "assistant", "content": None, "tool_calls": [call]},
            {"role": "tool", "tool_call_id": f"c{order}", "content": '{"days": 2}'},
            {"role": "assistant", "content": f"Order {order} comes in two days. " * 4},
        ]
    return messages


def write_items(path: Path, size: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            label = "pass" if number % 3 else "fail"
            row = {"messages": conversation(number), "human": label, "judge": label}
            print(json.dumps(row), file=file)


def measure(spec: Path) -> str:
    command = [sys.executable, "-m", "judgecal", "check", str(spec)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("check failed")
    seconds = usage.ru_utime + usage.ru_stime
    return f"{seconds:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        items = Path(folder, "chats.jsonl")
        spec = Path(folder, "chats.yaml")
        for size in SIZES:
            write_items(items, size)
            megabytes = items.stat().st_size / 1e6
            for name, judge in JUDGES.items():
                spec.write_text(SPEC.format(judge=judge), encoding="utf-8")
                print(f"{size:,} ({megabytes:.0f} MB), {name} judge: {measure(spec)}")


if __name__ == "__main__":
    main()
