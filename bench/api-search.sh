#!/bin/bash
# Starts the server, asks it for one search, and prints a line for each row of the answer.
# Usage: api-search.sh KSIFT BOOTSTRAP REQUEST
set -euo pipefail

coproc server { exec "$1" ui --no-open --port 0 -b "$2"; }
trap 'kill "$server_PID"; wait' EXIT
read -r greeting <&"${server[0]}"
address=${greeting##* }

curl --silent --show-error --fail --noproxy '*' --data "$3" \
  --header "Authorization: Bearer ${address#*token=}" "${address%#*}api/clusters/${2%%,*}/search" |
  grep --only-matching --fixed-strings '"offset":"'
