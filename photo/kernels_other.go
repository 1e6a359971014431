//go:build !amd64

package photo

var interpolate, convertRow, filterRow = interpolateGo, convertRowGo, filterRowGo
