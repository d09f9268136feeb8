"""Starts the command line, and names a package that it lacks, as in rtc-bench-slim."""

import sys

_PACKAGE_OF_MODULE = {
    "PIL": "pillow",
    "arff": "liac-arff",
    "python_calamine": "python-calamine",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


def main() -> None:
    try:
        from rtc_bench.cli.app import app

        app(prog_name="rtc-bench")
    except ModuleNotFoundError as error:
        if not error.name or "." in error.name:
            raise
        package = _PACKAGE_OF_MODULE.get(error.name, error.name)
        print(
            f"Error: this command needs the package {package}, which is not installed. Run "
            f"`pip install {package}`, or `pip install .` in a clone for the whole benchmark.",
            file=sys.stderr,
        )
        sys.exit(2)


if __name__ == "__main__":
    main()
