# The README's tests on each system. Those that need a real client or the model skip; .ci/run installs them.
name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      SCRIPTS: ${{ matrix.os == 'windows-latest' && '.venv/Scripts' || '.venv/bin' }}
    defaults:
      run:
        shell: bash
    steps:
      - name: Allow the long paths of the recorded sessions
        run: git config --global core.longpaths true
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install
        run: python -m venv .venv && "$SCRIPTS/pip" install -q -e '.[test]'
      - name: Test
        run: |
          "$SCRIPTS/pytest" -n auto
