#!/bin/sh
# Checks frost on this machine's first GPU, and prints one table. It needs NVIDIA's driver and
# libraries, and for the benchmark a Python with the peers' packages. Logs go to $OUT.
#
#   ./check.sh [PATTERN]     run the checks whose names match, by default all
set -u
cd "$(dirname "$0")" || exit 1
root=$PWD pattern=${1:-.}
: "${OUT:=$root/logs}" "${PYTHON:=python3}" "${LIMIT:=465}" "${PEERS:=torch-nhwc}"
: "${FORWARD_ROW:=forward-256-auto}" "${TRAINING_ROW:=train-batch1-auto}"
# frost finds the libraries that came with PyTorch through this.
VIRTUAL_ENV=${VIRTUAL_ENV:-$("$PYTHON" -c 'import sys; print(sys.prefix)')}
export VIRTUAL_ENV
deadline=$(($(date +%s) + LIMIT))
export XDG_CACHE_HOME="$root/cache" FROST_TEST_BIN="$root/bin"
# The tests share the GPU, so the choices that they time must not reach the benchmark.
export FROST_TEST_CACHE="$root/cache/tests"
# Either archive works without the other.
parity='^parity-(networks|bundled|turbo|vision|training)$'
[ -x bin/frost ] || absent='only the small parity checks were run: the rest are in frost-gpu-check.tar.xz'
[ -x bin/train.test ] || absent='the small parity checks were not run: they are in frost-gpu-parity.tar.xz'
rm -rf rows && mkdir -p rows "$OUT" && OUT=$(cd "$OUT" && pwd) || exit 1

# check NAME SECONDS NOTES FOLDER COMMAND... makes a row. NOTES matches the lines of output to show.
check() {
	name=$1 seconds=$2 notes=$3 folder=$4
	shift 4
	echo "$name" | grep -Eq "$pattern" || return 0
	if echo "$name" | grep -Eq "$parity"; then [ -x bin/train.test ]; else [ -x bin/frost ]; fi || return 0
	echo "$name" | tee -a rows/order >&2
	start=$(date +%s) log=$OUT/$name.log result=skipped
	[ "$seconds" -le $((deadline - start)) ] || seconds=$((deadline - start))
	echo "no time was left; run it with: check.sh $name" >"$log"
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
		touch rows/failed
		note=$(printf '%s\n' "$note" && grep -Ev "^=== |--- PASS|^FAIL\$|$notes" "$log" | tail -n 4)
	fi
	note=$(echo "$note" | sed -E '/^$/d; s/^ *([a-z_]+\.go:[0-9]+: )?//' | cut -c1-200 | awk 'NR > 1 { printf "%41s", "" } 1')
	printf '%-22s %-8s %7s  %s\n' "$name" "$result" $(($(date +%s) - start)) "$note" >"rows/$name"
}

# tests NAME PACKAGE PATTERN
tests() { check "$1" 150 'dB|errors:|went from' "$2" "$root/bin/${2##*/}.test" -test.v -test.run "$3"; }

# bench NAME ROWS PEERS [FLAG]
bench() {
	check "$1" "$LIMIT" "^$2: " . bin/bench --device cuda --python "$PYTHON" --seconds 0.5 --rows "^$2\$" --peers "$3" ${4:+"$4"}
}

# serially NAME ROW
serially() (
	export FROST_CUDA_SERIAL=1
	bench "$1" "$2" none --no-check
)

# sanitize TOOL TESTS [FLAG...]
sanitize() {
	tool=$1 run=$2
	shift 2
	check "sanitizer-$tool" 100 'SUMMARY' gpu compute-sanitizer --tool "$tool" --error-exitcode 1 --report-api-errors no "$@" \
		"$root/bin/gpu.test" -test.run "$run"
}

check doctor 60 '^(gpu|driver|library) ' . bin/frost doctor --gpu-only

# What is not timed runs side by side.
bench parity-turbo-full turbo-256-fp32 none &
{
	tests ops-fp32 gpu TestOpsInFP32
	tests ops-bf16 gpu 'TestOpsInBF16|Exact|StayFP32'
	tests state gpu 'Updates|Preloads|OutOfMemory|SelfTest'
} &
{
	tests parity-networks model/cyclegan OnGPU
	tests parity-bundled model OnGPU
	tests parity-turbo model/turbo OnGPU
	tests parity-vision model/vision OnGPU
} &
tests parity-training train OnGPU &
{
	tests training-run gpu TestTrainingRun
	tests hand-over gpu 'LeavesTheGPU|UnusableGPU'
} &
sanitize memcheck 'TestOpsInBF16/(own|adam|exchange|assign)' &
sanitize racecheck 'TestOpsInBF16/own/(norm|sum|attention)' --kernel-name kns=moments --kernel-name kns=sum --kernel-name kns=attention &
wait

bench bench-turbo-training turbo-train-auto "$PEERS"
bench bench-turbo-256 turbo-256-auto "$PEERS"
bench bench-turbo-512 turbo-512-auto "$PEERS"
check bench-turbo-targets 5 . "$OUT" awk -f "$root/targets.awk" bench-turbo-training.log bench-turbo-256.log bench-turbo-512.log
bench bench-forward "$FORWARD_ROW" "$PEERS"
bench bench-training "$TRAINING_ROW" "$PEERS"
serially serial-training "$TRAINING_ROW"
serially serial-turbo-training turbo-train-auto

printf '\n%-22s %-8s %7s  %s\n' check result seconds notes | tee "$OUT/table.txt"
(cd rows && xargs cat <order) | tee -a "$OUT/table.txt"
[ -z "${absent:-}" ] || echo "$absent" | tee -a "$OUT/table.txt"
[ ! -e rows/failed ]
