# The manual as a site, for Zensical. `make docs` builds it.
site_name: workings
docs_dir: build/manual # written by docs/gather.py
site_dir: build/site
extra_css: [site.css]

theme:
  font: false # or each page would fetch fonts from another host
  features: [content.code.copy, navigation.footer, search.highlight]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            extensions: [docs/declared_options.py]
            docstring_options: { warn_missing_types: false }
            filters: ["!^_"]
            heading_level: 1
            inherited_members: true
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Start: README.md
  - Coming from other tools: docs/coming-from.md
  - Guides:
      - Clean a corpus: docs/guides/clean-a-corpus.md
      - Check a test set: docs/guides/check-a-test-set.md
      - Extend a tokeniser: docs/guides/extend-a-tokenizer.md
      - Parse a language: docs/guides/parse-a-language.md
      - Find names: docs/guides/find-names.md
      - Sort tickets: docs/guides/sort-tickets.md
      - Set a problem sheet: docs/guides/problem-sheets.md
      - Set a graded quiz: docs/guides/graded-quiz.md
  - Using it:
      - Build and demo: docs/build.md
      - docs/workings.md
      - indexes.md
      - docs/searching.md
      - docs/evidence.md
      - docs/text.md
      - docs/collocates-and-keywords.md
      - docs/overlap.md
      - docs/formats.md
      - docs/scaling.md
      - docs/teaching.md
      - docs/tree-and-network-problems.md
      - docs/marking.md
      - Setting exercises: exercises.md
      - docs/sheets.md
      - docs/ideas.md
      - docs/platforms.md
      - docs/explorer.md
  - Models:
      - docs/tokenizers.md
      - docs/language-models.md
      - docs/mixing.md
      - docs/pruning.md
      - docs/kenlm.md
      - docs/vectors.md
      - docs/subword-vectors.md
      - docs/classifiers.md
      - docs/labelled-texts.md
      - docs/deciding.md
      - docs/spelling.md
      - docs/tagging.md
      - docs/entities.md
      - docs/entity-model.md
      - docs/dependencies.md
      - docs/parsing-with-vectors.md
      - docs/treebanks.md
      - docs/grammars.md
      - docs/neural.md
  - Reference:
      - Commands: commands.md
      - Python: python/index.md
      - Examples: examples/index.md
  - The project:
      - docs/benchmarks.md
      - docs/architecture.md
      - docs/extending.md
      - CHANGELOG.md
