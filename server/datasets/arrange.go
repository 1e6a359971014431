package datasets

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

type split string

const (
	train      split = "train"
	test       split = "test"
	validation split = "val"
)

var splits = map[string]split{
	"train": train, "training": train, "test": test, "testing": test, "val": validation, "valid": validation, "validation": validation,
}

var (
	// standardFolder matches trainA, test_B, "Train A" and the like.
	standardFolder = lazyRegexp(`(?i)^(train|test|val)[-_ ]?([ab])$`)
	// pairName matches horse2zebra and day_to_night.
	pairName = lazyRegexp(`^(\pL+)(?:2|[-_ ]to[-_ ])(\pL+)$`)
)

// lazyRegexp keeps the compiling out of every other command's start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// picture is a file and the place that its path gives it.
type picture struct {
	path   string // below the source, with slashes
	domain string // the folder's name, or A or B; "" outside any folder
	split  split
	name   string // below its domain's folder
}

// arrangement is what the paths of a collection say about it.
type arrangement struct {
	wrapper  string // the folders around everything
	domains  [2]string
	pictures []picture
}

// arrange finds the two domains among the paths of pictures.
func arrange(paths []string) (arrangement, error) {
	a := arrangement{wrapper: wrapperOf(paths)}
	found, standard := map[string]bool{}, false
	for _, path := range paths {
		p := picture{path: path}
		if rest, inside := strings.CutPrefix(path, a.wrapper); inside {
			p = place(path, strings.Split(rest, "/"))
			standard = standard || standardFolder().MatchString(topFolder(rest))
		}
		found[p.domain] = true
		a.pictures = append(a.pictures, p)
	}
	delete(found, "")
	if standard { // beside those, other folders are masks, results and the like
		maps.DeleteFunc(found, func(domain string, _ bool) bool { return domain != "A" && domain != "B" })
	}
	domains := slices.SortedFunc(maps.Keys(found), func(a, b string) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a), strings.ToLower(b)), cmp.Compare(a, b))
	})
	if len(domains) != 2 {
		return a, notTwoFolders(domains, a.wrapper, len(paths))
	}
	a.domains = [2]string(domains)
	return a, nil
}

// wrapperOf descends for as long as there is only one folder to enter.
func wrapperOf(paths []string) (wrapper string) {
	for {
		folders := map[string]bool{}
		var last string
		for _, path := range paths {
			if rest, inside := strings.CutPrefix(path, wrapper); inside && topFolder(rest) != "" {
				last = topFolder(rest)
				folders[last] = true
			}
		}
		if len(folders) != 1 || standardFolder().MatchString(last) {
			return wrapper
		}
		wrapper += last + "/"
	}
}

func topFolder(path string) string {
	if folder, _, ok := strings.Cut(path, "/"); ok {
		return folder
	}
	return ""
}

// place reads trainA/x, train/horses/x, horses/train/x and horses/x.
func place(file string, parts []string) picture {
	if len(parts) == 1 {
		return picture{path: file}
	}
	if match := standardFolder().FindStringSubmatch(parts[0]); match != nil {
		return picture{file, strings.ToUpper(match[2]), splits[strings.ToLower(match[1])], path.Join(parts[1:]...)}
	}
	if len(parts) > 2 {
		for i := range 2 {
			if split, ok := splits[strings.ToLower(parts[i])]; ok {
				return picture{file, parts[1-i], split, path.Join(parts[2:]...)}
			}
		}
	}
	return picture{file, parts[0], train, path.Join(parts[1:]...)}
}

func notTwoFolders(domains []string, wrapper string, pictures int) error {
	const shown = 6
	found := fmt.Sprintf("%d folders of pictures, among them %q", len(domains), domains[:min(len(domains), shown)])
	switch {
	case pictures == 0:
		found = "no pictures"
	case len(domains) == 1:
		found = "only the pictures of domain " + domains[0]
	case len(domains) == 0 && wrapper != "":
		found = fmt.Sprintf("one folder of pictures, %q", path.Base(wrapper))
	case len(domains) == 0:
		found = "pictures but no folders"
	}
	return fmt.Errorf("%w: it has %s; it needs two folders, one for each look, such as trainA and trainB or horses and zebras", ErrInvalid, found)
}

// named settles which folder is A, and what the domains are called: as wished,
// else after their folders, else after a name like horse2zebra.
func (a *arrangement) named(wish Names) (names [2]string) {
	if strings.EqualFold(wish.DomainA, a.domains[1]) || strings.EqualFold(wish.DomainB, a.domains[0]) {
		if !a.lettered() {
			slices.Reverse(a.domains[:])
		}
	}
	names = a.domains
	for _, pair := range []string{path.Base(a.wrapper), wish.Name} {
		if match := pairName().FindStringSubmatch(pair); match != nil && a.lettered() {
			names = [2]string(match[1:])
		}
	}
	return [2]string{cmp.Or(wish.DomainA, Tidy(names[0])), cmp.Or(wish.DomainB, Tidy(names[1]))}
}

func (a *arrangement) lettered() bool {
	return strings.EqualFold(a.domains[0], "A") && strings.EqualFold(a.domains[1], "B")
}
