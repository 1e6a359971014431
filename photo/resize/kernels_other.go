//go:build !amd64

package resize

var weigh, transpose = weighGo, transposeGo
