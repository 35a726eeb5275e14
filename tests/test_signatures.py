"""Notebooks and mocks read signatures, which evaluates annotations unless a module defers them."""

import importlib
import inspect
import pkgutil

import eventlang


def test_every_signature_can_be_read():
    functions = []
    for found in pkgutil.walk_packages(eventlang.__path__, "eventlang."):
        if found.name.endswith("__main__"):
            continue
        members = vars(importlib.import_module(found.name)).values()
        own = [each for each in members if getattr(each, "__module__", None) == found.name]
        for each in own:
            inside = vars(each).values() if inspect.isclass(each) else [each]
            functions += filter(inspect.isfunction, (getattr(f, "__func__", f) for f in inside))
    assert eventlang.EventGraph.to_networkx in functions
    for function in functions:
        inspect.signature(function)
