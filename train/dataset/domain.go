package dataset

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"frost/internal/diskcache"
	"frost/masks"
	"frost/masks/maskfile"
	"frost/photo"
)

// pictureVersion is part of every cache key. Raise it when the same file and
// settings come to give another picture.
const pictureVersion = 1

type digest [sha256.Size]byte

// item is all that stays in memory of a picture.
type item struct {
	name    string // relative to the domain's folder
	content digest // of the image file, and of the mask that was given for it
	hasMask bool   // a mask file was found
}

// domain is one side's pictures.
type domain struct {
	dir       string
	items     []item
	maskFiles *maskfile.Folder // nil without a mask folder
	options   *Options
	cache     *diskcache.Cache
}

// unusable marks a fault of one image, which training can do without.
type unusable struct{ error }

func (e unusable) Unwrap() error { return e.error }

func listDomain(dir, split string, options *Options, cache *diskcache.Cache) (*domain, error) {
	names, err := photo.List(dir)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no pictures; put JPEG or PNG files in it", dir)
	}
	d := &domain{dir: dir, options: options, cache: cache}
	for _, name := range names {
		d.items = append(d.items, item{name: name})
	}
	if options.MaskDir != "" && options.MaskMode != masks.None {
		d.maskFiles = maskfile.NewFolder(filepath.Join(options.MaskDir, split), names)
	}
	return d, nil
}

// fill prepares, on all cores, what the cache lacks, and drops unusable images.
func (d *domain) fill(ctx context.Context, progress Progress) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := 0; i < len(d.items) && groupCtx.Err() == nil; i++ {
		group.Go(func() error {
			defer progress.Advance("")
			err := d.index(&d.items[i])
			if _, skip := errors.AsType[unusable](err); skip {
				progress.Say("skipped " + err.Error())
				d.items[i] = item{}
				return nil
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	if d.items = slices.DeleteFunc(d.items, func(it item) bool { return it.name == "" }); len(d.items) == 0 {
		return fmt.Errorf("%s holds no picture that can be used; see the reasons above", d.dir)
	}
	return ctx.Err()
}

func (d *domain) index(it *item) error {
	src, err := d.read(it.name)
	if err != nil {
		return err
	}
	*it = src.item
	if !d.cache.Claim(d.key(*it)) {
		_, err = d.build(src)
	}
	return err
}

// picture returns an item from the cache, or else from its files again.
func (d *domain) picture(it item) (picture, error) {
	if data, err := d.cache.Get(d.key(it)); err == nil {
		if pic, err := decodePicture(data); err == nil {
			return pic, nil
		}
	}
	src, err := d.read(it.name)
	if err != nil {
		return picture{}, err
	}
	if src.item != it {
		return picture{}, fmt.Errorf("%s or its mask changed during training; pass --resume to go on with it", filepath.Join(d.dir, it.name))
	}
	return d.build(src)
}

func (d *domain) key(it item) digest {
	o := d.options
	return sha256.Sum256(fmt.Appendf(nil, "%d %x %v %v %v", pictureVersion, it.content, o.Prep, o.MaskMode, o.MaskParams))
}
