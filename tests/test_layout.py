from graphlib import TopologicalSorter

import grimp

PACKAGES = ["naseem_web", "studio", "assistant", "lessons", "skills", "history", "memory", "agents", "core"]


def test_no_files_import_each_other_in_a_circle():
    graph = grimp.build_graph(*PACKAGES, exclude_type_checking_imports=True, cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
