package hub

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// ErrUnavailable marks the failure to get files that are not on disk.
var ErrUnavailable = errors.New("cannot be fetched")

// plan is what remains to be done for one source.
type plan struct {
	source    Source
	downloads []download
	// publish makes the finished downloads visible as the source's files.
	publish func() error
}

// Fetch returns a source's files, and first downloads those that are missing.
func Fetch(ctx context.Context, source Source) (Files, error) {
	all, err := FetchAll(ctx, source)
	if err != nil {
		return Files{}, err
	}
	return all[0], nil
}

// FetchAll is Fetch for several sources. It downloads nothing until it has found them all and said their total size.
func FetchAll(ctx context.Context, sources ...Source) ([]Files, error) {
	plans, err := planAll(ctx, sources)
	if err != nil {
		return nil, err
	}
	announce(progressOf(ctx), plans)
	for _, p := range plans {
		if err := p.run(ctx); err != nil {
			return nil, p.source.failure(ctx, err)
		}
	}
	all := make([]Files, len(sources))
	for i, source := range sources {
		if all[i], err = Cached(source); err != nil {
			return nil, err
		}
	}
	return all, nil
}

func planAll(ctx context.Context, sources []Source) (plans []plan, err error) {
	for _, source := range sources {
		if _, err := source.onDisk(); err == nil {
			continue
		} else if !errors.Is(err, errNotCached) {
			return nil, err
		}
		p, err := source.plan(ctx)
		if err != nil {
			return nil, source.failure(ctx, err)
		}
		plans = append(plans, p)
	}
	return plans, nil
}

func (s Source) plan(ctx context.Context) (plan, error) {
	switch {
	case offline():
		return plan{}, errors.New("HF_HUB_OFFLINE is set")
	case s.isURL():
		return s.planURL(ctx)
	}
	return repository(s.Location).plan(ctx, s)
}

func (p plan) missingBytes() (total int64) {
	for _, d := range p.downloads {
		total += d.missingBytes()
	}
	return total
}

func (p plan) run(ctx context.Context) error {
	for _, d := range p.downloads {
		if err := d.run(ctx); err != nil {
			return fmt.Errorf("%s: %w", d.name, err)
		}
	}
	return p.publish()
}

func announce(progress Progress, plans []plan) {
	var total int64
	var parts []string
	for _, p := range plans {
		total += p.missingBytes()
		part := p.source.Name + ", " + sizeOrUnknown(p.missingBytes())
		if p.source.Licence != "" {
			part += " (licence: " + p.source.Licence + ")"
		}
		parts = append(parts, part)
	}
	if len(parts) == 1 {
		progress.Say("downloading " + parts[0])
	} else if len(parts) > 1 {
		progress.Say(fmt.Sprintf("downloading %s: %s", sizeOrUnknown(total), strings.Join(parts, "; ")))
	}
}

// failure keeps an interruption apart from files that cannot be had.
func (s Source) failure(ctx context.Context, cause error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("the download of %s was stopped, and will go on from here next time: %w", s.Name, ctx.Err())
	}
	return s.unavailable(cause)
}

func (s Source) unavailable(cause error) error {
	return fmt.Errorf("%s %w from %s: %v; %s", s.Name, ErrUnavailable, withoutSecrets(s.Location), cause, s.remedy(cause)) //nolint:errorlint // a timeout inside must not read as an interruption
}

func (s Source) remedy(cause error) string {
	switch {
	case s.moved && errors.Is(cause, errNotCached):
		return "run frost models pull with the model that needs it, or give a local folder"
	case s.moved:
		return "check that location, or give a local one"
	case s.Purpose == "": // a data set or a user's URL, which frost models pull does not know
		return "try again later, or download it another way and give the file in its place"
	}
	// No path of this machine: the words reach reports and the API's clients.
	return fmt.Sprintf("run frost models pull %s when it can be reached, or with --from and a folder that holds %s", s.Name, s.fileNames())
}
