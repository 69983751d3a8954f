name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    name: Linux (Vulkan on lavapipe and SwiftShader, WebGPU in Chrome)
    runs-on: ubuntu-latest
    timeout-minutes: 60
    env:
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  release:
    name: Bevy's tests, all hashes on SwiftShader, and every way to install
    if: github.event_name == 'workflow_dispatch'
    runs-on: ubuntu-latest
    timeout-minutes: 150
    env:
      CHROMIUM: google-chrome
    steps:
      - uses: actions/checkout@v4
      - run: cargo xtask release

  others:
    name: ${{ matrix.name }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { name: macOS (Metal), os: macos-latest, backend: metal }
          - { name: Windows (DX12 on WARP), os: windows-latest, backend: dx12 }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - run: cargo run --bin pathwave -- devices --check
      - run: cargo xtask test --no-fail-fast
