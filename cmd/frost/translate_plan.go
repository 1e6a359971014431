package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"frost/model/blend"
	"frost/photo"
)

// plannedPicture is one input and what becomes of it.
type plannedPicture struct {
	Input  string   `json:"input"`
	Output string   `json:"output,omitempty"`
	Error  string   `json:"error,omitempty"`
	Drift  *float64 `json:"drift,omitempty"`
	// Kept says that the output was already there, from the same model and settings.
	Kept bool `json:"kept,omitempty"`
	// mirror is the input's path as it should appear below an output folder.
	mirror string
}

// translatePlan settles every output's name before any work starts.
type translatePlan struct {
	pictures       []plannedPicture
	encoding       photo.Encoding
	edits, protect *layerSource
}

func (f translateFlags) plan(inputs []string) (plan translatePlan, err error) {
	if f.output == "" {
		return plan, errors.New("-o is empty; name a folder or a file, or leave it out")
	}
	toFile := namesFile(f.output)
	if plan.encoding, err = f.encoding(toFile); err != nil {
		return plan, err
	}
	if plan.edits, err = openLayers("edits", f.edits, blend.ToEdits); err != nil {
		return plan, err
	}
	if plan.protect, err = openLayers("protect", f.protect, blend.ToProtect); err != nil {
		return plan, err
	}
	others := []otherPlace{{"output", "-o", f.output}, {"edits", "--edits", f.edits}, {"protect", "--protect", f.protect}}
	if plan.pictures, err = findPictures(inputs, others); err != nil {
		return plan, err
	}
	switch {
	case !toFile:
		nameOutputs(plan.pictures, f.output, plan.encoding.Format.Extension())
	case len(inputs) == 1 && !isDirectory(inputs[0]):
		plan.pictures[0].Output = f.output
	default:
		return plan, fmt.Errorf("%s names a file, but the input is a folder or several files; give -o a folder", f.output)
	}
	return plan, checkOverwrites(plan.pictures, slices.Concat(plan.edits.files(), plan.protect.files()), f.sheet)
}

// namesFile tells result.png from a folder such as results, out/ or run.v2.
func namesFile(output string) bool {
	return photo.HasImageExtension(output) && !isDirectory(output)
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (f translateFlags) encoding(toFile bool) (photo.Encoding, error) {
	if f.quality < 1 || f.quality > 100 {
		return photo.Encoding{}, fmt.Errorf("--quality is %d; it must be from 1 to 100", f.quality)
	}
	if _, err := photo.ParseFormat(filepath.Ext(f.sheet)); f.sheet != "" && err != nil {
		return photo.Encoding{}, fmt.Errorf("--sheet %s: %w", f.sheet, err)
	}
	format, err := photo.ParseFormat(cmp.Or(f.format, string(photo.PNG)))
	if err == nil && toFile {
		asked := format
		if format, err = photo.ParseFormat(filepath.Ext(f.output)); err != nil {
			err = fmt.Errorf("%s: %w", f.output, err)
		} else if f.format != "" && format != asked {
			err = fmt.Errorf("%s is not the name of a %s file; change it or leave out --format", f.output, asked)
		}
	}
	return photo.Encoding{Format: format, Quality: f.quality}, err
}

// otherPlace is a folder or file that may lie in an input folder without being input.
type otherPlace struct{ role, flag, path string }

// findPictures expands folders. With several inputs, each folder's pictures
// are mirrored below that folder's own name.
func findPictures(inputs []string, others []otherPlace) ([]plannedPicture, error) {
	var pictures []plannedPicture
	for _, input := range inputs {
		if !isDirectory(input) {
			pictures = append(pictures, plannedPicture{Input: input, mirror: filepath.Base(input)})
			continue
		}
		names, err := listInputFolder(input, others)
		if err != nil {
			return nil, err
		}
		parent := ""
		if absolute, err := filepath.Abs(input); err == nil && len(inputs) > 1 {
			parent = filepath.Base(absolute)
		}
		for _, name := range names {
			pictures = append(pictures, plannedPicture{Input: filepath.Join(input, name), mirror: filepath.Join(parent, name)})
		}
	}
	return pictures, nil
}

// listInputFolder leaves out earlier results, and the pictures that steer the translation.
func listInputFolder(folder string, others []otherPlace) ([]string, error) {
	names, err := photo.List(folder)
	if err != nil {
		return nil, err
	}
	for _, other := range others {
		otherInfo, err := os.Stat(other.path)
		if err != nil {
			continue
		}
		isOther := func(name string) bool {
			info, err := os.Stat(filepath.Join(folder, name))
			return err == nil && os.SameFile(info, otherInfo)
		}
		if isOther(".") {
			return nil, fmt.Errorf("%s is both the input and the %s folder; give %s another folder", folder, other.role, other.flag)
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			for name != "." && !isOther(name) {
				name = filepath.Dir(name)
			}
			return name != "."
		})
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no pictures; give a folder of JPEG, PNG or other image files", folder)
	}
	return names, nil
}

// nameOutputs swaps each input's extension for the output's. Inputs that would
// then share a name keep theirs (a.jpg.png), and a number settles the rest.
// Letter case is ignored, as many file systems ignore it.
func nameOutputs(pictures []plannedPicture, folder, extension string) {
	sharing, repeats, taken := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, picture := range pictures {
		sharing[strings.ToLower(stemOf(picture.mirror))]++
	}
	for i, picture := range pictures {
		stem := stemOf(picture.mirror)
		if sharing[strings.ToLower(stem)] > 1 && !strings.EqualFold(filepath.Ext(picture.mirror), extension) {
			stem = picture.mirror
		}
		name := stem
		for key := strings.ToLower(stem); taken[strings.ToLower(name)]; repeats[key]++ {
			name = fmt.Sprintf("%s-%d", stem, 2+repeats[key])
		}
		taken[strings.ToLower(name)] = true
		pictures[i].Output = filepath.Join(folder, name+extension)
	}
}

func stemOf(name string) string { return strings.TrimSuffix(name, filepath.Ext(name)) }

// checkOverwrites refuses a plan that would write over an input under any of
// its names, or put the sheet in a result's place.
func checkOverwrites(pictures []plannedPicture, inputs []string, sheet string) error {
	// Frames may all have one size, so the time helps to keep these lists short.
	key := func(info os.FileInfo) [2]int64 { return [2]int64{info.Size(), info.ModTime().UnixNano()} }
	alike := map[[2]int64][]os.FileInfo{}
	for _, picture := range pictures {
		inputs = append(inputs, picture.Input)
	}
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil {
			alike[key(info)] = append(alike[key(info)], info)
		}
	}
	isInput := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && slices.ContainsFunc(alike[key(info)], func(input os.FileInfo) bool { return os.SameFile(input, info) })
	}
	if isInput(sheet) {
		return fmt.Errorf("%s is an input and would be overwritten; give --sheet a file outside the input", sheet)
	}
	for _, picture := range pictures {
		if isInput(picture.Output) {
			return fmt.Errorf("%s is an input and would be overwritten; give -o another place", picture.Output)
		}
		if sheet != "" && samePath(picture.Output, sheet) {
			return fmt.Errorf("%s would be both a result and the contact sheet; give --sheet another name", sheet)
		}
	}
	return nil
}

func samePath(a, b string) bool {
	a, errA := filepath.Abs(a)
	b, errB := filepath.Abs(b)
	return errors.Join(errA, errB) == nil && strings.EqualFold(a, b)
}
