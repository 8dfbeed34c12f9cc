import grimp


def test_no_two_files_import_each_other():
    graph = grimp.build_graph("workings", cache_dir=None)
    circles = [
        (importer, imported)
        for importer in graph.modules
        for imported in graph.find_modules_directly_imported_by(importer)
        if importer != "workings" != imported and graph.chain_exists(imported, importer)
    ]
    assert circles == []
