"""The migration from format 1, which named classes by import path and kept our trees in skops."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from aeroprog.saving import names, skops_files


def renamed(import_path: str) -> str:
    """Today's name on disk for a class that format 1 called `module:Class`."""
    module, _, short_name = import_path.partition(":")
    owner = names.owner_of(module)
    return f"{owner}/{short_name}" if owner else import_path


def upgraded(name: str, state: names.State) -> Any:
    """Today's object for one of our classes, from its attributes in format 1."""
    owner, _, short_name = name.partition("/")
    upgrade = names.format_1_upgrades(owner).get(short_name)
    if upgrade:
        return upgrade(state)
    return names.restore(names.class_named(name), state)


def read_estimator(path: Path) -> Any:
    """The plain form of an estimator in a skops file.

    The arrays are read straight from the archive. Opening it with skops would need the very
    release of scikit-learn that wrote it.
    """
    from aeroprog.estimators.neighbours import NearestNeighbours
    from aeroprog.estimators.trees import BoostedTrees, Forest

    with zipfile.ZipFile(path) as archive:
        schema = json.loads(archive.read("schema.json"))

        def array(node: dict[str, Any], name: str) -> np.ndarray:
            file = _attribute(node, name)["file"]
            return np.load(io.BytesIO(archive.read(file)), allow_pickle=False)

        def tree_state(classifier: dict[str, Any]) -> dict[str, np.ndarray]:
            tree = _attribute(classifier, "tree_")
            return {"nodes": array(tree, "nodes"), "values": array(tree, "values")}

        match schema["__class__"]:
            case "HistGradientBoostingClassifier" | "HistGradientBoostingRegressor":
                rounds = _attribute(schema, "_predictors")["content"]
                nodes = [array(trees["content"][0], "nodes") for trees in rounds]
                return BoostedTrees.from_nodes(nodes, array(schema, "_baseline_prediction").item())
            case "RandomForestClassifier":
                members = _attribute(schema, "estimators_")["content"]
                states = [tree_state(member) for member in members]
                return Forest.from_states(states, array(schema, "classes_"))
            case "DecisionTreeClassifier":
                return Forest.from_states([tree_state(schema)], array(schema, "classes_"))
            case "KNeighborsClassifier":
                labels = array(schema, "classes_")[array(schema, "_y")]
                count = json.loads(_attribute(schema, "n_neighbors")["content"])
                return NearestNeighbours(array(schema, "_fit_X"), labels, count)
    return skops_files.read(path)


def _attribute(node: dict[str, Any], name: str) -> dict[str, Any]:
    return node["content"]["content"][name]
