package server

import (
	"net/http"
	"net/url"
	"strconv"

	"frost/server/store"
)

const defaultPageSize, maxPageSize = 50, 200

var pageParameters = []string{"limit", "after"}

// readPage returns the page that a query asks for, and the cursor of the next if there is one.
func readPage[T interface{ Cursor() store.Cursor }](query url.Values, read func(store.Page) ([]T, error)) (found []T, next *string, err error) {
	limit, err := wholeNumber("limit", query.Get("limit"), defaultPageSize)
	if err != nil || limit < 1 || limit > maxPageSize {
		return nil, nil, refuse(http.StatusBadRequest, "limit is %q; it must be from 1 to %d", query.Get("limit"), maxPageSize)
	}
	page := store.Page{Limit: limit + 1}
	if after, valid := query.Get("after"), false; after != "" {
		if page.After, valid = store.ParseCursor(after); !valid {
			return nil, nil, refuse(http.StatusBadRequest, "after is %q; give the value of next from the page before", after)
		}
	}
	if found, err = read(page); len(found) > limit {
		found, next = found[:limit], new(found[limit-1].Cursor().String())
	}
	return found, next, err
}

func wholeNumber(name, text string, unset int) (int, error) {
	if text == "" {
		return unset, nil
	}
	number, err := strconv.Atoi(text)
	if err != nil || number < 0 {
		return 0, refuse(http.StatusBadRequest, "%s is %q; it must be a whole number", name, text)
	}
	return number, nil
}
