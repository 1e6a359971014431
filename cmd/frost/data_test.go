package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"frost/engine/enginetest"
	"frost/photo"
)

// card puts a small picture whose colour depends on id.
func (s shell) card(path string, id, side int, format photo.Format) {
	img := image.NewNRGBA(image.Rect(0, 0, side, side))
	for i := 0; i < len(img.Pix); i += 4 {
		copy(img.Pix[i:], []byte{byte(id), byte(i), 0, 255})
	}
	enginetest.Must(s, photo.Write(path, img, photo.Encoding{Format: format}))
}

func TestDataPullUnpacksWholeOrNotAtAll(t *testing.T) {
	s := newShell(t)
	s.card("site/horse2zebra/trainA/1.png", 1, 8, photo.PNG)
	s.card("site/horse2zebra/trainB/2.png", 2, 8, photo.PNG)
	var zipped bytes.Buffer
	w := zip.NewWriter(&zipped)
	enginetest.Must(t, w.AddFS(os.DirFS("site")))
	enginetest.Must(t, w.Close())
	s.run("data pull", "monet2photo")
	s.refuse("data pull zebra", "horse2zebra")

	from := " --from " + s.serve() + "/h.zip"
	s.put("h.zip", zipped.Bytes()[:100])
	s.refuse("data pull horse2zebra"+from, "cut short")
	if left, _ := os.ReadDir("data"); len(left) > 0 {
		t.Errorf("a failure left %v", left)
	}
	s.put("h.zip", zipped.Bytes())
	s.run("data pull horse2zebra"+from, "ImageNet")
	s.run("data pull horse2zebra"+from, "nothing was fetched")
	s.refuse("data pull horse2zebra -o site"+from, "not empty")
	enginetest.Must(t, os.Mkdir("empty", 0o777))
	s.run("data pull horse2zebra -o empty --from h.zip")
	for _, dir := range []string{"data/horse2zebra", "empty"} {
		if string(s.read(dir+"/fixed_prompt_b.txt")) != "a zebra\n" || !bytes.Equal(s.read(dir+"/trainB/2.png"), s.read("site/horse2zebra/trainB/2.png")) {
			t.Errorf("%s has the wrong content", dir)
		}
	}
	s.read("h.zip")
}

func TestDataCheckFindsWhatIsWrong(t *testing.T) {
	s := newShell(t)
	for path, id := range map[string]int{"trainA/1": 1, "trainA/sub/copy": 1, "trainB/2": 2, "testA/3": 3, "testB/leak": 2} {
		s.card("set/"+path+".png", id, 40, photo.PNG)
	}
	s.card("set/trainB/small.png", 4, 20, photo.PNG)
	s.put("set/trainA/cut.jpg", []byte("\xff\xd8\xff"))
	s.put("set/trainA/notes.txt", nil)
	s.put("set/trainA/.DS_Store", nil)
	const crops = " --set train_img_prep=crop --set crop_size=32"
	s.run("data check set"+crops, "unusable: 2", "trainA/cut.jpg", "smaller than crop_size", "pictures: 1\n  trainA/notes.txt",
		"trainA/1.png = trainA/sub/copy.png", "training: 1\n  testB/leak.png", "40×40")
	if sheet, err := photo.Read("data-check.png"); err != nil || sheet.Rect.Dy() < 4*32 {
		t.Errorf("the sheet lacks a row: %v", err)
	}
	s.run("data check set/trainA set/testA --json --output="+crops, `"pictures":2`)
	s.refuse("data check set -o set/trainA/sheet.png", "would become")
	s.refuse("data check set --set train_img_prep=crop --set crop_size=64", "no picture")
}

// bddTree lays out BDD100K with both layouts of labels, and returns the names that each list must have.
func (s shell) bddTree() map[string][]string {
	want := map[string][]string{}
	for _, split := range []string{"train", "val"} {
		var frames []map[string]any
		for _, time := range []string{"daytime", "night", "dawn/dusk"} {
			// Of 3 places, clear weather gets 1.5, which ties with snowy weather, the later name.
			var chosen []string
			for weather, quota := range map[string]int{"clear": 1, "snowy": 2} {
				var names []string
				for i := range 3 {
					stem := fmt.Sprint(split, time[:3], weather, i)
					frame := map[string]any{"name": stem, "attributes": map[string]string{"timeofday": time, "weather": weather, "scene": "highway"}}
					label, _ := json.Marshal(frame)
					s.put(filepath.Join("each/100k", split, stem+".json"), label)
					s.card(filepath.Join("bdd/images/100k", split, stem+".jpg"), i, 8, photo.JPEG)
					frame["name"] = stem + ".jpg"
					frames, names = append(frames, frame), append(names, stem+".jpg")
				}
				chosen = append(chosen, byHash(names)[:quota]...)
			}
			want[split+"_"+strings.TrimSuffix(time, "time")] = byHash(chosen)
		}
		combined, _ := json.Marshal(append(frames, map[string]any{"name": "no image.jpg", "attributes": map[string]string{"timeofday": "night"}}))
		s.put("bdd/labels/bdd100k_labels_images_"+split+".json", combined)
	}
	return want
}

func byHash(names []string) []string {
	hex := func(name string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte("37:"+name))) }
	return slices.SortedFunc(slices.Values(names), func(a, b string) int { return strings.Compare(hex(a), hex(b)) })
}

func TestDataBDDGivesTheSameListsFromEitherLayout(t *testing.T) {
	s := newShell(t)
	want := s.bddTree()
	s.run("data bdd bdd --counts 3,3,3,3 -o combined")
	s.run("data bdd bdd/images/100k each --counts 3,3,3,3 -o single --copy")
	for list, folder := range map[string]string{"train_day": "train_A", "train_night": "train_B", "val_day": "test_A", "val_night": "test_B"} {
		placed, _ := photo.List("combined/" + folder)
		if got := strings.Fields(string(s.read("combined/manifests/" + list + ".txt"))); !slices.Equal(got, want[list]) || !slices.Equal(placed, slices.Sorted(slices.Values(got))) {
			t.Errorf("%s lists %q and holds %q, want %q", list, got, placed, want[list])
		}
	}
	if !bytes.Equal(s.read("combined/manifests/manifest_sha256.json"), s.read("single/manifests/manifest_sha256.json")) {
		t.Error("the two layouts give different manifests")
	}
	s.refuse("data bdd bdd --counts 3,3,3,3 -o single", "not empty")
	s.refuse("data bdd bdd", "has 6 that are labelled daytime")
	s.refuse("data bdd bdd/images", "BDD100K's labels")
	s.put("bdd/images/100k/val/"+want["val_night"][0], []byte("rubbish"))
	s.refuse("data bdd bdd --counts 3,3,3,3", want["val_night"][0])
	s.put("bdd/labels/bdd100k_labels_images_train.json", []byte(`[{"name": "a.jpg"}`))
	s.refuse("data bdd bdd", "not a whole")
	if left, _ := os.ReadDir("data"); len(left) > 0 {
		t.Errorf("failures left %v", left)
	}
}
