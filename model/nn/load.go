package nn

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"frost/model/weights"
)

// namesShown keeps the report of a badly mismatched file to a readable line.
const namesShown = 4

// Load sets the parameters from tensors in PyTorch's layout. The two sets must
// match exactly and be finite. Otherwise nothing changes, and the error reports
// every kind of mismatch at once.
func (p Params) Load(tensors map[string]weights.Tensor) error {
	if err := p.check(tensors); err != nil {
		return err
	}
	var copies sync.WaitGroup
	for _, param := range p {
		copies.Go(func() {
			param.Data = FromTorch(tensors[param.Name])
			param.Touch()
		})
	}
	copies.Wait()
	return nil
}

// Fit is Load's check of names and shapes, for tensors that stay in their file.
func (p Params) Fit(stored map[string]weights.Stored) error {
	shapes := make(map[string]weights.Tensor, len(stored))
	for name, tensor := range stored {
		shapes[name] = weights.Tensor{Shape: tensor.Shape}
	}
	return p.check(shapes)
}

func (p Params) check(tensors map[string]weights.Tensor) error {
	var missing, misshapen, unexpected, nonFinite []string
	unused := maps.Clone(tensors)
	for _, param := range p {
		tensor, found := tensors[param.Name]
		delete(unused, param.Name)
		switch name, want := strconv.Quote(param.Name), TorchShape(param.Shape); {
		case !found:
			missing = append(missing, name)
		case !slices.Equal(tensor.Shape, want):
			misshapen = append(misshapen, fmt.Sprintf("%s is %v, not %v", name, tensor.Shape, want))
		case !tensor.Finite():
			nonFinite = append(nonFinite, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(unused)) {
		unexpected = append(unexpected, strconv.Quote(name))
	}
	mismatches := slices.Concat(summary("missing", missing), summary("unexpected", unexpected), summary("misshapen", misshapen))
	if len(mismatches) > 0 {
		return fmt.Errorf("its tensors do not fit the network: %s; is it a checkpoint of another architecture?", strings.Join(mismatches, ", "))
	}
	if len(nonFinite) > 0 {
		return errors.New("has NaN or infinite weights in " + summary("tensors", nonFinite)[0] + "; training diverged, so use an earlier checkpoint")
	}
	return nil
}

// summary is "2 missing (a, b)", or nothing for no items.
func summary(kind string, items []string) []string {
	if len(items) == 0 {
		return nil
	}
	shown := strings.Join(items[:min(len(items), namesShown)], ", ")
	if len(items) > namesShown {
		shown += ", ..."
	}
	return []string{fmt.Sprintf("%d %s (%s)", len(items), kind, shown)}
}
