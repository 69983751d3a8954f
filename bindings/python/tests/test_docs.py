import doctest
import importlib
import pkgutil

import numpy as np
from support import programs_of_the_manual

import pathwave


def test_the_docstrings_examples_hold(in_checkout):
    names = [f"pathwave.{it.name}" for it in pkgutil.iter_modules(pathwave.__path__)]
    modules = map(importlib.import_module, ["pathwave", *names])
    results = [doctest.testmod(it, extraglobs={"np": np, "pathwave": pathwave}) for it in modules]
    assert sum(it.failed for it in results) == 0
    assert sum(it.attempted for it in results) > 30


def test_the_manuals_programs_run_one_after_another(in_checkout):
    names = {"__name__": "__main__"}
    for source in programs_of_the_manual():
        exec(source, names)
    assert {"network", "client"} <= names.keys()
