package jobs

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"frost/server/datasets"
	"frost/server/store"
	"frost/train/config"
	"frost/train/eval"
)

const (
	// checkpointSeconds bounds the work that a crash can cost.
	checkpointSeconds = "30"
	maxStudyRuns      = 256
	// splitKey chooses the pictures that a translate job takes.
	splitKey = "split"
)

// commandFlags are the flags of translate and eval that a request may give. None takes a path.
var commandFlags = map[store.Kind][]string{
	store.Translate: {"direction", "size", "prompt", "seed", "lock", "detail", "mask-mode", "format", "quality", splitKey},
	store.Eval:      append([]string{"direction", "size"}, scoringFlags...),
}

var scoringFlags = []string{"networks", "limit"}

// Request asks for a job.
type Request struct {
	Kind    store.Kind        `json:"kind"`
	Name    string            `json:"name"`
	Dataset string            `json:"dataset"`
	Model   string            `json:"model"`
	Config  Settings          `json:"config"`
	Seeds   []Text            `json:"seeds"`
	Sweep   map[string][]Text `json:"sweep"`
	Eval    Settings          `json:"eval"`
}

// Settings are values by key.
type Settings map[string]Text

// Text is a JSON string, number or boolean, as a config file would spell it.
type Text string

// UnmarshalJSON refuses lists, objects and null.
func (t *Text) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		return json.Unmarshal(data, (*string)(t))
	case '[', '{', 'n':
		return fmt.Errorf("the value %.40s is not a string, a number or a boolean", data)
	}
	*t = Text(data)
	return nil
}

func (s Settings) text() map[string]string {
	all := map[string]string{}
	for key, value := range s {
		all[key] = strings.TrimSpace(string(value))
	}
	return all
}

func texts(values []Text) (all []string) {
	for _, value := range values {
		all = append(all, strings.TrimSpace(string(value)))
	}
	return all
}

func (r Request) hash() string {
	text, _ := json.Marshal(r) // strings cannot fail
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

// name calls an unnamed job after the model that it uses, or else after its data set.
func (r Request) name(dataset store.Dataset) string {
	if _, usesModel := commandFlags[r.Kind]; usesModel {
		return cmp.Or(r.Name, datasets.Tidy(r.Model))
	}
	return cmp.Or(r.Name, dataset.Name)
}

// plan checks a request, and fills in what it leaves to its data set and to
// the family of its input model, if it has one.
func (r Request) plan(settings map[string]string, dataset store.Dataset, family string) (plan store.Plan, err error) {
	plan = store.Plan{Config: settings, Seeds: texts(r.Seeds), Sweep: map[string][]string{}, Eval: r.Eval.text()}
	for key, values := range r.Sweep {
		plan.Sweep[key] = texts(values)
	}
	if err := cmp.Or(r.checkMembers(), checkFlags("eval", plan.Eval, scoringFlags)); err != nil {
		return plan, err
	}
	if flags, ok := commandFlags[r.Kind]; ok {
		return plan, checkFlags("config", plan.Config, flags)
	}
	defaults := map[string]string{"model": family, "domain_a": dataset.A.Name, "domain_b": dataset.B.Name}
	for key, value := range defaults {
		if _, given := plan.Config[key]; !given && value != "" {
			plan.Config[key] = value
		}
	}
	resolved, err := resolve(plan.Config)
	if err != nil {
		return plan, err
	}
	plan.Config["model"] = resolved.Model
	if resolved.Model != config.ModelTurbo { // whose checkpoints take gigabytes
		plan.Config["checkpointing_seconds"] = cmp.Or(plan.Config["checkpointing_seconds"], checkpointSeconds)
	}
	if family != "" && family != resolved.Model {
		return plan, fmt.Errorf("%s is a %s model, so a %s one cannot start from it; leave model out of the config", r.Model, family, resolved.Model)
	}
	return plan, checkStudy(plan)
}

func (r Request) checkMembers() error {
	_, needsModel := commandFlags[r.Kind]
	switch {
	case !slices.Contains(store.Kinds, r.Kind):
		return fmt.Errorf("kind is %q; it must be one of %v", r.Kind, store.Kinds)
	case needsModel && r.Model == "":
		return fmt.Errorf("a job of kind %s needs model, a name from the list of models", r.Kind)
	case r.Kind == store.Study && r.Model != "":
		return fmt.Errorf("a study trains its own models; leave out model, and name the family in config")
	case r.Kind != store.Study && len(r.Seeds)+len(r.Sweep)+len(r.Eval) > 0:
		return fmt.Errorf("seeds, sweep and eval belong to a study; set kind to %s, or leave them out", store.Study)
	}
	return datasets.CheckName("name", r.Name)
}

func checkFlags(member string, given map[string]string, known []string) error {
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(known, key) {
			return fmt.Errorf("%s: unknown key %q; the keys here are %s", member, key, strings.Join(known, ", "))
		}
		if strings.ContainsRune(given[key], 0) {
			return fmt.Errorf("%s: %s holds a NUL character; remove it", member, key)
		}
	}
	if split := cmp.Or(given[splitKey], "all"); splitFolders[split] == nil {
		return fmt.Errorf("config: split is %q; it must be all, train or test", split)
	}
	if limit, err := strconv.Atoi(cmp.Or(given["limit"], "2")); err != nil || limit < 2 {
		return fmt.Errorf("%s: limit is %q; a score needs 2 pictures or more", member, given["limit"])
	}
	if given["networks"] == "" {
		return nil
	}
	return eval.CheckNetworks(strings.Split(given["networks"], ","))
}

