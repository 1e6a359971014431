package train

import (
	"context"

	"frost/model"
	"frost/model/nn"
	"frost/train/config"
)

// Recipe is one model family's networks and its way of training them.
type Recipe interface {
	// Params are the weights that train, of all the networks.
	Params() nn.Params
	// Model wraps the live generators as a model that can translate and be saved.
	Model(info model.Info) *model.Model
	// define adds the losses and updates to an iteration, starting in its first graph.
	define(it *Iteration)
}

// recipes holds a constructor for each value of model.
var recipes = map[string]func(ctx context.Context, c *config.Config) (Recipe, error){
	config.ModelCycleGAN: newCycleGAN,
	config.ModelFast:     newFast,
	config.ModelTurbo:    newTurbo,
}

// NewRecipe returns the config's recipe, with weights drawn from its seed. It
// fetches any pretrained networks that the recipe needs.
func NewRecipe(ctx context.Context, c *config.Config) (Recipe, error) {
	return recipes[c.Model](ctx, c)
}
