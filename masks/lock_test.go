package masks

import (
	"bytes"
	"image"
	"image/color"
	"slices"
	"testing"
)

const lockSide = 128

func greyPicture(level func(x, y int) int) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, lockSide, lockSide))
	for i := range lockSide * lockSide {
		v := uint8(level(i%lockSide, i/lockSide))
		img.SetNRGBA(i%lockSide, i/lockSide, color.NRGBA{v, v, v, 255})
	}
	return img
}

func flatMask(value float32) *Mask {
	return &Mask{lockSide, lockSide, slices.Repeat([]float32{value}, lockSide*lockSide)}
}

func levelAt(img *image.NRGBA, x, y int) int { return int(img.NRGBAAt(x, y).R) }

// A road with lane marks, and a night in which they are gone.
func roadAndNight() (road, night *image.NRGBA) {
	return greyPicture(func(x, _ int) int { return 100 + 60*(x/4%8/7) }), greyPicture(func(_, _ int) int { return 50 })
}

func TestLockPutsStructureBackUnderTheNewLight(t *testing.T) {
	road, night := roadAndNight()
	mask, lock := flatMask(0.4), NewLock(road, night)
	contrast := func(img *image.NRGBA) int { return levelAt(img, 62, 64) - levelAt(img, 56, 64) }
	half, full := lock.Apply(mask, mask, 0.5), lock.Apply(mask, mask, 1)
	if contrast(full) < 15 || abs(2*contrast(half)-contrast(full)) > 2 || abs(levelAt(full, 56, 64)-50) > 5 {
		t.Errorf("a mark stands out by %d and %d, on a road of %d", contrast(half), contrast(full), levelAt(full, 56, 64))
	}
	_, before, _ := Drift(road, night, mask)
	if _, after, _ := Drift(road, full, mask); after > 0.7*before {
		t.Errorf("drift went from %v to %v", before, after)
	}
	if !bytes.Equal(lock.Apply(mask, mask, 0).Pix, night.Pix) || !bytes.Equal(NewLock(road, road).Apply(mask, mask, 1).Pix, road.Pix) {
		t.Error("no strength, or nothing to put back, changed the picture")
	}
}

func TestLockLeavesNoHaloAtASkyline(t *testing.T) {
	skyline := func(sky, roof int) *image.NRGBA {
		return greyPicture(func(_, y int) int { return sky + (roof-sky)*(y/64) })
	}
	night, mask := skyline(20, 60), flatMask(1)
	locked := NewLock(skyline(220, 40), night).Apply(mask, mask, 1)
	for y := range lockSide {
		if abs(levelAt(locked, 64, y)-levelAt(night, 64, y)) > 1 {
			t.Fatalf("row %d went from %d to %d", y, levelAt(night, 64, y), levelAt(locked, 64, y))
		}
	}
}

func TestStrokesSteerTheLockOnlyWhereTheyAre(t *testing.T) {
	road, night := roadAndNight()
	mask, lock, painting := flatMask(0.4), NewLock(road, night), Painting{Size: image.Pt(lockSide, lockSide)}
	painting.Line(Brush{LockTool, 0.2}, Point{0, 0.1}, Point{1, 0.1})
	painting.Line(Brush{FreeTool, 0.2}, Point{0, 0.9}, Point{1, 0.9})
	plain, full, steered := lock.Apply(mask, mask, 0.5), lock.Apply(mask, mask, 1), lock.Apply(mask, mask.Edited(painting.Edits), 0.5)
	for y, want := range map[int]*image.NRGBA{12: full, 64: plain, 115: night} {
		if got := levelAt(steered, 62, y); got != levelAt(want, 62, y) {
			t.Errorf("the mark in row %d is %d, want %d", y, got, levelAt(want, 62, y))
		}
	}
}

func TestPaintingInPiecesIsPaintingAtOnce(t *testing.T) {
	for _, tool := range []Tool{LockTool, FreeTool, ProtectTool} {
		brush, once, pieces := Brush{tool, 0.1}, Painting{Size: image.Pt(60, 40)}, Painting{Size: image.Pt(60, 40)}
		once.Line(brush, Point{-0.5, 0.5}, Point{1.5, 0.5})
		for _, from := range []float64{-0.5, 0.5, 0.5} {
			pieces.Line(brush, Point{from, 0.5}, Point{from + 1, 0.5})
		}
		got, want, rest, core := pieces.Edits, once.Edits, uint8(Unedited), uint8(255*(1-tool%2))
		if tool == ProtectTool {
			got, want, rest = pieces.Protect, once.Protect, 0
		}
		if !bytes.Equal(got.Pix, want.Pix) || got.GrayAt(30, 20).Y != core || got.GrayAt(30, 10).Y != rest {
			t.Errorf("tool %d gave %v on its line and %v away from it", tool, got.GrayAt(30, 20), got.GrayAt(30, 10))
		}
	}
}

func TestFreeingTakesProtectionAway(t *testing.T) {
	painting := Painting{Size: image.Pt(40, 40)}
	painting.Line(Brush{ProtectTool, 0.1}, Point{0, 0.5}, Point{1, 0.5})
	painting.Line(Brush{FreeTool, 0.1}, Point{0.25, 0.5}, Point{0.25, 0.5})
	if freed, kept := painting.Protect.GrayAt(10, 20).Y, painting.Protect.GrayAt(30, 20).Y; freed != 0 || kept != 255 {
		t.Errorf("protection is %d where it was freed and %d elsewhere", freed, kept)
	}
}
