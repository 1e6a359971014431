package vision

import (
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"frost/model/nn"
	"frost/model/weights"
)

const (
	// inceptionClasses tells FID's weights from those of any other Inception-v3.
	inceptionClasses = 1008
	batchNormEpsilon = 1e-3
)

// Params lists the convolutions' weights and biases, by the name of their unit.
func (n *Inception) Params() (params nn.Params) {
	for _, name := range slices.Sorted(maps.Keys(n.units)) {
		params = append(params, nn.ParamsOf(name, n.units[name])...)
	}
	return params
}

// Load sets the parameters from pytorch-fid's state dict, which it leaves as it is.
func (n *Inception) Load(tensors Tensors) error {
	if !hasRows(tensors["fc.weight"], inceptionClasses) {
		return errors.New("is not the Inception-v3 of FID, which has 1008 classes; give pytorch-fid's pt_inception-2015-12-05-6726825d.pth")
	}
	state := maps.Clone(tensors)
	maps.DeleteFunc(state, func(name string, _ weights.Tensor) bool {
		return strings.HasPrefix(name, "fc.") || strings.HasSuffix(name, ".num_batches_tracked")
	})
	for name, u := range n.units {
		foldBatchNorm(state, name+".conv", name+".bn", u.out, batchNormEpsilon)
	}
	return n.Params().Load(state)
}

// foldBatchNorm turns the norm after a convolution into a scale of its kernels, and a bias.
func foldBatchNorm(state Tensors, conv, norm string, channels int, epsilon float64) {
	names := []string{conv + ".weight", norm + ".weight", norm + ".bias", norm + ".running_mean", norm + ".running_var"}
	parts := make([]weights.Tensor, len(names))
	for i, name := range names {
		if parts[i] = state[name]; !hasRows(parts[i], channels) || len(parts[i].Data) < channels {
			return
		}
	}
	kernels, scale, shift, mean, variance := parts[0], parts[1].Data, parts[2].Data, parts[3].Data, parts[4].Data
	gains, bias := make([]float32, channels), make([]float32, channels)
	for c := range channels {
		gains[c] = scale[c] / float32(math.Sqrt(float64(variance[c])+epsilon))
		bias[c] = shift[c] - mean[c]*gains[c]
	}
	for _, name := range names {
		delete(state, name)
	}
	state[conv+".weight"], state[conv+".bias"] = scaledRows(kernels, gains), weights.Tensor{Shape: []int{channels}, Data: bias}
}
