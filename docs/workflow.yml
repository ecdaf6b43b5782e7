# Save as .github/workflows/judge.yml, and add ANTHROPIC_API_KEY to the repository's secrets.
name: Judge
on:
  pull_request:
  schedule:
    - cron: "0 6 * * 1"  # Mondays
  workflow_dispatch:

env:
  SPEC: specs/labels.yaml  # change this to your spec; GitHub cannot reach a model on your own computer

jobs:
  calibrate:
    runs-on: ubuntu-latest
    permissions:
      contents: write  # to keep the weekly replies
    concurrency: judge-${{ github.ref }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      # Set the repository variable JUDGECAL_SOURCE to your copy of judgecal: a git+https:// address or a wheel.
      - run: pip install "$SOURCE"
        env:
          SOURCE: ${{ vars.JUDGECAL_SOURCE }}

      - name: Replay the recorded replies
        if: github.event_name == 'pull_request'
        run: judgecal run "$SPEC" --offline

      - name: Ask again, and test for drift
        if: github.event_name != 'pull_request'
        run: judgecal run "$SPEC" --fresh --budget 5
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}

      - name: Show the report
        if: always()
        run: cat reports/*.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the replies that were paid for
        if: always() && github.event_name != 'pull_request'
        run: |
          git config user.name "github-actions[bot]"
          git config user.email "github-actions[bot]@users.noreply.github.com"
          git add cassettes
          git diff --cached --quiet || { git commit -m "Record this week's replies" && git push; }