// resolve reads training settings just as the job's process will.
func resolve(settings map[string]string) (*config.Config, error) {
	var overrides []string
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if err := config.CheckRemote(key); err != nil {
			return nil, fmt.Errorf("config: %w", err)
		}
		overrides = append(overrides, key+"="+settings[key])
	}
	if err := (datasets.Names{DomainA: settings["domain_a"], DomainB: settings["domain_b"]}).Check(); err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	resolved, _, err := config.Parse("config", []byte("dataset_folder: dataset"), overrides)
	if err != nil {
		return nil, fmt.Errorf("%s", strings.Replace(err.Error(), "--set", "config", 1))
	}
	return resolved, nil
}

// checkStudy resolves every run of a study.
func checkStudy(plan store.Plan) error {
	axes := maps.Clone(plan.Sweep)
	if len(plan.Seeds) > 0 {
		axes["seed"] = plan.Seeds
	}
	runs := []map[string]string{plan.Config}
	for _, key := range slices.Sorted(maps.Keys(axes)) {
		// Swept values name folders, so they are kept to numbers and choices.
		if config.IsFreeText(key) || len(axes[key]) == 0 {
			return fmt.Errorf("sweep: %s cannot be swept; give a list of numbers or choices", key)
		}
		if len(runs)*len(axes[key]) > maxStudyRuns {
			return fmt.Errorf("the study has over %d runs; sweep fewer values", maxStudyRuns)
		}
		runs = vary(runs, key, axes[key])
	}
	for _, run := range runs {
		if _, err := resolve(run); err != nil {
			return err
		}
	}
	return nil
}

func vary(runs []map[string]string, key string, values []string) (varied []map[string]string) {
	for _, run := range runs {
		for _, value := range values {
			varied = append(varied, overlay(run, map[string]string{key: value}))
		}
	}
	return varied
}

// overlay returns settings with changes. A budget replaces one in any other unit.
func overlay(settings, changes map[string]string) map[string]string {
	changed := maps.Clone(settings)
	if slices.ContainsFunc(slices.Collect(maps.Keys(changes)), isBudget) {
		maps.DeleteFunc(changed, func(key, _ string) bool { return isBudget(key) })
	}
	maps.Copy(changed, changes)
	return changed
}

func isBudget(key string) bool { return strings.HasPrefix(key, "max_train_") }
