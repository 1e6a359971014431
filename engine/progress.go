package engine

import "context"

type progressKey struct{}

// WithProgress asks the runs made with the returned context to report the share
// of their work that is done. Report must not block. A back end may never call it.
func WithProgress(ctx context.Context, report func(done float64)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// ProgressOf returns what WithProgress was given, or a function that does nothing.
func ProgressOf(ctx context.Context) func(done float64) {
	if report, ok := ctx.Value(progressKey{}).(func(float64)); ok {
		return report
	}
	return func(float64) {}
}
