package server

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/labstack/echo/v4"
)

// Access says who may use the server.
type Access struct {
	name   string
	token  string
	hosts  []string
	public bool
}

// NewAccess returns the rules for a server that listens on addr as name, and is
// also reached under hosts. Beyond loopback, a missing token is made up.
func NewAccess(addr netip.Addr, name, token string, hosts []string) (Access, error) {
	if strings.ContainsFunc(token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return Access{}, errors.New("the token has a space or a character outside ASCII, which HTTP headers cannot carry; choose another")
	}
	access := Access{name: hostName(name), token: token, public: !addr.IsLoopback()}
	if access.public && token == "" {
		access.token = rand.Text()
	}
	for _, host := range hosts {
		if hostName(host) == "" || strings.ContainsAny(host, "/* ") {
			return Access{}, fmt.Errorf("allowed host %q is not a host name; write it like frost.example.com", host)
		}
		access.hosts = append(access.hosts, hostName(host))
	}
	return access, nil
}

// Token is what API requests must carry; empty if they need none.
func (a Access) Token() string { return a.token }

func (a Access) guard(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		if !a.allowsHost(request.Host) {
			return refuse(http.StatusForbidden, "host %q is not served here; start frost serve with --allow-host to serve it", request.Host)
		}
		if origin := request.Header.Get(echo.HeaderOrigin); origin != "" && !a.allowsOrigin(origin, request.Host) {
			return refuse(http.StatusForbidden, "pages from %q may not call this server; behind a proxy, name it with --allow-host", origin)
		}
		// The web app's own files are open, so that it can ask for the token.
		if strings.HasPrefix(request.URL.Path, apiPrefix) && !a.allowsToken(presentedToken(c)) {
			c.Response().Header().Set(echo.HeaderWWWAuthenticate, "Bearer")
			return refuse(http.StatusUnauthorized, "the token is missing or wrong; send the header Authorization: Bearer TOKEN")
		}
		return next(c)
	}
}

// allowsHost stops DNS rebinding, in which a stranger's name resolves to this
// machine. That takes a name, so a public server answers to any bare address.
func (a Access) allowsHost(host string) bool {
	name := hostName(host)
	if addr, err := netip.ParseAddr(name); err == nil && (a.public || addr.IsLoopback()) {
		return true
	}
	return name == "localhost" || name == a.name || slices.Contains(a.hosts, name)
}

// allowsOrigin takes the server's own pages. A proxy may have rewritten Host,
// so an allowed name counts too.
func (a Access) allowsOrigin(origin, host string) bool {
	page, err := url.Parse(origin)
	return err == nil && (strings.EqualFold(page.Host, host) || slices.Contains(a.hosts, hostName(page.Host)))
}

func (a Access) allowsToken(token string) bool {
	return a.token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(a.token)) == 1
}

func presentedToken(c echo.Context) string {
	scheme, token, _ := strings.Cut(c.Request().Header.Get(echo.HeaderAuthorization), " ")
	switch {
	case strings.EqualFold(scheme, "Bearer"):
		return token
	case c.IsWebSocket():
		return c.QueryParam("token") // browsers cannot set a websocket's headers
	}
	return ""
}

// hostName drops the port and the brackets of an IPv6 address.
func hostName(host string) string {
	return strings.ToLower((&url.URL{Host: host}).Hostname())
}
