package train

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"frost/engine"
	"frost/model/weights"
)

// A checkpoint is a safetensors file of an iteration's state in the engine's
// own layout, so that saving copies nothing. Its metadata holds these keys
// beside the run's settings.
const (
	formatKey        = "checkpoint_format"
	checkpointFormat = "1"
	stepKey          = "step"
	// spentKey is there only under a budget in time, as it differs from run to run.
	spentKey = "time_spent"
)

var dataKeys = [2]string{"data_a", "data_b"}

// errNotFinite refuses a state that overflowed although its gradients did not.
var errNotFinite = errors.New("the training state is not finite")

func (t *trainer) writeCheckpoint() error {
	file := weights.File{Tensors: map[string]weights.Tensor{}, Metadata: t.config.Record()}
	file.Metadata[formatKey], file.Metadata[stepKey] = checkpointFormat, strconv.Itoa(t.step)
	for side, fingerprint := range t.data.Fingerprints() {
		file.Metadata[dataKeys[side]] = fingerprint
	}
	if t.schedule.limit() > 0 {
		file.Metadata[spentKey] = t.clock.spent().String()
	}
	t.recordDevice(file.Metadata)
	for name, variable := range t.iteration.state {
		file.Tensors[name] = weights.Tensor{Shape: variable.Shape, Data: variable.Data}
		if !file.Tensors[name].Finite() {
			return errNotFinite
		}
	}
	return file.Save(t.folder.CheckpointPath(t.step))
}

// resume takes up the newest checkpoint, and names what has changed since.
func (t *trainer) resume() (err error) {
	if t.step, err = t.folder.LastCheckpoint(); err != nil {
		return err
	}
	if t.step == 0 {
		t.Progress.Say("the run stopped before its first checkpoint, so it starts again")
		return nil
	}
	path := t.folder.CheckpointPath(t.step)
	if steps := t.schedule.steps(); steps > 0 && t.step > steps {
		return fmt.Errorf("%s is past the budget of %d steps; raise max_train_steps or max_train_epochs", path, steps)
	}
	file, err := t.readCheckpoint(path)
	if err != nil {
		return damagedCheckpoint(err)
	}
	changes, err := t.changesSince(file.Metadata)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if err := restore(t.iteration.state, file.Tensors); err != nil {
		return damagedCheckpoint(fmt.Errorf("%s: %w", path, err))
	}
	t.clock.before, _ = time.ParseDuration(file.Metadata[spentKey]) // 0 if there is none
	t.Progress.Say(fmt.Sprintf("resuming after step %d", t.step))
	for _, change := range changes {
		t.Progress.Say(change)
	}
	return nil
}

func damagedCheckpoint(err error) error {
	return fmt.Errorf("%w (or delete it, to resume from the checkpoint before)", err)
}

func (t *trainer) readCheckpoint(path string) (weights.File, error) {
	file, err := weights.Read(path)
	if err == nil && (file.Metadata[formatKey] != checkpointFormat || file.Metadata[stepKey] != strconv.Itoa(t.step)) {
		err = fmt.Errorf("%s: is not this version of frost's checkpoint of step %d; put that file back", path, t.step)
	}
	return file, err
}

func (t *trainer) changesSince(record map[string]string) ([]string, error) {
	changes, err := t.config.ChangesSince(record)
	for side, now := range t.data.Fingerprints() {
		if before := record[dataKeys[side]]; before != now {
			changes = append(changes, fmt.Sprintf("the data of domain %c changed from %s to %s", 'A'+side, before, now))
		}
	}
	if err != nil {
		return nil, err
	}
	moves, err := t.resumeOnDevice(record)
	return append(changes, moves...), err
}

// restore copies the tensors, which lie unaligned in the file's bytes, into the variables.
func restore(state map[string]*engine.Variable, tensors map[string]weights.Tensor) error {
	fits := func(v *engine.Variable, t weights.Tensor) bool { return slices.Equal(v.Shape, t.Shape) && t.Finite() }
	if !maps.EqualFunc(state, tensors, fits) {
		return errors.New("has missing, misshapen or non-finite tensors; put the original back")
	}
	for name, variable := range state {
		copy(variable.Data, tensors[name].Data)
		variable.Touch()
	}
	return nil
}
