"""The lock under which a system's parts are loaded, and for which `os.fork` waits.

A forked child has only the thread that forked. If another thread were loading at that moment, the
child would wait for ever on the locks that it held: this one, or those of a module being imported.
"""

import logging  # noqa: F401 - its own fork hook must run after ours, since loading may log
import os
import threading

loading = threading.RLock()
os.register_at_fork(
    before=loading.acquire, after_in_parent=loading.release, after_in_child=loading.release
)
