# Holds the benchmark's lines, such as "turbo-train-auto: frost: 250 ms, 8.50 GB", against Turbo's
# targets on a GPU, and fails if one is missed or was not measured.

$1 ~ /^turbo-.*:$/ && $4 ~ /^m?s,$/ {
	seconds = $4 == "s," ? $3 : $3 / 1000
	if ($2 == "frost:") {
		ours[$1] = seconds
		gigabytes[$1] = $5
	} else if (!($1 in theirs) || seconds < theirs[$1]) {
		theirs[$1] = seconds
	}
}

function report(what, value, unit, bound, target) {
	met = value > 0 && (bound == "least" ? value >= target : value <= target)
	printf "%s: %s (at %s %d): %s\n", what, (value > 0 ? sprintf("%.2f %s", value, unit) : "not measured"), bound, target, (met ? "met" : "MISSED")
	missed += !met
}

END {
	split("turbo-256-auto: turbo-512-auto: turbo-train-auto:", rows, " ")
	for (i = 1; i <= 3; i++) {
		row = rows[i]
		report(row " speed", ours[row] > 0 ? theirs[row] / ours[row] : 0, "times the fastest peer's", "least", 2)
	}
	report("2,000 iterations, projected from the fastest", ours[row] * 2000 / 60, "minutes", "most", 10)
	report("device memory in training", gigabytes[row], "GB", "most", 16)
	exit missed > 0
}
