- id: agentrules
  name: agentrules
  description: Runs the project's guards over what is staged. Needs the agentrules binary on PATH.
  entry: agentrules check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
