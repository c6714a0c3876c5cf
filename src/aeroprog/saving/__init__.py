"""The saved-model format: a JSON tree, with arrays, tables and estimators in files beside it.

Nothing is unpickled. Loading makes only dataclasses, from this package or from modules that the
program has imported, and sets their attributes without running their code.
"""
