from in_process import cli  # noqa: F401
