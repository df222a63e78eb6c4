# The checks of scripts/test that take seconds, from the environment that `scripts/setup --dev` makes.
repos:
  - repo: local
    hooks:
      - {id: lint, name: ruff check, entry: .venv/bin/ruff check --fix, language: system, types: [python]}
      - {id: format, name: ruff format, entry: .venv/bin/ruff format, language: system, types: [python]}
      - {id: types, name: mypy, entry: .venv/bin/mypy, language: system, types: [python], pass_filenames: false}
      - {id: imports, name: import rules, entry: .venv/bin/lint-imports, language: system, types: [python], pass_filenames: false}
