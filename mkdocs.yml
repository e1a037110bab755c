site_name: rtlgym
site_dir: build/manual
theme:
  name: readthedocs
  highlightjs: false # It would come from the network.
exclude_docs: |
  *.py
  __pycache__/
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - Start here: index.md
  - Tutorials:
      - tutorial-training.md
      - tutorial-repository.md
  - How-to guides:
      - evaluation.md
      - comparable.md
      - ask.md
      - training.md
      - not-learning.md
      - backends.md
      - recipes.md
      - your-data.md
      - contamination.md
      - other-trainers.md
      - serve.md
      - python.md
  - Reference:
      - commands.md
      - grading.md
      - analysis.md
      - audit.md
      - benchmarks.md
      - rtllm.md
      - cvdp.md
      - training-data.md
      - tasks.md
      - report.md
      - run-folder.md
      - sandbox.md
      - glossary.md
  - Explanation:
      - judging.md
      - results.md
      - speed.md
      - development.md
