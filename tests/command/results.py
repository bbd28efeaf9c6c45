"""Picks parts out of a command's JSON, and checks its figures."""


def code_list(result):
    return [note["code"] for note in result["notes"]]


def codes(result):
    return set(code_list(result))


def ends(figure):
    return figure["low"], figure["high"]


def joules(run):
    return run["energy"]["value"]


def check_measured(figure, true, rel=0.005):
    """A meter that a busy machine held up must say so: only its stated resolution excuses it."""
    allowed = rel * true + 2 * figure["uncertainty"]["resolution"]
    assert abs(figure["value"] - true) <= allowed, f"{figure} is not {true} within {allowed}"
