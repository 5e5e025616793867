name: Live checks

on:
  schedule:
    - cron: "37 18 * * *" # afternoon in North America, when thunder and alerts are commonest
  workflow_dispatch:

permissions:
  contents: read

concurrency: live-checks

jobs:
  live:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: requirements-dev.txt
      - run: make live
        env:
          WEATHERWYZE_CONTACT: ${{ github.server_url }}/${{ github.repository }}
          PYTEST_ADDOPTS: --save-replies=live-replies
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: live-replies
          path: live-replies
          retention-days: 14
