"""The releases of Python, and which of them a recipe gets if it names none."""

PYTHONS = tuple(f"3.{minor}" for minor in range(5, 16))
# In order of preference, each with the day from which most packages had wheels for it: a year after its release.
_USUAL_FROM = {
    "3.11": "2023-10-24",
    "3.10": "2022-10-04",
    "3.12": "2024-10-02",
    "3.9": "2021-10-05",
    "3.8": "2020-10-14",
    "3.7": "2019-06-27",
    "3.13": "2025-10-07",
    "3.6": "2017-12-23",
}


def preferred_pythons(as_of: str = "") -> list[str]:
    """List the Pythons by preference. Those that were too young on that day come last, the oldest first."""
    usual = [python for python, day in _USUAL_FROM.items() if not as_of or day <= as_of]
    return usual + sorted(_USUAL_FROM.keys() - usual, key=_USUAL_FROM.__getitem__)
