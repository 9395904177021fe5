# `tools/dev docs` copies this and the pages into the build folder, where they keep their places beside each other.
site_name: lazy_array
docs_dir: pages
site_dir: ../site
use_directory_urls: false
theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences, toc: {permalink: true}]
validation: {omitted_files: warn, absolute_links: warn, unrecognized_links: warn, anchors: warn}
nav:
  - README.md
  - Start: [docs/tutorial.md, docs/install.md, docs/gallery.md]
  - Guides:
      [docs/porting.md, docs/speed.md, docs/profiling.md, docs/compiling.md, docs/operators.md, docs/memory.md,
       docs/prewarming.md, docs/mpi.md, docs/dask.md]
  - Languages: [docs/numpy.md, docs/python.md, docs/c.md, docs/tcl.md, docs/command-line.md]
  - How it runs: [docs/fusion.md, docs/loops.md, docs/host.md, docs/cache.md, docs/drivers.md, docs/processes.md]
  - Reference:
      [docs/reference.md, C++ and C reference: cpp/index.html, docs/coverage.md, docs/elements.md, docs/algorithms.md,
       docs/linear-algebra.md, docs/random.md, docs/files.md, docs/accuracy.md, docs/glossary.md]
  - Project: [docs/performance.md, docs/stability.md, CHANGELOG.md, docs/architecture.md, CONTRIBUTING.md]
