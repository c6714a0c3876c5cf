from graphlib import TopologicalSorter

import grimp


def test_the_imports_form_no_circle():
    """Imports for type checking count. The package's own functions import the rest when called."""
    graph = grimp.build_graph("aeroprog", cache_dir=None)
    modules = graph.modules - {"aeroprog"}
    imported = {module: graph.find_modules_directly_imported_by(module) for module in modules}
    assert set(TopologicalSorter(imported).static_order()) == graph.modules
