package library

import (
	"slices"
	"strings"

	"frost/internal/hub"
	"frost/model"
	"frost/model/cyclegan"
	"frost/model/turbo"
)

const (
	turboHome    = "https://www.cs.cmu.edu/~img2img-turbo/models/"
	cycleGANHome = "http://efrosgans.eecs.berkeley.edu/cyclegan/pretrained_models/"
	// pretrainedSuffix is how CycleGAN's own scripts name a downloaded model.
	pretrainedSuffix = "_pretrained"
)

// Published is a trained model that its authors offer for download.
type Published struct {
	hub.Source
	Family string `json:"family"`
	labels Labels
}

// Catalogue lists the models of img2img-turbo and of CycleGAN.
func Catalogue() []Published {
	return []Published{
		ofTurbo("day_to_night", "day2night.pkl", "day", "night", model.A2B, "driving in the night"),
		ofTurbo("night_to_day", "night2day.pkl", "day", "night", model.B2A, "driving in the day"),
		ofTurbo("clear_to_rainy", "clear2rainy.pkl", "clear", "rainy", model.A2B, "driving in heavy rain"),
		ofTurbo("rainy_to_clear", "rainy2clear.pkl", "clear", "rainy", model.B2A, "driving in the day"),
		ofCycleGAN("apple2orange", "apple", "orange"),
		ofCycleGAN("orange2apple", "orange", "apple"),
		ofCycleGAN("horse2zebra", "horse", "zebra"),
		ofCycleGAN("zebra2horse", "zebra", "horse"),
		ofCycleGAN("summer2winter_yosemite", "summer", "winter"),
		ofCycleGAN("winter2summer_yosemite", "winter", "summer"),
		ofCycleGAN("monet2photo", "Monet", "photo"),
		ofCycleGAN("style_monet", "photo", "Monet"),
		ofCycleGAN("style_cezanne", "photo", "Cézanne"),
		ofCycleGAN("style_ukiyoe", "photo", "ukiyo-e"),
		ofCycleGAN("style_vangogh", "photo", "Van Gogh"),
		ofCycleGAN("sat2map", "aerial photo", "map"),
		ofCycleGAN("map2sat", "map", "aerial photo"),
		ofCycleGAN("cityscapes_photo2label", "street", "labels"),
		ofCycleGAN("cityscapes_label2photo", "labels", "street"),
		ofCycleGAN("facades_photo2label", "facade", "labels"),
		ofCycleGAN("facades_label2photo", "labels", "facade"),
		ofCycleGAN("iphone2dslr_flower", "iPhone", "DSLR"),
	}
}

func ofTurbo(name, file, domainA, domainB string, direction model.Direction, prompt string) Published {
	// 512 is the size at which their authors run them.
	labels := Labels{Domains: [2]string{domainA, domainB}, Scale: 512, Only: &direction}
	labels.Prompts[1-direction] = prompt
	source := hub.FromURL(name, turboHome+file)
	source.Purpose = labels.Domains[direction] + " → " + labels.Domains[1-direction]
	source.Licence = "MIT, and SD-Turbo's own for its base"
	return Published{source, turbo.Family, labels}
}

func ofCycleGAN(name, from, to string) Published {
	source := hub.FromURL(name, cycleGANHome+name+".pth")
	source.Purpose, source.Licence = from+" → "+to, "BSD-2-Clause; trained on research data"
	if slices.Contains(model.BundledNames(), name) {
		source.Name += pretrainedSuffix
	}
	return Published{source, cyclegan.Family, Labels{Domains: [2]string{from, to}}}
}

// FindPublished looks a name up in the Catalogue, with or without "_pretrained".
func FindPublished(name string) (Published, bool) {
	for _, p := range Catalogue() {
		if strings.TrimSuffix(p.Name, pretrainedSuffix) == strings.TrimSuffix(name, pretrainedSuffix) {
			return p, true
		}
	}
	return Published{}, false
}

// FindNetwork looks a pretrained network up by its name or its repository.
func FindNetwork(name string) (hub.Source, bool) {
	for _, source := range hub.Networks {
		if name == source.Name || name == source.Location {
			return source, true
		}
	}
	return hub.Source{}, false
}
