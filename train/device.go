package train

import (
	"fmt"

	"frost/engine"
)

// A checkpoint's metadata says where and how it was computed.
const (
	deviceKey    = "device"
	precisionKey = "precision"
	choicesKey   = "timed_choices"
)

func (t *trainer) recordDevice(record map[string]string) {
	description := t.Backend.Describe()
	record[deviceKey], record[precisionKey] = description.Device, description.Precision
	if tuned, ok := t.Backend.(engine.Tuned); ok {
		record[choicesKey] = tuned.Choices()
	}
}

// resumeOnDevice takes up a checkpoint's timed choices, and names what will
// make the arithmetic differ from before. A run does not leave the GPU unasked.
func (t *trainer) resumeOnDevice(record map[string]string) (changes []string, err error) {
	now, device := t.Backend.Describe(), record[deviceKey]
	if device == "" {
		return nil, nil
	}
	if t.AutoDevice && now.Device == "cpu" && device != "cpu" {
		return nil, fmt.Errorf("was trained on %s, and no GPU is usable now; see frost doctor, or add --device cpu to go on without it", device)
	}
	if device != now.Device || record[precisionKey] != now.Precision {
		changes = append(changes, fmt.Sprintf("the device changed from %s in %s to %s in %s", device, record[precisionKey], now.Device, now.Precision))
	}
	if tuned, ok := t.Backend.(engine.Tuned); ok && record[choicesKey] != "" && !tuned.Adopt(record[choicesKey]) {
		changes = append(changes, "the model of GPU or its libraries changed, so algorithms are timed again")
	}
	return changes, nil
}
