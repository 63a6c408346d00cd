name: Test and bundle

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y ffmpeg libgl1 xdotool xvfb
      - run: python -m pip install -e ".[test,bench,lint]"
      - if: runner.os == 'Linux'
        run: ruff check . && ruff format --check . && mypy
      # Tests that need Godot, Mono or the public clips skip themselves here.
      - run: python -m pytest

  bundle:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Linux, because a bundle needs a glibc as new as the one that it was built on.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - name: Install, with the OpenCV that has no windows
        run: |
          python -m pip install ".[bundle,test]"
          python -m pip uninstall -y opencv-python
          python -m pip install opencv-python-headless
      - run: arbridge bundle dist
      - name: Start it as a game does
        run: python -m benchmarks.reliability.bundle --built dist
      - name: Pack it, keeping links and permissions
        run: tar -czf arbridge-server.tar.gz -C dist arbridge-server
      - uses: actions/upload-artifact@v4
        with:
          name: arbridge-server-${{ runner.os }}-${{ runner.arch }}
          path: arbridge-server.tar.gz
          compression-level: 0
          if-no-files-found: error
