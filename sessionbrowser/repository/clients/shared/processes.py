"""A client that was killed leaves its lock behind, so the process that a lock names has to be checked."""

_CLOCK_SLACK = 2.0


def has_run_since(pid: int, time: float) -> bool:
    """False also if the number now belongs to a process that began later."""
    import psutil

    try:
        return pid > 0 and psutil.Process(pid).create_time() <= time + _CLOCK_SLACK
    except (psutil.Error, OverflowError):
        return False
