# cargo-dist generates release.yml, and `dist generate --check` forbids edits to it.
paths:
  .github/workflows/release.yml:
    ignore:
      # actionlint 1.7 does not know that `$/` names this repository.
      - 'reusable workflow call "\$/\.github/workflows/build\.yml"'
      # Matters of style in its scripts: repeated redirects, and $RUNNER_TEMP without quotes.
      - "SC2129|SC2086"
