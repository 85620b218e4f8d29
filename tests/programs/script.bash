# What the test scripts share.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# silently [NAME=VALUE...] COMMAND...: the command succeeds and prints nothing.
silently() {
  local output
  output=$(env "$@" 2>&1) || fail "$* gave the status $?: $output"
  [[ -z $output ]] || fail "$* printed: $output"
}

# refuses PATTERN [NAME=VALUE...] COMMAND...: the command exits with 1, and its output holds the glob pattern.
refuses() {
  local pattern=$1 output status=0
  shift
  output=$(env "$@" 2>&1) || status=$?
  [[ $status == 1 && $output == *$pattern* ]] || fail "$* gave the status $status and \"$output\", not 1 and \"$pattern\""
}
