"""Starts the `nmrf` program. It is apart from the package, as importing numpy takes longer than many runs."""

import signal
import sys
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec


def main() -> int:
    package = find_spec("nmrf")
    spec = package and PathFinder.find_spec("nmrf._native", package.submodule_search_locations)
    if spec is None or spec.loader is None:
        sys.exit("error: the package nmrf is not installed")
    native = module_from_spec(spec)
    spec.loader.exec_module(native)
    # The program hears Ctrl-C itself. Python would raise KeyboardInterrupt once more after it.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    status: int = native.main(["nmrf", *sys.argv[1:]])
    return status
