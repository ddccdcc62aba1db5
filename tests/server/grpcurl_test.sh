#!/usr/bin/env bash
# Usage: grpcurl_test.sh PROGRAM MANUAL
# Runs the manual's grpcurl commands against `manyrun serve`.
set -euo pipefail
command -v grpcurl >/dev/null || exit 77
program=$1 manual=$2

export MANYRUN_TOKEN=secret
exec {log}< <(exec "$program" serve --listen 127.0.0.1:0 --no-store --quiet 2>&1)
server=$!
trap 'kill "$server"' EXIT
read -r -t 60 -u "$log" ready
address=$(grep -oE '127\.0\.0\.1:[0-9]+' <<<"$ready")

# expect WORDS PATTERN...: what the manual's command with those words prints has every pattern.
expect() {
  local line output pattern
  line=$(grep -m 1 -- "^grpcurl .*$1" "$manual")
  output=$(no_proxy=127.0.0.1 bash -c "${line//127.0.0.1:50051/$address}" 2>&1) || true
  for pattern in "${@:2}"; do
    grep -qE -- "$pattern" <<<"$output" ||
      { printf '%s\nprinted no %s:\n%s\n' "$line" "$pattern" "$output" >&2 && exit 1; }
  done
}

expect 'arrivals.*ExperimentService/Run' '"state": "DONE"' '"name": "desk.wait.mean"' '"half_width": '
expect 'Resorce.*ExperimentService/Run' '"rejection"' '"line": 1' 'InvalidArgument' 'model:1:8: '
expect ' list$' '^manyrun.v1.ExperimentService$' '^grpc.health.v1.Health$'
expect ' describe ' 'rpc Trace'
expect 'Health/Check' '"status": "SERVING"'
MANYRUN_TOKEN=wrong expect ' list$' 'Unauthenticated'
