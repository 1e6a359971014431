package hub

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxRedirects = 10

// statusError is a server's refusal or failure.
type statusError int

func (s statusError) Error() string {
	return fmt.Sprintf("the server answered %d %s", int(s), http.StatusText(int(s)))
}

func (s statusError) isRefusal() bool {
	return s == http.StatusUnauthorized || s == http.StatusForbidden
}

func (s statusError) isPassing() bool { return s >= 500 || s == http.StatusTooManyRequests }

var errSilent = errors.New("the server stopped answering")

// authorizer adds the token to each request for the hub itself. Left to
// net/http, the header would follow a redirect to a subdomain or another port.
type authorizer struct{}

func (authorizer) RoundTrip(request *http.Request) (*http.Response, error) {
	if hub, err := url.Parse(endpoint()); err == nil && sameOrigin(hub, request.URL) {
		if secret := token(); secret != "" {
			request = request.Clone(request.Context())
			request.Header.Set("Authorization", "Bearer "+secret)
		}
	}
	return http.DefaultTransport.RoundTrip(request)
}

func sameOrigin(a, b *url.URL) bool { return a.Scheme == b.Scheme && strings.EqualFold(a.Host, b.Host) }

type redirectPolicy = func(next *http.Request, via []*http.Request) error

// stayOnHost stops at the redirect to the hub's storage, because that answer carries the file's description.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if !sameOrigin(next.URL, via[0].URL) {
		return http.ErrUseLastResponse
	}
	if len(via) > maxRedirects {
		return errors.New("the server redirects without end")
	}
	return nil
}

// reply is a response whose body fails if the server falls silent.
type reply struct {
	status int
	header http.Header
	// size is the length of the body, or -1.
	size  int64
	body  io.ReadCloser
	alarm *time.Timer
	stop  context.CancelCauseFunc
}

func send(ctx context.Context, method, address string, header http.Header, policy redirectPolicy) (*reply, error) {
	request, err := http.NewRequest(method, address, nil)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	request.Header = http.Header{"User-Agent": {"frost"}, "Accept-Encoding": {"identity"}}
	maps.Copy(request.Header, header)
	ctx, stop := context.WithCancelCause(ctx)
	r := &reply{body: http.NoBody, stop: stop, alarm: time.AfterFunc(patience(), func() { stop(errSilent) })}
	response, err := (&http.Client{Transport: authorizer{}, CheckRedirect: policy}).Do(request.WithContext(ctx)) //nolint:bodyclose // reply.close does
	if err != nil {
		r.close()
		return nil, errors.Unwrap(err) // without the URL, which may be signed
	}
	r.status, r.header, r.size, r.body = response.StatusCode, response.Header, response.ContentLength, response.Body
	if r.status >= http.StatusBadRequest {
		r.close()
		return nil, statusError(r.status)
	} else if r.status >= http.StatusMultipleChoices {
		r.size = -1
	}
	return r, nil
}

// peek returns the headers of a response, trying again while the server is busy.
func peek(ctx context.Context, method, address string, policy redirectPolicy) (*reply, error) {
	for attempt := 1; ; attempt++ {
		r, err := send(ctx, method, address, nil, policy)
		if err == nil {
			r.close()
			return r, nil
		}
		if status, _ := errors.AsType[statusError](err); !status.isPassing() || !pause(ctx, attempt) {
			return nil, err
		}
	}
}

func (r *reply) Read(p []byte) (int, error) {
	r.alarm.Reset(patience())
	return r.body.Read(p)
}

func (r *reply) close() {
	r.alarm.Stop()
	_ = r.body.Close()
	r.stop(nil)
}

// withoutSecrets drops the password and the query of a URL, for messages.
func withoutSecrets(location string) string {
	parsed, err := url.Parse(location)
	if err != nil || parsed.Host == "" {
		return location
	}
	parsed.User, parsed.RawQuery = nil, ""
	return parsed.String()
}
