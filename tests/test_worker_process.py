import subprocess
import sys
import threading
from types import SimpleNamespace

from rtc_bench import worker_process as process


def test_a_parents_end_is_noticed_where_orphans_keep_its_id(monkeypatch):
    monkeypatch.setattr(process, "os", SimpleNamespace(name="nt"))
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as parent:
        watcher = threading.Thread(target=process._wait_for_end, args=[parent.pid])
        watcher.start()
        watcher.join(0.1)
        assert watcher.is_alive()
        parent.kill()
        watcher.join()
    process._wait_for_end(parent.pid)
