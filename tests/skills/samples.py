"""Skills as people write them."""


def skill_text(name, description="Does one thing well.", body="1. Do it.", extra=""):
    return f"---\nname: {name}\ndescription: {description}\n{extra}---\n\n{body}\n"


def put(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def drop_in(naseem, name, triggers="", not_for="", **options):
    extra = f"metadata:\n  triggers: {triggers}\n  not-for: {not_for}\n" if triggers else ""
    return put(naseem.data / "skills" / name / "SKILL.md", skill_text(name, extra=extra, **options))


def enabled(naseem):
    return {skill["name"]: skill["enabled"] for skill in naseem.json("skills")}


def waiting(naseem):
    return [each for each in naseem.json("inbox") if "skill" in each["kind"]]


def approve_all(naseem):
    naseem("approve", *(each["id"] for each in waiting(naseem)))


def undo_last(naseem, **options):
    return naseem.run("undo", naseem.json("changes")[0]["id"], **options)
