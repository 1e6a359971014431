package train

import (
	"fmt"

	"frost/model"
)

// fineTuner is a Recipe whose Model alone does not hold the weights that train.
type fineTuner interface {
	startFrom(source *model.Model) error
}

// startFromModel gives the generators the weights of from_model, if that is set.
func (t *trainer) startFromModel() error {
	name := t.config.FromModel
	if name == "" {
		return nil
	}
	source, err := model.Open(name)
	if err != nil {
		return err
	}
	if family := source.Info.Family; family != t.config.Model {
		return fmt.Errorf("%s is a %s model, and this run trains a %s one; add --set model=%s", name, family, t.config.Model, family)
	}
	adopt := t.model.Adopt
	if tuner, ok := t.recipe.(fineTuner); ok {
		adopt = tuner.startFrom
	}
	if err := adopt(source); err != nil {
		return fmt.Errorf("cannot start from %s: %w", name, err)
	}
	return nil
}
