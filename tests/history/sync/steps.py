"""What a person does on one machine."""

import subprocess


def write(machine, name, text):
    path = machine.data / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def edit(machine, name, old, new):
    text = (machine.data / name).read_bytes().decode()
    assert old in text
    write(machine, name, text.replace(old, new))


def sync(*machines):
    return [machine("sync") for machine in machines][-1]


def inbox(machine):
    return {proposal["summary"]: proposal["id"] for proposal in machine.json("inbox")}


def every_object(remote):
    command = ["git", f"--git-dir={remote}", "cat-file", "--batch-all-objects", "--batch"]
    return subprocess.run(command, capture_output=True, check=True).stdout.decode(errors="replace")
