package maskfile

import (
	"encoding/csv"
	"encoding/json"
	"io"
	"path/filepath"
	"slices"
	"strconv"

	"frost/internal/atomicfile"
	"frost/internal/spreadsheet"
	"frost/masks"
)

// Record is one image's row in the manifest.
type Record struct {
	Split, Filename, Stem string
	Means                 map[masks.Mode]float64
	MinFuzzy, MaxFuzzy    float64
}

func (r *Record) describe(mode masks.Mode, mask *masks.Mosaic) {
	if r.Means == nil {
		r.Means = map[masks.Mode]float64{}
	}
	r.Means[mode] = mask.Mean()
	if mode == masks.Fuzzy {
		r.MinFuzzy, r.MaxFuzzy = float64(slices.Min(mask.Tiles.Values)), float64(slices.Max(mask.Tiles.Values))
	}
}

// WriteManifest writes manifest.csv and manifest.json in dir. To FROST's keys
// the latter adds every setting.
func WriteManifest(dir string, records []Record, params masks.Params) error {
	rows := [][]string{{
		"split", "filename", "stem",
		"mean_mask_binary", "mean_mask_fuzzy", "mean_mask_fuzzy_rough", "min_mask_fuzzy", "max_mask_fuzzy",
	}}
	for _, record := range records {
		rows = append(rows, record.row())
	}
	err := atomicfile.Write(filepath.Join(dir, "manifest.csv"), func(w io.Writer) error { return csv.NewWriter(w).WriteAll(rows) })
	if err != nil {
		return err
	}
	return atomicfile.Write(filepath.Join(dir, "manifest.json"), func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(struct {
			Count int `json:"n"`
			masks.Params
		}{len(records), params})
	})
}

func (r *Record) row() []string {
	row := []string{r.Split, spreadsheet.Text(r.Filename), spreadsheet.Text(r.Stem)}
	for _, v := range []float64{r.Means[masks.Binary], r.Means[masks.Fuzzy], r.Means[masks.FuzzyRough], r.MinFuzzy, r.MaxFuzzy} {
		row = append(row, strconv.FormatFloat(v, 'f', 6, 64))
	}
	return row
}
