#!/bin/sh
# Checks frost on this machine's first GPU, and prints one table. It needs NVIDIA's driver and
# libraries, and for the benchmark a Python with PyTorch and safetensors. Logs go to $OUT.
#
#   ./check.sh [PATTERN]     run the checks whose names match, by default all
set -u
cd "$(dirname "$0")" || exit 1
root=$PWD pattern=${1:-.} failures=0
: "${OUT:=$root/logs}" "${PYTHON:=python3}" "${LIMIT:=465}"
: "${FORWARD_ROW:=forward-256-auto}" "${TRAINING_ROW:=train-batch1-auto}" "${PEERS:=torch-nhwc|torch-compile}"
# frost finds the libraries that came with PyTorch through this.
VIRTUAL_ENV=${VIRTUAL_ENV:-$("$PYTHON" -c 'import sys; print(sys.prefix)')}
export VIRTUAL_ENV
deadline=$(($(date +%s) + LIMIT))
export XDG_CACHE_HOME="$root/cache" FROST_TEST_CACHE="$root/cache/frost/cuda" FROST_TEST_BIN="$root/bin"
mkdir -p "$OUT" && : >"$OUT/checks.log" || exit 1
table=$(printf '%-22s %-8s %7s  %s' check result seconds notes)

# check NAME SECONDS NOTES FOLDER COMMAND... adds a row. NOTES matches the lines of output to show.
check() {
	name=$1 seconds=$2 notes=$3 folder=$4
	shift 4
	echo "$name" | grep -Eq "$pattern" || return
	echo "$name" >&2
	start=$(date +%s) log=$root/last.log result=skipped
	[ "$seconds" -le $((deadline - start)) ] || seconds=$((deadline - start))
	echo "no time was left" >"$log"
	if [ "$seconds" -gt 0 ]; then
		(cd "$folder" && exec timeout -k 2 "$seconds" "$@") >"$log" 2>&1
		case $? in
		0) result=ok ;;
		124 | 137) result=timeout ;;
		*) result=FAILED ;;
		esac
	fi
	grep -q 'no tests to run' "$log" && result=FAILED
	note=$(grep -E "$notes" "$log")
	if [ "$result" != ok ]; then
		failures=$((failures + 1))
		note=$(printf '%s\n' "$note" && grep -Ev "^=== |--- PASS|^FAIL\$|$notes" "$log" | tail -n 4)
	fi
	note=$(echo "$note" | sed -E '/^$/d; s/^ *([a-z_]+\.go:[0-9]+: )?//' | cut -c1-200 | awk 'NR > 1 { printf "%41s", "" } 1')
	table=$(printf '%s\n%-22s %-8s %7s  %s' "$table" "$name" "$result" $(($(date +%s) - start)) "$note")
	{ echo "===== $name: $result" && cat "$log"; } >>"$OUT/checks.log"
}

# tests NAME SECONDS PACKAGE PATTERN
tests() { check "$1" "$2" 'dB|errors:|went from' "$3" "$root/bin/${3##*/}.test" -test.v -test.run "$4"; }

# bench NAME SECONDS ROW PEERS [FLAG]
bench() {
	check "$1" "$2" "^$3: " . bin/bench --device cuda --python "$PYTHON" --seconds 1 --rows "^$3\$" --peers "$4" ${5:+"$5"}
}

# sanitize TOOL TESTS [FLAG...]
sanitize() {
	tool=$1 run=$2
	shift 2
	check "sanitizer-$tool" 60 'SUMMARY' gpu compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no "$@" \
		"$root/bin/gpu.test" -test.run "$run"
}

check doctor 60 '^(gpu|driver|library) ' . bin/frost doctor --gpu-only
tests ops-fp32 60 gpu TestOpsInFP32
tests ops-bf16 60 gpu TestOpsInBF16
tests state 40 gpu 'Updates|Preloads|OutOfMemory|SelfTest'
tests parity-networks 30 model/cyclegan OnGPU
tests parity-bundled 60 model OnGPU
tests parity-training 90 train OnGPU
tests training-run 120 gpu TestTrainingRun
bench bench-forward 100 "$FORWARD_ROW" "$PEERS"
bench bench-training 200 "$TRAINING_ROW" "$PEERS"
serial=${FROST_CUDA_SERIAL:-}
export FROST_CUDA_SERIAL=1
bench bench-training-serial 30 "$TRAINING_ROW" none --no-check
FROST_CUDA_SERIAL=$serial
sanitize memcheck 'TestOpsInBF16/(own|adam|exchange)'
sanitize racecheck 'TestOpsInBF16/own/(norm|sum)' --kernel-name kns=moments --kernel-name kns=sum
tests hand-over 60 gpu 'LeavesTheGPU|UnusableGPU'

printf '\n%s\n' "$table" | tee "$OUT/table.txt"
[ "$failures" -eq 0 ]
