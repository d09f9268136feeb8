"""The `rtc-bench` command. Commands import their work late, to keep `--help` quick."""
